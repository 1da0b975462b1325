from itertools import islice, product

import numpy as np
import pytest
from scipy.sparse import csr_array

from engines.opinions.paper import mce, plsa
from engines.opinions.polarity import sigmoid


@pytest.fixture
def toy():
    random = np.random.default_rng(0)
    counts = csr_array(random.poisson(0.7, (6, 5)).astype(float))
    theta, beta = random.dirichlet(np.ones(3), 6), random.dirichlet(np.ones(5), 3)
    return counts, np.array([1.0, -1, 1, 1, -1, -1]), theta, beta, random.normal(size=(3, 5))


def planted(n_reviews, seed):
    """Two topics of 20 words each. Word 40 is praise in one and blame in the other; 41 is its opposite."""
    random = np.random.default_rng(seed)
    topics, signs = random.integers(2, size=n_reviews), random.choice([-1.0, 1.0], n_reviews)
    presence = np.zeros((n_reviews, 42), np.float32)
    presence[:, :40] = (random.random((n_reviews, 40)) < 0.4) & (np.arange(40) // 20 == topics[:, None])
    presence[np.arange(n_reviews), 40 + ((signs > 0) == topics)] = 1
    return csr_array(presence), signs, topics


def test_mixtures_are_the_dense_product_at_the_stored_entries():
    random = np.random.default_rng(1)
    counts = csr_array(random.poisson(0.1, (300, 9)))
    theta, beta = random.random((300, 4)), random.random((4, 9))
    np.testing.assert_allclose(plsa.mixtures(counts, theta, beta), (theta @ beta)[counts.nonzero()])


def test_an_iteration_is_the_textbook_tempered_step(toy):
    counts = toy[0]
    (theta, beta), (next_theta, next_beta) = islice(plsa.tempered_em(counts, 3, seed=0), 2)
    posterior = (theta[:, :, None] * beta) ** plsa.TEMPERING
    expected = counts.toarray()[:, None] * posterior / posterior.sum(axis=1, keepdims=True)
    for found, totals in ((next_theta, expected.sum(axis=2)), (next_beta, expected.sum(axis=0))):
        np.testing.assert_allclose(found, totals / totals.sum(axis=1, keepdims=True), atol=1e-5)


def test_untempered_em_never_lowers_the_likelihood():
    counts = planted(100, 0)[0]
    steps = islice(plsa.tempered_em(counts, 3, seed=0, tempering=1), 25)
    likelihoods = [np.log(plsa.mixtures(counts, theta, beta)).sum() for theta, beta in steps]
    assert np.diff(likelihoods).min() > -0.01
    assert likelihoods[-1] > likelihoods[0] + 100


def test_fold_in_finds_the_planted_topic_of_unseen_reviews():
    beta = plsa.fit_topics(planted(300, 0)[0], 2, seed=0)
    unseen, _, topics = planted(100, 1)
    assert np.mean(plsa.fold_in(unseen, beta).argmax(axis=1) == topics) in (0, 1)


def test_log_odds_sum_over_every_sequence_of_topics(toy):
    counts, _, theta, beta, logits = toy
    words = np.repeat(np.arange(5), counts.toarray()[0].astype(int))
    sequences = np.array(list(product(range(3), repeat=len(words))))
    joint = theta[0, sequences] * beta[sequences, words]
    mu = sigmoid(logits)[sequences, words]
    expected = np.log((joint * mu).prod(axis=1).sum() / (joint * (1 - mu)).prod(axis=1).sum())
    assert len(words) > 1
    assert mce.log_odds(counts, theta, beta, logits)[0] == pytest.approx(expected)


def test_the_gradient_agrees_with_finite_differences(toy):
    *given, logits = toy
    numerical = np.zeros_like(logits)
    for place in np.ndindex(logits.shape):
        nudge = np.zeros_like(logits)
        nudge[place] = 1e-6
        above, below = (mce.loss_and_gradient(*given, logits + step)[0] for step in (nudge, -nudge))
        numerical[place] = (above - below) / 2e-6
    np.testing.assert_allclose(mce.loss_and_gradient(*given, logits)[1], numerical, atol=1e-7)


def test_topics_learn_a_word_whose_polarity_depends_on_the_topic():
    (counts, signs, _), (unseen, unseen_signs, _) = planted(2000, 0), planted(300, 1)

    def fitted(n_topics):
        beta = plsa.fit_topics(counts, n_topics, seed=0)
        logits = mce.fit_logits(counts, signs, plsa.fold_in(counts, beta), beta, seed=0)
        odds = mce.log_odds(unseen, plsa.fold_in(unseen, beta), beta, logits)
        return np.mean(np.sign(odds) == unseen_signs), logits

    assert fitted(1)[0] < 0.8  # no linear rule gets more than three of the four cases
    accuracy, logits = fitted(2)
    assert accuracy > 0.95
    scores = mce.dictionary_scores(logits)
    assert {scores[0].argmax(), scores[1].argmax()} == {40, 41}


def test_dictionary_scores_follow_equation_5():
    mu = np.array([[0.9], [0.5]])
    expected = [[(0.9 / 1.4) / (0.1 / 0.6)], [(0.5 / 1.4) / (0.5 / 0.6)]]
    np.testing.assert_allclose(mce.dictionary_scores(np.log(mu / (1 - mu))), expected)
