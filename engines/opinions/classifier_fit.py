"""Fits the default classifier by ridge regression, and calibrates it on reviews held out in turn."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, lsqr

from engines.opinions.classifier import Classifier, lengths
from engines.opinions.features import Places, Reading, family_weights
from engines.opinions.mce import log_count_ratios, sigmoid
from engines.opinions.plsa import Floats
from engines.text.tokens import Corpus

_RIDGE = 0.5
_RATIO_POWER = 0.6
_RARITY_POWER = 1.25
_PADDING = 0.15  # as a share of the mean review's squared norm
_ITERATIONS = 15
_FOLDS = 4
_PLENTY = 1000  # reviews, from which a feature must be seen twice to be kept


def fit_classifier(corpus: Corpus, signs: Floats, lang: str, seed: int) -> Classifier:
    """`signs` is +1 or -1 for each review."""
    keys, presence = Reading(corpus, lang).presence()
    kept = np.flatnonzero(presence.sum(axis=0) >= _fewest_uses(len(corpus)))
    keys, presence = keys[kept], presence[:, kept]
    emphasis = family_weights(keys)
    slope, bias = _calibrate(_held_out_scores(presence, signs, emphasis, seed), signs)
    scales, weights, padding = _fit_ridge(presence, signs, emphasis)
    return Classifier(
        lang, keys, scales.astype(np.float32), (slope * weights).astype(np.float32), padding, bias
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
    inputs = np.column_stack([scores, np.ones(len(scores))])

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        logits = inputs @ parameters
        return float(np.sum(np.logaddexp(0, logits) - targets * logits)), (sigmoid(logits) - targets) @ inputs

    slope, bias = minimize(loss_and_gradient, [1, 0], jac=True, bounds=[(0, None), (None, None)]).x
    return float(slope), float(bias)
