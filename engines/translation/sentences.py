"""Sentences as one flat array of word ids."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.text.tokens import offsets_of

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Shorts = NDArray[np.int16]
Bytes = NDArray[np.uint8]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

UNKNOWN, START, END = range(3)
MARKERS = ("<unk>", "<s>", "</s>")


@dataclass(frozen=True)
class Sentences:
    """Sentence k is `words[offsets[k]:offsets[k + 1]]`, from its START to its END."""

    words: Ints
    offsets: Longs

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Ints:
        return self.words[self.offsets[row] : self.offsets[row + 1]]

    @property
    def lengths(self) -> Longs:
        """Words in each sentence, markers aside."""
        return np.diff(self.offsets) - 2

    def select(self, rows: Longs) -> "Sentences":
        sizes = self.lengths[rows] + 2
        return Sentences(self.words[ranges(self.offsets[rows], sizes)], offsets_of(sizes))

    def joined(self, more: "Sentences") -> "Sentences":
        offsets = np.concatenate((self.offsets, self.offsets[-1] + more.offsets[1:]))
        return Sentences(np.concatenate((self.words, more.words)), offsets)

    def mapped(self, mapping: Ints) -> "Sentences":
        return Sentences(mapping[self.words], self.offsets)


def with_markers(words: Ints, lengths: Longs) -> Sentences:
    offsets = offsets_of(lengths + 2)
    marked = np.full(offsets[-1], END, np.int32)
    marked[offsets[:-1]] = START
    marked[ranges(offsets[:-1] + 1, lengths)] = words
    return Sentences(marked, offsets)


def ranges(starts: Longs, sizes: Longs) -> Longs:
    """The ranges [start, start + size), end to end."""
    ends = np.cumsum(sizes)
    places: Longs = np.arange(sizes.sum()) + np.repeat(starts - ends + sizes, sizes)
    return places
