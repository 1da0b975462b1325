"""Songs with a planted plot: they open at sea, pass through rain, and end in a garden."""

import itertools
import random

import numpy as np
import pytest
from scipy.stats import kendalltau
from sklearn.feature_extraction.text import CountVectorizer

from bot.library import codec
from engines.storylines import (
    TooFewSongs,
    directions,
    fit,
    fitting,
    fold,
    read_draft,
    read_lyrics,
)
from engines.storylines.classifier import Terms
from engines.storylines.experiment import cross_validate, kendall_tau, splits
from engines.storylines.lexicon import advice, examples
from engines.text.analyser import analyse, analyse_corpus
from engines.text.tokens import Corpus
from engines.themes import THEMES
from engines.vectors import idf, unit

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
    return fit(corpus, np.arange(len(corpus)), "en")


def stanzas_of(*texts):
    return read_lyrics("\n\n".join(texts), "en").stanzas


def test_topics_name_themselves(model):
    assert [THEMES[theme].id for theme in model.paths.path(0)] == ["sea", "rain", "garden"]
    assert [model.paper.names[topic].theme for topic in model.paper_paths.path(0)] == [
        "sea",
        "rain",
        "garden",
    ]


@pytest.mark.parametrize("given", list(itertools.permutations(PLOT)))
def test_both_methods_restore_the_plot_from_any_order(model, given):
    stanzas = stanzas_of(*given)
    for order in (
        model.arranger.order(stanzas)[0],
        model.paper.order(stanzas),
    ):
        assert tuple(given[place] for place in order) == PLOT


def test_the_order_given_does_not_break_ties(model):
    answers = set()
    for given in itertools.permutations(["zebra", "quartz", "violin", SEA]):
        stanzas = stanzas_of(*given)
        orders = model.arranger.order(stanzas)[0], model.paper.order(stanzas)
        answers.add(tuple(given[place] for order in orders for place in order))
    assert len(answers) == 1


def test_a_refrain_is_spread_between_the_verses(model):
    given = [GARDEN, GARDEN, RAIN, SEA]
    order, _ = model.arranger.order(stanzas_of(*given))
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
    chances, ending = model.paper.predict(stanzas_of(*draft), gaps)
    assert model.paper.names[chances.argmax()].theme == theme
    assert chances.sum() == pytest.approx(1)
    assert ending < 0.1


def test_directions_differ_and_suggest_only_new_words(model):
    ways = list(directions(model, read_draft(model, read_lyrics(f"{SEA}\n\n{RAIN}", "en"))))
    words = [word for way in ways for word in way.words]
    assert len({way.topic for way in ways}) == len(ways) > 3
    assert len(set(words)) == len(words) and set(words).isdisjoint(f"{SEA} {RAIN}".split())


def test_likeness_follows_the_order_of_topics_and_skips_barred_songs(model):
    path, kinship, allowed = model.paths.path(0)[::-1], model.words.kinship, np.ones(len(model.works), bool)
    (best, likeness), (_, runner_up), *_ = model.paths.nearest(path, kinship, allowed)
    assert (best, likeness > 0.85, runner_up < 0.6) == (60, True, True)
    allowed[60] = False
    assert {60, 61}.isdisjoint(row for row, _ in model.paths.nearest(path, kinship, allowed))


def test_a_folded_song_is_read_as_a_fitted_one_and_replaces_its_old_self(corpus, model):
    folded = fold(model, corpus.select([60]), [3])
    assert (folded.works[3], folded.works[-1]) == (-1, 3)
    assert folded.paths.path(63) == model.paths.path(60)
    assert folded.paper_paths.path(63) == model.paper_paths.path(60)


def test_every_theme_with_examples_has_them_and_advice_in_both_languages():
    english, japanese = ({example.theme for example in examples(lang)} for lang in ("en", "ja"))
    assert english == japanese <= advice().keys()
    for turnings, image in advice().values():
        assert all("{image}" in image[lang] for lang in ("en", "ja"))
        assert all(way.advice.keys() == way.words.keys() == {"en", "ja"} for way in turnings)


def test_term_cosines_equal_those_of_dense_tf_idf_vectors():
    texts = ["rain on the sea", "the sea the sea", "rain on rain", "garden"]
    tokens = [analyse(text, "en") for text in texts]
    present = CountVectorizer(binary=True, ngram_range=(1, 2)).fit_transform(texts).toarray()
    vectors = unit(present * idf(present.sum(axis=0), len(texts)))
    assert np.array(list(map(Terms.of(tokens).cosines, tokens))) == pytest.approx(
        vectors @ vectors.T, abs=1e-5
    )


def test_the_model_depends_on_neither_type_numbers_nor_batches(corpus, model, monkeypatch):
    monkeypatch.setattr(fitting, "_DECODED_AT_ONCE", 7)
    renumbered = Corpus(corpus.types[::-1], (len(corpus.types) - 1 - corpus.ids), corpus.offsets)
    first, second = {}, {}
    assert codec.encode(model, first) == codec.encode(fit(renumbered, model.works, "en"), second)
    assert all(np.array_equal(first[name], second[name]) for name in first)


def test_songs_beyond_the_fitted_sample_are_decoded_and_examples_point_home(corpus, monkeypatch):
    monkeypatch.setattr(fitting, "_FITTED_TOKENS", len(corpus.ids) // 2)
    model = fit(corpus, np.arange(len(corpus)), "en")
    assert np.diff(model.paths.offsets).tolist() == [3] * 61 + [0, 1]
    (lines, first_lines), sequels = corpus.by_line(), model.sequels
    quoted = lines.select(first_lines[sequels.songs] + sequels.lines)
    assert len(quoted) and (sequels.songs < 61).all()
    assert all(quoted.tokens(n)[0].lemma in PLOT[1] for n in np.flatnonzero(sequels.places == 1))
    assert (sequels.lines // 3 == sequels.places).all()


@pytest.mark.parametrize("texts", [[], ["rain\n\nsea"] * 2, ["rain"] * 9, ["!\n\n?"] * 5])
def test_too_little_to_learn_from_is_refused(texts):
    with pytest.raises(TooFewSongs):
        fit(analyse_corpus(texts, "en"), np.arange(len(texts)), "en")


def test_tau_is_kendalls():
    for places in itertools.permutations(range(4)):
        assert kendall_tau(np.array(places)) == pytest.approx(kendalltau(places, range(4)).statistic)


def test_cross_validation_tests_each_song_once_and_never_trains_on_it(corpus):
    folds = splits(corpus, np.random.default_rng(0))
    assert sorted(np.concatenate([tested for _, tested in folds])) == list(range(61))
    assert all(set(seen).isdisjoint(tested) for seen, tested in folds)
    taus, _ = cross_validate(corpus, "en")
    assert all(len(scores) == 61 and 0.9 < scores.mean() < 1 for scores in taus.values())
