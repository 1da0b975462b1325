"""Probabilistic latent semantic analysis by tempered EM (Hofmann), with fold-in.

`theta` is documents × topics, `beta` topics × words, and each row of both sums to one.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from engines.opinions.polarity import Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array

TEMPERING = 0.85
ITERATIONS = 40
FOLD_IN_ITERATIONS = 10
_BLOCK = 128
# Keeps every probability positive, and products of two clear of float32's slow subnormal range.
_FLOOR = 1e-12


def mixtures(counts: csr_array, theta: Floats, beta: Floats) -> Floats:
    """`theta @ beta` at the stored entries of `counts` alone, in their order."""
    result = np.empty(counts.nnz, dtype=np.result_type(theta, beta))
    for start in range(0, len(theta), _BLOCK):
        bounds = counts.indptr[start : start + _BLOCK + 1]
        entries = slice(bounds[0], bounds[-1])
        row_starts = np.repeat(np.arange(len(bounds) - 1) * beta.shape[1], np.diff(bounds))
        result[entries] = (theta[start : start + _BLOCK] @ beta).take(row_starts + counts.indices[entries])
    return result


def with_entries(counts: csr_array, values: Floats) -> csr_array:
    return type(counts)((values, counts.indices, counts.indptr), shape=counts.shape)


def tempered_em(
    counts: csr_array, n_topics: int, seed: int, tempering: float = TEMPERING
) -> Iterator[tuple[Floats, Floats]]:
    """Theta and beta after each iteration, without end."""
    random = np.random.default_rng(seed)
    theta = _normalised(random.exponential(size=(counts.shape[0], n_topics)))
    beta = _normalised((theta**4).T @ counts * random.exponential(size=(n_topics, counts.shape[1])))
    while True:
        # The posterior (θβ)^τ factorises, so no documents × words × topics array is needed.
        theta, beta = theta**tempering, beta**tempering
        ratios = _ratios(counts, theta, beta)
        theta, beta = _normalised(theta * (ratios @ beta.T)), _normalised(beta * (theta.T @ ratios))
        yield theta, beta


def fit_topics(counts: csr_array, n_topics: int, seed: int) -> Floats:
    _, beta = next(islice(tempered_em(counts, n_topics, seed), ITERATIONS - 1, None))
    return beta


def fold_in(counts: csr_array, beta: Floats, iterations: int = FOLD_IN_ITERATIONS) -> Floats:
    """The topic shares of any documents, with the topics held fixed."""
    theta = _normalised(np.ones((counts.shape[0], len(beta))))
    beta = beta**TEMPERING
    for _ in range(iterations):
        theta = theta**TEMPERING
        theta = _normalised(theta * (_ratios(counts, theta, beta) @ beta.T))
    return theta


def _ratios(counts: csr_array, theta: Floats, beta: Floats) -> csr_array:
    return with_entries(counts, counts.data / mixtures(counts, theta, beta))


def _normalised(rows: Floats) -> Floats:
    floored = np.ascontiguousarray(rows, dtype=np.float32) + np.float32(_FLOOR)
    normalised: Floats = floored / floored.sum(axis=1, keepdims=True)
    return normalised
