"""The index of one kind of work in one language."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.search import settings
from engines.text.tokens import Corpus
from engines.text.vocabulary import Vocabulary
from engines.vectors import unit

Floats = NDArray[np.floating[Any]]
Numbers = NDArray[np.integer[Any]]
Encode = Callable[[Sequence[str]], Floats]
Analyse = Callable[[Sequence[str], str], Corpus]

GONE = -1  # in place of the id of a row that a later one has replaced

_LARGEST_BYTE = 127
_ROWS_AT_ONCE = 4096  # as many as stay in the processor's cache once they are floats
_COUNT_STEPS = 16
_COUNTS = ((np.arange(256) / _COUNT_STEPS) ** 2).astype(np.float32)


class Document(NamedTuple):
    id: int
    title: str
    text: str
    author: str = ""
    summary: str = ""
    tags: tuple[str, ...] = ()


class Weighted(NamedTuple):
    """Words of the vocabulary, and how much each counts."""

    words: Numbers
    weights: Floats

    @classmethod
    def joined(cls, several: Sequence["Weighted"]) -> "Weighted":
        words = np.concatenate([np.zeros(0, np.int64), *(one.words for one in several)])
        return cls(words, np.concatenate([np.zeros(0, np.float32), *(one.weights for one in several)]))

    def relative(self) -> "Weighted":
        """With the best word at 1."""
        return self.times(1 / self.weights.max(initial=1e-6))

    def times(self, factor: float | Floats) -> "Weighted":
        return Weighted(self.words, (self.weights * factor).astype(np.float32))


@dataclass(frozen=True)
class Postings:
    """Word `i` is in `rows[starts[i]:starts[i + 1]]`, with its count as if each work had the mean length."""

    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    counts: NDArray[np.uint8]

    @staticmethod
    def packed(counts: Floats) -> NDArray[np.uint8]:
        return np.asarray((np.sqrt(counts) * _COUNT_STEPS).round().clip(1, 255), np.uint8)

    def frequencies(self, words: Numbers) -> NDArray[np.int64]:
        return self.starts[words + 1] - self.starts[words]

    def total(self, weighted: Weighted, size: int, saturation: float | None = None) -> Floats:
        """For each of `size` works, the weighted sum of the words' counts, each saturated if need be."""
        if not len(weighted.words):
            return np.zeros(size, np.float32)
        values = _COUNTS if saturation is None else _COUNTS / (_COUNTS + saturation)
        runs = [slice(self.starts[word], self.starts[word + 1]) for word in weighted.words.tolist()]
        scaled = [(values * w).take(self.counts[run]) for run, w in zip(runs, weighted.weights, strict=True)]
        rows = np.concatenate([self.rows[run] for run in runs], dtype=np.intp)
        return np.bincount(rows, np.concatenate(scaled, dtype=np.float64), size).astype(np.float32)


@dataclass(frozen=True)
class Directions:
    """Unit vectors, in a byte a number."""

    rows: NDArray[np.int8]
    scales: Floats

    @classmethod
    def of(cls, vectors: Floats) -> "Directions":
        vectors = unit(vectors)
        scales = np.abs(vectors).max(axis=1, initial=1e-9) / _LARGEST_BYTE
        return cls((vectors / scales[:, None]).round().astype(np.int8), scales.astype(np.float32))

    def plus(self, vectors: Floats) -> "Directions":
        more = Directions.of(vectors)
        return Directions(np.concatenate([self.rows, more.rows]), np.concatenate([self.scales, more.scales]))

    def at(self, rows: int | Numbers) -> Floats:
        return np.asarray(self.rows[rows] * self.scales[rows][..., None], np.float32)

    def cosines(self, vectors: Floats) -> Floats:
        """(rows) for one vector, and (vectors, rows) for several, which take little longer."""
        directions = unit(vectors).astype(np.float32)
        products = np.empty((*directions.shape[:-1], len(self.rows)), np.float32)
        for start in range(0, len(self.rows), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            products[..., rows] = directions @ self.rows[rows].astype(np.float32).T
        products *= self.scales
        return products


@dataclass(frozen=True)
class Topics:
    """Latent semantic analysis: which words go together in these works."""

    words: NDArray[np.float16]  # (common words, dimensions)
    centre: Floats  # of the works
    works: Directions


@dataclass(frozen=True)
class Paraphrases:
    """What tells a need from the encoder's vector of a clause."""

    examples: Directions
    weights: Floats  # (examples, needs + 1)


@dataclass(frozen=True)
class Meaning:
    """The encoder's vectors, centred, reduced and partly whitened."""

    centre: Floats  # of the words, as the encoder gives them
    projection: Floats  # (the encoder's dimensions, dimensions)
    words: Floats  # (common words, dimensions), unit rows
    part_centres: Floats  # (3, dimensions): of the works' words, passages and labels
    works: Directions
    themes: Floats  # (THEMES, the encoder's dimensions)
    paraphrases: Paraphrases
    needs: Floats  # (needs, dimensions): what each says
    tones: Floats  # (tones, dimensions): likewise
    allowance: int  # the tokens of each work that were encoded

    def place(self, vectors: Floats) -> Floats:
        return unit((vectors - self.centre) @ self.projection)


@dataclass(frozen=True)
class Index:
    """Row `i` of every array of works is the work `ids[i]`."""

    lang: str
    ids: NDArray[np.int64]
    authors: NDArray[np.int64]  # equal for one author; 0 for none
    editions: NDArray[np.int64]  # (works, 2): editions of one work are equal in either column
    lengths: NDArray[np.float32]  # in words that carry meaning
    vocabulary: Vocabulary  # the common words first
    spellings: list[str]  # how the works mostly write each common word
    is_name: NDArray[np.bool_]
    idf: Floats
    mean_length: float
    postings: Postings
    labels: Postings  # of the titles and tags alone
    topics: Topics
    meaning: Meaning | None
    tones: Floats  # (tones, works), in standard deviations

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def oeuvres(self) -> NDArray[np.intp]:
        """Each row's author, numbered from 0. A work by nobody is an oeuvre of its own."""
        return np.unique(np.where(self.authors, self.authors, -np.arange(len(self))), return_inverse=True)[1]

    @cached_property
    def listed_words(self) -> str:
        """A line for each, to look for part of one in."""
        return "\n".join([*self.vocabulary.words, ""])

    def oeuvre_means(self, scores: Floats) -> Floats:
        """For each row, how far its author's scores are above the mean. One or two works say little."""
        works = np.bincount(self.oeuvres) + settings.UNKNOWN_AUTHOR_WORKS
        return np.asarray(
            (np.bincount(self.oeuvres, scores - scores.mean()) / works)[self.oeuvres], np.float32
        )

    def spelt(self, word: int) -> str:
        return self.spellings[word] if word < len(self.spellings) else self.vocabulary.words[word]

    def weighted(self, weights: dict[str, float]) -> Weighted:
        """Those of the words that it has."""
        numbers = self.vocabulary.numbers
        known = {numbers[word]: weight for word, weight in weights.items() if word in numbers}
        return Weighted(np.array(list(known), np.int64), np.array(list(known.values()), np.float32))

    def topic_of(self, weighted: Weighted) -> Floats:
        common = weighted.words < len(self.topics.words)
        words = weighted.words[common]
        return unit((weighted.weights[common] * self.idf[words]) @ self.topics.words[words])
