import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy.sparse import csr_array

from engines.storylines.paper.gibbs import Recipe, Sampler


def joint(counts, songs, topics, recipe):
    """By the chain rule: each move and word is drawn from equations 1 and 2 on the counts so far."""
    edge, seen, probability = recipe.n_topics, Counter(), 1.0

    def draw(source, outcome, outcomes, prior):
        chance = (seen[source, outcome] + prior) / (seen[source] + outcomes * prior)
        seen.update([source, (source, outcome)])
        return chance

    for start, end in itertools.pairwise(songs):
        for before, after in itertools.pairwise([edge, *topics[start:end], edge]):
            probability *= draw(f"move {before}", after, edge + (before != edge), recipe.alpha)
    for row, topic in zip(counts, topics, strict=True):
        for word in np.repeat(range(len(row)), row):
            probability *= draw(f"word {topic}", word, len(row), recipe.beta)
    return probability


def sampler_of(counts, songs, recipe):
    return Sampler(csr_array(np.array(counts)), np.array(songs), recipe, np.random.default_rng(0))


def test_samples_follow_the_enumerated_posterior():
    counts, songs = [[2, 0, 1], [0, 0, 0], [1, 1, 0], [7, 6, 6], [0, 2, 1]], [0, 4, 5]
    recipe = Recipe(n_topics=2, alpha=0.4, beta=0.6)
    exact = {topics: joint(counts, songs, topics, recipe) for topics in itertools.product((0, 1), repeat=5)}
    sampler, visits, sweeps = sampler_of(counts, songs, recipe), Counter(), 60_000
    for _ in range(sweeps):
        sampler.sweep()
        visits[tuple(sampler.topics.tolist())] += 1
    total = sum(exact.values())
    assert sum(abs(visits[topics] / sweeps - p / total) for topics, p in exact.items()) / 2 < 0.02
    assert sampler.log_joint() == pytest.approx(math.log(exact[tuple(sampler.topics.tolist())]))


def planted(n_songs=150):
    rng = np.random.default_rng(1)
    words = rng.dirichlet(np.full(60, 0.2), 3)
    topics = np.tile([0, 1, 1, 2], n_songs)
    return [rng.multinomial(15, words[topic]) for topic in topics], range(0, len(topics) + 1, 4), topics


def test_planted_topics_and_their_order_are_recovered():
    counts, songs, topics = planted()
    sampler = sampler_of(counts, songs, Recipe(n_topics=3))
    assert sampler.run().settled
    found = np.array([np.bincount(sampler.topics[topics == topic]).argmax() for topic in range(3)])
    assert np.mean(found[topics] == sampler.topics) > 0.99
    expected = [[0, 1, 0, 0], [0, 0.5, 0.5, 0], [0, 0, 0, 1], [1, 0, 0, 0]]
    assert np.allclose(sampler.transitions(found), expected, atol=0.03)


def test_reaching_the_limit_is_not_called_settling():
    counts, songs, _ = planted(10)
    trace = sampler_of(counts, songs, Recipe(max_sweeps=6)).run()
    assert (trace.sweeps, trace.settled) == (6, False)


def test_huge_stanzas_keep_their_topics_apart():
    sampler = sampler_of([[5000, 0], [0, 5000]] * 3, [0, 2, 2, 6], Recipe(n_topics=4))
    sampler.run()
    assert set(sampler.topics[::2]).isdisjoint(sampler.topics[1::2])
