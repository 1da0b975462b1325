"""Query-specific rank fusion, after Zhang, Yang, Cour, Yu and Metaxas."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.books.paper.graph import Graph, K
from engines.books.sparse import Ints, Vector

Matrix = NDArray[np.float64]

_DECAY = 0.8  # of an edge, for each hop from the query
_DAMPING = 0.85  # PageRank's
_RESTART_AT_QUERY = 0.99
_OUTSIDER = -2  # the row of a query that is no book of the shelf
_ROUNDING = 1e-5  # cosines this close are equal


class Result(NamedTuple):
    """One feature's best books, without the query itself."""

    graph: Graph
    found: Vector
    weight: float


def reciprocal_graph(graph: Graph, found: Vector, own_row: int | None) -> tuple[Ints, Matrix]:
    """The books that reciprocal neighbours lead to, and the edges among the query (first) and them."""
    query = _OUTSIDER if own_row is None else own_row
    nodes = np.concatenate([[query], found.terms]).astype(np.int32)
    lists = np.full((len(nodes), K + 1), -1, np.int32)
    lists[:, 0] = nodes
    lists[0, 1 : len(nodes)] = found.terms[:K]
    lists[1:, 1:] = graph.nearest[found.terms]
    # The query displaces the last neighbour of any book to which it is at least as near.
    is_near = found.weights >= graph.radii[found.terms] - _ROUNDING
    lists[1:][is_near & (lists[1:] != query).all(axis=1), K] = query
    lists_it = (lists[:, 1:, None] == nodes).any(axis=1)
    joined = lists_it & lists_it.T
    hops = _hops(joined)
    first, second = np.nonzero(joined & (hops >= 0))
    sizes = (lists != -1).sum(axis=1)
    shared = ((lists[first, :, None] == lists[second, None, :]) & (lists[first, :, None] != -1)).sum(
        axis=(1, 2)
    )
    edges = np.zeros(joined.shape)
    jaccard = shared / (sizes[first] + sizes[second] - shared)
    edges[first, second] = jaccard * _DECAY ** np.maximum(hops[first], hops[second])
    return nodes[hops > 0], edges[hops >= 0][:, hops >= 0]


def _hops(joined: NDArray[np.bool_]) -> Ints:
    hops = np.full(len(joined), -1, np.int32)
    frontier, distance = np.arange(len(joined)) == 0, 0
    while frontier.any():
        hops[frontier] = distance
        frontier, distance = joined[frontier].any(axis=0) & (hops < 0), distance + 1
    return hops


def page_rank(edges: Matrix) -> Matrix:
    """Of a connected graph whose first node is the query."""
    restart = np.full(len(edges), (1 - _RESTART_AT_QUERY) / (len(edges) - 1))
    restart[0] = _RESTART_AT_QUERY
    steps = edges / edges.sum(axis=1, keepdims=True)
    return np.asarray(np.linalg.solve(np.eye(len(edges)) - _DAMPING * steps.T, (1 - _DAMPING) * restart))


def fuse(results: Sequence[Result], own_row: int | None) -> list[int]:
    """Every book found, best first. Those outside the fused graph follow by their plain rankings."""
    graphs = [reciprocal_graph(result.graph, result.found, own_row) for result in results]
    books = np.unique(np.concatenate([np.empty(0, np.int32), *(nodes for nodes, _ in graphs)]))
    fused = np.zeros((len(books) + 1, len(books) + 1))
    plain: Counter[int] = Counter()
    for result, (nodes, edges) in zip(results, graphs, strict=True):
        places = np.concatenate([[0], np.searchsorted(books, nodes) + 1])
        fused[np.ix_(places, places)] += result.weight * edges
        plain.update({row: result.weight / rank for rank, row in enumerate(result.found.terms.tolist(), 1)})
    ranked = books[np.argsort(-page_rank(fused)[1:], kind="stable")].tolist() if len(books) else []
    return list(dict.fromkeys([*ranked, *(row for row, _ in plain.most_common())]))
