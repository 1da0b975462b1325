"""Sparse vectors, and exact search through an inverted index."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engines.vectors import unit

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]


class Vector(NamedTuple):
    terms: Ints
    weights: Floats


NOTHING = Vector(np.empty(0, np.int32), np.empty(0, np.float32))


def row_of(matrix: csr_array, row: int) -> Vector:
    start, end = matrix.indptr[row : row + 2]
    return Vector(matrix.indices[start:end], matrix.data[start:end])


def dense(vector: Vector, width: int) -> Floats:
    values = np.zeros(width, np.float32)
    values[vector.terms] = vector.weights
    return values


def strongest(vector: Vector, count: int) -> Vector:
    if len(vector.terms) <= count:
        return vector
    kept = np.sort(np.argpartition(-vector.weights, count)[:count])
    return Vector(vector.terms[kept], vector.weights[kept])


def stack(vectors: list[Vector], width: int) -> csr_array:
    terms, weights = (np.concatenate(part) for part in zip(NOTHING, *vectors, strict=True))
    starts = np.cumsum([0, *(len(vector.terms) for vector in vectors)], dtype=np.int32)
    return csr_array((weights, terms, starts), shape=(len(vectors), width))


def dot(postings: csr_array, query: Vector) -> Floats:
    """The query's product with every book, reading only the postings of its own terms."""
    products: Floats = postings[query.terms].T @ query.weights
    return products


def damped(counts: Floats) -> Floats:
    """A repeated term counts for less each time."""
    return np.where(counts > 1, 1 + np.log(np.maximum(counts, 1)), counts)


def as_query(counts: Vector, rarity: Floats, size: int) -> Vector:
    terms, weights = strongest(Vector(counts.terms, damped(counts.weights) * rarity[counts.terms]), size)
    return Vector(terms, unit(weights))


@dataclass(frozen=True)
class Index:
    """Rarity weighs the query alone, so that a book full of rare words is not shrunk by its own length."""

    postings: csr_array  # term by book
    signatures: csr_array  # book by term: each book as a query
    rarity: Floats
    query_size: int

    def query(self, counts: Vector) -> Vector:
        return as_query(counts, self.rarity, self.query_size)
