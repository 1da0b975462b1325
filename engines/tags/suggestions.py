"""What every method answers with."""

from typing import NamedTuple

import numpy as np

from engines.tags.words import Floats


class Suggestion(NamedTuple):
    tag: str
    score: float  # by default the probability that it is right; by the paper's methods a cosine
    words: list[str]  # those of the text that speak most for it
    vector: Floats


class Suggestions(NamedTuple):
    tags: list[Suggestion]
    vector: Floats  # the text's, in the space of the tags' vectors

    def points(self) -> list[list[float]]:
        """Where each tag lies on a map whose origin is the text."""
        plane = flat_map(np.array([self.vector, *(tag.vector for tag in self.tags)]))
        points: list[list[float]] = plane[1:].round(2).tolist()
        return points


def flat_map(vectors: Floats) -> Floats:
    """Points in a plane that keep the vectors' Euclidean distances best (classical multidimensional scaling).
    The first is the origin."""
    centred = vectors.astype(np.float64) - vectors.mean(axis=0)
    spreads, axes = np.linalg.eigh(centred @ centred.T)
    points: Floats = axes[:, :-3:-1] * np.sqrt(np.maximum(spreads[:-3:-1], 0))
    return points - points[:1]
