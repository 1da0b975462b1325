"""Translating a text, and looking up a term."""

from typing import NamedTuple

from engines.text.script import detect_language
from engines.text.tokens import Pos
from engines.translation.model import Direction, Translator
from engines.translation.phrase_table import LONGEST_PHRASE
from engines.translation.terms import headword, term_scores
from engines.translation.writing import read_words

RELIABLE_COVERAGE = 0.75
WEAKEST_SHARE = 0.15  # of the best translation's strength
PIVOT_TERMS = 3
LANGUAGE_SAMPLE = 200
_NO_PUNCTUATION = str.maketrans(dict.fromkeys('.,!?;:"()', " "))


class Translation(NamedTuple):
    text: str
    coverage: float  # the share of meaningful words that were translated, or are names or numbers
    reliable: bool
    glossary: list[tuple[str, str]]  # word and gloss, for a translation that is not reliable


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


def translate(model: Translator, text: str, source: str, target: str) -> Translation:
    from engines.translation.rendering import render  # brings in numba

    translated, coverage = text, float(model.can_translate(source, target))
    route = model.route(source, target)
    for direction in route:
        translated, covered = render(direction, translated)
        coverage *= covered
    reliable = coverage >= RELIABLE_COVERAGE and all(step.knows_sentences for step in route)
    return Translation(
        translated, coverage, reliable, [] if reliable else glossary(model, text, source, target)
    )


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
    whole = translate(model, term, source, target)
    return [headword(whole.text, target) or whole.text][:limit] if whole.reliable else []


def glossary(model: Translator, text: str, source: str, target: str) -> list[tuple[str, str]]:
    """The text's meaningful words that are known, each once, with a gloss or two."""
    words = [word for word in read_words(text, source) if word.is_content or word.pos is Pos.ADVERB]
    terms = dict.fromkeys(word.base if source == "ja" else word.surface for word in words)
    glossed = [(term, word_translations(model, term, source, target, 2)) for term in terms]
    return [(term, ", ".join(found)) for term, found in glossed if found and found != [term]]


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
