"""The content model's collapsed Gibbs sampler: one topic a stanza, with θ and π integrated out."""

from dataclasses import dataclass

import numpy as np

from engines.arrays import Floats, Ints, Sparse, owners
from engines.dirichlet import log_evidence
from engines.text.tokens import offsets_of

_HOTTEST = 2.0
_COOLING_SWEEPS = 100
_CHECK_EVERY = 25
_LEAST_GAIN = 2e-4  # nats a token between checks


@dataclass(frozen=True)
class Recipe:
    """The paper's, by default."""

    n_topics: int = 10
    alpha: float = 0.01
    beta: float = 0.01
    max_sweeps: int = 1000


@dataclass(frozen=True)
class Trace:
    log_joints: list[float]  # at each check
    sweeps: int
    settled: bool  # False if the limit on sweeps stopped it


class Sampler:
    def __init__(self, counts: Sparse, songs: Ints, recipe: Recipe, rng: np.random.Generator) -> None:
        """`counts` is stanzas by words, and song j is stanzas `songs[j]` up to `songs[j + 1]`."""
        self._recipe, self._rng = recipe, rng
        n_topics = recipe.n_topics
        repeats = counts.data.astype(np.int64)
        self._words = np.repeat(counts.indices, repeats).astype(np.int32)
        self._offsets = offsets_of(repeats)[counts.indptr]
        self._songs = np.unique(songs).astype(np.int64)  # without the empty ones
        self.topics = rng.integers(n_topics, size=counts.shape[0])
        self.word_counts = np.zeros((counts.shape[1], n_topics), np.int32)
        np.add.at(self.word_counts, (self._words, self.topics[owners(self._offsets)]), 1)
        self._totals = self.word_counts.sum(axis=0, dtype=np.int64)
        # The extra state is START as a row and END as a column.
        states = np.insert(self.topics, self._songs, n_topics)
        self.moves = np.zeros((n_topics + 1, n_topics + 1), np.int32)
        np.add.at(self.moves, (states[:-1], states[1:]), 1)

    def run(self) -> Trace:
        """Cool from a flattened posterior, then sweep until the joint probability stops rising."""
        sweeps = min(_COOLING_SWEEPS, self._recipe.max_sweeps // 2)
        for temperature in np.geomspace(_HOTTEST, 1, sweeps):
            self.sweep(temperature)
        log_joints = [self.log_joint()]
        while sweeps < self._recipe.max_sweeps:
            self.sweep()
            sweeps += 1
            if sweeps % _CHECK_EVERY == 0:
                log_joints.append(self.log_joint())
                if log_joints[-1] - log_joints[-2] < _LEAST_GAIN * len(self._words):
                    return Trace(log_joints, sweeps, settled=True)
        return Trace(log_joints, sweeps, settled=False)

    def sweep(self, temperature: float = 1.0) -> None:
        from engines.storylines.paper import kernels

        kernels.sweep(
            (self._words, self._offsets, self._songs),
            (self.topics, self.word_counts, self._totals, self.moves),
            self._recipe.alpha,
            self._recipe.beta,
            1 / float(temperature),
            self._rng.random(len(self.topics)),
        )

    def log_joint(self) -> float:
        alpha = self._recipe.alpha
        return (
            log_evidence(self.word_counts.T, self._recipe.beta)
            + log_evidence(self.moves[:-1], alpha)
            + log_evidence(self.moves[-1:, :-1], alpha)
        )

    def transitions(self, topics: Ints) -> Floats:
        """The paper's equation 1 among these topics, where START never leads straight to END."""
        states = np.append(topics, -1)
        smoothed = self.moves[np.ix_(states, states)] + self._recipe.alpha
        smoothed[-1, -1] = 0
        return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True))

    def emissions(self) -> Floats:
        """The paper's equation 2, words by topics."""
        smoothed = self.word_counts + self._recipe.beta
        return np.asarray(smoothed / smoothed.sum(axis=0))
