"""Runs of letters in a text's reading, which are the same in kanji, hiragana and katakana, spaced or not.

Words and runs as they are written are counted beside them. Each is a key: its kind, then its hash.
"""

import functools
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.books.sparse import Floats, Index, Ints, Sparse, Vector
from engines.text.tokens import Corpus, Pos, Token, offsets_of
from engines.vectors import idf, unit

SHORT, MIDDLE, LONG, SPELLING, WRITTEN = range(5)

_HASH_BITS = 28  # of a key, below its kind
_MARK_BITS = 4
_MIXER = np.uint32(2654435761)
# Older books write small kana large, and have letters that have since gone.
_MODERN = str.maketrans("ぁぃぅぇぉっゃゅょゎゐゑぢづ", "あいうえおつやゆよわいえじず")
_MARKED = frozenset({Pos.NOUN, Pos.PROPER, Pos.SYMBOL, Pos.BREAK})

# By kind. Fitted so that a passage from late in a book finds the book's opening.
_SCALE = np.array([1.9, 2.5, 0.6, 16, 3], np.float32)
_RARITY_POWER = np.array([1.2, 1.1, 3.4, 1.9, 2], np.float32)
_BURST_POWER = np.array([0.9, 0.1, 1.2, 0.45, 0.3], np.float32)
_REPEAT_POWER = np.array([-0.5, 1, 0, 0.5, 1], np.float32)
_MARK_GAIN = np.array([0.7, 0.7, 0.2, 0, 0], np.float32)

_POSTINGS = 16_000_000  # past this total for a shelf, each book keeps only its most telling runs
_FEWEST_POSTINGS = 200  # of a book
_BOOKS_QUERY = 150  # runs
_PASSAGES_QUERY = 1000
_BLOCK = 4_000_000  # runs that are counted before their totals are merged


class Script(NamedTuple):
    """Tokens as columns."""

    sounds: NDArray[np.object_]
    lengths: Ints
    is_marked: NDArray[np.bool_]  # nouns and punctuation recur within a book more than other words do
    spellings: NDArray[np.uint32]
    surfaces: NDArray[np.object_]

    @classmethod
    def of(cls, tokens: Sequence[Token], lang: str) -> "Script":
        columns = zip(*(_columns(token, lang) for token in tokens), strict=True)
        return cls(*map(np.array, columns, (object, np.int32, bool, np.uint32, object)))

    def take(self, places: Ints) -> "Script":
        return Script._make(column[places] for column in self)


class Runs(NamedTuple):
    keys: Ints  # in order
    counts: Floats
    marks: Floats  # how much of each lies in marked tokens

    def weights(self) -> Floats:
        """In the book that has them."""
        kinds = kind_of(self.keys)
        weights: Floats = _damped(self.counts) ** _REPEAT_POWER[kinds] * np.exp(
            _MARK_GAIN[kinds] * self.marks
        )
        return weights


@functools.lru_cache(maxsize=30_000)
def _columns(token: Token, lang: str) -> tuple[str, int, bool, int, str]:
    sound = token.reading.translate(_MODERN) if lang == "ja" else f"{token.reading} "
    return sound, len(sound), token.pos in _MARKED, zlib.crc32(token.surface.encode()), token.surface


def kind_of(keys: Ints) -> Ints:
    return keys >> _HASH_BITS


def count_runs(script: Script, lang: str) -> Runs:
    lengths = (2, 3, 4) if lang == "ja" else (4, 6, 8)  # a kana says about as much as two letters
    marked = offsets_of(np.repeat(script.is_marked, script.lengths))
    full_mark = (1 << _MARK_BITS) - 1
    found = [_packed(SPELLING, script.spellings)]
    sounds = _hashed_runs(script.sounds, lengths[-1])
    for kind, length in enumerate(lengths):
        marks = (marked[length:] - marked[:-length]) * full_mark // length
        found.append(_packed(kind, sounds[length - 1]) | marks)
    if lang == "ja":  # which words an author writes in kanji, and where the commas go
        found.append(_packed(WRITTEN, _hashed_runs(script.surfaces, 3)[-1]))
    packed = np.sort(np.concatenate(found))
    keys = packed >> _MARK_BITS
    lasts = np.flatnonzero(np.append(keys[1:] != keys[:-1], True))
    counts = lasts - np.append(-1, lasts[:-1])
    marks = ((packed[lasts] & full_mark) / full_mark).astype(np.float32)
    return Runs(keys[lasts].astype(np.int32), counts.astype(np.float32), marks)


def _hashed_runs(pieces: NDArray[np.object_], longest: int) -> list[NDArray[np.uint32]]:
    """Every run of one letter, of two, and so on."""
    letters = np.frombuffer("".join(pieces.tolist()).encode("utf-32-le"), np.uint32)
    runs = [letters * _MIXER]
    for start in range(1, longest):
        runs.append(((runs[-1] ^ (runs[-1] >> 15))[:-1] + letters[start:]) * _MIXER)
    return runs


def _packed(kind: int, hashes: NDArray[np.uint32]) -> NDArray[np.int64]:
    """With room below the key for a mark, so that one plain sort orders both."""
    return ((hashes >> (32 - _HASH_BITS)).astype(np.int64) | kind << _HASH_BITS) << _MARK_BITS


def _worths(keys: Ints, idf: Floats, uses_a_book: Floats) -> Floats:
    """A run tells most when few books have it, and those that do repeat it."""
    kinds = kind_of(keys)
    rarity = ((idf + 0.3) / np.e) ** _RARITY_POWER[kinds]
    return np.asarray(_SCALE[kinds] * rarity * uses_a_book ** _BURST_POWER[kinds], np.float32)


def _as_query(counts: Vector, worths: Floats, size: int) -> Vector:
    """The most telling runs, at unit length."""
    terms, weights = Vector(counts.terms, _damped(counts.weights) * worths[counts.terms]).strongest(size)
    return Vector(terms, unit(weights))


def _damped(counts: Floats) -> Floats:
    """A repeated run counts for less each time."""
    return 1 + np.log(counts)


@dataclass(frozen=True)
class Wording:
    """The books' runs. A term of the index is a place in `keys`."""

    keys: Ints  # sorted
    worths: Floats  # these weigh a query alone, so that a book full of rare words is not shrunk by them
    index: Index

    def shared(self, tokens: Sequence[Token], lang: str, with_spellings: bool) -> Floats:
        """How much of a passage's wording each book has."""
        runs = count_runs(Script.of(tokens, lang), lang)
        places = np.minimum(np.searchsorted(self.keys, runs.keys), len(self.keys) - 1)
        known = (self.keys[places] == runs.keys) & (with_spellings | (kind_of(runs.keys) < SPELLING))
        counts = Vector(places[known], np.sqrt(runs.counts[known]))
        return self.index.postings.total(_as_query(counts, self.worths, _PASSAGES_QUERY))


def fit_wording(texts: Corpus, lang: str) -> Wording:
    """Runs are counted twice, since a large catalogue's would not fit in memory."""
    script = Script.of(texts.types, lang)

    def every_book() -> Iterator[Runs]:
        return (count_runs(script.take(texts.row(row)), lang) for row in range(len(texts)))

    keys, frequencies, uses = _totals(every_book())
    worths = _worths(keys, idf(frequencies, len(texts)), (uses + 1) / (frequencies + 1))
    # The other kinds single out one book, and a book's own query is for finding the rest.
    is_shared = (kind_of(keys) == MIDDLE) & (frequencies > 1)
    most = max(_POSTINGS // len(texts), _FEWEST_POSTINGS)
    books, queries = [], []
    for runs in every_book():
        terms, weights = np.searchsorted(keys, runs.keys), unit(runs.weights())
        kept = Vector(np.arange(len(terms)), weights * worths[terms]).strongest(most).terms
        books.append(Vector(terms[kept].astype(np.int32), weights[kept]))
        asked = is_shared[terms]
        queries.append(_as_query(Vector(terms[asked], runs.counts[asked]), worths, _BOOKS_QUERY))
    return Wording(keys, worths, Index.of(Sparse.stack(books, len(keys)), Sparse.stack(queries, len(keys))))


def _totals(books: Iterable[Runs]) -> tuple[Ints, Floats, Floats]:
    """Every key, the books that have it, and its uses."""
    parts: list[tuple[Ints, Floats, Floats]] = []
    waiting = 0
    for runs in books:
        parts.append((runs.keys, np.ones_like(runs.counts), runs.counts))
        if (waiting := waiting + len(runs.keys)) > max(_BLOCK, len(parts[0][0])):
            parts, waiting = [_merged(parts)], 0
    return _merged(parts)


def _merged(parts: list[tuple[Ints, Floats, Floats]]) -> tuple[Ints, Floats, Floats]:
    keys, frequencies, uses = (np.concatenate(column) for column in zip(*parts, strict=True))
    # Sorting keys with their places packed below them is several times quicker than argsort.
    order = np.sort(keys.astype(np.int64) << 32 | np.arange(len(keys))) & 0xFFFFFFFF
    keys = keys[order]
    firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    return keys[firsts], np.add.reduceat(frequencies[order], firsts), np.add.reduceat(uses[order], firsts)
