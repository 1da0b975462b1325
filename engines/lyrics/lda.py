"""LDA, the paper's baseline, by gensim and by the same kind of sampler as the artist model."""

from collections.abc import Iterator

import numpy as np
from numba import njit
from numpy.typing import NDArray

from engines.arrays import Floats, Ints
from engines.lyrics.bags import Bags, Priors, cross_count, shares
from engines.lyrics.kernels import draw

GENSIM_PASSES = 5
# Variational updates discount each count by about a half, and priors smaller than that lock words in.
VARIATIONAL_OFFSET = 0.5


def by_gensim(bags: Bags, n_topics: int, seed: int) -> tuple[Floats, Floats]:
    """The variational posterior means of songs' topics and of topics' words."""
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    priors = Priors.of_paper(n_topics, bags.n_words)
    documents = list(Sparse2Corpus(bags.counts, documents_columns=False))
    lda = LdaModel(
        documents,
        n_topics,
        id2word=dict.fromkeys(range(bags.n_words), ""),
        passes=GENSIM_PASSES,
        alpha=priors.alpha + VARIATIONAL_OFFSET,
        eta=priors.beta + VARIATIONAL_OFFSET,
        eval_every=None,
        random_state=seed,
    )
    return shares(lda.inference(documents)[0], 0.0), lda.get_topics()


def by_gibbs(bags: Bags, n_topics: int, seed: int, schedule: list[int]) -> Iterator[tuple[Floats, Floats]]:
    """The same two means, after each run of sweeps in the schedule."""
    rng, priors = np.random.default_rng(seed), Priors.of_paper(n_topics, bags.n_words)
    songs, words = np.repeat(np.arange(bags.n_songs), bags.lengths), bags.tokens()
    topics = rng.integers(n_topics, size=len(words))
    song_topic = cross_count(songs, topics, (bags.n_songs, n_topics))
    word_topic = cross_count(words, topics, (bags.n_words, n_topics))
    totals = word_topic.sum(axis=0)
    for sweeps in schedule:
        for _ in range(sweeps):
            _sweep(songs, words, topics, song_topic, word_topic, totals, priors, rng.random(len(words)))
        yield shares(song_topic, priors.alpha), shares(word_topic.T, priors.beta)


@njit(cache=True, nogil=True, error_model="numpy")
def _sweep(
    songs: Ints,
    words: Ints,
    topics: Ints,
    song_topic: Floats,
    word_topic: Floats,
    totals: Floats,
    priors: Priors,
    draws: NDArray[np.float64],
) -> None:
    odds, mass = np.empty(len(totals)), len(word_topic) * priors.beta
    for token in range(len(words)):
        song, word, topic = songs[token], words[token], topics[token]
        song_topic[song, topic] -= 1
        word_topic[word, topic] -= 1
        totals[topic] -= 1
        for k in range(len(totals)):
            odds[k] = (
                (song_topic[song, k] + priors.alpha)
                * (word_topic[word, k] + priors.beta)
                / (totals[k] + mass)
            )
        topic = topics[token] = draw(odds, draws[token])
        song_topic[song, topic] += 1
        word_topic[word, topic] += 1
        totals[topic] += 1
