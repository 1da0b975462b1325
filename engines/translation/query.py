"""Translating a text, and looking up a term."""

import math
from itertools import islice
from typing import NamedTuple

from engines.text.script import detect_language
from engines.text.tokens import Pos
from engines.translation.doubt import Sentence, checked
from engines.translation.model import Direction, Translator
from engines.translation.phrase_table import LONGEST_PHRASE
from engines.translation.settings import BEAM, NARROWEST_BEAM, SEARCH_BUDGET
from engines.translation.source import glosses
from engines.translation.terms import headword, term_scores
from engines.translation.writing import join_sentences, read_words, split_sentences

RELIABLE_COVERAGE = 0.75
WEAKEST_SHARE = 0.15  # of the best translation's strength
PIVOT_TERMS = 3
RESIDUAL_DIFFICULTY = 0.05  # of a word, however common
GLOSSED_USES, UNKNOWN_USES = 10, 0.1  # the uses that a listed word counts as, and an unknown one
USUAL_CORPUS = 1_000_000  # words; in a smaller one, each use counts for more
PIVOT_COST = 0.3  # what a second step takes from a sentence's margin
LETTERS_A_WORD = {"ja": 1.6, "en": 4.5, "de": 5.5}
LANGUAGE_SAMPLE = 200
_NO_PUNCTUATION = str.maketrans(dict.fromkeys('.,!?;:"()', " "))


class Translation(NamedTuple):
    lines: list[list[Sentence]]
    lang: str
    coverage: float  # the share of meaningful words that were translated, or are names or numbers
    reliable: bool  # enough was covered, by a model that knows sentences

    @property
    def text(self) -> str:
        return self.marked("")

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for line in self.lines for sentence in line]

    def marked(self, mark: str) -> str:
        """The text, with a mark before each sentence that is not sure."""
        lines = ([part.text if part.sure else mark + part.text for part in line] for line in self.lines)
        return "\n".join(join_sentences(line, self.lang) for line in lines)


def likely_language(model: Translator, text: str) -> str:
    """A few German words may have no mark of German but that the English side does not know them."""
    detected = detect_language(text)
    if detected != "en":
        return detected
    words = text[:LANGUAGE_SAMPLE].translate(_NO_PUNCTUATION).split()

    def known(lang: str) -> int:
        ways = [way for (source, _), way in model.directions.items() if source == lang]
        return sum(any(way.knows(word) for way in ways) for word in words)

    return "de" if known("de") > known("en") else "en"


def translate(model: Translator, text: str, source: str, target: str, beam: int = BEAM) -> Translation:
    """Sentence by sentence, keeping the lines."""
    from engines.translation.rendering import Renderer  # brings in numba

    route = model.route(source, target)
    if not route:
        return Translation(
            [[Sentence(text, text, math.inf, [], False, [])]],
            target,
            float(source == target),
            source == target,
        )
    size = int(len(text) / LETTERS_A_WORD[source]) + 1
    beam = min(max(SEARCH_BUDGET // (size * len(route)), NARROWEST_BEAM), beam)
    renderers = [Renderer(direction, beam) for direction in route]

    def through(original: str) -> Sentence:
        said, unknown = original, []
        for renderer in renderers:
            renderer.margin, earlier = math.inf, len(renderer.missed)
            said = renderer.render(said)
            unknown += [word.surface for word in renderer.missed[earlier:]]
        margin = min(renderer.margin for renderer in renderers) - PIVOT_COST * (len(route) - 1)
        return checked(original, said, source, target, margin, list(dict.fromkeys(unknown)))

    lines = [[*map(through, split_sentences(line))] for line in text.split("\n")]
    coverage = math.prod(renderer.coverage for renderer in renderers)
    reliable = coverage >= RELIABLE_COVERAGE and all(step.knows_sentences for step in route)
    return Translation(lines, target, coverage, reliable)


def difficulty(model: Translator, text: str, source: str, target: str) -> float:
    """A quick guess at how badly a text would translate: each word adds to it, and a rare one adds most."""
    route = model.route(source, target)
    if not route:
        return math.inf
    vocabulary, words = route[0].source.vocabulary, read_words(text, source)
    total, scale = 0.0, max(USUAL_CORPUS / int(vocabulary.counts.sum()), 1)
    for word, uses in zip(words, vocabulary.counts[vocabulary.find_all(words)].tolist(), strict=True):
        least = GLOSSED_USES if uses < GLOSSED_USES and glosses(route[0], [word]) else UNKNOWN_USES
        total += RESIDUAL_DIFFICULTY + max(scale * uses, least) ** -0.5
    return total * len(route)


def word_translations(model: Translator, term: str, source: str, target: str, limit: int) -> list[str]:
    """By lookup alone: nothing if the term is unknown, and a name as it is."""
    scores = {term: 1.0} if model.can_translate(source, target) else {}
    for direction in model.route(source, target):
        scores = _step(direction, {term: scores[term] for term in _strongest(scores, PIVOT_TERMS)})
    return _strongest(scores, limit)


def term_translations(model: Translator, term: str, source: str, target: str, limit: int = 3) -> list[str]:
    """A word's or short query's best translations; only a phrase that no lookup knows is decoded."""
    found = word_translations(model, term, source, target, limit)
    if found or len(read_words(term, source)) < 2:
        return found
    whole = translate(model, term, source, target, NARROWEST_BEAM)
    return [headword(whole.text, target) or whole.text][:limit] if whole.reliable else []


def glossary(
    model: Translator, text: str, source: str, target: str, limit: int = 20
) -> list[tuple[str, str]]:
    """The text's first meaningful words that are known, each once, with a gloss or two."""
    words = [word for word in read_words(text, source) if word.is_content or word.pos is Pos.ADVERB]
    terms = dict.fromkeys(word.base if source == "ja" else word.surface for word in words)
    glossed = ((term, word_translations(model, term, source, target, 2)) for term in terms)
    return list(
        islice(((term, "/".join(found)) for term, found in glossed if found not in ([], [term])), limit)
    )


def _step(direction: Direction, terms: dict[str, float]) -> dict[str, float]:
    scores: dict[str, float] = {}
    for term, weight in terms.items():
        words = read_words(term, direction.source.lang)
        if 0 < len(words) <= LONGEST_PHRASE:
            for translation, strength in term_scores(direction, words).items():
                scores[translation] = scores.get(translation, 0) + weight * strength
    return scores


def _strongest(scores: dict[str, float], limit: int) -> list[str]:
    ranked = sorted(scores, key=lambda term: -scores[term])[:limit]
    return [term for term in ranked if scores[term] >= WEAKEST_SHARE * scores[ranked[0]]]
