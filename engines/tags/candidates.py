"""The tags worth suggesting: neither so rare that they find nothing nor so common that they find all."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engines.tags.index import TagIndex

FEWEST_BEARERS = 5
_NOVELS_PER_REQUIRED_BEARER = 20


@dataclass(frozen=True)
class Candidates:
    tags: list[str]
    labels: csr_array  # novels by tags
    information: NDArray[np.float64]


def bearer_limits(novels: int) -> tuple[int, int]:
    """From five novels to a quarter of them; both limits give way in a tiny catalogue."""
    fewest = min(FEWEST_BEARERS, math.ceil(novels / _NOVELS_PER_REQUIRED_BEARER))
    return fewest, max(novels // 4, FEWEST_BEARERS)


def choose_candidates(
    index: TagIndex, rows: slice, left_out: Collection[str], most: float = math.inf
) -> Candidates:
    """Information content, -log(a tag's share of all uses), falls as its count rises: a cut on one is a cut
    on the other."""
    graph = index.by_novel[rows]
    counts = np.bincount(graph.indices, minlength=len(index.tags))
    fewest, quarter = bearer_limits(graph.shape[0])
    within = np.flatnonzero((counts >= fewest) & (counts <= min(quarter, most)))
    kept = np.array([number for number in within if index.tags[number] not in left_out], np.intp)
    information = -np.log(counts[kept] / counts.sum())
    return Candidates([index.tags[number] for number in kept], graph[:, kept].astype(np.float32), information)
