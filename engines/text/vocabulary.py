"""Words and their numbers."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Vocabulary:
    """Word `i` is `words[i]`. The way back is built at its first use, so that loading a model stays quick."""

    words: list[str]

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def encode(self, words: Iterable[str | None]) -> NDArray[np.int32]:
        """The numbers of the words that it has, in their order."""
        numbers = self.numbers
        return np.array([numbers[word] for word in words if word in numbers], np.int32)
