"""From the evidence for a tag to the probability that it is right.

A fixed logistic curve suits most catalogues roughly. Each corrects it by a quadratic form in the same
evidence, fitted on authors that the regression has not seen: a name, for one, counts for less where the
examples already speak. A blurb is unlike the texts of most catalogues, and has a curve of its own.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.tags import settings
from engines.tags.words import Floats, sigmoid

# The fixed curve, from held-out authors of a Japanese and an English catalogue, in the order of `evidence`.
_USUAL_SLOPES = np.array([1.2, 7.0, 0.6, 2.7, 0.48, 1.6, 0.0], np.float32)
_USUAL_INTERCEPT = -2.0
# From model-written blurbs, in the order of `blurb_probabilities`.
_BLURB_SLOPES = np.array([0.8, 14.0, 2.5, 0.25, 4.0, 3.0], np.float32)
_BLURB_INTERCEPT = -1.3
_SCORE_FLOOR = 0.01  # keeps the logarithm of a negative score finite
_WRONG_TAGS_KEPT = 8.0  # times its probability is a wrong tag's chance to be among the cases fitted
_FEWEST_WRONG_KEPT = 0.003
_CONTENDERS = 10


def evidence(prior: Floats, lifts: Floats, authors: Floats, matches: Floats, words: NDArray[Any]) -> Floats:
    """(texts, tags, measures), from the regression's `prior` and `lifts`, each tag's number of `authors`,
    `TagNames.match`, and each text's number of different `words`."""
    own_words, near_words, gist = matches
    measures = (
        np.log(np.maximum(prior + settings.LIFT_GAIN * lifts, 0) + _SCORE_FLOOR),
        lifts,
        np.log(authors + 0.5),
        _signed_root(own_words),
        np.arcsinh(near_words),
        gist,
        np.log1p(words)[:, None],
    )
    return np.stack(np.broadcast_arrays(*measures), axis=-1, dtype=np.float32)


def blurb_probabilities(prior: Floats, lifts: Floats, matches: Floats, cosines: Floats) -> Floats:
    """From one text's `matches` (3, tags) and `cosines` (2, tags) with each tag's name and its novels."""
    (own_words, near_words, _), (names, novels) = matches, cosines
    measures = [
        np.log(prior),
        lifts,
        _signed_root(own_words),
        np.arcsinh(near_words),
        names - names.mean(),
        novels,
    ]
    return settings.SUREST * sigmoid(_BLURB_SLOPES @ measures + _BLURB_INTERCEPT)


@dataclass(frozen=True)
class Calibration:
    lowest: Floats  # of each measure among the cases fitted: the correction is not extrapolated
    highest: Floats
    mean: Floats
    spread: Floats
    form: Floats  # upper triangular, over a constant and the standardised measures

    def probabilities(self, measures: Floats) -> Floats:
        terms = self.standardised(measures)
        logits = _usual_logits(measures) + ((terms @ self.form) * terms).sum(axis=-1)
        return settings.SUREST * sigmoid(logits)

    def standardised(self, measures: Floats) -> Floats:
        scaled = (np.clip(measures, self.lowest, self.highest) - self.mean) / self.spread
        return np.insert(scaled, 0, 1, axis=-1)


class Cases(NamedTuple):
    """Tags for held-out texts."""

    measures: Floats
    right: NDArray[np.bool_]
    weights: Floats


def calibrate(cases: Iterable[Cases], rng: np.random.Generator) -> Calibration:
    from scipy.optimize import minimize

    size = len(_USUAL_SLOPES)
    batches = [_subsample(batch, rng) for batch in cases]
    if not any(len(right) for _, right, _ in batches):
        zeros = np.zeros(size)
        return Calibration(zeros, zeros, zeros, np.ones(size), np.zeros((size + 1, size + 1)))
    measures, right, weights = map(np.concatenate, zip(*batches, strict=True))
    form = np.zeros((size + 1, size + 1), np.float32)
    spread = np.maximum(measures.std(axis=0), np.finfo(np.float16).eps)
    calibration = Calibration(measures.min(axis=0), measures.max(axis=0), measures.mean(axis=0), spread, form)
    terms, usual = calibration.standardised(measures), _usual_logits(measures)
    first, second = np.triu_indices(size + 1)
    products = (terms[:, first] * terms[:, second]).astype(np.float64)

    def loss(slopes: Floats) -> tuple[float, Floats]:
        logits = usual + products @ slopes
        misfit = weights @ (np.logaddexp(0, logits) - right * logits)
        gradient = (weights * (sigmoid(logits) - right)) @ products
        return (
            misfit + settings.CALIBRATION_PENALTY * slopes @ slopes / 2,
            gradient + settings.CALIBRATION_PENALTY * slopes,
        )

    def curvature(slopes: Floats) -> Floats:
        fitted = sigmoid(usual + products @ slopes)
        scaled = products * np.sqrt(weights * fitted * (1 - fitted))[:, None]
        return np.asarray(scaled.T @ scaled + settings.CALIBRATION_PENALTY * np.eye(len(slopes)))

    start = np.zeros(len(first))
    form[first, second] = minimize(loss, start, jac=True, hess=curvature, method="trust-exact", tol=0.1).x
    return calibration


def likeliest(measures: Floats) -> Floats:
    """Of (texts, tags, measures), each text's few best tags by the fixed curve."""
    best = np.argsort(-_usual_logits(measures))[:, :_CONTENDERS]
    return np.take_along_axis(measures, best[..., None], axis=1)


def offering_cut(best: Floats) -> float:
    """The probability from which a text's best tag is offered, given held-out texts' best."""
    cut = np.quantile(best, settings.UNANSWERED_SHARE) if len(best) else settings.HIGHEST_CUT
    return float(np.clip(cut, settings.LOWEST_CUT, settings.HIGHEST_CUT))


def _subsample(cases: Cases, rng: np.random.Generator) -> Cases:
    """Nearly every tag is plainly wrong for a text, so a few of those stand for the rest."""
    chances = np.clip(_WRONG_TAGS_KEPT * sigmoid(_usual_logits(cases.measures)), _FEWEST_WRONG_KEPT, 1)
    chances[cases.right] = 1
    kept = rng.random(chances.shape) < chances
    return Cases(cases.measures[kept], cases.right[kept], (cases.weights / chances)[kept])


def _usual_logits(measures: Floats) -> Floats:
    return np.asarray(measures @ _USUAL_SLOPES + _USUAL_INTERCEPT)


def _signed_root(values: Floats) -> Floats:
    return np.asarray(np.sign(values) * np.sqrt(np.abs(values)))
