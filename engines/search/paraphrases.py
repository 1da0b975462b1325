"""Knowing a need in words that none of its phrases has, by kernel ridge regression on its examples."""

import numpy as np

from engines.search.model import Directions, Encode, Floats, Paraphrases
from engines.search.needs import Need, needs, plain_subjects, words_of
from engines.text.legible import legible
from engines.text.script import has_japanese

_SHORTEST_EXAMPLE = {
    "en": 3,
    "ja": 4,
}  # tokens; the encoder takes a shorter phrase for its nouns, or for noise
_KERNEL_WIDTH = 0.5
_RIDGE = 0.1


def fit_paraphrases(encode: Encode) -> Paraphrases:
    """The last class is that of plain subjects, without which "a cat" would be nearest to "my cat died"."""
    classes = [
        [] if need.is_mood else [*need.examples, *filter(_is_example, need.phrases)] for need in needs()
    ]
    classes.append(list(plain_subjects()))
    vectors = encode([legible(text) for texts in classes for text in texts])
    targets = np.repeat(np.eye(len(classes)), list(map(len, classes)), axis=0)
    weights = np.linalg.solve(_kernel(vectors @ vectors.T) + _RIDGE * np.eye(len(vectors)), targets)
    return Paraphrases(Directions.of(vectors), weights.astype(np.float32))


def nearest_need(paraphrases: Paraphrases, vector: Floats) -> tuple[Need, float]:
    """The likeliest need for a clause, and its lead over a plain subject, from 0 to about 1."""
    *scores, plain = _kernel(paraphrases.examples.cosines(vector)) @ paraphrases.weights
    best = int(np.argmax(scores))
    return needs()[best], float(scores[best] - max(plain, 0))


def _kernel(cosines: Floats) -> Floats:
    return np.asarray(np.exp((cosines - 1) / _KERNEL_WIDTH))


def _is_example(phrase: str) -> bool:
    lang = "ja" if has_japanese(phrase) else "en"
    return len(words_of(phrase, lang)) >= _SHORTEST_EXAMPLE[lang]
