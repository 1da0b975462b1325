"""Every dynamic programme against the enumeration that it replaces."""

import itertools

import numpy as np
import pytest

from engines.storylines.paper.chain import Chain

TOPICS = 3


def random_song(seed, length):
    rng = np.random.default_rng(seed)
    transitions = rng.dirichlet(np.ones(TOPICS + 1), TOPICS + 1)
    transitions[-1] = [*rng.dirichlet(np.ones(TOPICS)), 0]
    return Chain(transitions), rng.normal(-5, 2, (length, TOPICS))


def every_path(chain, emissions, ends=True):
    joint = {}
    for path in itertools.product(range(TOPICS), repeat=len(emissions)):
        states = [TOPICS, *path, *[TOPICS] * ends]
        moves = np.prod([chain.transitions[move] for move in itertools.pairwise(states)])
        joint[path] = moves * np.exp(emissions[range(len(path)), path].sum())
    return joint


@pytest.mark.parametrize(("seed", "length"), list(itertools.product(range(3), (1, 2, 5))))
def test_forward_viterbi_and_posteriors_match_brute_force(seed, length):
    chain, emissions = random_song(seed, length)
    joint = every_path(chain, emissions)
    assert chain.log_likelihood(emissions) == pytest.approx(np.log(sum(joint.values())))
    assert tuple(chain.viterbi(emissions[None])[0]) == max(joint, key=joint.get)

    marginals = np.zeros((length, TOPICS))
    for path, probability in every_path(chain, emissions, ends=False).items():
        marginals[range(length), path] += probability
    assert np.allclose(chain.draft_posteriors(emissions), marginals / marginals[0].sum())


def test_viterbi_decodes_each_song_of_a_batch_as_it_would_alone():
    chain, emissions = random_song(0, 24)
    songs = emissions.reshape(6, 4, TOPICS)
    assert chain.viterbi(songs).tolist() == [chain.viterbi(song[None])[0].tolist() for song in songs]


@pytest.mark.parametrize(("seed", "length"), [(0, 1), (1, 3), (2, 5), (3, 6), (4, 6), (5, 7)])
def test_the_likeliest_order_is_the_best_of_all_permutations(seed, length):
    chain, emissions = random_song(seed, length)
    best = max(
        chain.log_likelihood(emissions[list(order)]) for order in itertools.permutations(range(length))
    )
    tolerance = 1e-9 if length <= 6 else 0.05
    assert chain.log_likelihood(emissions[chain.likeliest_order(emissions)]) >= best - tolerance


def test_a_long_song_of_long_stanzas_does_not_underflow():
    chain, emissions = random_song(0, 60)
    emissions *= 500
    order = chain.likeliest_order(emissions)
    assert sorted(order) == list(range(60))
    assert chain.log_likelihood(emissions[order]) > chain.log_likelihood(emissions) > -np.inf
    assert np.allclose(chain.draft_posteriors(emissions).sum(axis=1), 1)
