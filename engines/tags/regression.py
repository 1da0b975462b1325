"""Ridge regression of tags on words, in a form that stays small with thousands of tags.

Ridge shrinks each principal direction of the texts by its variance. The strongest directions (`basis`) get
their own factors. The rest of the spectrum is nearly flat, so there one factor, `TAIL`, scales the plain sum
of a tag's texts, which is sparse.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.tags.settings import DIRECTIONS, PENALTY, SHARP_WEIGHTS, TAIL
from engines.tags.words import Bag, Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array
_TAGS_AT_ONCE = 128
_LEAST_LEVERAGE_LEFT = 0.05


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

    def lifts(self, texts: csr_array) -> Floats:
        """Texts by tags: how far each score stands above its prior."""
        return np.asarray(texts @ self.basis @ self.broad + (texts @ self.sharp).toarray())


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
        self._inflation = 1 / max(1 - lesson.weight * float(damped @ self.embedding), _LEAST_LEVERAGE_LEFT)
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


def principal_directions(texts: csr_array, weights: Floats, seed: int = 0) -> tuple[Floats, Floats]:
    """The strongest of the weighted texts, as words by directions, and their variances."""
    from sklearn.utils.extmath import randomized_svd

    rank, weighted = min(DIRECTIONS, *texts.shape), _scaled(texts, np.sqrt(weights))
    _, strengths, directions = randomized_svd(weighted, rank, n_oversamples=0, n_iter=1, random_state=seed)
    return np.ascontiguousarray(directions.T), strengths**2


def fit_regression(texts: csr_array, labels: csr_array, weights: Floats, seed: int = 0) -> Regression:
    """`texts` are novels by words, `labels` novels by tags, and `weights` the novels'."""
    basis, variances = principal_directions(texts, weights, seed)
    weighted, targets = _scaled(texts, np.sqrt(weights)), _scaled(labels, np.sqrt(weights)).T.tocsr()
    base = weights @ labels / weights.sum()
    damping = 1 / (variances + PENALTY)
    sharp, floors = _largest_sums(TAIL * targets, weighted, base, TAIL * (weights @ texts))
    embeddings = weighted @ basis
    covariance = targets @ embeddings - np.outer(base, np.sqrt(weights) @ embeddings)
    broad = covariance * damping - sharp @ basis
    return Regression(
        base, _prior(base, texts.shape[0]), basis, damping, broad.T.copy(), sharp.T.tocsr(), floors
    )


def _scaled(matrix: csr_array, by_row: Floats) -> csr_array:
    from scipy import sparse

    return sparse.diags_array(by_row) @ matrix


def _prior(base: Floats, novels: int) -> Floats:
    """Empirical Bayes: in a tiny catalogue, eight novels against five is no reason to prefer a tag."""
    noise = base.mean() / novels
    prior: Floats = base.mean() + (base - base.mean()) * (1 - noise / max(base.var(), noise))
    return prior


def _largest_sums(
    targets: csr_array, texts: csr_array, base: Floats, totals: Floats
) -> tuple[csr_array, Floats]:
    """Each tag's sum of texts, and its floor. A tag with no room for all of its words keeps those that most
    exceed their expected weight, and only the excess."""
    from scipy import sparse

    room = (SHARP_WEIGHTS * np.sqrt(base) / np.sqrt(base).sum()).astype(int) + 1
    parts, floors = [], np.zeros_like(base)
    for start in range(0, len(base), _TAGS_AT_ONCE):
        sums = targets[start : start + _TAGS_AT_ONCE] @ texts
        for tag, (first, last) in enumerate(pairwise(sums.indptr), start):
            if last - first > room[tag]:
                row = sums.data[first:last]
                row -= base[tag] * totals[sums.indices[first:last]]
                floors[tag] = np.partition(row, -room[tag])[-room[tag]]
                row *= row >= floors[tag]
        sums.eliminate_zeros()
        parts.append(sums.copy())
    return sparse.vstack(parts, "csr"), floors
