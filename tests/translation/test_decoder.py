import itertools

import numpy as np
import pytest

from engines.translation.decoder import decode
from engines.translation.kernels import advance
from engines.translation.options import gather
from engines.translation.sentences import END, START
from engines.translation.settings import SEARCH_FEATURES, WEIGHTS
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
    spans = [phrases.begins[p] + np.arange(phrases.sizes[p]) for p in derivation]
    for earlier, later in itertools.combinations(spans, 2):
        found[3] += options.regrets[np.ix_(earlier, later)].sum()
    steps = [
        (span[[int(phrases.ends[p, 0]), 0, -1, int(phrases.ends[p, 1])]], phrases.orientations[p])
        for p, span in zip(derivation, spans, strict=True)
    ]
    marked = [([-1], np.zeros(6)), *steps, ([length], np.zeros(6))]
    for (earlier, looking_on), (later, looking_back) in itertools.pairwise(marked):
        found[2] -= abs(min(later) - max(earlier) - 1)
        found[4] += options.jumps[earlier[-1] + 1, later[0] + 1]
        turn = 0 if min(later) == max(earlier) + 1 else 1 if max(later) + 1 == min(earlier) else 2
        found[5 + turn] += looking_back[turn]
        found[8 + turn] += looking_on[3 + turn]
    return np.concatenate((found, options.features[derivation].sum(axis=0))) @ WEIGHTS


@pytest.mark.parametrize(
    ("source", "target", "text"),
    [("ja", "en", "古い手紙。"), ("en", "ja", "She wrote songs"), ("de", "en", "Katzen schrieb er")],
)
def test_the_search_finds_the_best_of_all_derivations(translator, source, target, text):
    direction = translator.directions[source, target]
    options = options_for(direction, text)
    lattice = decode(options, direction.target)
    best = max(slow_score(direction, options, derivation) for derivation in derivations(options))
    assert lattice.scores[lattice.best] == pytest.approx(best, abs=0.01)


@pytest.mark.parametrize("beam", [1, 5, 80])
def test_any_beam_covers_each_word_once_and_scores_it_rightly(translator, beam):
    direction = translator.directions["ja", "en"]
    options = options_for(direction, "母は昨日東京で新しい炊飯器と25冊の面白い本を買いました。")
    lattice = decode(options, direction.target, beam)
    best = best_phrases(lattice)
    covered = [options.phrases.begins[p] + offset for p in best for offset in range(options.phrases.sizes[p])]
    assert sorted(covered) == list(range(len(options.regrets)))
    assert lattice.scores[lattice.best] == pytest.approx(slow_score(direction, options, best), abs=0.01)


def test_the_rival_paths_follow_the_best_and_cover_the_source(translator):
    direction = translator.directions["ja", "en"]
    options = options_for(direction, "母は新しい本を買いました。")
    lattice = decode(options, direction.target)
    steps, offsets = lattice.best_paths(10)
    scores = lattice.path_features(options, steps, offsets) @ WEIGHTS
    paths = np.split(lattice.phrases[steps], offsets[1:-1])
    assert scores[0] == scores.max() > scores[-1]
    assert scores[0] == pytest.approx(slow_score(direction, options, paths[0].tolist()), abs=0.01)
    assert all(options.phrases.sizes[path].sum() == lattice.length for path in paths)
