"""The paper's perplexity experiment (section 5), and the twin test of artist similarity."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from engines.lyrics.artists import jensen_shannon
from engines.lyrics.bags import Bags, Floats, Ints, Priors, shares
from engines.lyrics.corrections import Corrections
from engines.lyrics.fit import fit
from engines.lyrics.indexing import Counted, noun_bags
from engines.lyrics.likeness import find_likeness
from engines.lyrics.model import Songs, topic_shares
from engines.lyrics.training import find_topics

TOPIC_COUNTS = (2, 4, 6, 8, 10, 20, 30, 40, 50)
MOST_ARTISTS = 1000
HELD_OUT = 0.2
BURN_IN, SAMPLES, SWEEPS_BETWEEN = 40, 10, 3
LDA_PASSES = 5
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


def _perplexity(split: Split, chances: Floats) -> float:
    return float(np.exp(-np.average(np.log(chances), weights=split.held_out.data)))


def artist_model_perplexity(split: Split, n_topics: int, seed: int) -> float:
    """Under the posterior mean of each held-out word's probability, taken over ten samples."""
    chain = fit(split.training, n_topics, seed).chain
    chain.run(BURN_IN)
    songs, words = _cells(split.held_out)
    chances = np.zeros(len(words))
    for _ in range(SAMPLES):
        chain.run(SWEEPS_BETWEEN)
        estimate = chain.estimate()
        share = estimate.topical_share[split.training.artists[songs]]
        topical = estimate.topic_words[chain.state.topics[songs], words]
        chances += share * topical + (1 - share) * estimate.background[words]
    return _perplexity(split, chances / SAMPLES)


def lda_perplexity(split: Split, n_topics: int, seed: int) -> float:
    """The same estimator for gensim's LDA, from its variational posterior means and the same priors."""
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    bags = split.training
    priors = Priors.of_paper(n_topics, bags.n_words)
    documents = list(Sparse2Corpus(bags.counts, documents_columns=False))
    lda = LdaModel(
        documents,
        n_topics,
        id2word=dict.fromkeys(range(bags.n_words), ""),
        passes=LDA_PASSES,
        alpha=priors.alpha,
        eta=priors.beta,
        eval_every=None,
        random_state=seed,
    )
    songs, words = _cells(split.held_out)
    mixtures = shares(lda.inference(documents)[0], 0.0)
    return _perplexity(split, np.einsum("ck,kc->c", mixtures[songs], lda.get_topics()[:, words]))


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
