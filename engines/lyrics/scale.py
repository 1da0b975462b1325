"""The paper's thresholds, which hold at its size and shrink with the catalogue."""

import math

import numpy as np

from engines.lyrics.bags import Ints

TOPICS = 20
LEAST_DOCUMENTS = 10
LEAST_SONGS = 10
POPULAR_SONGS = 100
POPULAR_ARTISTS = 20  # the bar falls until this many artists clear it, or half of them


def topic_count(n_songs: int) -> int:
    return min(TOPICS, max(1, round(math.sqrt(n_songs))))


def least_documents(n_songs: int) -> int:
    """In how many songs a noun must occur to be modelled."""
    return 1 if n_songs < 30 else min(LEAST_DOCUMENTS, max(2, round(math.sqrt(n_songs) / 6)))


def least_songs(song_counts: Ints) -> int:
    """How many songs an artist needs to shape the topics. Artists of most of the songs always do."""
    typical = int(np.quantile(np.repeat(song_counts, song_counts), 0.25))
    return min(LEAST_SONGS, least_documents(int(song_counts.sum())), typical)


def popular_songs(song_counts: Ints) -> int:
    return min(POPULAR_SONGS, int(np.sort(song_counts)[-min(POPULAR_ARTISTS, (len(song_counts) + 1) // 2)]))
