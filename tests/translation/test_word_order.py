import numpy as np
import pytest

from engines.translation.order_fitting import PAIR_WEIGHT, fit_order, gradient, initial_model
from engines.translation.word_order import OrderModel, activate, order_scores, word_pairs
from tests.translation.conftest import sentences


def loss(model, symbols, turns):
    found = activate(model, symbols)
    first, second, _ = word_pairs(len(symbols))
    visits = turns.argsort(axis=0)
    signs = np.where(turns[first] < turns[second], 1, -1)
    pairs = np.logaddexp(0, -signs * found.before).sum() * PAIR_WEIGHT / len(symbols)
    return pairs - found.jumps[visits[:-1], visits[1:], np.arange(symbols.shape[1])].sum()


def test_the_gradient_matches_finite_differences():
    random = np.random.default_rng(0)
    model = OrderModel(*(values.astype(np.float64) for values in vars(initial_model(9, random)).values()))
    symbols, turns = random.integers(0, 9, (6, 3, 2)), random.random((6, 3)).argsort(axis=0)
    for values, slope in zip(
        vars(model).values(), vars(gradient(model, symbols, turns)).values(), strict=True
    ):
        nudge = random.normal(0, 1e-7, values.shape)
        before = loss(model, symbols, turns)
        values += nudge
        assert loss(model, symbols, turns) - before == pytest.approx((slope * nudge).sum(), rel=1e-3)


def test_it_learns_that_a_final_verb_is_said_second():
    random = np.random.default_rng(0)
    rows = [[*random.integers(3, 10, random.integers(2, 6)), 10] for _ in range(1500)]
    turns = np.concatenate([[0, 1, *range(3, len(row) + 1), 2, len(row) + 1] for row in rows])
    symbols = np.arange(11)[:, None]
    model = fit_order(sentences(rows), symbols, turns, random)
    regrets, jumps = order_scores(model, symbols[[1, 4, 5, 6, 10, 2]])
    assert regrets.sum(axis=1).argsort()[::-1].tolist() == [0, 3, 1, 2]
    assert jumps[:-1, 1:].argmax(axis=0).tolist() == [0, 4, 2, 1, 3]
