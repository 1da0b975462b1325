"""Runs of letters in a text's reading. They are the same in kanji, hiragana and katakana, spaced or not."""

from collections.abc import Iterable

import numpy as np

from engines.books.sparse import Ints, Vector
from engines.text.tokens import Token

_BITS = 23
HASHES = 1 << _BITS

_MIXER = np.uint32(2654435761)
# Older books write small kana large, and have letters that have since gone.
_MODERN = str.maketrans("ぁぃぅぇぉっゃゅょゎゐゑぢづ", "あいうえおつやゆよわいえじず")


def sound_of(token: Token) -> str:
    return token.reading.translate(_MODERN)


def count_runs(sounds: Iterable[str], lang: str) -> Vector:
    """By hash, in order. A kana says about as much as two letters of an alphabet."""
    gap, length = ("", 3) if lang == "ja" else (" ", 6)
    letters = np.frombuffer(gap.join(sounds).encode("utf-32-le"), np.uint32)
    hashes = np.zeros(max(len(letters) - length + 1, 0), np.uint32)
    for place in range(length):
        hashes = (hashes + letters[place : place + len(hashes)]) * _MIXER
        hashes ^= hashes >> 15
    runs, counts = np.unique(hashes >> (32 - _BITS), return_counts=True)
    return Vector(runs.astype(np.int32), counts.astype(np.float32))


def numbered(runs: Vector, known: Ints) -> Vector:
    """The runs that are among the sorted `known` hashes, by their places there."""
    places = np.searchsorted(known, runs.terms).astype(np.int32)
    found = places < len(known)
    found[found] = known[places[found]] == runs.terms[found]
    return Vector(places[found], runs.weights[found])
