"""Songs with a planted plot: they open at sea, pass through rain, and end in a garden."""

import itertools
import random

import numpy as np
import pytest
from scipy.stats import kendalltau

from bot.library import codec
from engines.storylines import training
from engines.storylines.experiment import cross_validate, kendall_tau, splits
from engines.storylines.lyrics import read_lyrics
from engines.storylines.model import arrange_by_chain, arrange_by_cues, predict
from engines.storylines.paths import Paths
from engines.text.analyser import analyse_corpus
from engines.text.tokens import Corpus

SEA, RAIN, GARDEN = PLOT = (
    "sea wave shore tide ocean beach",
    "rain umbrella puddle drizzle shower raindrop",
    "garden seed plant soil sprout hedge",
)


def song(chance, plot=PLOT):
    return "\n\n".join("\n".join(" ".join(chance.sample(w.split(), 4)) for _ in range(2)) for w in plot)


@pytest.fixture(scope="module")
def corpus():
    chance = random.Random(0)
    return analyse_corpus([*(song(chance) for _ in range(60)), song(chance, PLOT[::-1]), "", SEA], "en")


@pytest.fixture(scope="module")
def model(corpus):
    return training.train(corpus, np.arange(len(corpus)), "en")


def stanzas_of(*texts):
    return read_lyrics("\n\n".join(texts), "en").stanzas


def test_topics_name_themselves(model):
    atlas = model.default
    assert [atlas.content.names[topic].theme for topic in atlas.paths.path(0)] == ["sea", "rain", "garden"]


@pytest.mark.parametrize("given", list(itertools.permutations(PLOT)))
def test_both_methods_restore_the_plot_from_any_order(model, given):
    stanzas = stanzas_of(*given)
    for order in (
        arrange_by_cues(model.arranger, stanzas)[0],
        arrange_by_chain(model.paper.content, stanzas),
    ):
        assert tuple(given[place] for place in order) == PLOT


def test_the_order_given_does_not_break_ties(model):
    answers = set()
    for given in itertools.permutations(["zebra", "quartz", "violin", SEA]):
        stanzas = stanzas_of(*given)
        orders = arrange_by_cues(model.arranger, stanzas)[0], arrange_by_chain(model.paper.content, stanzas)
        answers.add(tuple(given[place] for order in orders for place in order))
    assert len(answers) == 1


def test_a_refrain_is_spread_between_the_verses(model):
    given = [GARDEN, GARDEN, RAIN, SEA]
    order, _ = arrange_by_cues(model.arranger, stanzas_of(*given))
    assert [given[place] for place in order] == [SEA, GARDEN, RAIN, GARDEN]


@pytest.mark.parametrize(
    ("draft", "gaps", "theme"),
    [
        ([SEA], [], "rain"),
        ([SEA, RAIN], [], "garden"),
        ([SEA, "???", GARDEN], [1], "rain"),
        (["???", RAIN], [0], "sea"),
    ],
)
def test_the_missing_stanza_is_predicted(model, draft, gaps, theme):
    content = model.default.content
    chances, ending = predict(content, content.emissions(content.count(stanzas_of(*draft).corpus)), gaps)
    assert content.names[chances.argmax()].theme == theme
    assert chances.sum() == pytest.approx(1)
    assert ending < 0.1


def test_likeness_follows_the_order_of_topics_and_skips_barred_songs(model):
    stanzas, atlas = stanzas_of(*PLOT[::-1]), model.default
    query = Paths.decode(atlas.content, stanzas, atlas.content.count(stanzas.corpus))
    allowed = np.ones(len(model.works), bool)
    (best, likeness), (_, runner_up), *_ = atlas.paths.nearest(query, allowed)
    assert (best, likeness > 0.95, runner_up < 0.6) == (60, True, True)
    allowed[60] = False
    assert {60, 61}.isdisjoint(row for row, _ in atlas.paths.nearest(query, allowed))


def test_the_model_depends_on_neither_type_numbers_nor_batches(corpus, model, monkeypatch):
    monkeypatch.setattr(training, "_DECODED_AT_ONCE", 7)
    renumbered = Corpus(corpus.types[::-1], (len(corpus.types) - 1 - corpus.ids), corpus.offsets)
    first, second = {}, {}
    assert codec.encode(model, first) == codec.encode(training.train(renumbered, model.works, "en"), second)
    assert all(np.array_equal(first[name], second[name]) for name in first)


def test_songs_beyond_the_fitted_sample_are_decoded_and_examples_point_home(corpus, monkeypatch):
    monkeypatch.setattr(training, "_TOPIC_TOKENS", len(corpus.ids) // 2)
    atlas = training.train(corpus, np.arange(len(corpus)), "en").default
    assert np.diff(atlas.paths.offsets).tolist() == [3] * 61 + [0, 1]
    lines, first_lines = corpus.by_line()
    for pool in atlas.examples:
        quoted = atlas.content.count(lines.select(first_lines[pool.songs] + pool.lines))
        assert (quoted != pool.words).nnz == 0


@pytest.mark.parametrize("texts", [[], ["rain\n\nsea"] * 2, ["rain"] * 9, ["!\n\n?"] * 5])
def test_too_little_to_learn_from_is_refused(texts):
    with pytest.raises(training.TooFewSongs):
        training.train(analyse_corpus(texts, "en"), np.arange(len(texts)), "en")


def test_tau_is_kendalls():
    for places in itertools.permutations(range(4)):
        assert kendall_tau(np.array(places)) == pytest.approx(kendalltau(places, range(4)).statistic)


def test_cross_validation_tests_each_song_once_and_never_trains_on_it(corpus):
    folds = splits(corpus, np.random.default_rng(0))
    assert sorted(np.concatenate([tested for _, tested in folds])) == list(range(61))
    assert all(set(seen).isdisjoint(tested) for seen, tested in folds)
    taus, _ = cross_validate(corpus, "en")
    assert all(len(scores) == 61 and 0.9 < scores.mean() < 1 for scores in taus.values())
