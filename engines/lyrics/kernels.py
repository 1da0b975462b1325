"""The inner loops of the collapsed Gibbs sampler."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from engines.lyrics.bags import Priors

# A double holds the product of this many counts, or of this many priors, at any catalogue size.
FACTORS_BEFORE_RESCALING = 24

Doubles = NDArray[np.float64]


class State(NamedTuple):
    """The sampler's data, its two latent variables, and the counts of the paper's equation 1."""

    words: NDArray[np.uint32]  # of each token; a song's repeats of a word are adjacent
    offsets: NDArray[np.int64]  # each song's first token
    artists: NDArray[np.int64]
    pinned: NDArray[np.bool_]  # songs whose topic is given
    topics: NDArray[np.int64]  # z
    topical: NDArray[np.uint8]  # 1 − x
    word_topic: Doubles  # N_kv, words × topics so that a word's row is one vector load
    topic_total: Doubles  # N_k
    background: Doubles  # N_1v
    artist_topic: Doubles  # R_ak
    artist_switch: Doubles  # N_a0 and N_a1


@njit(cache=True, nogil=True, error_model="numpy")
def sweep(state: State, priors: Priors, song_draws: Doubles, token_draws: NDArray[np.float32]) -> None:
    """Resample every song's topic and every token's switch, given a uniform draw for each."""
    n_topics = len(state.topic_total)
    odds, divisors = np.empty(n_topics), np.empty(n_topics)
    topic_words = np.empty(len(state.words) + 1, np.uint32)
    background_total = 0.0
    for artist in range(len(state.artist_switch)):
        background_total += state.artist_switch[artist, 1]
    for song in range(len(state.topics)):
        start, stop = state.offsets[song], state.offsets[song + 1]
        if not state.pinned[song]:
            found = 0
            for token in range(start, stop):
                topic_words[found] = state.words[np.uint64(token)]
                found += state.topical[np.uint64(token)]
            _count_song(state, song, topic_words, found, -1.0)
            _weigh_topics(state, priors, song, topic_words, found, odds, divisors)
            state.topics[song] = _draw(odds, song_draws[song])
            _count_song(state, song, topic_words, found, 1.0)
        background_total = _resample_switches(state, priors, song, token_draws, background_total)


@njit(cache=True, nogil=True, inline="always")
def _count_song(state: State, song: int, topic_words: NDArray[np.uint32], found: int, sign: float) -> None:
    topic = np.uint64(state.topics[song])
    for place in range(found):
        state.word_topic[topic_words[place], topic] += sign
    state.topic_total[topic] += sign * found
    state.artist_topic[state.artists[song], topic] += sign


@njit(cache=True, nogil=True, inline="always")
def _weigh_topics(
    state: State,
    priors: Priors,
    song: int,
    topic_words: NDArray[np.uint32],
    found: int,
    odds: Doubles,
    divisors: Doubles,
) -> None:
    """The conditional of z. Its ratios of gamma functions are rising products, so no logarithm is taken."""
    word_topic, topic_total = state.word_topic, state.topic_total
    n_words, n_topics = word_topic.shape
    for topic in range(n_topics):
        odds[topic] = state.artist_topic[state.artists[song], topic] + priors.alpha
        divisors[topic] = 1.0
    repeats, previous = 0.0, -1
    for first in range(0, found, FACTORS_BEFORE_RESCALING):
        for place in range(first, min(found, first + FACTORS_BEFORE_RESCALING)):
            word = topic_words[np.uint64(place)]
            repeats = (repeats + 1.0) * (word == previous)
            previous = word
            above, below = priors.beta + repeats, n_words * priors.beta + place
            for topic in range(n_topics):
                odds[topic] *= word_topic[word, topic] + above
                divisors[topic] *= topic_total[topic] + below
        largest = 0.0
        for topic in range(n_topics):
            odds[topic] /= divisors[topic]
            largest = max(largest, odds[topic])
        for topic in range(n_topics):
            odds[topic] *= 1.0 / largest
            divisors[topic] = 1.0


@njit(cache=True, nogil=True, inline="always")
def _draw(odds: Doubles, uniform: float) -> int:
    total = 0.0
    for topic in range(len(odds)):
        total += odds[topic]
    left = uniform * total
    for topic in range(len(odds) - 1):
        left -= odds[topic]
        if left < 0.0:
            return topic
    return len(odds) - 1


@njit(cache=True, nogil=True, inline="always")
def _resample_switches(
    state: State, priors: Priors, song: int, draws: NDArray[np.float32], background_total: float
) -> float:
    """The conditional of x, without a division or a branch: a coin flip defeats branch prediction."""
    words, topical, word_topic, background = state.words, state.topical, state.word_topic, state.background
    artist, topic = state.artists[song], np.uint64(state.topics[song])
    artist_topical = state.artist_switch[artist, 0] + priors.rho
    artist_background = state.artist_switch[artist, 1] + priors.rho
    topic_mass = state.topic_total[topic] + len(background) * priors.beta
    background_mass = background_total + len(background) * priors.gamma
    gained = 0.0
    for place in range(state.offsets[song], state.offsets[song + 1]):
        token = np.uint64(place)
        word, was = words[token], np.float64(topical[token])
        in_topic, in_background = word_topic[word, topic] - was, background[word] - (1.0 - was)
        gained -= was
        draw = np.float64(draws[token])
        for_topic = (1.0 - draw) * (in_topic + priors.beta)
        for_background = draw * (in_background + priors.gamma)
        for_topic *= (artist_topical + gained) * (background_mass - 1.0 - gained)
        for_background *= (artist_background - 1.0 - gained) * (topic_mass + gained)
        now = for_topic > for_background
        topical[token] = now
        gained += now
        word_topic[word, topic], background[word] = in_topic + now, in_background + (1.0 - now)
    state.artist_switch[artist, 0] += gained
    state.artist_switch[artist, 1] -= gained
    state.topic_total[topic] += gained
    return background_total - gained
