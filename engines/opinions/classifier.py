"""The default classifier: a linear model over Naive Bayes-weighted features, with calibrated output."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from engines.opinions.features import Keys, Places, Reading, word_keys
from engines.opinions.mce import sigmoid
from engines.opinions.plsa import Floats
from engines.opinions.polarity import Clue, is_telling
from engines.text.tokens import Corpus

_BATCH = 5000


@dataclass(frozen=True)
class Classifier:
    lang: str
    keys: Keys  # sorted
    scales: NDArray[np.float32]  # a feature's value where it is present
    weights: NDArray[np.float32]  # in log odds, the scale included
    padding: float
    bias: float

    def probabilities(self, corpus: Corpus) -> Floats:
        """P(positive) of each text."""
        batches = np.array_split(np.arange(len(corpus)), len(corpus) // _BATCH + 1)
        scores = [self._scores(corpus.select(rows.tolist())) for rows in batches]
        return sigmoid(np.concatenate(scores) + self.bias)

    def clues(self, corpus: Corpus) -> list[Clue]:
        """The telling words of one text that the model knows."""
        tokens, negated = corpus.tokens(0), Reading(corpus, self.lang).negated
        weights = self.word_weights([token.lemma for token in tokens], negated)
        words = zip(tokens, weights.tolist(), negated.tolist(), strict=True)
        return [
            Clue(token.base, weight, under) for token, weight, under in words if weight and is_telling(token)
        ]

    def word_weights(self, lemmas: Sequence[str], negated: ArrayLike = False) -> Floats:
        """0 for a word that the model does not know."""
        places, known = self._find(word_keys(lemmas, negated))
        return self.weights[places] * known

    def _scores(self, corpus: Corpus) -> Floats:
        keys, presence = Reading(corpus, self.lang).presence()
        places, known = self._find(keys)
        scores: Floats = presence @ (self.weights[places] * known)
        return scores / lengths(presence, self.scales[places] * known, self.padding)

    def _find(self, keys: Keys) -> tuple[Places, NDArray[np.bool_]]:
        places = np.searchsorted(self.keys, keys) % len(self.keys)
        return places, self.keys[places] == keys


def lengths(presence: csr_array, scales: Floats, padding: float) -> Floats:
    """Each review's norm. The padding keeps a few words from counting as much as a whole review."""
    norms: Floats = np.sqrt(presence @ scales**2 + padding)
    return norms
