"""The arithmetic that every ranking shares."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SHORTEST = 1e-12  # the length below which a vector counts as zero


def unit(vectors: NDArray[Any]) -> NDArray[Any]:
    """Each vector along the last axis at length one; a zero vector stays zero."""
    scaled: NDArray[Any] = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), _SHORTEST)
    return scaled


def unit_rows(matrix: csr_array) -> csr_array:
    """`unit` for the rows of a sparse matrix, as float32 with sorted indices."""
    lengths = np.maximum(np.sqrt((matrix * matrix).sum(axis=1)), _SHORTEST)
    scaled = matrix.astype(np.float32)
    scaled.data /= np.repeat(lengths, np.diff(scaled.indptr))
    scaled.sort_indices()
    return scaled


def top_k(scores: NDArray[Any], k: int) -> NDArray[np.intp]:
    """The places of the `k` highest scores, highest first. Of equal scores, the earlier place wins."""
    if 0 < k < len(scores):
        lowest_kept = np.partition(scores, -k)[-k]
        above = np.flatnonzero(scores > lowest_kept)
        places = np.concatenate([above, np.flatnonzero(scores == lowest_kept)[: k - len(above)]])
    else:
        places = np.arange(len(scores) if k > 0 else 0)
    return places[np.argsort(-scores[places].astype(np.float64), kind="stable")]


def document_frequencies(counts: csr_array) -> NDArray[np.int32]:
    """How many rows of a documents-by-terms matrix hold each term."""
    return np.bincount(counts.indices, minlength=counts.shape[1]).astype(np.int32)


def idf(frequencies: NDArray[Any], documents: int, smoothing: float = 0.5) -> NDArray[np.float32]:
    """Inverse document frequency, log((documents + 1) / (frequency + smoothing)), for each term."""
    weights: NDArray[np.float32] = np.log((documents + 1) / (frequencies + smoothing)).astype(np.float32)
    return weights
