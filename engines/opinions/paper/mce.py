"""Polarity posteriors trained for minimum classification error (Sadamitsu et al., section 2.3).

With two labels, a softmax over μ′ is a sigmoid of one number: `logits[t, v]` is the log odds that word v
is positive in topic t. `signs` is +1 for a positive review and -1 for a negative one.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from engines.opinions.paper.plsa import mixtures, with_entries
from engines.opinions.polarity import Floats, log_count_ratios, sigmoid

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SLOPE = 1.0  # η
STEP = 0.01  # ρ, for each topic: the topics share a word's gradient between them
EPOCHS = 12
_BATCH = 200


def log_odds(counts: csr_array, theta: Floats, beta: Floats, logits: Floats) -> Floats:
    """log p(d | positive) - log p(d | negative): the measure D of equation 4, for a negative review."""
    return _summed(counts, *word_likelihoods(counts, theta, beta, sigmoid(logits)))


def loss_and_gradient(
    counts: csr_array, signs: Floats, theta: Floats, beta: Floats, logits: Floats
) -> tuple[float, Floats]:
    """Equation 2 summed over the reviews, and its derivative by the logits."""
    mu = sigmoid(logits)
    positive, negative = word_likelihoods(counts, theta, beta, mu)
    losses = sigmoid(-SLOPE * signs * _summed(counts, positive, negative))
    by_review = -SLOPE * signs * losses * (1 - losses)
    by_word = with_entries(counts, counts.data * (1 / positive + 1 / negative))
    return float(losses.sum()), beta * mu * (1 - mu) * ((theta.T * by_review) @ by_word)


def fit_logits(counts: csr_array, signs: Floats, theta: Floats, beta: Floats, seed: int) -> Floats:
    """Descend from Naive Bayes, and return the mean of all the steps, which overfits less than the last."""
    logits = np.tile(log_count_ratios(counts, signs), (len(beta), 1))
    order = np.random.default_rng(seed).permutation(len(signs))
    shares = np.array_split(order, len(order) // _BATCH + 1)
    batches = [(counts[rows], signs[rows], theta[rows]) for rows in shares]
    total = np.zeros_like(logits)
    for batch in batches * EPOCHS:
        logits -= STEP * len(beta) * loss_and_gradient(*batch, beta, logits)[1]
        total += logits
    return total / (len(batches) * EPOCHS)


def dictionary_scores(logits: Floats) -> Floats:
    """Equation 5 for the positive label; the negative label's score is its reciprocal."""
    positive, negative = sigmoid(logits), sigmoid(-logits)
    scores: Floats = (positive / positive.sum(axis=0)) / (negative / negative.sum(axis=0))
    return scores


def word_likelihoods(counts: csr_array, theta: Floats, beta: Floats, mu: Floats) -> tuple[Floats, Floats]:
    """The probability of each stored word together with the positive label, and with the negative."""
    return mixtures(counts, theta, beta * mu), mixtures(counts, theta, beta * (1 - mu))


def _summed(counts: csr_array, positive: Floats, negative: Floats) -> Floats:
    sums: Floats = with_entries(counts, counts.data * np.log(positive / negative)).sum(axis=1)
    return sums
