"""The catalogue's words as vectors: the encoder's, or without one, from the stanzas that share them."""

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.arrays import Floats, Mask, Sparse
from engines.storylines.lexicon import examples
from engines.storylines.stanzas import TooFewSongs
from engines.text.legible import familiar, spelling
from engines.text.tokens import Corpus
from engines.text.vocabulary import Vocabulary
from engines.themes import THEMES, embed_themes, theme_matrix
from engines.vectors import document_frequencies, idf, top_k, unit

Encode = Callable[[Sequence[str]], Floats]
Bytes = NDArray[np.int8]  # unit vectors, a byte a dimension

BYTE = 127
_DIMENSIONS = 128
_MOST_WORDS = 12_000
_STANZAS_A_SIGHTING = 2_000  # a word worth suggesting is seen once more for every so many stanzas
_WHITENING = 0.25  # of 0.5; a few directions would otherwise hold most of every mean of word vectors


@dataclass(frozen=True)
class WordSpace:
    vocabulary: Vocabulary
    suggestible: Mask  # common, in the theme lexicon and in the examples of today's lyrics
    idf: Floats
    vectors: Bytes
    usual: Floats  # the mean stanza
    themes: Floats  # the place of each of THEMES
    projection: Floats  # from the encoder's space into this one; it has no rows where there was no encoder

    @property
    def is_encoded(self) -> bool:
        return bool(self.projection.size)

    @functools.cached_property
    def kinship(self) -> Floats:
        """Themes by themes: 1 for the same, and up to a half for a near one."""
        near: Floats = np.maximum(self.themes @ self.themes.T, 0) ** 2 / 2
        np.fill_diagonal(near, 1)
        return near

    def bags(self, corpus: Corpus) -> Sparse:
        """Texts by words: the idf of each word that is there."""
        numbers = self.vocabulary.numbers
        mapping = np.array([numbers.get(spelling(token) or "", -1) for token in corpus.types], np.int32)
        bags = corpus.counts(mapping, len(numbers))
        bags.data[:] = self.idf[bags.indices]
        return bags

    def gists(self, corpus: Corpus) -> Floats:
        """Unit vectors of how each text differs from the usual; zero for one with no known word."""
        bags = self.bags(corpus)
        used = np.unique(bags.indices)
        means = unit(bags[:, used] @ self.vectors[used].astype(np.float32))
        return unit(np.where(np.diff(bags.indptr)[:, None] > 0, means - self.usual, 0))

    def mean(self, words: Iterable[str | None]) -> Floats:
        return unit(self.vectors[self.vocabulary.encode(words)].sum(axis=0, dtype=np.float32))

    def project(self, differences: Floats) -> Floats:
        """Differences of the encoder's vectors, as unit vectors here; zero where there was no encoder."""
        return unit(differences @ self.projection)


def as_bytes(vectors: Floats) -> Bytes:
    return np.rint(vectors * BYTE).astype(np.int8)


def fit_words(stanzas: Corpus, lang: str, encode: Encode | None, seed: int) -> WordSpace:
    from sklearn.utils.extmath import randomized_svd

    every, mapping = stanzas.vocabulary(spelling)
    counts = stanzas.counts(mapping, len(every))
    frequencies = document_frequencies(counts)
    kept = np.sort(top_k(frequencies, _MOST_WORDS))
    if not len(kept):
        raise TooFewSongs
    words, bags = [every[word] for word in kept], counts[:, kept]
    weights = idf(frequencies[kept], len(stanzas))
    bags.data[:] = weights[bags.indices]
    if encode:
        encoded = encode([familiar(word) for word in words])
        centre = encoded.mean(axis=0)
        _, spreads, axes = randomized_svd(encoded - centre, _DIMENSIONS, random_state=seed)
        projection = axes.T / (spreads + spreads.mean() / _DIMENSIONS + 1e-6) ** (2 * _WHITENING)
        vectors = unit((encoded - centre) @ projection)
    else:
        vectors = unit(randomized_svd(bags, _DIMENSIONS, n_iter=2, random_state=seed)[2].T)
        projection = np.zeros((0, vectors.shape[1]), np.float32)
    themes = unit(theme_matrix(words, lang).sign().T @ vectors)
    if encode:
        themes = unit(themes + unit(embed_themes(encode) @ projection))
    sung = "\n".join(example.text for example in examples(lang))
    lexical = {word for theme in THEMES for word in theme.spellings.get(lang, ()) if word in sung}
    is_common = frequencies[kept] > len(stanzas) // _STANZAS_A_SIGHTING
    suggestible = is_common & np.array([word in lexical and len(word) > 1 for word in words])
    usual = unit(bags @ vectors).mean(axis=0)
    return WordSpace(Vocabulary(words), suggestible, weights, as_bytes(vectors), usual, themes, projection)
