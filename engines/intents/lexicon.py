"""Short vectors of many words, so that the network has an idea of a word that no example had."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.intents.network import Floats
from engines.intents.units import Unit

_STEPS = 12  # to a standard deviation
_SHORTEST_STEM = 4  # Latin letters; one kanji is enough
_LONGEST_WORD = 20  # characters


@dataclass(frozen=True)
class Lexicon:
    words: list[str]
    vectors: NDArray[np.int8]  # a row for each word, then one of zeros for any other

    @classmethod
    def of(cls, words: list[str], vectors: Floats, width: int) -> "Lexicon":
        """The first principal components of a sentence encoder's vectors, words by dimensions."""
        centred = vectors.copy()
        is_latin = np.array([word.isascii() for word in words])
        for script in (is_latin, ~is_latin):  # so that a word and its translation lie together
            centred[script] -= centred[script].mean(0)
        reduced = centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, -width:]
        stepped = np.rint(_STEPS * reduced / reduced.std()).clip(-127, 127)
        return cls(words, np.vstack([stepped, np.zeros(width)]).astype(np.int8))

    def vectors_of(self, units: Sequence[Unit]) -> NDArray[np.int8]:
        """Units by width. A word that is not here is taken for its longest beginning that is."""
        return self.vectors[[self._row(unit.word or unit.key) for unit in units]]

    @functools.cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def _row(self, word: str) -> int:
        word, shortest = word[:_LONGEST_WORD], _SHORTEST_STEM if word.isascii() else 1
        while word not in self._rows and len(word) > shortest:
            word = word[:-1]
        return self._rows.get(word, -1)
