import itertools

import numpy as np
import pytest
from scipy.sparse import csr_array

from engines.tags import fitting
from engines.tags.candidates import bearer_limits, choose_candidates
from engines.tags.geometry import as_place, flat_map, highest, likeness
from engines.tags.index import TagIndex
from engines.tags.measures import quality
from engines.tags.regression import PENALTY, Lesson, Prediction
from engines.tags.relations import relate
from engines.tags.selection import select
from engines.tags.words import Bag
from engines.vectors import unit


def planted(novels, words, tags=8):
    """Texts that use their tags' own words more often."""
    chance = np.random.default_rng(0)
    labels = chance.random((novels, tags)) < 0.2
    rates = 0.05 + 0.2 * labels @ (chance.random((tags, words)) < 0.05)
    texts = unit(np.sqrt(chance.poisson(rates)))
    return texts, labels.astype(float), chance.uniform(0.5, 1.5, novels)


def fit(texts, labels, weights):
    return fitting.fit_regression(csr_array(texts), csr_array(labels), weights)


def bag(text):
    return Bag(np.flatnonzero(text), text[text > 0])


def lifts(model, text, lesson=None):
    return Prediction(model, bag(text), lesson).lifts()


def exact_ridge(texts, labels, weights, base):
    weighted = texts.T * weights
    return np.linalg.solve(weighted @ texts + PENALTY * np.eye(texts.shape[1]), weighted @ (labels - base))


def test_a_small_catalogue_gets_exact_ridge():
    texts, labels, weights = planted(41, 200)
    model = fit(texts[1:], labels[1:], weights[1:])
    exact = exact_ridge(texts[1:], labels[1:], weights[1:], model.base)
    assert lifts(model, texts[0]) == pytest.approx(texts[0] @ exact, abs=1e-5)
    contributions = Prediction(model, bag(texts[0])).contributions([2, 5])
    assert contributions.sum(axis=0) == pytest.approx(texts[0] @ exact[:, [2, 5]], abs=1e-5)


@pytest.mark.parametrize("room", [10**6, 1500])
def test_a_larger_catalogue_stays_close_to_exact_ridge(monkeypatch, room):
    monkeypatch.setattr(fitting, "SHARP_WEIGHTS", room)
    texts, labels, weights = planted(450, 1000)
    model = fit(texts[50:], labels[50:], weights[50:])
    exact = texts[:50] @ exact_ridge(texts[50:], labels[50:], weights[50:], model.base)
    ours = np.array([lifts(model, text) for text in texts[:50]])
    assert model.sharp.nnz <= room + labels.shape[1]
    assert np.corrcoef(ours.ravel(), exact.ravel())[0, 1] > 0.9


def test_unlearning_a_novel_equals_training_without_it():
    texts, labels, weights = planted(40, 200)
    model = fit(texts, labels, weights)
    for novel in range(5):
        others = np.arange(40) != novel
        exact = exact_ridge(texts[others], labels[others], weights[others], model.base)
        lesson = Lesson(np.flatnonzero(labels[novel]), weights[novel])
        assert lifts(model, texts[novel], lesson) == pytest.approx(texts[novel] @ exact, abs=1e-5)


@pytest.mark.parametrize("room", [10**6, 1500])
def test_random_labels_are_not_echoed(monkeypatch, room):
    monkeypatch.setattr(fitting, "SHARP_WEIGHTS", room)
    texts, labels, weights = planted(400, 1000)
    labels = np.random.default_rng(1).permutation(labels)
    model = fit(texts, labels, weights)
    lessons = [Lesson(np.flatnonzero(own), weight) for own, weight in zip(labels, weights, strict=True)]

    def echo(lessons):
        scores = np.array([lifts(model, text, lesson) for text, lesson in zip(texts, lessons, strict=True)])
        return np.corrcoef(scores.ravel(), labels.ravel())[0, 1]

    assert echo([None] * 400) > 0.4
    assert echo(lessons) < 0.06


def relations_of(*bearers, names=None):
    labels = np.array([[novel in own for own in bearers] for novel in range(200)], np.float32)
    return relate(csr_array(labels), names or [{str(tag)} for tag in range(len(bearers))])


def test_selection_passes_over_a_tag_on_the_same_novels_or_of_the_same_name():
    fit = np.array([0.5, 0.4, 0.2])
    assert select(fit, relations_of(range(10), range(11), range(20, 30)), 5) == [0, 2, 1]
    apart = (range(10), range(10, 20), range(20, 30))
    assert select(fit, relations_of(*apart), 3) == [0, 1, 2]
    assert select(fit, relations_of(*apart, names=[{"ghost"}, {"ghost", "story"}, {"story"}]), 2) == [0, 2]


def test_selection_prefers_a_tag_that_leaves_a_handful_of_other_novels():
    fit, relations = np.array([0.5, 0.22, 0.2]), relations_of(range(10), range(20, 30), range(9, 19))
    assert select(fit, relations, 2) == [0, 2]
    assert select(fit, relations, 2, own=[0, 2]) == [0, 1]


def test_candidates_are_cut_by_information_and_leave_out_the_sites_tags():
    counts = {"rare": 4, "least": 5, "most": 25, "common": 26, "R15": 10}
    index = TagIndex.of(range(100), [[tag for tag in counts if novel < counts[tag]] for novel in range(100)])
    candidates = choose_candidates(index, slice(None), {"R15"})
    assert candidates.tags == ["least", "most"]
    assert candidates.information == pytest.approx(-np.log([5 / 70, 25 / 70]))
    assert choose_candidates(index, slice(None), {"R15"}, most=20).tags == ["least"]
    assert [bearer_limits(novels) for novels in (3, 41, 2260)] == [(1, 5), (3, 10), (5, 565)]


def test_search_agrees_with_sets():
    chance = np.random.default_rng(0)
    own = [chance.choice(list("abcdef"), 3).tolist() for _ in range(200)]
    index = TagIndex.of(range(400, 0, -2), own)
    for first, second, third in itertools.permutations("abcdz", 3):
        rows = index.search([first, second], [third], alive=lambda works: works % 3 > 0)
        wanted = [
            r
            for r, tags in enumerate(own)
            if {first, second} <= {*tags} and third not in tags and (400 - 2 * r) % 3
        ]
        assert rows.tolist() == wanted
        assert index.counts_among(rows, "e") == {"e": sum("e" in own[row] for row in wanted)}
    assert [index.row_of(work) for work in (400, 2, 3, 999)] == [0, 199, None, None]


def test_likeness_is_the_cosine_and_ties_keep_their_order():
    vectors = unit(np.random.default_rng(0).normal(size=(5000, 64)))
    places = as_place(vectors)
    assert likeness(places, np.arange(5000), places[0]) == pytest.approx(vectors @ vectors[0], abs=0.02)
    assert highest(np.array([1.0, 2, 1, 1, 2]), 3).tolist() == [1, 4, 0]


def test_the_map_keeps_distances_that_fit_in_a_plane():
    chance = np.random.default_rng(0)
    vectors = chance.normal(size=(6, 2)) @ chance.normal(size=(2, 30))
    points = flat_map(vectors)
    assert np.linalg.norm(points - points[:, None], axis=2) == pytest.approx(
        np.linalg.norm(vectors - vectors[:, None], axis=2)
    )


def test_quality_on_a_worked_example():
    index = TagIndex.of(range(4), [["Sea", "Ships"], ["Sea", "Ships"], ["Sea stories"], ["War"]])
    measured = quality(index, [["Sea", "Ships", "War"], ["Sea", "Sea stories"]], [{"Sea", "War"}, {"Love"}])
    assert measured == (1.0, 1.0, 0.25, 0.75)
