"""The classifier of whole reviews: ridge regression over Naive Bayes-weighted features, then calibrated."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from engines.opinions.features import Features, Keys, Places, family_weights, word_keys
from engines.opinions.polarity import Floats, fit_logistic, log_count_ratios, sigmoid
from engines.text.tokens import Corpus

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_BATCH = 5000  # reviews whose features are in memory at once
_RIDGE = 0.5
_RATIO_POWER = 0.6  # of a feature's log-count ratio, in its scale
_RARITY_POWER = 1.25  # and of its idf
_PADDING = 0.15  # as a share of the mean review's squared norm
_ITERATIONS = 15
_FOLDS = 4
_PLENTY = 1000  # reviews, from which a feature must be seen twice to be kept


@dataclass(frozen=True)
class Classifier:
    lang: str
    keys: Keys  # sorted
    scales: NDArray[np.float32]  # a feature's value where it is present
    weights: NDArray[np.float32]  # in log odds, the scale included
    padding: float
    bias: float
    size: int  # the reviews that it learnt from

    def probabilities(self, corpus: Corpus) -> Floats:
        """P(positive) of each text."""
        return sigmoid(self.evidence(corpus) + self.bias)

    def evidence(self, corpus: Corpus) -> Floats:
        """What each text adds to the log odds of being positive."""
        batches = np.array_split(np.arange(len(corpus)), len(corpus) // _BATCH + 1)
        scores = [self._scores(corpus.select(rows.tolist())) for rows in batches]
        return np.concatenate(scores)

    def word_weights(self, lemmas: Sequence[str]) -> Floats:
        """0 for a word that the model does not know."""
        places, known = self._find(word_keys(lemmas))
        return self.weights[places] * known

    def _scores(self, corpus: Corpus) -> Floats:
        keys, presence = Features(corpus, self.lang).presence()
        places, known = self._find(keys)
        scores: Floats = presence @ (self.weights[places] * known)
        return scores / lengths(presence, self.scales[places] * known, self.padding)

    def _find(self, keys: Keys) -> tuple[Places, NDArray[np.bool_]]:
        places = np.searchsorted(self.keys, keys) % len(self.keys)
        return places, self.keys[places] == keys


def lengths(presence: csr_array, scales: Floats, padding: float) -> Floats:
    """Each review's norm. The padding keeps a few words from counting as much as a whole review."""
    norms: Floats = np.sqrt(presence @ scales**2 + padding)
    return norms


def fit_classifier(corpus: Corpus, signs: Floats, lang: str, seed: int) -> Classifier:
    """`signs` is +1 or -1 for each review."""
    keys, presence = Features(corpus, lang).presence()
    kept = np.flatnonzero(presence.sum(axis=0) >= _fewest_uses(len(corpus)))
    keys, presence = keys[kept], presence[:, kept]
    emphasis = family_weights(keys)
    slope, bias = _calibrate(_held_out_scores(presence, signs, emphasis, seed), signs)
    scales, weights, padding = _fit_ridge(presence, signs, emphasis)
    return Classifier(
        lang, keys, scales.astype(np.float32), (slope * weights).astype(np.float32), padding, bias, len(signs)
    )


def folds_of(signs: Floats, count: int, seed: int) -> Iterator[tuple[Places, Places]]:
    """Rows to learn from and rows held out, with the signs shared evenly."""
    shuffled = np.random.default_rng(seed).permutation(len(signs))
    by_sign = shuffled[np.argsort(signs[shuffled], kind="stable")]
    for fold in range(count):
        yield np.setdiff1d(by_sign, by_sign[fold::count]), by_sign[fold::count]


def _fewest_uses(n_reviews: int) -> int:
    return 2 if n_reviews >= _PLENTY else 1


def _fit_ridge(presence: csr_array, signs: Floats, emphasis: Floats) -> tuple[Floats, Floats, float]:
    """Scales, weights and padding. The scaled matrix is applied as an operator and never built."""
    from scipy.sparse.linalg import LinearOperator, lsqr

    uses = np.ones(len(signs), np.float32) @ presence
    rarity = np.log((len(signs) + 1) / np.maximum(uses, 1)) * (uses >= _fewest_uses(len(signs)))
    scales = emphasis * np.abs(log_count_ratios(presence, signs)) ** _RATIO_POWER * rarity**_RARITY_POWER
    padding = _PADDING * float(np.mean(presence @ scales**2)) + 1e-6
    norms = lengths(presence, scales, padding)
    matrix = LinearOperator(
        presence.shape,
        matvec=lambda weights: presence @ (scales * weights.astype(np.float32)) / norms,
        rmatvec=lambda errors: (errors.astype(np.float32) / norms) @ presence * scales,
        dtype=np.float32,
    )
    weights = lsqr(matrix, signs - signs.mean(), damp=_RIDGE**0.5, iter_lim=_ITERATIONS)[0]
    return scales, (scales * weights).astype(np.float32), padding


def _held_out_scores(presence: csr_array, signs: Floats, emphasis: Floats, seed: int) -> Floats:
    scores = np.zeros(len(signs))
    for rest, held in folds_of(signs, _FOLDS, seed):
        scales, weights, padding = _fit_ridge(presence[rest], signs[rest], emphasis)
        scores[held] = presence[held] @ weights / lengths(presence[held], scales, padding)
    return scores


def _calibrate(scores: Floats, signs: Floats) -> tuple[float, float]:
    """Platt's slope and bias. His softened targets keep a small, separable set from giving certainty."""
    positives, negatives = np.sum(signs > 0), np.sum(signs < 0)
    targets = np.where(signs > 0, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    slope, bias = fit_logistic(scores[:, None], targets, rising=[0]).tolist()
    return slope, bias
