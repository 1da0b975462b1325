"""The three verdicts, and the arithmetic that every classifier here shares."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.floating]

NEUTRAL_BAND = 0.15  # either side of one half
FEWEST_OF_A_SIGN = 5


class Polarity(IntEnum):
    POSITIVE = 0
    NEUTRAL = 1
    NEGATIVE = 2


class Clue(NamedTuple):
    """A word or phrase that moved a verdict; a weight above zero is towards positive."""

    word: str
    weight: float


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


def sigmoid(values: Floats) -> Floats:
    result: Floats = 1 / (1 + np.exp(-np.clip(values, -15, 15)))  # beyond that, float32 rounds it to 1
    return result


def uses_by_sign(presence: csr_array, signs: Floats) -> tuple[Floats, Floats]:
    """One more than the positive reviews that use each word, and the negative. Sign 0 is left out."""
    positive, negative = (1 + side.astype(np.float32) @ presence for side in (signs > 0, signs < 0))
    return positive, negative


def log_count_ratios(presence: csr_array, signs: Floats) -> Floats:
    """Naive Bayes' log P(word | positive) / P(word | negative)."""
    positive, negative = uses_by_sign(presence, signs)
    ratios: Floats = np.log(positive / positive.sum()) - np.log(negative / negative.sum())
    return ratios


def fit_logistic(inputs: Floats, targets: Floats, ridge: float = 0, rising: Sequence[int] = ()) -> Floats:
    """A weight for each column, then the bias. The weights of the `rising` columns stay at or above zero."""
    from scipy.optimize import minimize

    inputs = np.column_stack([inputs, np.ones(len(inputs))])

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        logits = inputs @ weights
        loss = np.sum(np.logaddexp(0, logits) - targets * logits) + ridge * weights @ weights / 2
        return float(loss), (sigmoid(logits) - targets) @ inputs + ridge * weights

    bounds = [(0 if column in rising else None, None) for column in range(inputs.shape[1])]
    weights: Floats = minimize(loss_and_gradient, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    return weights
