import itertools

import numpy as np
import pytest

from engines.text.tokens import offsets_of
from engines.translation.alignment import Alignment
from engines.translation.extraction import build_table, extract, link_text
from engines.translation.ngrams import ROOT, fit_ngrams
from engines.translation.phrase_table import LONGEST_PHRASE, MONOTONE, SWAP, unpack
from tests.translation.conftest import sentences

WORDS = 20


def linked(left_rows, right_rows, grids):
    texts = sentences(left_rows), sentences(right_rows)
    links = np.concatenate([np.ravel(grid) for grid in grids]).astype(np.uint8)
    ends = Alignment(links, offsets_of([np.size(grid) for grid in grids])).positions(*texts)
    models = [fit_ngrams(text, WORDS, LONGEST_PHRASE) for text in texts]
    content = np.ones(WORDS, np.int32)
    sides = [
        link_text(texts[i], models[i][1], content, texts[1 - i], (ends[i], ends[1 - i]), False)
        for i in (0, 1)
    ]
    return sides, [model for model, _ in models]


def table_of(*corpus):
    sides, models = linked(*corpus)
    table = build_table(*sides)
    spelled = [
        [tuple(word for word in words if word != ROOT) for words in model.spell(nodes).tolist()]
        for model, nodes in zip(models, (table.sources, table.targets), strict=True)
    ]
    return table, {pair: row for row, pair in enumerate(zip(*spelled, strict=True))}


def spans(length):
    return [(a, b) for a, b in itertools.combinations(range(length + 1), 2) if b - a <= LONGEST_PHRASE]


@pytest.mark.parametrize("seed", range(25))
def test_extraction_finds_exactly_the_consistent_pairs(seed):
    random = np.random.default_rng(seed)
    height, width = random.integers(1, 9, 2)
    grid = random.random((height, width)) < 0.15
    sides, _ = linked([[3] * height], [[4] * width], [grid])
    expected = [
        (a, b, c, d)
        for (a, b), (c, d) in itertools.product(spans(height), spans(width))
        if 0 < grid[a:b, c:d].sum() == grid[a:b].sum() == grid[:, c:d].sum()
    ]
    assert sorted(map(tuple, (np.transpose(extract(*sides)) - 1).tolist())) == expected


def test_lexical_weights_average_over_a_words_links():
    # w(10|3) = 2/3, w(11|3) = 1/3, w(10|4) = 1; w(3|10) = 2/3, w(4|10) = 1/3.
    table, rows = table_of([[3, 4], [3], [3]], [[10], [10], [11]], [[[1], [1]], [[1]], [[1]]])
    direct, inverse = np.exp(unpack(table.costs[rows[(3, 4), (10,)], 2:]))
    assert direct == pytest.approx((2 / 3 + 1) / 2, rel=0.06)
    assert inverse == pytest.approx(2 / 3 * 1 / 3, rel=0.06)


def test_phrase_probabilities_approach_relative_frequency():
    table, rows = table_of([[3]] * 200, [[10]] * 150 + [[11]] * 50, [[[1]]] * 200)
    assert list(rows) == [((3,), (10,)), ((3,), (11,))]
    assert np.exp(unpack(table.costs[:, :2])) == pytest.approx(np.array([[0.75, 1], [0.25, 1]]), rel=0.06)


def test_orientation_and_inner_order_of_a_swap():
    table, rows = table_of([[3, 4, 5]] * 9, [[10, 12, 11]] * 9, [[[1, 0, 0], [0, 0, 1], [0, 1, 0]]] * 9)
    before, after = (table.orientation_costs[:, part].argmin(axis=1) for part in (slice(3), slice(3, 6)))
    assert before[rows[(3,), (10,)]] == MONOTONE
    assert before[rows[(4,), (11,)]] == after[rows[(5,), (12,)]] == SWAP
    assert table.ends[rows[(3, 4, 5), (10, 12, 11)]].tolist() == [0, 1]
