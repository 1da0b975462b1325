"""Songs as bags of words: all that the topic model sees."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engines.arrays import Floats, Ints, Sparse, sparse

NO_TOPIC = -1


class Priors(NamedTuple):
    """Concentrations for artists' topics, topics' words, background words, and the switch between them."""

    alpha: float
    beta: float
    gamma: float
    rho: float

    @classmethod
    def of_paper(cls, n_topics: int, n_words: int) -> "Priors":
        return cls(1 / n_topics, 50 / n_words, 50 / n_words, 0.5)


@dataclass(frozen=True)
class Bags:
    counts: Sparse  # songs × words, indices sorted
    artists: Ints  # of each song

    @property
    def n_songs(self) -> int:
        return len(self.artists)

    @property
    def n_words(self) -> int:
        return int(self.counts.shape[1])

    @cached_property
    def n_artists(self) -> int:
        return int(self.artists.max()) + 1

    @cached_property
    def lengths(self) -> Ints:
        return np.asarray(self.counts.sum(axis=1), dtype=np.int64)

    @cached_property
    def base_rates(self) -> Floats:
        totals: Floats = self.counts.sum(axis=0) + 0.5
        return np.asarray(totals / totals.sum())

    @cached_property
    def word_prior(self) -> Floats:
        """One count a word, spread at the catalogue's own rates: a stand-in for background words."""
        return np.asarray(self.base_rates * self.n_words, np.float32)

    def tokens(self) -> Ints:
        """The word of every token, song after song."""
        return np.repeat(self.counts.indices.astype(np.uint32), self.counts.data.astype(np.int32))

    def select(self, rows: Ints) -> "Bags":
        return Bags(self.counts[rows], self.artists[rows])


def membership(groups: Ints, n_groups: int) -> Sparse:
    """The groups × items matrix that adds up the rows of each group."""
    items = np.arange(len(groups), dtype=np.int32)
    ones = np.ones(len(groups), np.float32)
    return sparse((ones, (groups.astype(np.int32), items)), (n_groups, len(groups)))


def cross_count(rows: Ints, columns: Ints, shape: tuple[int, int], weights: Floats | None = None) -> Floats:
    """How often each (row, column) pair occurs."""
    cells = rows.astype(np.int64) * shape[1] + columns
    return np.bincount(cells, weights, shape[0] * shape[1]).astype(np.float64).reshape(shape)


def shares(counts: Floats, prior: float | Floats) -> Floats:
    """The posterior mean of each row's distribution under a Dirichlet prior."""
    smoothed = counts + prior
    return np.asarray(smoothed / smoothed.sum(axis=-1, keepdims=True))
