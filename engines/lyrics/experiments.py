"""The paper's perplexity experiment (section 5), and the twin test of artist similarity."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from engines.lyrics import lda
from engines.lyrics.artists import jensen_shannon
from engines.lyrics.bags import Bags, Floats, Ints
from engines.lyrics.corrections import Corrections
from engines.lyrics.fit import fit
from engines.lyrics.indexing import Counted, noun_bags
from engines.lyrics.likeness import find_likeness
from engines.lyrics.model import Songs, topic_shares
from engines.lyrics.training import find_topics

TOPIC_COUNTS = (2, 4, 6, 8, 10, 20, 30, 40, 50)
MOST_ARTISTS = 1000
HELD_OUT = 0.2
SCHEDULE = [150, *[10] * 9]  # sweeps before each of ten samples
TWIN_SONGS = 20


class Split(NamedTuple):
    training: Bags
    held_out: csr_array


class Twins(NamedTuple):
    """The share of half-artists whose nearest artist is their other half."""

    artists: int
    default: float
    paper: float


def hold_out(songs: Songs, counted: Counted, most_songs: int, seed: int) -> Split:
    """A fifth of the nouns of the largest artists' songs, at random."""
    rng = np.random.default_rng(seed)
    bags = noun_bags(songs, counted)
    largest = np.argsort(-songs.counts, kind="stable")[:MOST_ARTISTS]
    within = np.cumsum(songs.counts[largest]) - songs.counts[largest] < most_songs
    bags = bags.select(np.flatnonzero(np.isin(songs.artists, largest[within & songs.established[largest]])))
    held_out = bags.counts.copy()
    held_out.data = rng.binomial(held_out.data.astype(np.int64), HELD_OUT).astype(np.float32)
    held_out.eliminate_zeros()
    training = Bags(bags.counts - held_out, bags.artists)
    rows = np.flatnonzero(training.lengths)
    return Split(training.select(rows), held_out[rows])


def _cells(counts: csr_array) -> tuple[Ints, Ints]:
    return np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr)), counts.indices


def _perplexity(split: Split, samples: Sequence[Floats]) -> float:
    """The one estimator: each held-out word's probability, averaged over the samples."""
    return float(np.exp(-np.average(np.log(np.mean(samples, axis=0)), weights=split.held_out.data)))


def artist_model_perplexity(split: Split, n_topics: int, seed: int) -> float:
    chain = fit(split.training, n_topics, seed).chain
    songs, words = _cells(split.held_out)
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
    songs, words = _cells(split.held_out)
    return _perplexity(split, [np.einsum("ck,kc->c", theta[songs], phi[:, words]) for theta, phi in samples])


def twin_test(songs: Songs, counted: Counted, lang: str, least_songs: int, seed: int) -> Twins:
    """Split each artist with enough songs into two random halves, and train on the halves as strangers."""
    rng = np.random.default_rng(seed)
    artists = np.flatnonzero((songs.counts >= least_songs) & songs.credited).tolist()
    halves = [
        half for artist in artists for half in np.array_split(rng.permutation(songs.of_artist(artist)), 2)
    ]
    numbers = np.arange(len(halves))
    rows, owners = np.concatenate(halves), np.repeat(numbers, [len(half) for half in halves])
    strangers = Songs(songs.ids[rows], owners, songs.years[rows], list(map(str, numbers)))
    selected = replace(counted, counts=counted.counts[rows])
    topics = find_topics(strangers, selected, lang, seed, None, Corrections())
    artist_topics = topic_shares(strangers, topics)
    neighbours = find_likeness(strangers, selected, artist_topics).neighbours
    by_default = [row[row != half][0] for half, row in enumerate(neighbours)]
    by_paper = [
        np.where(numbers == half, np.inf, jensen_shannon(row, artist_topics)).argmin()
        for half, row in enumerate(artist_topics)
    ]
    return Twins(
        len(artists), *(float(np.mean(nearest == numbers ^ 1)) for nearest in (by_default, by_paper))
    )
