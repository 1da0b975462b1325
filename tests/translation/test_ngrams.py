from collections import Counter

import numpy as np
import pytest

from engines.translation.classes import word_classes
from engines.translation.kernels import advance
from engines.translation.ngrams import ROOT, discounts, fit_ngrams
from engines.translation.sentences import END, START
from tests.translation.conftest import random_rows, sentences

WORDS, ORDER = 14, 5
ROWS = random_rows(np.random.default_rng(0), 400, WORDS - 1, 8)
MODEL, NODES = fit_ngrams(sentences(ROWS), WORDS, ORDER)


def textbook_model():
    marked = [(START, *row, END) for row in ROWS]
    plain = Counter(
        row[i : i + n] for row in marked for n in range(1, ORDER + 1) for i in range(len(row) - n + 1)
    )
    preceded = Counter(gram[1:] for gram in plain)
    counts = {
        gram: plain[gram] if len(gram) == ORDER or gram[0] == START else preceded[gram] for gram in plain
    }
    del counts[(START,)]
    taken = {}
    for n in range(1, ORDER + 1):
        grams = [gram for gram in counts if len(gram) == n]
        taken |= dict(zip(grams, discounts(np.array([counts[gram] for gram in grams])), strict=True))

    def probability(context, word):
        lower = probability(context[1:], word) if context else 1 / (WORDS - 1)
        seen = [(*context, other) for other in range(WORDS) if (*context, other) in counts]
        if not seen:
            return lower
        own = counts.get((*context, word), 0) - taken.get((*context, word), 0)
        return (own + lower * sum(taken[gram] for gram in seen)) / sum(counts[gram] for gram in seen)

    return probability


def score(state, words):
    return advance(MODEL.trie, state, np.array(words, np.int32), 0, len(words))


def test_scores_equal_the_textbook_recursion():
    probability = textbook_model()
    for row in ROWS[:20] + random_rows(np.random.default_rng(1), 20, WORDS, 9):
        text = (START, *row, END)
        expected = sum(np.log(probability(text[max(i - 4, 0) : i], text[i])) for i in range(1, len(text)))
        assert score(START, text[1:])[0] == pytest.approx(expected, abs=0.01)


def test_every_context_gives_a_distribution():
    for row in ROWS[:15]:
        state = score(START, row)[1]
        assert sum(np.exp(score(state, [w])[0]) for w in range(WORDS) if w != START) == pytest.approx(
            1, abs=0.003
        )


def test_discounts_follow_chen_and_goodman():
    counts = np.repeat([1, 2, 3, 4, 9], [100, 40, 20, 10, 1])
    y = 100 / 180
    assert discounts(counts)[[0, 100, 140, -1]] == pytest.approx([y, 2 - 3 * y / 2, 3 - 2 * y, 3 - 2 * y])


def test_a_phrase_is_found_and_spelled_by_its_node():
    text = sentences(ROWS).words
    for start in np.flatnonzero(NODES[2] != ROOT)[:50]:
        phrase = text[start : start + 3].tolist()
        assert MODEL.child(MODEL.child(phrase[0], phrase[1]), phrase[2]) == NODES[2, start]
        assert MODEL.spell(NODES[2, [start]]).tolist() == [[ROOT, ROOT, *phrase]]
    assert MODEL.child(3, WORDS - 1) == ROOT


def test_classes_keep_apart_words_that_stand_in_different_places():
    random = np.random.default_rng(0)
    rows = np.column_stack([random.integers(low, low + 150, 6000) for low in (3, 153, 303)])
    classes = word_classes(sentences(rows.tolist()), 453)
    first, second, third = (set(classes[low : low + 150].tolist()) for low in (3, 153, 303))
    assert not (first & second or second & third or first & third)
