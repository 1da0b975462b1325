"""One sweep of the Gibbs sampler, compiled."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from engines.arrays import Floats, Ints

Counts = NDArray[np.int32]

_RESCALE_EVERY = 16  # tokens whose product always fits a double


@njit(cache=True, nogil=True, error_model="numpy")
def sweep(
    data: tuple[Counts, Ints, Ints],
    state: tuple[Ints, Counts, Ints, Counts],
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
    totals: Ints,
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
    totals: Ints,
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
