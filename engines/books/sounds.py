"""Runs of letters in a text's reading, which are the same in kanji, hiragana and katakana, spaced or not.

Words as they are spelt are counted beside them. Each run or spelling is a key: its kind, then its hash.
"""

import functools
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.books.sparse import Floats, Ints, Vector, damped
from engines.text.tokens import Pos, Token, offsets_of
from engines.vectors import unit

SHORT, MIDDLE, LONG, SPELLING = range(4)

_HASH_BITS = 29  # of a key, below its kind
_MARK_BITS = 4
_MIXER = np.uint32(2654435761)
# Older books write small kana large, and have letters that have since gone.
_MODERN = str.maketrans("ぁぃぅぇぉっゃゅょゎゐゑぢづ", "あいうえおつやゆよわいえじず")
_MARKED = frozenset({Pos.NOUN, Pos.PROPER, Pos.SYMBOL, Pos.BREAK})

# By kind. Fitted so that a passage from late in a book finds the book's opening.
_SCALE = np.array([1.9, 2.5, 0.6, 16], np.float32)
_RARITY_POWER = np.array([1.2, 1.1, 3.4, 1.9], np.float32)
_BURST_POWER = np.array([0.9, 0.1, 1.2, 0.45], np.float32)
_REPEAT_POWER = np.array([-0.5, 1, 0, 0.5], np.float32)
_MARK_GAIN = np.array([0.7, 0.7, 0.2, 0], np.float32)


class Script(NamedTuple):
    """Tokens as columns."""

    sounds: NDArray[np.object_]
    lengths: Ints
    is_marked: NDArray[np.bool_]  # nouns and punctuation recur within a book more than other words do
    spellings: NDArray[np.uint32]

    @classmethod
    def of(cls, tokens: Sequence[Token], lang: str) -> "Script":
        columns = zip(*(_columns(token, lang) for token in tokens), strict=True)
        return cls(*map(np.array, columns, (object, np.int32, bool, np.uint32)))

    def take(self, places: Ints) -> "Script":
        return Script(
            self.sounds[places], self.lengths[places], self.is_marked[places], self.spellings[places]
        )


class Runs(NamedTuple):
    keys: Ints  # in order
    counts: Floats
    marks: Floats  # how much of each lies in marked tokens

    def weights(self) -> Floats:
        """In the book that has them."""
        kinds = kind_of(self.keys)
        weights: Floats = damped(self.counts) ** _REPEAT_POWER[kinds] * np.exp(_MARK_GAIN[kinds] * self.marks)
        return weights


@functools.lru_cache(maxsize=30_000)
def _columns(token: Token, lang: str) -> tuple[str, int, bool, int]:
    sound = token.reading.translate(_MODERN) if lang == "ja" else f"{token.reading} "
    return sound, len(sound), token.pos in _MARKED, zlib.crc32(token.surface.encode())


def kind_of(keys: Ints) -> Ints:
    return keys >> _HASH_BITS


def count_runs(script: Script, lang: str) -> Runs:
    lengths = (2, 3, 4) if lang == "ja" else (4, 6, 8)  # a kana says about as much as two letters
    letters = np.frombuffer("".join(script.sounds.tolist()).encode("utf-32-le"), np.uint32)
    marked = offsets_of(np.repeat(script.is_marked, script.lengths))
    full_mark = (1 << _MARK_BITS) - 1
    found = [_packed(SPELLING, script.spellings)]
    hashes = letters * _MIXER
    for length in range(2, lengths[-1] + 1):
        hashes = ((hashes ^ (hashes >> 15))[:-1] + letters[length - 1 :]) * _MIXER
        if length in lengths:
            marks = (marked[length:] - marked[:-length]) * full_mark // length
            found.append(_packed(lengths.index(length), hashes) | marks)
    packed = np.sort(np.concatenate(found))
    keys = packed >> _MARK_BITS
    lasts = np.flatnonzero(np.append(keys[1:] != keys[:-1], True))
    counts = lasts - np.append(-1, lasts[:-1])
    marks = ((packed[lasts] & full_mark) / full_mark).astype(np.float32)
    return Runs(keys[lasts].astype(np.int32), counts.astype(np.float32), marks)


def _packed(kind: int, hashes: NDArray[np.uint32]) -> NDArray[np.int64]:
    """With room below the key for a mark, so that one plain sort orders both."""
    return ((hashes >> (32 - _HASH_BITS)).astype(np.int64) | kind << _HASH_BITS) << _MARK_BITS


def worth(keys: Ints, idf: Floats, uses_a_book: Floats) -> Floats:
    """A run tells most when few books have it, and those that do repeat it."""
    kinds = kind_of(keys)
    rarity = ((idf + 0.3) / np.e) ** _RARITY_POWER[kinds]
    worths: Floats = _SCALE[kinds] * rarity * uses_a_book ** _BURST_POWER[kinds]
    return worths.astype(np.float32)


def numbered(runs: Runs, known: Ints, with_spellings: bool) -> Vector:
    """The runs that are among the sorted `known` keys, by their places there. Repeats count for little."""
    places = np.minimum(np.searchsorted(known, runs.keys), len(known) - 1).astype(np.int32)
    found = (known[places] == runs.keys) & (with_spellings | (kind_of(runs.keys) != SPELLING))
    return Vector(places[found], np.sqrt(runs.counts[found]))


def as_query(counts: Vector, worths: Floats, size: int) -> Vector:
    """The most telling runs, at unit length."""
    terms, weights = Vector(counts.terms, damped(counts.weights) * worths[counts.terms]).strongest(size)
    return Vector(terms, unit(weights))
