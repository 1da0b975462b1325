"""The paper's classifier: topics shared by both labels, and a polarity for each word in each topic."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from engines.opinions.paper import mce
from engines.opinions.paper.plsa import fit_topics, fold_in
from engines.opinions.polarity import Clue, Floats, sigmoid
from engines.text.tokens import Corpus, Pos
from engines.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_WORDS = 10_000
_MOST_TOPICS = 20
_REVIEWS_A_TOPIC = 10


@dataclass(frozen=True)
class TopicClassifier(Vocabulary):
    spellings: list[str]
    unigram: Floats
    beta: Floats  # topics × words
    logits: Floats  # topics × words: the log odds of the polarity posterior μ

    def presence(self, corpus: Corpus) -> csr_array:
        mapping = np.array([self.numbers.get(token.lemma, -1) for token in corpus.types], np.int32)
        return corpus.counts(mapping, len(self.words)).sign()

    def probabilities(self, corpus: Corpus) -> Floats:
        """P(positive) of each text, the labels being equally likely beforehand."""
        presence = self.presence(corpus)
        return sigmoid(mce.log_odds(presence, fold_in(presence, self.beta), self.beta, self.logits))

    def clues(self, corpus: Corpus) -> list[Clue]:
        """The telling words of one text that the model knows, weighed under that text's topics."""
        presence = self.presence(corpus)
        theta = fold_in(presence, self.beta)
        positive, negative = mce.word_likelihoods(presence, theta, self.beta, sigmoid(self.logits))
        known = (self.words[word] for word in presence.indices)
        weights = dict(zip(known, np.log(positive / negative).tolist(), strict=True))
        return [
            Clue(token.base, weights[token.lemma])
            for token in corpus.tokens(0)
            if (token.is_content or token.pos in (Pos.ADJECTIVE, Pos.ADVERB)) and token.lemma in weights
        ]

    @property
    def lift(self) -> Floats:
        """How much likelier each word is in each topic than in general."""
        return self.beta / self.unigram

    @property
    def strengths(self) -> Floats:
        """Equation 14 without its query term: a row for the positive label and one for the negative."""
        scores = mce.dictionary_scores(self.logits)
        return np.stack([(self.lift * scores).sum(axis=0), (self.lift / scores).sum(axis=0)])


def topic_count(n_reviews: int) -> int:
    return int(np.clip(n_reviews // _REVIEWS_A_TOPIC, 1, _MOST_TOPICS))


def common_words(corpus: Corpus) -> tuple[list[str], list[str], csr_array]:
    """The paper's features, their spellings and presence: words in 20 reviews, or fewer in a small corpus."""
    words, mapping = corpus.vocabulary(lambda token: token.lemma)
    presence = corpus.counts(mapping, len(words)).sign()
    uses = presence.sum(axis=0)
    commonest = np.sort(np.argsort(-uses, kind="stable")[:_MOST_WORDS])
    kept = commonest[uses[commonest] >= np.clip(len(corpus) // 200, 1, 20)]
    spellings = corpus.spellings(mapping, len(words))
    return [words[word] for word in kept], [spellings[word] for word in kept], presence[:, kept]


def fit_topic_classifier(corpus: Corpus, signs: Floats, n_topics: int, seed: int) -> TopicClassifier:
    """Every review shapes the topics; only those whose sign is not 0 shape the polarities."""
    words, spellings, presence = common_words(corpus)
    beta = fit_topics(presence, n_topics, seed)
    rated = presence[np.flatnonzero(signs)]
    logits = mce.fit_logits(rated, signs[signs != 0], fold_in(rated, beta), beta, seed)
    return TopicClassifier(words, spellings, presence.sum(axis=0) / presence.nnz, beta, logits)
