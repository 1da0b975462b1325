import itertools
from collections import Counter

import numpy as np
import pytest

from engines.translation import tuning
from engines.translation.decoder import decode
from engines.translation.kernels import advance
from engines.translation.options import gather
from engines.translation.sentences import END, START
from engines.translation.settings import OPTION_FEATURES, SEARCH_FEATURES
from engines.translation.source import look_up
from engines.translation.writing import read_words


def options_for(direction, text):
    return gather(direction, look_up(direction, read_words(text, direction.source.lang)))


def derivations(options, covered=frozenset()):
    if len(covered) == len(options.regrets):
        yield []
    for phrase, (begin, size) in enumerate(zip(options.phrases.begins, options.phrases.sizes, strict=True)):
        if covered.isdisjoint(span := range(begin, begin + size)):
            yield from ([phrase, *rest] for rest in derivations(options, covered.union(span)))


def words_of(options, derivation):
    return [w for p in derivation for w in options.phrases.words[options.offsets[p] : options.offsets[p + 1]]]


def best_phrases(lattice):
    return lattice.phrases[lattice.best_paths(1)[0]].tolist()


def slow_score(direction, options, derivation):
    """The model's score of a whole derivation, straight from the features' definitions."""
    phrases, target, length = options.phrases, direction.target, len(options.regrets)
    text = np.array([*words_of(options, derivation), END], np.int32)
    found = np.zeros(len(SEARCH_FEATURES))
    found[0] = advance(target.word_lm.trie, START, text, 0, len(text))[0]
    found[1] = advance(target.class_lm.trie, START, target.classes[text], 0, len(text))[0]
    steps = [
        (phrases.begins[p] + phrases.visits[p, : phrases.sizes[p]], phrases.orientations[p])
        for p in derivation
    ]
    for (earlier, _), (later, _) in itertools.combinations(steps, 2):
        found[3] += options.regrets[np.ix_(earlier, later)].sum()
    marked = [([-1], np.zeros(6)), *steps, ([length], np.zeros(6))]
    for (earlier, looking_on), (later, looking_back) in itertools.pairwise(marked):
        found[2] -= abs(min(later) - max(earlier) - 1)
        found[4] += options.jumps[earlier[-1] + 1, later[0] + 1]
        turn = 0 if min(later) == max(earlier) + 1 else 1 if max(later) + 1 == min(earlier) else 2
        found[5 + turn] += looking_back[turn]
        found[8 + turn] += looking_on[3 + turn]
    return np.concatenate((found, options.features[derivation].sum(axis=0))) @ direction.way.weights


@pytest.mark.parametrize(
    ("source", "target", "text"),
    [("ja", "en", "古い手紙。"), ("en", "ja", "She wrote songs"), ("de", "en", "Katzen schrieb er")],
)
def test_the_search_finds_the_best_of_all_derivations(translator, source, target, text):
    direction = translator.directions[source, target]
    options = options_for(direction, text)
    lattice = decode(options, direction.target, direction.way.weights)
    best = max(slow_score(direction, options, derivation) for derivation in derivations(options))
    assert lattice.scores[lattice.best] == pytest.approx(best, abs=0.01)


@pytest.mark.parametrize("beam", [1, 5, 80])
def test_any_beam_covers_each_word_once_and_scores_it_rightly(translator, beam):
    direction = translator.directions["ja", "en"]
    options = options_for(direction, "母は昨日東京で新しい炊飯器と25冊の面白い本を買いました。")
    lattice = decode(options, direction.target, direction.way.weights, beam)
    best = best_phrases(lattice)
    covered = [options.phrases.begins[p] + offset for p in best for offset in range(options.phrases.sizes[p])]
    assert sorted(covered) == list(range(len(options.regrets)))
    assert lattice.scores[lattice.best] == pytest.approx(slow_score(direction, options, best), abs=0.01)


def test_the_rival_paths_follow_the_best_and_cover_the_source(translator):
    direction = translator.directions["ja", "en"]
    options = options_for(direction, "母は新しい本を買いました。")
    lattice = decode(options, direction.target, direction.way.weights)
    steps, offsets = lattice.best_paths(10)
    scores = lattice.path_features(options, steps, offsets) @ direction.way.weights
    paths = np.split(lattice.phrases[steps], offsets[1:-1])
    assert scores[0] == scores.max() > scores[-1]
    assert scores[0] == pytest.approx(slow_score(direction, options, paths[0].tolist()), abs=0.01)
    assert all(options.phrases.sizes[path].sum() == lattice.length for path in paths)


def test_ngram_matches_are_clipped_as_bleu_clips_them():
    random = np.random.default_rng(0)
    words, reference = random.integers(0, 3, (30, 9), np.int32), random.integers(0, 3, 8, np.int32)
    statistics = np.zeros((30, 8))
    tuning.count_matches(words.ravel(), np.arange(31) * 9, reference, statistics)
    for row, found in zip(words, statistics, strict=True):
        grams = [
            [Counter(zip(*(text[i:] for i in range(n)), strict=False)) for text in (row, reference)]
            for n in range(1, 5)
        ]
        assert found.tolist() == [(own & wanted).total() for own, wanted in grams] + [9, 8, 7, 6]


def test_the_risk_has_the_slope_that_it_reports():
    random = np.random.default_rng(0)
    found = tuning.Candidates(random.normal(size=(12, 3)), random.integers(1, 9, (12, 8)).astype(float))
    arguments, weights = (found, np.array([0, 5, 12]), 10, np.zeros(3)), random.normal(size=3)
    value, slope = tuning.risk(weights, *arguments)
    numeric = [(tuning.risk(weights + nudge, *arguments)[0] - value) / 1e-7 for nudge in np.eye(3) * 1e-7]
    assert slope == pytest.approx(numeric, abs=1e-5)


def test_tuning_mends_weights_that_prefer_bad_english(translator):
    direction = translator.directions["ja", "en"]
    pairs = {
        "この曲は悲しい。": "This song is sad.",
        "猫が良い。": "The cat is good.",
        "音が弱い。": "The sound is weak.",
    }
    options = [options_for(direction, text) for text in pairs]
    references = [direction.target.vocabulary.find_all(read_words(text, "en")) for text in pairs.values()]
    spoilt = direction.way.weights.copy()
    spoilt[[*SEARCH_FEATURES, *OPTION_FEATURES].index("word_lm")] = -2

    def right(weights):
        said = [words_of(o, best_phrases(decode(o, direction.target, weights))) for o in options]
        return sum(words == reference for words, reference in zip(said, references, strict=True))

    tuned = tuning.tune(
        options, [np.array(words, np.int32) for words in references], direction.target, spoilt
    )
    assert right(spoilt) < right(tuned) == 3
