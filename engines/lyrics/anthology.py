"""The catalogue's most quotable thoughts as the sentence encoder reads them, so that no request need wait."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engines.arrays import Floats, Ints, Mask
from engines.lyrics.index import Index
from engines.vectors import top_k

MOST_THOUGHTS = 16_000  # in a language; each takes about 3 ms to encode

_LARGEST_BYTE = 127
_ROWS_AT_ONCE = 1024  # as many as stay in the processor's cache once they are floats

Encode = Callable[[Sequence[tuple[int, int, int]]], Floats]  # of songs' ids, first lines and numbers of lines


@dataclass(frozen=True)
class Anthology:
    songs: Ints
    lines: Ints  # where each thought starts in its song
    vectors: Ints  # a byte a dimension

    @classmethod
    def of(cls, index: Index, polish: Floats, encode: Encode | None) -> "Anthology":
        """Empty without an encoder."""
        places = np.sort(top_k(polish, min(MOST_THOUGHTS, int(np.isfinite(polish).sum())) if encode else 0))
        songs = np.searchsorted(index.lines.song_starts, places, "right") - 1
        lines = places - index.lines.song_starts[songs]
        if encode is None or not len(places):
            return cls(songs, lines, np.zeros((0, 0), np.int8))
        columns = (index.songs.ids[songs], lines, index.lines.spans[places])
        vectors = encode(list(zip(*(column.tolist() for column in columns), strict=True)))
        return cls(songs, lines, np.rint(vectors * _LARGEST_BYTE / np.abs(vectors).max()).astype(np.int8))

    def keeping(self, stays: Mask) -> "Anthology":
        """Once the songs are only those for which `stays` is true."""
        kept = stays[self.songs]
        return Anthology((np.cumsum(stays) - 1)[self.songs[kept]], self.lines[kept], self.vectors[kept])

    def nearness(self, direction: Floats) -> Floats:
        """Each thought's, in standard deviations, to a direction in the encoder's space."""
        blocks = np.array_split(self.vectors, len(self.vectors) // _ROWS_AT_ONCE + 1)
        products = np.concatenate(
            [block.astype(np.float32) @ direction.astype(np.float32) for block in blocks]
        )
        return np.asarray((products - products.mean()) / max(products.std(), 1e-9))
