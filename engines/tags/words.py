"""Texts as bags of weighted words."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.tags.geometry import Floats, highest
from engines.text.tokens import Token
from engines.vectors import unit

TELLING_WORDS = 4
_SHRED = re.compile("[ぁ-ヿ]{1,2}")  # mostly grammar, or a piece of a word that the analyser does not know


def content_lemma(token: Token) -> str | None:
    return token.lemma if token.is_content else None


class Bag(NamedTuple):
    words: NDArray[np.intp]
    weights: Floats  # of length one


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]
    spellings: list[str]
    rarity: Floats

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def known(self, words: Iterable[str | None]) -> list[int]:
        numbers = self.numbers
        return [numbers[word] for word in words if word in numbers]

    def weigh(self, words: NDArray[np.intp], counts: NDArray[np.integer[Any]]) -> Bag:
        return Bag(words, unit(np.sqrt(counts, dtype=np.float32) * self.rarity[words]))

    def read(self, tokens: Iterable[Token]) -> Bag:
        known = np.array(self.known(map(content_lemma, tokens)), np.intp)
        return self.weigh(*np.unique(known, return_counts=True))

    def telling(self, words: NDArray[np.intp], contributions: Floats) -> list[str]:
        """The few words that speak most for a tag."""
        best = [place for place in highest(contributions, 3 * TELLING_WORDS) if contributions[place] > 0]
        spellings = dict.fromkeys(self.spellings[words[place]] for place in best)
        return [word for word in spellings if not _SHRED.fullmatch(word)][:TELLING_WORDS]
