"""Novels and tags as directions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.vectors import unit

Floats = NDArray[np.floating[Any]]
Place = NDArray[np.int8]  # a direction, a byte a dimension

DIRECTIONS = 64
_BLOCK = 4096  # rows widened to floats at a time, so that they stay in the processor's cache


def as_place(vectors: Floats) -> Place:
    """Padded with zeros where a tiny catalogue has fewer directions."""
    place = np.zeros((*vectors.shape[:-1], DIRECTIONS), np.int8)
    place[..., : vectors.shape[-1]] = np.rint(unit(vectors) * 127)
    return place


def likeness(places: Place, rows: NDArray[np.int32], place: Place) -> Floats:
    """The cosine of each row's place with `place`."""
    direction = unit(place.astype(np.float32)) / 127
    cosines = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _BLOCK):
        block = places.take(rows[start : start + _BLOCK], axis=0)
        cosines[start : start + _BLOCK] = block.astype(np.float32) @ direction
    return cosines


def highest(scores: Floats, count: int) -> NDArray[np.intp]:
    """Best first, and the earlier of two equals first, so that pages never overlap."""
    floor = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    contenders = np.flatnonzero(scores >= floor)
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]


def flat_map(vectors: Floats) -> Floats:
    """Points in a plane that keep the vectors' Euclidean distances best (classical multidimensional scaling).
    The first is the origin."""
    centred = vectors.astype(np.float64) - vectors.mean(axis=0)
    spreads, axes = np.linalg.eigh(centred @ centred.T)
    points: Floats = axes[:, :-3:-1] * np.sqrt(np.maximum(spreads[:-3:-1], 0))
    return points - points[:1]
