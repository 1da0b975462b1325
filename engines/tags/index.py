"""The novel-tag graph, and search over it. A novel is a row; a tag is its place in `tags`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engines.text.tokens import offsets_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array
Rows = NDArray[np.int32]
Alive = Callable[[NDArray[np.int64]], NDArray[np.bool_]]  # which of these works are still there


class Labels(NamedTuple):
    """The tags that a method may suggest."""

    tags: list[str]
    borne: csr_array  # novels by tags
    shares: NDArray[np.float64]  # of all uses of any tag


@dataclass(frozen=True)
class TagIndex:
    works: NDArray[np.int64]
    tags: list[str]
    by_novel: csr_array
    by_tag: csr_array

    @classmethod
    def of(cls, works: Sequence[int], tag_lists: Sequence[Sequence[str]]) -> TagIndex:
        from scipy.sparse import csr_array

        tags = sorted({tag for own in tag_lists for tag in own})
        numbers = {tag: number for number, tag in enumerate(tags)}
        columns = np.fromiter((numbers[tag] for own in tag_lists for tag in own), np.int32)
        starts = offsets_of([len(own) for own in tag_lists]).astype(np.int32)
        graph = csr_array((np.ones(len(columns), bool), columns, starts), shape=(len(works), len(tags)))
        graph.sum_duplicates()
        return cls(np.array(works, np.int64), tags, graph, graph.T.tocsr())

    def joined(self, kept: NDArray[np.bool_], added: TagIndex) -> TagIndex:
        """The `kept` rows, then another index's."""
        from scipy.sparse import csr_array, vstack

        tags = sorted({*self.tags, *added.tags})
        numbers = {tag: number for number, tag in enumerate(tags)}

        def renumbered(graph: csr_array, own_tags: list[str]) -> csr_array:
            columns = np.array([numbers[tag] for tag in own_tags], np.int32)[graph.indices]
            return csr_array((graph.data, columns, graph.indptr), shape=(graph.shape[0], len(tags)))

        parts = [renumbered(self.by_novel[kept], self.tags), renumbered(added.by_novel, added.tags)]
        graph = vstack(parts, "csr")
        return TagIndex(np.concatenate([self.works[kept], added.works]), tags, graph, graph.T.tocsr())

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {tag: number for number, tag in enumerate(self.tags)}

    @cached_property
    def _rows_by_work(self) -> Rows:
        rows = np.full(self.works.max(initial=0) + 2, -1, np.int32)  # the last stands for all later works
        rows[self.works] = np.arange(len(self.works))
        return rows

    def rows_of(self, works: ArrayLike) -> Rows:
        """-1 for a work that it lacks."""
        return self._rows_by_work.take(np.asarray(works, np.intp), mode="clip")

    def row_of(self, work: int) -> int | None:
        row = int(self.rows_of(work))
        return row if row >= 0 else None

    def tagged(self, rows: Rows) -> Rows:
        """Those that have a tag."""
        return np.asarray(rows[self.by_novel.indptr[rows + 1] > self.by_novel.indptr[rows]])

    def bearers(self, tag: str) -> Rows:
        number = self.numbers.get(tag)
        return np.empty(0, np.int32) if number is None else columns_of(self.by_tag, number)

    def search(self, tags: Iterable[str], exclude: Iterable[str] = (), alive: Alive | None = None) -> Rows:
        """The novels that bear all of `tags` (at least one) and none of `exclude`."""
        rows, *others = sorted(map(self.bearers, tags), key=len)
        for bearers in others:
            rows = rows[self._mask(bearers).take(rows)]
        for bearers in map(self.bearers, exclude):
            rows = rows[~self._mask(bearers).take(rows)]
        return rows if alive is None else rows[alive(self.works.take(rows))]

    def counts_among(self, rows: Rows, tags: Iterable[str]) -> dict[str, int]:
        """How many of these novels bear each tag."""
        among = self._mask(rows)
        return {tag: int(np.count_nonzero(among.take(self.bearers(tag)))) for tag in tags}

    def tags_among(self, rows: Rows) -> list[str]:
        """The tags of a few novels, commonest first."""
        numbers, counts = np.unique(self.by_novel[rows].indices, return_counts=True)
        return [self.tags[number] for number in numbers[np.argsort(-counts, kind="stable")]]

    def labels(self, rows: Rows, fewest: int, most: int, left_out: Collection[str]) -> Labels:
        """These novels' tags that from `fewest` to `most` of them bear."""
        graph = self.by_novel[rows]
        counts = np.bincount(graph.indices, minlength=len(self.tags))
        within = np.flatnonzero((counts >= fewest) & (counts <= most))
        kept = np.array([number for number in within if self.tags[number] not in left_out], np.intp)
        tags = [self.tags[number] for number in kept]
        return Labels(tags, graph[:, kept].astype(np.float32), counts[kept] / counts.sum())

    def _mask(self, rows: Rows) -> NDArray[np.bool_]:
        mask = np.zeros(len(self.works), bool)
        mask[rows] = True
        return mask


def columns_of(matrix: csr_array, row: int) -> Rows:
    columns: Rows = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
    return columns
