import itertools
from collections import Counter
from math import lgamma

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import normalized_mutual_info_score as nmi

from engines.lyrics import gibbs, kernels, settings, start
from engines.lyrics.bags import NO_TOPIC, Bags, Priors
from engines.lyrics.gibbs import Chain, sample_topics
from tests.lyrics.planted import plant

PRIORS = Priors(alpha=0.4, beta=0.3, gamma=0.7, rho=0.5)


def log_polya(draws, size, prior):
    cells = sum(lgamma(count + prior) - lgamma(prior) for count in Counter(draws).values())
    return cells + lgamma(size * prior) - lgamma(len(draws) + size * prior)


def equation_1(songs, artists, topics, topical, n_topics, n_words):
    """Written straight from the paper, with none of the sampler's code."""
    owners = [(word, song) for song, words in enumerate(songs) for word in words]
    tokens = [(word, song, on) for (word, song), on in zip(owners, topical, strict=True)]
    total = log_polya([word for word, _, on in tokens if not on], n_words, PRIORS.gamma)
    for k in range(n_topics):
        total += log_polya([w for w, song, on in tokens if on and topics[song] == k], n_words, PRIORS.beta)
    for a in set(artists):
        total += log_polya([on for _, song, on in tokens if artists[song] == a], 2, PRIORS.rho)
        total += log_polya(
            [k for k, by in zip(topics, artists, strict=True) if by == a], n_topics, PRIORS.alpha
        )
    return total


def chain_of(songs, artists, n_topics, n_words):
    counts = csr_array(np.array([np.bincount(song, minlength=n_words) for song in songs], np.float32))
    topics = np.arange(len(songs)) % n_topics
    free = np.zeros(len(songs), bool)
    return Chain(Bags(counts, np.array(artists)), topics, n_topics, free, PRIORS, np.random.default_rng(1))


def test_the_chain_visits_states_as_the_enumerated_posterior_says():
    songs, artists = [[0, 0, 1], [1, 2], [0]], [0, 0, 1]
    states = list(itertools.product(range(2), repeat=9))
    exact = np.exp([equation_1(songs, artists, state[:3], state[3:], 2, 3) for state in states])
    chain, seen, sweeps = chain_of(songs, artists, 2, 3), Counter(), 80_000
    for _ in range(sweeps):
        chain.run(1)
        seen[*chain.state.topics.tolist(), *chain.state.topical.tolist()] += 1
    expected = exact / exact.sum() * sweeps
    chi_square = sum(
        (seen[state] - count) ** 2 / count for state, count in zip(states, expected, strict=True)
    )
    assert chi_square / len(states) < 1.3


def long_songs():
    rng = np.random.default_rng(0)
    return [sorted(rng.integers(0, 30, size).tolist()) for size in (900, 700, 800, 5)], [0, 0, 1, 1]


def test_counts_stay_true_and_give_equation_1():
    songs, artists = long_songs()
    chain = chain_of(songs, artists, 3, 30)
    chain.run(5)
    state = chain.state
    assert chain.log_joint() == pytest.approx(equation_1(songs, artists, state.topics, state.topical, 3, 30))


def test_rescaled_products_give_the_exact_conditional_of_a_long_song():
    songs, artists = long_songs()
    state = chain_of(songs, artists, 3, 30).state
    joints = [equation_1(songs, artists, [k, *state.topics[1:]], state.topical, 3, 30) for k in range(3)]
    words = state.words[:900][state.topical[:900] == 1]
    odds = np.empty(3)
    kernels._count_song.py_func(state, 0, words, len(words), -1.0)
    kernels._weigh_topics.py_func(state, PRIORS, 0, words, len(words), odds, np.empty(3))
    assert np.log(odds) == pytest.approx(joints - np.max(joints), abs=1e-6)


@pytest.fixture(scope="module")
def planted():
    return plant(100, 3000, n_words=1500, n_topics=8, concentration=400)


def test_planted_topics_are_found_the_same_way_every_time(planted):
    bags, truth = planted
    fitted = sample_topics(bags, 8)
    assert nmi(truth, fitted.topics) > 0.93
    assert fitted.converged
    assert np.array_equal(sample_topics(bags, 8).topics, fitted.topics)


def test_two_topics_that_start_in_one_cluster_are_parted(planted, monkeypatch):
    bags, truth = planted
    stuck, cluster = np.where(truth == 1, 0, truth), start._cluster
    monkeypatch.setattr(
        start, "_cluster", lambda points, k, seed: stuck if k == 8 else cluster(points, k, seed)
    )
    assert nmi(truth, sample_topics(bags, 8).topics) > 0.93


def test_reaching_the_limit_on_sweeps_is_not_convergence(planted, monkeypatch):
    monkeypatch.setattr(gibbs, "MAX_CHECKS", 2)
    monkeypatch.setattr(gibbs, "LEAST_GAIN", -np.inf)
    assert not sample_topics(planted[0], 8).converged


@pytest.mark.parametrize("share_known", [0.03, 0.5])
def test_songs_with_a_given_topic_decide_the_numbers_and_stay(planted, share_known):
    bags, truth = planted
    known = np.where(np.random.default_rng(0).random(len(truth)) < share_known, truth, NO_TOPIC)
    known[0] = (truth[0] + 1) % 8
    topics = sample_topics(bags, 8, given=known).topics
    assert np.mean(topics == truth) > 0.93
    assert topics[0] == known[0]


def test_thresholds_are_the_papers_at_its_size_and_shrink_below_it():
    paper = np.repeat([300, 40, 10, 3], [200, 2000, 800, 5000])
    assert (settings.topic_count(147_990), settings.least_documents(147_990)) == (20, 10)
    assert (settings.least_songs(paper), settings.popular_songs(paper)) == (10, 100)
    small = np.array([40, 30, 30, 20, 20, 20, 17, 10, 10, 3])
    assert (settings.topic_count(200), settings.least_documents(200)) == (13, 2)
    assert (settings.least_songs(small), settings.popular_songs(small)) == (2, 20)
