import itertools
import random

import numpy as np
import pytest
from scipy.sparse import csr_array

from bot.core.settings import DEFAULT_ENCODER
from bot.library import codec
from bot.library.encoder import load_encoder
from engines.tags import (
    Form,
    Novel,
    fit,
    fold,
    later_editions,
    likeness_to,
    nearest,
    read_text,
    recall,
    regression,
    suggest,
)
from engines.tags.calibration import Cases, calibrate
from engines.tags.experiment import quality
from engines.tags.genres import genres, likely_genres
from engines.tags.index import TagIndex
from engines.tags.model import Facts, TagModel, as_places
from engines.tags.regression import Lesson, Prediction
from engines.tags.selection import relate, select
from engines.tags.settings import PENALTY, SUREST
from engines.tags.suggestions import flat_map
from engines.tags.words import Bag
from engines.vectors import unit


def planted(novels, words, tags=8):
    """Texts that use their tags' own words more often."""
    chance = np.random.default_rng(0)
    labels = chance.random((novels, tags)) < 0.2
    rates = 0.05 + 0.2 * labels @ (chance.random((tags, words)) < 0.05)
    texts = unit(np.sqrt(chance.poisson(rates)))
    return texts, labels.astype(float), chance.uniform(0.5, 1.5, novels)


def regress(texts, labels, weights):
    return regression.fit_regression(csr_array(texts), csr_array(labels), weights)


def bag(text):
    return Bag(np.flatnonzero(text), text[text > 0])


def lifts(model, text, lesson=None):
    return Prediction(model, bag(text), lesson).lifts()


def exact_ridge(texts, labels, weights, base):
    weighted = texts.T * weights
    return np.linalg.solve(weighted @ texts + PENALTY * np.eye(texts.shape[1]), weighted @ (labels - base))


def test_a_small_catalogue_gets_exact_ridge():
    texts, labels, weights = planted(41, 200)
    model = regress(texts[1:], labels[1:], weights[1:])
    exact = exact_ridge(texts[1:], labels[1:], weights[1:], model.base)
    assert lifts(model, texts[0]) == pytest.approx(texts[0] @ exact, abs=1e-5)
    assert model.lifts(csr_array(texts[:1]))[0] == pytest.approx(texts[0] @ exact, abs=1e-5)
    contributions = Prediction(model, bag(texts[0])).contributions([2, 5])
    assert contributions.sum(axis=0) == pytest.approx(texts[0] @ exact[:, [2, 5]], abs=1e-5)


@pytest.mark.parametrize("room", [10**6, 1500])
def test_a_larger_catalogue_stays_close_to_exact_ridge(monkeypatch, room):
    monkeypatch.setattr(regression, "SHARP_WEIGHTS", room)
    texts, labels, weights = planted(450, 1000)
    model = regress(texts[50:], labels[50:], weights[50:])
    exact = texts[:50] @ exact_ridge(texts[50:], labels[50:], weights[50:], model.base)
    ours = np.array([lifts(model, text) for text in texts[:50]])
    assert model.sharp.nnz <= room + labels.shape[1]
    assert np.corrcoef(ours.ravel(), exact.ravel())[0, 1] > 0.9


def test_unlearning_a_novel_equals_training_without_it():
    texts, labels, weights = planted(40, 200)
    model = regress(texts, labels, weights)
    for novel in range(5):
        others = np.arange(40) != novel
        exact = exact_ridge(texts[others], labels[others], weights[others], model.base)
        lesson = Lesson(np.flatnonzero(labels[novel]), weights[novel])
        assert lifts(model, texts[novel], lesson) == pytest.approx(texts[novel] @ exact, abs=1e-5)


@pytest.mark.parametrize("room", [10**6, 1500])
def test_random_labels_are_not_echoed(monkeypatch, room):
    monkeypatch.setattr(regression, "SHARP_WEIGHTS", room)
    texts, labels, weights = planted(400, 1000)
    labels = np.random.default_rng(1).permutation(labels)
    model = regress(texts, labels, weights)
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


def test_likeness_is_the_cosine():
    vectors = unit(np.random.default_rng(0).normal(size=(5000, 64)))
    index = TagIndex.of(range(5000), [["a"]] * 5000)
    model = TagModel(index, Facts(np.full(5000, b"en"), None, None, as_places(vectors), None, None), None, {})
    assert likeness_to(model, [0], np.arange(5000)) == pytest.approx(vectors @ vectors[0], abs=0.02)
    assert likeness_to(model, [9999], np.arange(5000)) is None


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


SUBJECTS = {
    "Sea stories": "ship captain sail wave deck harbour anchor mast",
    "Ghost stories": "ghost haunt grave midnight candle whisper shadow phantom",
    "Cookery": "oven flour butter soup kitchen recipe onion bake",
    "Railways": "train platform engine ticket carriage signal station rail",
    "Gardens": "rose hedge seed soil lawn spade blossom weed",
}
FILLER = "house morning letter window street friend table voice door evening chapter 12"


def catalogue(size=100):
    chance, tags = random.Random(0), list(SUBJECTS)

    def text(tag):
        words = chance.choices(SUBJECTS[tag].split(), k=15) + chance.choices(FILLER.split(), k=25)
        return " ".join(words) + (" said Ahab to Ahab in the chapter" if tag == "Sea stories" else "")

    return [Novel(n, f"No. {n}", text(tags[n % 5]), (tags[n % 5],), f"Writer {n // 4}") for n in range(size)]


@pytest.fixture(scope="module")
def model():
    return fit(catalogue())


def test_reasons_are_never_names_numerals_or_headings(model):
    for reading in (recall(model, 0), read_text(model, catalogue()[0].text, "en")):
        best = suggest(reading, 1).tags[0]
        assert (best.tag, best.score > 0.8) == ("Sea stories", True)
        assert best.words and set(best.words) <= set(SUBJECTS["Sea stories"].split())


def test_a_tag_that_only_this_novel_bears_is_not_predicted_for_it():
    first, *others = catalogue()
    model = fit([first._replace(tags=("Ship captains",)), *others])
    assert "Ship captains" not in [one.tag for one in suggest(recall(model, 0), 10).tags]
    assert "Ship captains" in [one.tag for one in suggest(recall(model, 5), 10).tags]


def test_a_blurb_in_words_that_the_catalogue_lacks_gets_its_genres_tag():
    encode = load_encoder(DEFAULT_ENCODER).encode
    model = fit(catalogue(), encode)
    text = "That evening a spectre, a ghoul and a demon rose from the haunted crypt like spooky spirits."
    best = suggest(read_text(model, text, "en", encode), 1).tags[0]
    assert best.tag == "Ghost stories"
    assert best.words and {"spectre", "demon", "haunt", "haunted", "crypt"} >= set(best.words)


def test_a_text_under_another_title_is_a_later_edition():
    chance = random.Random(0)
    words = [first + second for first in FILLER.split() for second in " ".join(SUBJECTS.values()).split()]
    novels = [novel._replace(text=" ".join(chance.sample(words, 30))) for novel in catalogue(40)]
    model = fit([*novels, novels[3]._replace(id=40, title="Works", author="Someone Else")])
    assert later_editions(model, [40, *range(40), 999]) == {3}


def genres_of(probabilities):
    return {genres()[number].id for number in likely_genres(probabilities)}


def test_genres_are_learnt_without_tags():
    model = fit([novel._replace(tags=()) for novel in catalogue()])
    found = [genres_of(model.facts.genres[model.index.row_of(work)]) for work in (0, 1, 4)]
    assert found == [{"sea"}, {"horror"}, set()]


def test_an_untagged_essay_is_known_by_its_likeness_to_tagged_ones():
    novels = [
        novel._replace(tags=("Essays",) if novel.id % 5 == 4 else ("Fiction",)) for novel in catalogue()
    ]
    novels[:5] = [novel._replace(tags=()) for novel in novels[:5]]
    model = fit(novels)
    assert model.facts.forms[model.index.rows_of(range(5))].tolist() == [0, 0, 0, 0, Form.ESSAY]


def test_a_blurb_can_have_two_genres_and_needs_no_cue_for_one():
    encode = load_encoder(DEFAULT_ENCODER).encode
    model = fit(catalogue(), encode)
    blurbs = {
        "In the classroom after our last exam at school, I blushed and told my classmate that I loved her.": {
            "school",
            "romance",
        },
        "Something under the floor knocks back every night, and the dead girl's doll has moved.": {"horror"},
    }
    for blurb, expected in blurbs.items():
        assert genres_of(read_text(model, blurb, "en", encode).genres.probabilities) == expected


@pytest.mark.parametrize("shift", [-1.5, 1.0])
def test_calibration_finds_a_catalogues_own_odds(shift):
    chance = np.random.default_rng(0)
    measures = (chance.normal(size=(40_000, 7)) * [1, 0.05, 1, 0.1, 1, 0.1, 1]).astype(np.float32)
    truth = 1 / (1 + np.exp(2 - shift - measures[:, 0] - 0.3 * measures[:, 2] * measures[:, 4]))
    calibration = calibrate([Cases(measures, chance.random(len(truth)) < truth, np.ones(1))], chance)
    assert np.abs(calibration.probabilities(measures) / SUREST - truth).mean() < 0.015


def test_the_order_of_novels_does_not_change_the_model(model):
    first, second = {}, {}
    assert codec.encode(model, first) == codec.encode(fit(catalogue()[::-1]), second)
    assert all(np.array_equal(first[name], second[name]) for name in first)


def test_folding_replaces_an_edited_novel_and_adds_new_tags(model):
    soup = catalogue()[2].text
    folded = fold(model, [Novel(0, "Edited", soup, ("Cookery", "Soup")), Novel(5, "Untagged", soup)])
    assert folded.index.works[folded.index.search(["Soup", "Cookery"])].tolist() == [0]
    assert {0, 5}.isdisjoint(folded.index.works[folded.index.search(["Sea stories"])])
    assert recall(folded, 0) is None
    assert 0 in nearest(folded, read_text(folded, soup, "en"), 2)


@pytest.mark.parametrize("size", [0, 1, 2, 6])
def test_a_few_novels_give_a_model(size):
    model = fit(catalogue(size))
    assert len(model.index.works) == size
    assert (
        size == 0 or suggest(read_text(model, SUBJECTS["Sea stories"], "en"), 1).tags[0].tag == "Sea stories"
    )
