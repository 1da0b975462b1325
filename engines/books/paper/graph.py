"""The degree-reduced nearest-neighbour (k-DR) graph of Aoyama, Saito, Sawada and Ueda."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from engines.books.sparse import Floats, Ints, Sparse, Vector
from engines.vectors import document_frequencies, top_k

if TYPE_CHECKING:
    from scipy.sparse import csr_array

K = 12

_SPREAD_STARTS = 8  # evenly spaced books at which every search begins
_TERM_STARTS = 16  # and the champions of this many of the query's heaviest terms
_BREADTH = 2  # times the root of the number of books: a larger graph needs a wider search
_BLOCK_CELLS = 8_000_000
_DENSE_TERMS = 0.05  # a term in this share of the books is quicker to multiply as a dense column


@dataclass(frozen=True)
class Graph:
    vectors: Sparse  # book by term, of unit length
    nearest: Ints  # book by K, nearest first; -1 where fewer books have anything in common with it
    radii: Floats  # the cosine of each book's K-th nearest
    links: Sparse
    champions: Ints  # the book in which each term weighs most

    def search(self, query: Vector, count: int, start: int | None = None) -> Vector:
        """The best books found and their cosines, best first. None has a cosine of zero."""
        from engines.books.paper.kernels import best_first

        books = len(self.vectors)
        # The spread starts alone would strand a query whose terms are in few books.
        starts = np.concatenate(
            [
                np.array([] if start is None else [start], np.int32),
                self.champions[query.terms[top_k(query.weights, _TERM_STARTS)]],
                np.linspace(0, books - 1, _SPREAD_STARTS).astype(np.int32),
            ]
        )
        vectors, links = self.vectors, self.links
        rows, cosines = best_first(
            (vectors.starts, vectors.terms, vectors.weights),
            (links.starts, links.terms),
            query.dense(vectors.width),
            starts,
            max(count, int(_BREADTH * books**0.5)),
        )
        kept = min(count, np.count_nonzero(cosines))
        return Vector(rows[:kept], cosines[:kept])


def build_graph(vectors: csr_array) -> Graph:
    nearest, cosines = nearest_neighbours(vectors)
    champions = np.asarray(vectors.argmax(axis=0), np.int32)
    return Graph(Sparse.of(vectors), nearest, cosines[:, -1].copy(), _reduced(nearest), champions)


def nearest_neighbours(vectors: csr_array) -> tuple[Ints, Floats]:
    """Exact, a block of books at a time."""
    books = vectors.shape[0]
    is_common = document_frequencies(vectors) > _DENSE_TERMS * books
    common, rare = vectors[:, is_common].toarray(), vectors[:, ~is_common]
    by_term = rare.T.tocsr()
    nearest, cosines = np.full((books, K), -1, np.int32), np.zeros((books, K), np.float32)
    block = _BLOCK_CELLS // books + 1
    for start in range(0, books, block):
        products = (
            common[start : start + block] @ common.T + (rare[start : start + block] @ by_term).toarray()
        )
        for row, similarities in enumerate(products, start):
            similarities[row] = 0
            best = top_k(similarities, K)
            best = best[similarities[best] > 0]
            nearest[row, : len(best)], cosines[row, : len(best)] = best, similarities[best]
    return nearest, cosines


def _reduced(nearest: Ints) -> Sparse:
    """Rank by rank, links a book to its next nearest unless that already has a neighbour closer to it."""
    lists = nearest.tolist()
    linked: list[set[int]] = [set() for _ in lists]
    for rank in range(K):
        for book, others in enumerate(lists):
            if (other := others[rank]) >= 0 and linked[other].isdisjoint(others[:rank]):
                linked[book].add(other)
                linked[other].add(book)
    rows = [Vector(np.array(sorted(others), np.int32), np.ones(len(others))) for others in linked]
    return Sparse.stack(rows, len(lists))
