"""Tags for a text, and the tagged novels that are like it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engines.tags import settings
from engines.tags.calibration import blurb_probabilities, evidence
from engines.tags.genres import Genre, Shown, genres_shown
from engines.tags.index import Rows, columns_of
from engines.tags.model import PLACE_LENGTH, Places, Tagger, TagModel, as_places
from engines.tags.names import Encode, Strangers
from engines.tags.regression import Lesson, Prediction
from engines.tags.selection import select
from engines.tags.suggestions import Suggestion, Suggestions
from engines.tags.words import Bag, Floats, excerpt, is_reason
from engines.text.analyser import analyse
from engines.text.legible import familiar, legible, spelling
from engines.text.tokens import Pos, Token
from engines.vectors import idf, top_k, unit

_BLOCK = 4096  # places widened to floats at a time, so that they stay in the processor's cache
_NOVELS_WORTH_A_NAME = 3  # a tag on more novels is explained by what they share, more than by its name


@dataclass(frozen=True)
class Reading:
    """One text as a tagger sees it."""

    tagger: Tagger
    lang: str
    bag: Bag
    strangers: Strangers | None = None
    people: frozenset[str] = frozenset()  # words that this text uses as names
    novel: int | None = None  # its row among those learnt from, if it is one
    meaning: Floats | None = None  # of a blurb as a whole, by the encoder
    genres: tuple[Shown, ...] = ()  # of a blurb

    @property
    def known_words(self) -> int:
        return len(self.bag.words) + (len(self.strangers.words) if self.strangers else 0)

    @property
    def blurbness(self) -> float:
        """From 0 for a text like the catalogue's to 1 for a few sentences among long novels."""
        if self.novel is not None:
            return 0.0
        return float(np.clip(2 - 2 * self.known_words / self.tagger.blurb_words, 0, 1))

    @cached_property
    def genre_tags(self) -> dict[int, list[str]]:
        """The tags that stand for its genres, each with its cues."""
        tags = ((tag_for(self.tagger, shown.genre), shown.cues) for shown in self.genres)
        return {tag: cues for tag, cues in tags if tag is not None}

    @cached_property
    def lesson(self) -> Lesson | None:
        if self.novel is None:
            return None
        learnt = self.tagger.learnt
        return Lesson(columns_of(learnt.labels, self.novel), float(learnt.weights[self.novel]))

    @cached_property
    def vector(self) -> Floats:
        return unit(self.bag.weights @ self.tagger.regression.basis[self.bag.words] - self.tagger.centre)

    @property
    def place(self) -> Places:
        return as_places(self.vector)


def tag_for(tagger: Tagger, genre: Genre) -> int | None:
    """The commonest tag that names the genre."""
    named = [number for number, tag in enumerate(tagger.tags) if genre.tags.search(tag)]
    return max(named, key=lambda tag: tagger.bearers[tag], default=None)


def read_text(model: TagModel, text: str, lang: str, encode: Encode | None = None) -> Reading:
    """Any text in a language of `model.taggers`. `encode`, the one given to `fit`, reads unknown words."""
    return read_tokens(model, analyse(excerpt(text, lang), lang), lang, encode)


def read_tokens(model: TagModel, tokens: Sequence[Token], lang: str, encode: Encode | None = None) -> Reading:
    tagger = model.taggers[lang]
    terms, meanings = tagger.terms, tagger.names.meanings
    uses, plain_words = Counter[str](), set()
    for token, count in Counter(tokens).items():
        if word := spelling(token):
            uses[word] += count
            if token.pos is not Pos.PROPER and not token.surface[0].isupper():
                plain_words.add(word)
    known = sorted(word for word in uses if word in terms.vocabulary.numbers)
    words = terms.vocabulary.encode(known).astype(np.intp)
    weights = terms.weigh(words, np.array([uses[word] for word in known]))
    unknown = Counter({word: uses[word] for word in sorted(plain_words.difference(known))})
    reading = Reading(tagger, lang, Bag(words, unit(weights)), people=frozenset(uses.keys() - plain_words))
    if reading.blurbness:
        reading = replace(reading, genres=tuple(genres_shown(tokens, lang)))
    if not encode or not meanings.centre.size:
        return reading
    if unknown.total() > settings.STRANGERS_SHARE * uses.total():
        strange, counts = map(list, zip(*unknown.most_common(settings.MOST_STRANGERS), strict=True))
        weights = unit(np.append(weights, np.sqrt(counts, dtype=np.float32) * np.median(terms.idf)))
        strangers = Strangers(
            strange, weights[len(words) :], meanings.place(encode([*map(familiar, strange)]))
        )
        reading = replace(reading, bag=Bag(words, weights[: len(words)]), strangers=strangers)
    if reading.blurbness:
        text = ("" if lang == "ja" else " ").join(token.surface for token in tokens)
        reading = replace(reading, meaning=meanings.place(encode([legible(text)])[0]))
    return reading


def recall(model: TagModel, work: int, lang: str) -> Reading | None:
    """A novel that the model learnt from, or None. It is tagged as if it had never been seen."""
    tagger = model.taggers[lang]
    learnt = tagger.learnt
    for novel in np.flatnonzero(learnt.works == work).tolist():
        own = slice(learnt.starts[novel], learnt.starts[novel + 1])
        words = learnt.words[own].astype(np.intp)
        return Reading(
            tagger, lang, Bag(words, unit(tagger.terms.weigh(words, learnt.counts[own]))), novel=novel
        )
    return None


def suggest(reading: Reading, count: int, plain: bool = False) -> Suggestions:
    """`count` tags that fit, do not repeat one another and narrow together; `plain` ranks by fit alone.

    A score is the probability that a novel by a new author with this text would be given the tag.
    """
    tagger, bag = reading.tagger, reading.bag
    prediction = Prediction(tagger.regression, bag, reading.lesson)
    own = reading.lesson.tags.tolist() if reading.lesson else []
    probabilities = _probabilities(reading, prediction.lifts(), own)
    count = min(count, int(np.count_nonzero(probabilities)))
    chosen = (
        top_k(probabilities, count).tolist() if plain else select(probabilities, tagger.relations, count, own)
    )
    tags = [
        Suggestion(
            tagger.tags[tag],
            float(probabilities[tag]),
            reading.genre_tags.get(tag, words),
            tagger.tag_vectors[tag],
        )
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
    tagger, bag = reading.tagger, reading.bag
    prior, names = tagger.regression.prior, tagger.names
    authors = tagger.authors.copy()
    authors[own] = np.minimum(authors[own], tagger.bearers[own] - 1)
    text = csr_array((bag.weights, bag.words, [0, len(bag.words)]), (1, len(tagger.terms.vocabulary)))
    matches = names.match(text, reading.strangers)
    measures = evidence(prior, lifts, authors, matches, np.array([reading.known_words]))
    probabilities = tagger.calibration.probabilities(measures)[0]
    if reading.blurbness:
        meaning = unit(names.meanings.gists(text))[0] if reading.meaning is None else reading.meaning
        cosines = np.stack([names.meanings.names @ meaning, names.examples @ meaning])
        as_blurb = blurb_probabilities(prior, lifts, matches[:, 0], cosines)
        if reading.genres:
            # Plain modern wording alone would make any blurb a children's story in an old catalogue.
            unnamed, its_own = np.maximum(matches[0, 0], matches[1, 0]) <= 0, list(reading.genre_tags)
            unnamed[its_own] = False
            as_blurb[unnamed] *= settings.BESIDE_A_GENRE
            as_blurb[its_own] = np.maximum(as_blurb[its_own], settings.GENRE_TAG)
        probabilities += reading.blurbness * (as_blurb - probabilities)
    # A tag that only this novel bears would not exist without it.
    return np.where(authors > 0, probabilities, 0)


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
    if strangers := reading.strangers:
        excesses = meanings.names[tags] @ strangers.vectors.T - meanings.floors[tags, None]
        for own, excess in zip(reasons, excesses, strict=True):
            near = (strangers.words[n] for n in top_k(excess, settings.TELLING_WORDS // 2) if excess[n] > 0)
            own[:] = [*filter(is_reason, near), *own][: settings.TELLING_WORDS]
    return reasons


def nearest(model: TagModel, reading: Reading, count: int) -> NDArray[np.int64]:
    """The ids of the tagged novels most like the text, best first. They may include its own."""
    rows = np.flatnonzero(model.langs == reading.lang.encode()).astype(np.int32)
    return model.index.works[rows[top_k(_cosines(model.places, rows, reading.place), count)]]


def likeness_to(model: TagModel, works: Sequence[int], rows: Rows) -> Floats | None:
    """Each row's cosine with a blend of some novels, the earlier counting more; None if it has none of them.

    Novels in another language score lowest.
    """
    known = [row for work in works if (row := model.index.row_of(work)) is not None]
    if not known:
        return None
    blend = 1 / np.arange(1, len(known) + 1) @ model.places[known]
    cosines = _cosines(model.places, rows, blend)
    cosines[model.langs.take(rows) != model.langs[known[0]]] = -np.inf
    return cosines


def typicality(model: TagModel, rows: Rows) -> Floats:
    """Each row's cosine with the mean of them all."""
    return _cosines(model.places, rows, model.places[rows[:: len(rows) // _BLOCK + 1]].mean(axis=0))


def tagged_alike(model: TagModel, tags: Sequence[str]) -> Floats:
    """For each row, from 0 to 1: the root of the share of these tags that it bears, by their idf."""
    index = model.index
    shared = np.zeros(len(index.works), np.float32)
    others = [rows for rows in map(index.bearers, tags) if len(rows) > 1]
    weights = idf(np.array([len(rows) for rows in others]), len(shared))
    for rows, weight in zip(others, weights, strict=True):
        shared[rows] += weight
    return np.sqrt(shared / max(weights.sum(), settings.TELLING_TAGS))


def tagged_as_meant(model: TagModel, vector: Floats) -> Floats:
    """For each row, from 0 to 1: how nearly one of its tags means what the encoder's `vector` does."""
    scores = np.zeros(len(model.index.works), np.float32)
    for tagger in model.taggers.values():
        meanings = tagger.names.meanings
        if meanings.centre.size:
            cosines = meanings.names @ meanings.place(vector)
            nearness = np.minimum(
                (cosines - settings.LOOSE_MEANING) / (settings.SAME_MEANING - settings.LOOSE_MEANING), 1
            )
            for tag in top_k(nearness, settings.MEANT_TAGS):
                rows = model.index.bearers(tagger.tags[tag])
                scores[rows] = np.maximum(scores[rows], nearness[tag])
    return scores


def _cosines(places: Places, rows: Rows, place: NDArray[np.number]) -> Floats:
    direction = unit(place.astype(np.float32)) / PLACE_LENGTH
    cosines = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _BLOCK):
        block = places.take(rows[start : start + _BLOCK], axis=0)
        cosines[start : start + _BLOCK] = block.astype(np.float32) @ direction
    return cosines
