"""Sizes that fitting shares, and the paper's thresholds, which hold at its size and shrink below it."""

import math

import numpy as np

from engines.arrays import Ints

SONGS_AT_ONCE = 8000  # bounds the memory of temporary arrays
RANKED_WORDS = 100  # of a topic, as in the paper
SHOWN = 10  # the artists that the paper recommends
LESSER_KNOWN = 2  # of those, the ones that are not popular
MOST_ARTISTS = 100  # in any ranking

TOPICS = 20
LEAST_DOCUMENTS = 10
LEAST_SONGS = 10
POPULAR_SONGS = 100
POPULAR_ARTISTS = 20  # the bar falls until this many artists clear it, or half of them


def topic_count(n_songs: int) -> int:
    """Six for forty songs, and the paper's twenty from about five hundred."""
    return min(TOPICS, max(1, round(0.9 * math.sqrt(n_songs))))


def least_documents(n_songs: int) -> int:
    """In how many songs a noun must occur to be modelled."""
    return 1 if n_songs < 30 else min(LEAST_DOCUMENTS, max(2, round(math.sqrt(n_songs) / 6)))


def least_songs(song_counts: Ints) -> int:
    """How many songs an artist needs to shape the topics. Artists of most of the songs always do."""
    typical = int(np.quantile(np.repeat(song_counts, song_counts), 0.25))
    return min(LEAST_SONGS, least_documents(int(song_counts.sum())), typical)


def popular_songs(song_counts: Ints) -> int:
    return min(POPULAR_SONGS, int(np.sort(song_counts)[-min(POPULAR_ARTISTS, (len(song_counts) + 1) // 2)]))
