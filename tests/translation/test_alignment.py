import itertools

import numpy as np
import pytest

from engines.translation.alignment import LONGEST_JUMP, NULL_SHARE, align, grow_diag_final, hmm_posteriors
from tests.translation.conftest import sentences


def test_posteriors_equal_the_sum_over_every_alignment():
    random = np.random.default_rng(0)
    emissions, jumps = random.random((4, 4)), random.random(2 * LONGEST_JUMP + 1)
    expected, expected_jumps = np.zeros_like(emissions), np.zeros_like(jumps)
    for path in itertools.product(range(4), repeat=4):
        weight, last, made = np.prod(emissions[range(4), path]), 0, []
        for state in path:
            moves = jumps[np.arange(1, 4) - last + LONGEST_JUMP]
            weight *= (1 - NULL_SHARE) * moves[state - 1] / moves.sum() if state else NULL_SHARE
            made += [state - last + LONGEST_JUMP] * bool(state)
            last = state or last
        expected[range(4), path] += weight
        np.add.at(expected_jumps, made, weight)
    counts = np.zeros_like(jumps)
    hmm_posteriors(emissions, jumps, counts)
    assert emissions == pytest.approx(expected / expected[0].sum())
    assert counts == pytest.approx(expected_jumps / expected[0].sum())


@pytest.mark.parametrize(
    ("left_of", "right_of", "expected"),
    [
        ([0, 0, 1], [0, 2], {(0, 0), (0, 1), (1, 2)}),  # grows to a neighbour
        ([0, -1, -1, -1], [0, -1, 3], {(0, 0), (2, 3)}),  # the final step links a stray word
        ([0, 1, 0], [0, 1], {(0, 0), (1, 1), (0, 2)}),  # grows diagonally
        ([0, 0], [0, 1], {(0, 0), (0, 1), (1, 1)}),
        (
            [0, 1, 2, 0],
            [0, 1, 2, 3, 0],
            {(0, 0), (1, 1), (2, 2), (3, 3), (4, 0)},
        ),  # (0, 3) joins linked words
    ],
)
def test_grow_diag_final(left_of, right_of, expected):
    links = np.zeros((len(right_of), len(left_of)), np.uint8)
    grow_diag_final(np.array(left_of), np.array(right_of), links.ravel())
    assert set(map(tuple, np.argwhere(links).tolist())) == expected


def test_a_planted_lexicon_is_recovered_across_reversed_order():
    random = np.random.default_rng(0)
    rows = [(3 + random.permutation(40)[: random.integers(2, 14)]).tolist() for _ in range(300)]
    left, right = sentences(rows), sentences([[word + 50 for word in reversed(row)] for row in rows])
    here, there = align(left, right).positions(left, right)
    assert (left.words[here] + 50 == right.words[there]).all()
    assert len(here) == left.lengths.sum()
