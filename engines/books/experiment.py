"""The measures behind the paper's tables and the checks of the default method."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from engines.books.model import Facet
from engines.books.paper.features import TOP, Feature, PaperIndex
from engines.books.paper.fusion import fuse
from engines.books.sparse import Vector

SHOWN = 5

_DEPTH = 10  # of the recall that is measured
_ROUNDING = 1e-5  # cosines this close are equal


def support_by_place(paper: PaperIndex, rows: Iterable[int]) -> NDArray[np.int64]:
    """How many results at each fused place were in the top 100 of one, two, three and four features."""
    table = np.zeros((SHOWN, len(Facet)), np.int64)
    for row in rows:
        results = paper.results(paper.of_book(row), row)
        for place, book in enumerate(fuse(results, row)[:SHOWN]):
            table[place, sum(book in result.found.terms for result in results) - 1] += 1
    return table


def graph_recall(feature: Feature, queries: Iterable[tuple[Vector, int | None]]) -> float:
    """Of the exact ten nearest, for queries and their own rows. Books that tie for tenth are as good."""
    found = wanted = 0
    for query, own_row in queries:
        exact = feature.cosines(query)
        if own_row is not None:
            exact[own_row] = 0
        best = np.sort(exact[exact > 0])[-_DEPTH:]
        if len(best):
            rows = feature.graph.search(query, TOP + 1, own_row).terms
            found += int((exact[rows[rows != own_row][:_DEPTH]] >= best[0] - _ROUNDING).sum())
            wanted += len(best)
    return found / wanted if wanted else 1.0


def agreement(labels: Sequence[set[str]], neighbours: dict[int, list[int]]) -> float:
    """The share of labelled books' neighbours that have one of the same labels."""
    shared = [
        bool(labels[row] & labels[other]) for row, rows in neighbours.items() if labels[row] for other in rows
    ]
    return sum(shared) / max(len(shared), 1)
