"""Tags for a text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engines.tags import settings
from engines.tags.calibration import blurb_probabilities, evidence
from engines.tags.genres import Shown, genres_shown
from engines.tags.index import columns_of
from engines.tags.model import Places, Tagger, TagModel, as_places
from engines.tags.regression import Lesson, Prediction
from engines.tags.selection import select
from engines.tags.suggestions import Suggestion, Suggestions
from engines.tags.words import Bag, Encode, Floats, Terms, excerpt, is_reason
from engines.text.analyser import analyse
from engines.text.legible import legible, spelling
from engines.text.tokens import Pos, Token
from engines.vectors import top_k, unit

_NOVELS_WORTH_A_NAME = 3  # a tag on more novels is explained by what they share, more than by its name


@dataclass(frozen=True)
class Reading:
    """One text as a tagger sees it."""

    tagger: Tagger
    lang: str
    bag: Bag
    people: frozenset[str] = frozenset()  # words that this text uses as names
    novel: int | None = None  # its row among those learnt from, if it is one
    blurbness: float = 0.0  # from 0 for a text like the catalogue's to 1 for a few sentences among novels
    meaning: Floats | None = None  # of a blurb as a whole, by the encoder
    genres: Shown | None = None  # of a text that was not learnt from
    keywords: tuple[str, ...] = ()  # the same

    @cached_property
    def lesson(self) -> Lesson | None:
        if self.novel is None:
            return None
        learnt = self.tagger.learnt
        return Lesson(columns_of(learnt.labels, self.novel), float(learnt.weights[self.novel]))

    @cached_property
    def vector(self) -> Floats:
        embedding = unit(self.bag.weights @ self.tagger.regression.basis[self.bag.words])
        return unit(embedding - self.tagger.centre)

    @property
    def place(self) -> Places:
        return as_places(self.vector)


def read_text(model: TagModel, text: str, lang: str, encode: Encode | None = None) -> Reading:
    """Any text in a language of `model.taggers`. `encode`, the one given to `fit`, reads a blurb whole."""
    return read_tokens(model, analyse(excerpt(text, lang), lang), lang, encode)


def read_tokens(model: TagModel, tokens: Sequence[Token], lang: str, encode: Encode | None = None) -> Reading:
    tagger = model.taggers[lang]
    terms = tagger.terms
    uses, plain_words = Counter[str](), set()
    for token, count in Counter(tokens).items():
        if word := spelling(token):
            uses[word] += count
            if token.pos is not Pos.PROPER and not token.surface[0].isupper():
                plain_words.add(word)
    known = sorted(word for word in uses if word in terms.vocabulary.numbers)
    words = terms.vocabulary.encode(known).astype(np.intp)
    bag = Bag(words, unit(terms.weigh(words, np.array([uses[word] for word in known]))))
    blurbness = float(np.clip(2 - 2 * len(words) / tagger.blurb_words, 0, 1))
    reading = Reading(tagger, lang, bag, frozenset(uses.keys() - plain_words), blurbness=blurbness)
    meaning = None
    if encode and model.embedded_genres.size and len(uses) < settings.LONGEST_BLURB:
        text = ("" if lang == "ja" else " ").join(token.surface for token in tokens)
        meaning = encode([legible(text)])[0]
    genres = genres_shown(tokens, lang, model.embedded_genres, meaning)
    return replace(reading, meaning=meaning, genres=genres, keywords=_keywords(terms, tokens, reading.people))


def _keywords(terms: Terms, tokens: Sequence[Token], people: frozenset[str]) -> tuple[str, ...]:
    """Its nouns with the highest tf-idf. One that the catalogue lacks counts as its rarest."""
    scores, numbers, rarest = defaultdict[str, float](float), terms.vocabulary.numbers, terms.idf.max()
    for token, count in Counter(token for token in tokens if token.pos is Pos.NOUN).items():
        if (word := spelling(token)) and word not in people and is_reason(token.base):
            scores[token.base] += count**0.5 * (terms.idf[numbers[word]] if word in numbers else rarest)
    return tuple(sorted(scores, key=scores.__getitem__, reverse=True)[: settings.KEYWORDS])


def recall(model: TagModel, work: int) -> Reading | None:
    """A novel that the model learnt from, or None. It is tagged as if it had never been seen."""
    for lang, tagger in model.taggers.items():
        learnt = tagger.learnt
        for novel in np.flatnonzero(learnt.works == work).tolist():
            own = slice(learnt.starts[novel], learnt.starts[novel + 1])
            words = learnt.words[own].astype(np.intp)
            bag = Bag(words, unit(tagger.terms.weigh(words, learnt.counts[own])))
            return Reading(tagger, lang, bag, novel=novel)
    return None


def suggest(reading: Reading, count: int, plain: bool = False) -> Suggestions:
    """`count` tags that fit, do not repeat one another and narrow together; `plain` ranks by fit alone.

    A score is the probability that a novel by a new author with this text would be given the tag.
    """
    tagger = reading.tagger
    prediction = Prediction(tagger.regression, reading.bag, reading.lesson)
    own = reading.lesson.tags.tolist() if reading.lesson else []
    probabilities = _probabilities(reading, prediction.lifts(), own)
    count = min(count, int(np.count_nonzero(probabilities)))
    chosen = (
        top_k(probabilities, count).tolist() if plain else select(probabilities, tagger.relations, count, own)
    )
    tags = [
        Suggestion(tagger.tags[tag], float(probabilities[tag]), words, tagger.tag_vectors[tag])
        for tag, words in zip(chosen, _reasons(reading, prediction, chosen), strict=True)
    ]
    return Suggestions(tags, reading.vector)


def worth_offering(reading: Reading, suggestions: Sequence[Suggestion]) -> list[Suggestion]:
    """Those more likely right than not, and the first unless it is among the most doubtful."""
    cut = reading.tagger.cut + reading.blurbness * (settings.BLURB_CUT - reading.tagger.cut)
    return [
        suggestion
        for place, suggestion in enumerate(suggestions)
        if suggestion.score >= (settings.LIKELY if place else cut)
    ]


def _probabilities(reading: Reading, lifts: Floats, own: list[int]) -> Floats:
    from scipy.sparse import csr_array

    tagger, bag = reading.tagger, reading.bag
    prior, names = tagger.regression.prior, tagger.names
    authors = tagger.authors.copy()
    authors[own] = np.minimum(authors[own], tagger.bearers[own] - 1)
    text = csr_array((bag.weights, bag.words, [0, len(bag.words)]), (1, len(tagger.terms.vocabulary)))
    matches = names.match(text)
    measures = evidence(prior, lifts, authors, matches, np.array([len(bag.words)]))
    probabilities = tagger.calibration.probabilities(measures)[0]
    if reading.blurbness and reading.genres:
        meanings = names.meanings
        meaning = (
            unit(meanings.gists(text))[0] if reading.meaning is None else meanings.place(reading.meaning)
        )
        cosines = np.stack([meanings.names @ meaning, names.examples @ meaning])
        as_blurb = blurb_probabilities(prior, lifts, matches[:, 0], cosines)
        as_blurb[tagger.length_tags] = prior[tagger.length_tags]  # a blurb does not show the length
        if reading.meaning is not None:
            _follow_genres(as_blurb, tagger, reading.genres)
        probabilities += reading.blurbness * (as_blurb - probabilities)
    # A tag that only this novel bears would not exist without it.
    return np.where(authors > 0, probabilities, 0)


def _follow_genres(probabilities: Floats, tagger: Tagger, shown: Shown) -> None:
    """A tag that names a genre is hardly likelier than the genre, and its commonest tag is about as likely.

    Plain modern wording alone would make any blurb a children's story in an old catalogue.
    """
    seen = set()
    for tag, genre in tagger.genre_tags.items():
        chance = shown.probabilities[genre]
        least = 0 if genre in seen else settings.GENRE_TAG * chance
        probabilities[tag] = max(probabilities[tag] * np.sqrt(chance), least)
        seen.add(genre)


def _reasons(reading: Reading, prediction: Prediction, tags: list[int]) -> list[list[str]]:
    """Each tag's words: those that raise its score most, and that a reader can connect with its name."""
    (words, weights), tagger = reading.bag, reading.tagger
    names, meanings = tagger.names, tagger.names.meanings
    named = (names.own_words[words] + meanings.near_words[words])[:, tags].toarray()
    named *= weights[:, None] / (1 + tagger.bearers[tags] / _NOVELS_WORTH_A_NAME)
    support = np.maximum(prediction.contributions(tags) + named, 0)
    if meanings.centre.size:
        cosines = meanings.vectors(words) @ meanings.names[tags].T
        support *= np.sqrt(np.maximum(cosines - settings.RELATED_COSINE, 0))
    support[np.isin(words, tagger.terms.vocabulary.encode(reading.people))] = 0
    reasons = [tagger.terms.telling(words, column) for column in support.T]
    for place, tag in enumerate(tags):
        if reading.blurbness and reading.genres and tag in tagger.genre_tags:
            reasons[place] = reading.genres.cues[tagger.genre_tags[tag]]
    return reasons
