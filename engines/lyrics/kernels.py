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
    longest_song: int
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
def sweep(state: State, priors: Priors, song_draws: Doubles, seed: np.uint64) -> None:
    """Resample every song's topic and every token's switch, given a uniform draw for each song."""
    n_topics = len(state.topic_total)
    odds, divisors = np.empty(n_topics), np.empty(n_topics)
    topic_words = np.empty(state.longest_song + 1, np.uint32)
    background_total = 0.0
    for artist in range(len(state.artist_switch)):
        background_total += state.artist_switch[artist, 1]
    for song in range(len(state.topics)):
        found = 0
        for token in range(state.offsets[song], state.offsets[song + 1]):
            topic_words[found] = state.words[np.uint64(token)]
            found += state.topical[np.uint64(token)]
        if not state.pinned[song]:
            _count_song(state, song, topic_words, found, -1.0)
            _weigh_topics(state, priors, song, topic_words, found, odds, divisors)
            state.topics[song] = draw(odds, song_draws[song])
            _count_song(state, song, topic_words, found, 1.0)
        background_total = _resample_switches(state, priors, song, found, seed, background_total)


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
def draw(odds: Doubles, uniform: float) -> int:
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
def _uniform(seed: np.uint64, place: np.uint64) -> float:
    """SplitMix64's output at a place in its stream, which costs less than reading a stored draw."""
    bits = seed + place * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@njit(cache=True, nogil=True, inline="always")
def _resample_switches(
    state: State, priors: Priors, song: int, found: int, seed: np.uint64, background_total: float
) -> float:
    """The conditional of x. Gives the new number of background tokens.

    Each flip shifts the totals for the next. Bounds on that shift settle nearly every flip without
    waiting for the one before; the rest are worked out in full, so the sampler stays exact.
    """
    words, topical, word_topic, background = state.words, state.topical, state.word_topic, state.background
    artist, topic = state.artists[song], np.uint64(state.topics[song])
    start, stop = state.offsets[song], state.offsets[song + 1]
    artist_topical = state.artist_switch[artist, 0] + priors.rho
    artist_background = state.artist_switch[artist, 1] + priors.rho - 1.0
    topic_mass = state.topic_total[topic] + len(background) * priors.beta
    background_mass = background_total + len(background) * priors.gamma - 1.0

    def tilt(artist_gain: float, topic_gain: float) -> float:
        """The totals' part in the odds of x = 0. It rises with one gain and falls with the other."""
        above = (artist_topical + artist_gain) * (background_mass - topic_gain)
        return float(above / ((artist_background - artist_gain) * (topic_mass + topic_gain)))

    least, most = -float(found), float(stop - start - found - 1)
    lowest, highest = tilt(least, most), tilt(most, least)
    gained = 0.0
    for place in range(start, stop):
        token = np.uint64(place)
        word, was = words[token], np.float64(topical[token])
        in_topic, in_background = word_topic[word, topic] - was, background[word] - (1.0 - was)
        gained -= was
        chance = _uniform(seed, token)
        for_topic = (1.0 - chance) * (in_topic + priors.beta)
        for_background = chance * (in_background + priors.gamma)
        now = for_topic * lowest > for_background
        if now != (for_topic * highest > for_background):
            now = for_topic * tilt(gained, gained) > for_background
        topical[token] = now
        gained += now
        word_topic[word, topic], background[word] = in_topic + now, in_background + (1.0 - now)
    state.artist_switch[artist, 0] += gained
    state.artist_switch[artist, 1] -= gained
    state.topic_total[topic] += gained
    return background_total - gained
