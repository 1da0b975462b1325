from itertools import compress

import numpy as np
import pytest

from engines.opinions.classifier import fit_classifier
from engines.opinions.features import Features
from engines.opinions.polarity import Polarity, polarities_of, signs_of
from engines.text.analyser import analyse_corpus


def noisy_reviews(count, seed):
    """A verdict among filler, negated half the time; one label in five is wrong."""
    random = np.random.default_rng(seed)
    texts, signs = [], []
    for good, negated, wrong in (random.random((count, 3)) < (0.5, 0.5, 0.2)).tolist():
        filler = " ".join(random.choice(["book", "cover", "page", "plot", "author", "chapter"], 4))
        texts.append(f"{filler}. It is {'not ' * negated}{'good' if good else 'bad'}.")
        signs.append(1.0 if good ^ negated ^ wrong else -1.0)
    return analyse_corpus(texts, "en"), np.array(signs, np.float32)


@pytest.fixture(scope="module")
def classifier():
    return fit_classifier(*noisy_reviews(1500, 0), "en", seed=0)


def test_it_learns_negation_and_knows_how_often_it_is_wrong(classifier):
    corpus, signs = noisy_reviews(1500, 1)
    probabilities = classifier.probabilities(corpus)
    accuracy = np.mean((probabilities > 0.5) == (signs > 0))
    assert accuracy > 0.75
    assert np.maximum(probabilities, 1 - probabilities).mean() == pytest.approx(accuracy, abs=0.07)


def test_a_review_scores_the_same_alone_as_among_others(classifier):
    texts = ["It is not", "good.", "", "page\nbad plot", "unheard-of"]
    together = classifier.probabilities(analyse_corpus(texts, "en"))
    alone = [classifier.probabilities(analyse_corpus([text], "en"))[0] for text in texts]
    np.testing.assert_allclose(together, alone, atol=1e-6)


@pytest.mark.parametrize(
    ("lang", "text", "negated"),
    [
        ("en", "It isn't good but cheap. Fine", "isn't good"),
        ("de", "Nicht spannend, aber schön", "Nicht spannend"),
        ("ja", "絵は良い。面白くない。好き", "面白く ない"),
    ],
)
def test_a_negation_reaches_to_the_edge_of_its_clause(lang, text, negated):
    corpus = analyse_corpus([text], lang)
    tokens = compress(corpus.tokens(0), Features(corpus, lang).negated)
    assert [token.surface for token in tokens] == negated.split()


def test_middling_ratings_and_probabilities_are_neutral():
    assert signs_of([1, 2.5, 3, 3.5, 5, np.nan]).tolist() == [-1, -1, 0, 1, 1, 0]
    expected = [Polarity.NEGATIVE, Polarity.NEUTRAL, Polarity.NEUTRAL, Polarity.POSITIVE]
    assert polarities_of([0.3, 0.4, 0.6, 0.7]).tolist() == expected
