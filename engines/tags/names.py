"""What a tag's name says about a text, which is all there is to go on for a tag with few novels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from engines.tags.index import Labels
from engines.tags.settings import FEWEST_NEAR_WORDS, MOST_ENCODED_WORDS, NEAR_WORDS, WORDS_A_NEAR_WORD
from engines.tags.words import Encode, Floats, Terms
from engines.text.legible import familiar, legible
from engines.vectors import document_frequencies, top_k, unit

if TYPE_CHECKING:
    from scipy.sparse import csr_array
_BYTE = 400  # scales a unit vector's components, which stay under 0.3, to bytes
_TAGS_AT_ONCE = 256
_USUAL_TEXTS = 2_000  # enough to tell how much the mean text matches a name
_LEAST_SPREAD = 1e-4


@dataclass(frozen=True)
class Meanings:
    """Words and names in the encoder's space. With no encoder it has no dimensions, and matches nothing."""

    centre: Floats  # the mean word
    words: NDArray[np.int8]  # zero for a word that was not encoded
    names: Floats
    near_words: (
        csr_array  # words by tags: how far a word's cosine with the name passes that of the last near one
    )

    def place(self, encoded: Floats) -> Floats:
        return unit(encoded - self.centre)

    def vectors(self, words: NDArray[np.integer]) -> Floats:
        return np.asarray(self.words[words].astype(np.float32) / _BYTE)

    def gists(self, texts: csr_array) -> Floats:
        """Each text's weighted sum of its words."""
        used = np.unique(texts.indices)
        return np.asarray(texts[:, used] @ self.vectors(used))


@dataclass(frozen=True)
class TagNames:
    own_words: csr_array  # words by tags
    meanings: Meanings
    usual: Floats  # (3, tags): what `_match` gives the mean text
    spread: Floats  # the standard deviation of its second measure
    examples: Floats  # each tag's novels in the encoder's space, less what all novels share

    def match(self, texts: csr_array) -> Floats:
        """(3, texts, tags): how much more than usual a text uses a name's own words, uses words near it (in
        standard deviations), and leans towards it as a whole."""
        matches = _match(self.own_words, self.meanings, texts) - self.usual[:, None]
        matches[1] /= self.spread
        return matches


def _match(own: csr_array, meanings: Meanings, texts: csr_array) -> Floats:
    gists = unit(meanings.gists(texts)) @ meanings.names.T
    return np.stack([(texts @ own).toarray(), (texts @ meanings.near_words).toarray(), gists])


def fit_names(
    labels: Labels, name_words: Sequence[set[str]], terms: Terms, texts: csr_array, encode: Encode
) -> TagNames:
    own_words = _own_words(terms, name_words)
    meanings = _meanings(labels.tags, terms, texts, encode)
    usual = _match(own_words, meanings, texts[:: texts.shape[0] // _USUAL_TEXTS + 1])
    spread = np.maximum(usual[1].std(axis=0), _LEAST_SPREAD)
    gists = unit(meanings.gists(texts))
    examples = unit(labels.borne.T @ (gists - gists.mean(axis=0)))
    return TagNames(own_words, meanings, usual.mean(axis=1), spread, examples)


def _own_words(terms: Terms, name_words: Sequence[set[str]]) -> csr_array:
    """Each name at unit length, most of it on its rarest words: "other" says little of "Other poetry"."""
    from scipy import sparse

    links = sparse.dok_array((len(terms.vocabulary), len(name_words)), dtype=np.float32)
    rarest = terms.idf.max()
    for tag, words in enumerate(name_words):
        known = terms.vocabulary.encode(sorted(words))
        weights = unit(np.append(terms.idf[known], np.full(len(words) - len(known), rarest)))
        for word, weight in zip(known, weights, strict=False):
            links[word, tag] = weight
    return links.tocsr()


def _meanings(tags: Sequence[str], terms: Terms, texts: csr_array, encode: Encode) -> Meanings:
    from scipy import sparse

    common = np.sort(top_k(document_frequencies(texts), MOST_ENCODED_WORDS))
    encoded = encode([familiar(terms.vocabulary.words[word]) for word in common])
    centre = encoded.mean(axis=0)
    vectors = np.zeros((len(terms.vocabulary), len(centre)), np.float32)
    vectors[common] = unit(encoded - centre)
    names = unit(encode([familiar(legible(tag)) for tag in tags]) - centre)
    rank = min(NEAR_WORDS, len(vectors) // WORDS_A_NEAR_WORD + FEWEST_NEAR_WORDS, len(vectors))
    near = []
    for start in range(0, len(tags), _TAGS_AT_ONCE):
        cosines = names[start : start + _TAGS_AT_ONCE] @ vectors.T
        floors = np.partition(cosines, -rank)[:, [-rank]]
        near.append(sparse.csr_array(np.maximum(cosines - floors, 0)))
    stored = np.clip(np.rint(vectors * _BYTE), -127, 127).astype(np.int8)
    return Meanings(centre, stored, names, sparse.vstack(near).T.tocsr())
