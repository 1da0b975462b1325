"""The paper's perplexity experiment (section 5), and the twin test of artist similarity."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engines.arrays import Floats, Sparse, owners
from engines.lyrics import features, lda
from engines.lyrics.artists import similar_artists, similar_artists_by_paper
from engines.lyrics.bags import Bags
from engines.lyrics.fitting import fit_index
from engines.lyrics.gibbs import sample_topics
from engines.lyrics.index import Index
from engines.vectors import document_frequencies

TOPIC_COUNTS = (2, 4, 6, 8, 10, 20, 30, 40, 50)
MOST_ARTISTS = 1000
HELD_OUT = 0.2
SCHEDULE = [150, *[10] * 9]  # sweeps before each of ten samples
TWIN_SONGS = 20


class Split(NamedTuple):
    training: Bags
    held_out: Sparse


class Twins(NamedTuple):
    """The share of half-artists whose nearest artist is their other half."""

    artists: int
    default: float
    paper: float


def hold_out(index: Index, most_songs: int, seed: int) -> Split:
    """A fifth of the nouns of the largest artists' songs, at random."""
    rng = np.random.default_rng(seed)
    songs, counts = index.songs, index.counts()
    bags = Bags(counts[:, features.paper_features(index, document_frequencies(counts)).nouns], songs.artists)
    largest = np.argsort(-songs.counts, kind="stable")[:MOST_ARTISTS]
    within = np.cumsum(songs.counts[largest]) - songs.counts[largest] < most_songs
    bags = bags.select(np.flatnonzero(np.isin(songs.artists, largest[within & songs.established[largest]])))
    held_out = bags.counts.copy()
    held_out.data = rng.binomial(held_out.data.astype(np.int64), HELD_OUT).astype(np.float32)
    held_out.eliminate_zeros()
    training = Bags(bags.counts - held_out, bags.artists)
    rows = np.flatnonzero(training.lengths)
    return Split(training.select(rows), held_out[rows])


def _perplexity(split: Split, samples: Sequence[Floats]) -> float:
    """The one estimator: each held-out word's probability, averaged over the samples."""
    return float(np.exp(-np.average(np.log(np.mean(samples, axis=0)), weights=split.held_out.data)))


def artist_model_perplexity(split: Split, n_topics: int, seed: int) -> float:
    chain = sample_topics(split.training, n_topics, seed).chain
    songs, words = owners(split.held_out.indptr), split.held_out.indices
    samples = []
    for sweeps in SCHEDULE:
        chain.run(sweeps)
        estimate = chain.estimate()
        share = estimate.topical_share[split.training.artists[songs]]
        topical = estimate.topic_words[chain.state.topics[songs], words]
        samples.append(share * topical + (1 - share) * estimate.background[words])
    return _perplexity(split, samples)


def gibbs_lda_perplexity(split: Split, n_topics: int, seed: int) -> float:
    return _lda_perplexity(split, lda.by_gibbs(split.training, n_topics, seed, SCHEDULE))


def gensim_lda_perplexity(split: Split, n_topics: int, seed: int) -> float:
    return _lda_perplexity(split, [lda.by_gensim(split.training, n_topics, seed)])


def _lda_perplexity(split: Split, samples: Iterable[tuple[Floats, Floats]]) -> float:
    songs, words = owners(split.held_out.indptr), split.held_out.indices
    return _perplexity(split, [np.einsum("ck,kc->c", theta[songs], phi[:, words]) for theta, phi in samples])


def twin_test(index: Index, least_songs: int, seed: int) -> Twins:
    """Split each artist with enough songs into two random halves, and train on the halves as strangers."""
    songs, rng = index.songs, np.random.default_rng(seed)
    artists = np.flatnonzero((songs.counts >= least_songs) & songs.credited).tolist()
    halves = [
        half for artist in artists for half in np.array_split(rng.permutation(songs.of_artist(artist)), 2)
    ]
    numbers = np.arange(len(halves))
    chosen = index.select(np.concatenate(halves))
    singers = np.repeat(numbers, [len(half) for half in halves])
    strangers = replace(chosen.songs, artists=singers, artist_names=list(map(str, numbers)))
    model, everyone = fit_index(replace(chosen, songs=strangers), seed), np.ones(len(halves), bool)
    nearest = [
        [
            max(find(model, half, everyone), key=lambda other: other.score).artist
            for half in range(len(halves))
        ]
        for find in (similar_artists, similar_artists_by_paper)
    ]
    return Twins(len(artists), *np.mean(np.array(nearest) == numbers ^ 1, axis=1).tolist())
