"""Counting what a feature sees in tokens, in one text or in many."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from engines.books.sparse import Sparse, Vector
from engines.text.tokens import Corpus, Token
from engines.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Term = Callable[[Token], str | None]  # what a token counts as, if anything


def count(vocabulary: Vocabulary, terms: Iterable[str | None]) -> Vector:
    """The counts of those that the vocabulary has."""
    numbers, counts = np.unique(vocabulary.encode(terms), return_counts=True)
    return Vector(numbers, counts.astype(np.float32))


def count_texts(texts: Corpus, term: Term) -> tuple[Vocabulary, csr_array]:
    words, mapping = texts.vocabulary(term)
    return Vocabulary(words), texts.counts(mapping, len(words))


def count_lists(lists: Sequence[Sequence[str]]) -> tuple[Vocabulary, csr_array]:
    vocabulary = Vocabulary(sorted({term for terms in lists for term in terms}))
    return vocabulary, Sparse.stack([count(vocabulary, terms) for terms in lists], len(vocabulary)).matrix()
