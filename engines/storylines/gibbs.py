"""The content model's collapsed Gibbs sampler: one topic a stanza, with θ and π integrated out."""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engines.dirichlet import log_evidence
from engines.storylines.chain import Floats
from engines.storylines.content import Recipe, Trace
from engines.storylines.stanzas import Indices, owners
from engines.text.tokens import offsets_of

Counts = NDArray[np.int32]

_RESCALE_EVERY = 16  # tokens whose product always fits a double
_HOTTEST = 2.0
_COOLING_SWEEPS = 100
_CHECK_EVERY = 25
_LEAST_GAIN = 2e-4  # nats a token between checks


class Sampler:
    def __init__(self, counts: csr_array, songs: Indices, recipe: Recipe, rng: np.random.Generator) -> None:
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
        _sweep(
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

    def transitions(self, topics: Indices) -> Floats:
        """The paper's equation 1 among these topics, where START never leads straight to END."""
        states = np.append(topics, -1)
        smoothed = self.moves[np.ix_(states, states)] + self._recipe.alpha
        smoothed[-1, -1] = 0
        return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True))

    def emissions(self) -> Floats:
        """The paper's equation 2, words by topics."""
        smoothed = self.word_counts + self._recipe.beta
        return np.asarray(smoothed / smoothed.sum(axis=0))


@njit(cache=True, nogil=True, error_model="numpy")
def _sweep(
    data: tuple[Counts, Indices, Indices],
    state: tuple[Indices, Counts, Indices, Counts],
    alpha: float,
    beta: float,
    power: float,
    uniforms: Floats,
) -> None:
    words, offsets, songs = data
    topics, word_counts, totals, moves = state
    edge = len(totals)
    weights, above, below = np.empty(edge), np.empty(edge), np.empty(edge)
    for song in range(len(songs) - 1):
        for stanza in range(songs[song], songs[song + 1]):
            before = topics[stanza - 1] if stanza > songs[song] else edge
            after = topics[stanza + 1] if stanza + 1 < songs[song + 1] else edge
            own = words[offsets[stanza] : offsets[stanza + 1]]
            _count(own, before, topics[stanza], after, -1, word_counts, totals, moves)
            _weigh_moves(weights, before, after, moves, alpha)
            _weigh_words(weights, own, word_counts, totals, beta, above, below)
            topics[stanza] = _choose(weights, power, uniforms[stanza])
            _count(own, before, topics[stanza], after, 1, word_counts, totals, moves)


@njit(cache=True, nogil=True)
def _count(
    words: Counts,
    before: int,
    topic: int,
    after: int,
    change: int,
    word_counts: Counts,
    totals: Indices,
    moves: Counts,
) -> None:
    for place in range(len(words)):
        word_counts[words[place], topic] += change
    totals[topic] += change * len(words)
    moves[before, topic] += change
    moves[topic, after] += change


@njit(cache=True, nogil=True, error_model="numpy")
def _weigh_moves(weights: Floats, before: int, after: int, moves: Counts, alpha: float) -> None:
    for topic in range(len(weights)):
        leaving = len(moves) * alpha
        for target in range(len(moves)):
            leaving += moves[topic, target]
        # The move into the stanza is counted before the move out of it is drawn.
        stays = 1 if before == topic else 0
        again = stays if after == topic else 0
        weights[topic] = (moves[before, topic] + alpha) * (moves[topic, after] + again + alpha)
        weights[topic] /= leaving + stays


@njit(cache=True, nogil=True, error_model="numpy")
def _weigh_words(
    weights: Floats,
    words: Counts,
    word_counts: Counts,
    totals: Indices,
    beta: float,
    above: Floats,
    below: Floats,
) -> None:
    """Multiply in the stanza's Dirichlet-multinomial term, without logs. Equal words are adjacent."""
    prior = beta
    for first in range(0, len(words), _RESCALE_EVERY):
        for topic in range(len(weights)):
            above[topic], below[topic] = 1.0, 1.0
        for place in range(first, min(first + _RESCALE_EVERY, len(words))):
            word = words[place]
            prior = prior + 1 if place > 0 and word == words[place - 1] else beta
            mass = len(word_counts) * beta + place
            for topic in range(len(weights)):
                above[topic] *= word_counts[word, topic] + prior
                below[topic] *= totals[topic] + mass
        largest = 0.0
        for topic in range(len(weights)):
            weights[topic] *= above[topic] / below[topic]
            largest = max(largest, weights[topic])
        for topic in range(len(weights)):
            weights[topic] /= largest


@njit(cache=True, nogil=True)
def _choose(weights: Floats, power: float, uniform: float) -> int:
    total = 0.0
    for topic in range(len(weights)):
        total += weights[topic] if power == 1 else weights[topic] ** power
        weights[topic] = total
    topic = 0
    while weights[topic] <= uniform * total and topic < len(weights) - 1:
        topic += 1
    return topic
