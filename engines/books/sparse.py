"""Counts of terms as sparse vectors and matrices: plain arrays, which a query reads without loading scipy."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.text.tokens import Corpus, Token, offsets_of
from engines.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]


class Vector(NamedTuple):
    terms: Ints
    weights: Floats

    def dense(self, width: int) -> Floats:
        return np.bincount(self.terms, self.weights, width).astype(np.float32)

    def strongest(self, count: int) -> Vector:
        if len(self.terms) <= count:
            return self
        kept = np.sort(np.argpartition(-self.weights, count)[:count])
        return Vector(self.terms[kept], self.weights[kept])


@dataclass(frozen=True)
class Sparse:
    """Row `i` is `terms` and `weights` from `starts[i]` to `starts[i + 1]`."""

    starts: Ints
    terms: Ints
    weights: Floats
    width: int

    @classmethod
    def of(cls, matrix: csr_array) -> Sparse:
        return cls(matrix.indptr, matrix.indices, matrix.data, matrix.shape[1])

    @classmethod
    def stack(cls, rows: list[Vector], width: int) -> Sparse:
        terms = np.concatenate([np.empty(0, np.int32), *(row.terms for row in rows)], dtype=np.int32)
        weights = np.concatenate([np.empty(0, np.float32), *(row.weights for row in rows)], dtype=np.float32)
        return cls(offsets_of([len(row.terms) for row in rows]).astype(np.int32), terms, weights, width)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def matrix(self) -> csr_array:
        from scipy.sparse import csr_array

        return csr_array((self.weights, self.terms, self.starts), shape=(len(self), self.width))

    def row(self, row: int) -> Vector:
        start, end = self.starts[row : row + 2]
        return Vector(self.terms[start:end], self.weights[start:end])

    def total(self, rows: Vector) -> Floats:
        """The weighted sum of some rows, as a dense vector."""
        starts = self.starts[rows.terms]
        lengths = self.starts[rows.terms + 1] - starts
        offsets = offsets_of(lengths)
        entries = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        weights = self.weights[entries] * np.repeat(rows.weights, lengths)
        return Vector(self.terms[entries], weights).dense(self.width)


@dataclass(frozen=True)
class Index:
    """An inverted index of books, for exact search."""

    postings: Sparse  # term by book
    queries: Sparse  # book by term: what each book asks for in search of others

    @classmethod
    def of(cls, books: Sparse, queries: Sparse) -> Index:
        """The postings are most of a model's size, so they are kept in as few bytes as will do."""
        by_term = books.matrix().T.tocsr()
        rows = by_term.indices.astype(np.min_scalar_type(len(books)))
        return cls(Sparse(by_term.indptr, rows, by_term.data.astype(np.float16), len(books)), queries)


def count(vocabulary: Vocabulary, terms: Iterable[str | None]) -> Vector:
    """The counts of those that the vocabulary has."""
    numbers, counts = np.unique(vocabulary.encode(terms), return_counts=True)
    return Vector(numbers, counts.astype(np.float32))


def count_texts(texts: Corpus, term: Callable[[Token], str | None]) -> tuple[Vocabulary, csr_array]:
    words, mapping = texts.vocabulary(term)
    return Vocabulary(words), texts.counts(mapping, len(words))


def count_lists(lists: Sequence[Sequence[str]]) -> tuple[Vocabulary, csr_array]:
    vocabulary = Vocabulary(sorted({term for terms in lists for term in terms}))
    return vocabulary, Sparse.stack([count(vocabulary, terms) for terms in lists], len(vocabulary)).matrix()
