"""Corpora drawn from the model itself, so that the true topics are known."""

import numpy as np
from scipy.sparse import csr_array

from engines.lyrics.bags import Bags


def plant(n_artists, n_songs, *, length=80, n_words=10_000, n_topics=20, concentration=3000, seed=0):
    """Songs with Zipf base rates, half their tokens background, and each song's true topic."""
    rng = np.random.default_rng(seed)
    base = np.arange(1, n_words + 1) ** -1.05
    base /= base.sum()
    topic_words = rng.dirichlet(concentration * base, n_topics)
    artist_topics = rng.dirichlet(np.full(n_topics, 0.2), n_artists)
    artists = np.arange(n_songs) * n_artists // n_songs
    topics = (rng.random((n_songs, 1)) > artist_topics[artists].cumsum(axis=1)[:, :-1]).sum(axis=1)
    words = np.empty((n_songs, length), np.int32)
    for topic, rates in enumerate(topic_words):
        songs = topics == topic
        words[songs] = rng.choice(n_words, (songs.sum(), length), p=(rates + base) / 2)
    offsets = np.arange(n_songs + 1, dtype=np.int32) * length
    counts = csr_array((np.ones(words.size, np.float32), words.ravel(), offsets), shape=(n_songs, n_words))
    counts.sum_duplicates()
    return Bags(counts, artists), topics
