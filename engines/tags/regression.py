"""Ridge regression of tags on words, in a form that stays small with thousands of tags.

Ridge shrinks each principal direction of the texts by its variance. The strongest directions (`basis`) get
their own factors. The rest of the spectrum is nearly flat, so there one factor, `TAIL`, scales the plain sum
of a tag's texts, which is sparse.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engines.tags.geometry import Floats
from engines.tags.words import Bag

PENALTY = 1.0
TAIL = 0.36  # under ridge's own factor: the faint directions carry over less well to new authors


class Lesson(NamedTuple):
    """What one novel taught the regression."""

    tags: NDArray[np.int32]
    weight: float


@dataclass(frozen=True)
class Regression:
    base: Floats  # each tag's share of the novels
    prior: Floats  # the same, less the differences that chance explains
    basis: Floats  # words by directions
    damping: Floats  # 1 / (a direction's variance + the penalty)
    broad: Floats  # directions by tags: their own weights, less what `sharp` puts along them
    sharp: csr_array  # words by tags
    floors: Floats  # each tag's smallest weight in `sharp` that there was room for


class Prediction:
    """One text's scores. Given its own `lesson`, they are as if that had never been learnt."""

    def __init__(self, model: Regression, bag: Bag, lesson: Lesson | None = None) -> None:
        self._model, self._weights = model, bag.weights
        self._basis = model.basis[bag.words]
        self._sharp = model.sharp[bag.words]
        self.embedding: Floats = bag.weights @ self._basis
        self._broad, self._inflation = model.broad, 1.0
        if lesson is not None:
            self._unlearn(lesson)

    def _unlearn(self, lesson: Lesson) -> None:
        pull = -lesson.weight * self._model.base
        pull[lesson.tags] += lesson.weight
        damped = self.embedding * self._model.damping
        self._broad = self._broad - np.outer(damped, pull)
        # Sherman-Morrison: dropping a row also frees the others to fill its leverage.
        self._inflation = 1 / max(1 - lesson.weight * float(damped @ self.embedding), 0.05)
        sharp = self._sharp
        own = np.flatnonzero(np.isin(sharp.indices, lesson.tags))
        words, tags = np.searchsorted(sharp.indptr, own, side="right") - 1, sharp.indices[own]
        left = sharp.data[own] - TAIL * lesson.weight * self._weights[words]
        # A weight that found room only thanks to this novel would still betray its tags.
        left *= left >= self._model.floors[tags]
        removed = (sharp.data[own] - left)[:, None] * (tags[:, None] == lesson.tags)
        self._broad[:, lesson.tags] += self._basis[words].T @ removed
        sharp.data[own] = left

    def lifts(self) -> Floats:
        """How far each tag's score stands above its prior."""
        lifts: Floats = self._inflation * (self.embedding @ self._broad + self._weights @ self._sharp)
        return lifts

    def contributions(self, tags: list[int]) -> Floats:
        """Words by `tags`: what each word adds to each score."""
        weights = self._basis @ self._broad[:, tags] + self._sharp[:, tags].toarray()
        contributions: Floats = self._inflation * self._weights[:, None] * weights
        return contributions
