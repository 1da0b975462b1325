from dataclasses import replace

import numpy as np
import pytest

from engines.translation.rescorer_fitting import fit_rescorer, gradient, initial_rescorer
from engines.translation.rescoring import log_probabilities, padded
from tests.translation.conftest import random_rows, sentences

SYMBOLS = np.arange(8, dtype=np.int32)[:, None]
SOURCES, TARGETS = [[3, 4, 5, 6], [7], [5, 5]], [[3, 4], [5, 6, 7, 0], [1]]  # the targets use every word


@pytest.fixture
def model():
    model = initial_rescorer(SYMBOLS, SYMBOLS, np.random.default_rng(0))
    return replace(model, **{name: v.astype(float) for name, v in vars(model).items() if v.dtype.kind == "f"})


def test_the_gradient_matches_finite_differences(model):
    random, batch = np.random.default_rng(0), (padded(SOURCES), padded(TARGETS))
    tables, layers = gradient(model, *batch, np.zeros(len(SYMBOLS)))
    slopes = [*tables, *((slice(None), slope) for slope in layers)]
    for values, (rows, slope) in zip([*vars(model).values()][2:], slopes, strict=True):
        nudge, before = random.normal(0, 1e-7, slope.shape), log_probabilities(model, *batch).sum()
        values[rows] += nudge
        assert before - log_probabilities(model, *batch).sum() == pytest.approx(
            (slope * nudge).sum(), rel=1e-3
        )


def test_a_pair_scores_the_same_alone_as_beside_longer_ones(model):
    alone = [
        log_probabilities(model, padded([s]), padded([t]))[0] for s, t in zip(SOURCES, TARGETS, strict=True)
    ]
    assert log_probabilities(model, padded(SOURCES), padded(TARGETS)) == pytest.approx(alone)


def test_it_learns_to_prefer_the_translation_that_keeps_every_word():
    random = np.random.default_rng(0)
    rows = random_rows(random, 2000, len(SYMBOLS), 3)
    model = fit_rescorer(SYMBOLS, SYMBOLS, sentences(rows), sentences([row[::-1] for row in rows]), random)
    candidates = [[3, 4], [3, 4, 6], [6, 4], [6, 4, 3], [6, 7, 3]]
    assert log_probabilities(model, padded([[3, 4, 6]] * 5), padded(candidates)).argmax() == 3
