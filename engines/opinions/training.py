"""From one language's analysed reviews to everything that `opinions` and `sentiment` need."""

import numpy as np
from numpy.typing import NDArray

from engines.opinions.classifier import Classifier
from engines.opinions.classifier_fit import fit_classifier
from engines.opinions.index import PhraseIndex
from engines.opinions.lexicon import Lexicon, build_lexicon
from engines.opinions.model import Reviews
from engines.opinions.plsa import Floats
from engines.opinions.polarity import Polarity, can_learn, polarities_of, signs_of
from engines.opinions.topic_classifier import TopicClassifier, fit_topic_classifier
from engines.text.tokens import Corpus
from engines.themes.naming import telling_words

_MOST_EXAMPLES = 20_000  # bounds the memory and time of fitting; every review is still indexed
_MOST_TOPICS = 20
_REVIEWS_A_TOPIC = 10
_NOUNS_A_TOPIC = 20


def train_reviews(
    ids: NDArray[np.int64], items: Corpus, texts: Corpus, ratings: Floats, lang: str, seed: int = 0
) -> Reviews:
    """`items` names what each review is of, and shares its types with `texts`. No rating is NaN."""
    signs = signs_of(ratings)
    examples = examples_among(signs, seed)
    topics = fit_topic_classifier(
        texts.select(examples.tolist()), signs[examples], topic_count(len(ids)), seed
    )
    rated = examples[signs[examples] != 0]
    classifier = (
        fit_classifier(texts.select(rated.tolist()), signs[rated], lang, seed)
        if can_learn(signs[rated])
        else None
    )
    lexicon, presence = build_lexicon(texts, signs, topics, classifier, lang)
    searched = Corpus.of_rows(
        texts.types, [np.append(items.row(row), texts.row(row)) for row in range(len(ids))]
    )
    return Reviews(
        ids=ids,
        polarities=_polarities(texts, ratings, classifier),
        index=PhraseIndex.build(searched),
        lexicon=lexicon,
        presence=presence,
        topics=topics,
        topic_nouns=_topic_nouns(topics, lexicon),
        classifier=classifier,
    )


def examples_among(signs: Floats, seed: int) -> NDArray[np.intp]:
    """The reviews to learn from. Rated ones go first, so that a few among many unrated all count."""
    shuffled = np.random.default_rng(seed).permutation(len(signs))
    return np.sort(shuffled[np.argsort(signs[shuffled] == 0, kind="stable")][:_MOST_EXAMPLES])


def topic_count(n_reviews: int) -> int:
    return int(np.clip(n_reviews // _REVIEWS_A_TOPIC, 1, _MOST_TOPICS))


def _polarities(texts: Corpus, ratings: Floats, classifier: Classifier | None) -> NDArray[np.int8]:
    polarities = polarities_of(signs_of(ratings) > 0)
    polarities[signs_of(ratings) == 0] = Polarity.NEUTRAL
    unrated = np.flatnonzero(np.isnan(ratings))
    if classifier is None:
        polarities[unrated] = Polarity.UNKNOWN
    elif len(unrated):
        polarities[unrated] = polarities_of(classifier.probabilities(texts.select(unrated.tolist())))
    return polarities


def _topic_nouns(topics: TopicClassifier, lexicon: Lexicon) -> list[list[int]]:
    numbers = [lexicon.numbers.get(word) for word in topics.words]
    nouns = {
        place: number for place, number in enumerate(numbers) if number is not None and lexicon.nouns[number]
    }
    ranked = telling_words(topics.beta, len(topics.words))
    return [[nouns[place] for place in row if place in nouns][:_NOUNS_A_TOPIC] for row in ranked]
