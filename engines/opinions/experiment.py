"""The paper's experiments (section 2.4): accuracy beside its baselines, and the opinion dictionary."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.svm import LinearSVC

from engines.opinions.classifier import fit_classifier, folds_of
from engines.opinions.paper.mce import dictionary_scores
from engines.opinions.paper.topic_classifier import fit_topic_classifier, topic_count
from engines.opinions.polarity import Floats, log_count_ratios
from engines.text.tokens import Corpus

TOPIC_COUNTS = (1, 2, 5, 10, 20, 50)
FOLDS = 5
_SVM_COST = 0.01  # about what SVMlight chooses for such features: one over their mean squared norm
_DICTIONARY_TOPICS = 10
_DICTIONARY_WORDS = 5
_COMMONEST_SHARE = 1000 / 13_600  # the paper's limit on a word's reviews, as a share of its corpus


class Accuracies(NamedTuple):
    by_topics: list[float]  # for TOPIC_COUNTS
    others: dict[str, float]


def cross_validate(corpus: Corpus, signs: Floats, lang: str) -> Accuracies:
    """In percent. Each fold's vocabulary and topics come from its training reviews alone."""
    right: defaultdict[int | str, float] = defaultdict(float)
    for rest, held in folds_of(signs, FOLDS, seed=0):
        train, test = corpus.select(rest.tolist()), corpus.select(held.tolist())
        for name, positive in _predictions(train, signs[rest], test, lang):
            right[name] += 100 * float(np.sum(positive == (signs[held] > 0))) / len(signs)
    return Accuracies(
        [right.pop(count) for count in TOPIC_COUNTS], {str(name): value for name, value in right.items()}
    )


def baseline_scores(train: csr_array, signs: Floats, test: csr_array) -> dict[str, Floats]:
    """Above zero is positive."""
    prior = np.log(np.sum(signs > 0) / np.sum(signs < 0))
    svm = LinearSVC(C=_SVM_COST, random_state=0).fit(train, signs)
    return {"Naive Bayes": test @ log_count_ratios(train, signs) + prior, "SVM": svm.decision_function(test)}


def topic_dictionary(corpus: Corpus, signs: Floats) -> list[list[list[str]]]:
    """For each topic: the words that name it, its positive words and its negative words."""
    model = fit_topic_classifier(corpus, signs, min(_DICTIONARY_TOPICS, topic_count(len(corpus))), seed=0)
    uses = model.presence(corpus).sum(axis=0)
    is_word = np.array([word.isalpha() for word in model.words])
    listed = np.flatnonzero(is_word & (uses <= _COMMONEST_SHARE * len(corpus)))
    scores = dictionary_scores(model.logits)
    rankings = np.stack([model.lift, scores, 1 / scores], axis=1)[:, :, listed]
    best = listed[np.argsort(-rankings, kind="stable")[:, :, :_DICTIONARY_WORDS]]
    return [[[model.spellings[word] for word in words] for words in topic] for topic in best]


def _predictions(
    train: Corpus, signs: Floats, test: Corpus, lang: str
) -> Iterator[tuple[int | str, NDArray[np.bool_]]]:
    for count in TOPIC_COUNTS:
        model = fit_topic_classifier(train, signs, count, seed=0)
        yield count, model.probabilities(test) > 0.5
    for name, scores in baseline_scores(model.presence(train), signs, model.presence(test)).items():
        yield name, scores > 0
    yield "meguri's default", fit_classifier(train, signs, lang, seed=0).probabilities(test) > 0.5
