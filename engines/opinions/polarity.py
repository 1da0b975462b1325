"""The three verdicts, from a rating or from a probability."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engines.text.tokens import Pos, Token

NEUTRAL_BAND = 0.15  # either side of one half
FEWEST_OF_A_SIGN = 5


class Polarity(IntEnum):
    POSITIVE = 0
    NEUTRAL = 1
    NEGATIVE = 2
    UNKNOWN = 3  # unrated, in a language with too few ratings to learn from


class Clue(NamedTuple):
    """A word that moved a verdict; a weight above zero is towards positive."""

    word: str
    weight: float
    negated: bool = False


def is_telling(token: Token) -> bool:
    """Content words, and the adjectives and adverbs that other engines pass over, such as 良い."""
    return token.is_content or token.pos in (Pos.ADJECTIVE, Pos.ADVERB)


def signs_of(ratings: ArrayLike) -> NDArray[np.float32]:
    """+1 from 3.5 stars up, -1 from 2.5 down, and 0 for the rest and for NaN, which is no rating."""
    stars = np.asarray(ratings)
    return (stars >= 3.5).astype(np.float32) - (stars <= 2.5).astype(np.float32)


def can_learn(signs: NDArray[np.floating]) -> bool:
    return bool(min(np.sum(signs > 0), np.sum(signs < 0)) >= FEWEST_OF_A_SIGN)


def polarities_of(probabilities: ArrayLike) -> NDArray[np.int8]:
    leaning = np.asarray(probabilities) - 0.5
    sides = [leaning > NEUTRAL_BAND, leaning < -NEUTRAL_BAND]
    return np.select(sides, [Polarity.POSITIVE, Polarity.NEGATIVE], Polarity.NEUTRAL).astype(np.int8)
