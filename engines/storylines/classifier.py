"""Which theme a stanza has: kernel ridge regression on model-written examples and the theme lexicon.

Two texts are alike by the encoder's vectors, and by the words and pairs of words that they share.
"""

import functools
import itertools
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.arrays import Floats, Ints, Mask, gather
from engines.storylines.lexicon import THEME_NUMBERS, Example, examples
from engines.storylines.words import BYTE, Bytes, Encode, as_bytes
from engines.text.analyser import analyse
from engines.text.legible import written
from engines.text.tokens import Pos, Token
from engines.themes import THEMES, score_themes
from engines.vectors import idf, unit

Texts = Sequence[Sequence[Token]]

_SHARPNESS = 2.0  # of the Gaussian kernel on the encoder's vectors
_TERMS = 0.5  # the weight of shared terms beside it
_PENALTY = 0.5
_LEXICON = 0.15  # times the log of one plus a theme's words in the text, where it has few examples
_FEW_EXAMPLES = 16
_MOURNING = 0.85  # scales that theme's scores, since it hurts a writer to be taken for bereaved
_WORDS_AN_EXAMPLE = 6


@dataclass(frozen=True)
class Terms:
    """The examples' tf-idf vectors. Term `hashes[i]` is in `examples[starts[i]:starts[i + 1]]`."""

    hashes: NDArray[np.uint32]  # sorted
    starts: Ints
    examples: Ints
    lengths: Floats  # of each example's vector

    @classmethod
    def of(cls, texts: Texts) -> "Terms":
        hashed = list(map(_hashed, texts))
        rows = np.repeat(np.arange(len(texts)), list(map(len, hashed)))
        order = np.argsort(np.concatenate(hashed), kind="stable")
        hashes, starts, counts = np.unique(
            np.concatenate(hashed)[order], return_index=True, return_counts=True
        )
        squares = np.bincount(rows[order], np.repeat(idf(counts, len(texts)) ** 2, counts))
        return cls(hashes, np.append(starts, len(rows)), rows[order], np.sqrt(squares))

    def cosines(self, tokens: Sequence[Token]) -> Floats:
        hashes = _hashed(tokens)
        terms = np.searchsorted(self.hashes, hashes).clip(max=len(self.hashes) - 1)
        places, starts = gather(self.starts, terms[self.hashes[terms] == hashes])
        squares = idf(np.diff(starts), len(self.lengths)) ** 2
        products = np.bincount(self.examples[places], np.repeat(squares, np.diff(starts)), len(self.lengths))
        return np.asarray(products / self.lengths / np.sqrt(max(squares.sum(), 1)), np.float32)


@dataclass(frozen=True)
class Classifier:
    terms: Terms
    centre: Floats  # of the examples as encoded; it has no dimensions where there was no encoder
    vectors: Bytes  # the examples, less that
    weights: Floats  # examples by THEMES
    has_few_examples: Mask  # for each theme

    def scores(self, texts: Texts, lang: str, encoded: Floats) -> Floats:
        """Texts by THEMES: about a half for a plain example of a theme, and 0 for none."""
        by_lexicon = np.log1p(lexicon_scores(texts, lang))
        kernel = _kernel(self.terms, texts, unit(encoded - self.centre), self.vectors)
        return np.asarray(kernel @ self.weights + _LEXICON * self.has_few_examples * by_lexicon, np.float32)


def lexicon_scores(texts: Texts, lang: str) -> Floats:
    return np.reshape([score_themes((t.lemma for t in tokens), lang) for tokens in texts], (-1, len(THEMES)))


def encode_verse(texts: Texts, encode: Encode | None) -> Floats:
    """Texts by the encoder's dimensions, of which there are none without one."""
    if encode is None:
        return np.zeros((len(texts), 0), np.float32)
    return encode([written(tokens).replace("\n", ",") for tokens in texts])


@functools.lru_cache(maxsize=2)
def fit_classifier(encode: Encode | None) -> Classifier:
    """It reads both languages, and depends on no catalogue."""
    from scipy.linalg import solve

    known = [*examples("en"), *examples("ja")]
    has_few = np.bincount([example.theme for example in known], minlength=len(THEMES)) < _FEW_EXAMPLES
    known += [
        Example(number, lang, "\n".join(words[:_WORDS_AN_EXAMPLE]))
        for number, theme in enumerate(THEMES)
        for lang, words in theme.spellings.items()
    ]
    texts = [analyse(example.text, example.lang) for example in known]
    terms, encoded = Terms.of(texts), encode_verse(texts, encode)
    centre = encoded.mean(axis=0)
    vectors = as_bytes(unit(encoded - centre))
    kernel = _kernel(terms, texts, vectors / np.float32(BYTE), vectors)
    kernel[np.diag_indices(len(known))] += _PENALTY
    targets = np.eye(len(THEMES), dtype=np.float32)[[example.theme for example in known]]
    targets[:, THEME_NUMBERS["grief"]] *= _MOURNING
    return Classifier(terms, centre, vectors, solve(kernel, targets, assume_a="pos"), has_few)


def _kernel(terms: Terms, texts: Texts, vectors: Floats, known: Bytes) -> Floats:
    cosines = vectors.astype(np.float32) / BYTE @ known.astype(np.float32).T
    by_meaning = np.exp(_SHARPNESS * (cosines - 1))
    return np.asarray(
        by_meaning + _TERMS * np.reshape(list(map(terms.cosines, texts)), cosines.shape), np.float32
    )


def _hashed(tokens: Sequence[Token]) -> NDArray[np.uint32]:
    lemmas = [token.lemma for token in tokens if token.pos not in (Pos.SYMBOL, Pos.BREAK)]
    terms = {*lemmas, *map(" ".join, itertools.pairwise(lemmas))}
    return np.sort(np.array([zlib.crc32(term.encode()) for term in terms], np.uint32))
