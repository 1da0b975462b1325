"""A log as arrays, one place for each request, in the order of the log."""

import functools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

VISIT_GAP_MS = 30 * 60 * 1000


class Labels(NamedTuple):
    names: list[str]
    codes: Integers

    @classmethod
    def of(cls, values: Sequence[str]) -> "Labels":
        numbers = {name: number for number, name in enumerate(dict.fromkeys(values))}
        return cls(list(numbers), np.fromiter(map(numbers.__getitem__, values), np.int64, len(values)))

    def field(self, place: int) -> "Labels":
        """One word of names that are several joined by spaces."""
        words = Labels.of([name.split(" ")[place] for name in self.names])
        return Labels(words.names, words.codes[self.codes])

    def among(self, wanted: Collection[str]) -> Mask:
        return np.array([name in wanted for name in self.names], bool)[self.codes]


@dataclass(frozen=True)
class Events:
    id: Integers
    time: Integers  # milliseconds
    user: Integers
    latency: NDArray[np.float64]
    parent_id: Integers  # 0 for none
    position: Integers  # of the item chosen in the parent; 0 for none
    first_shown: Integers
    shown: Integers
    platform: Labels
    command: Labels
    via: Labels
    status: Labels
    match: Labels  # of a search: "good", "weak" or "none"; otherwise empty

    @classmethod
    def of(cls, rows: Iterable[tuple[Any, ...]]) -> "Events":
        """Rows in the order of the fields, the last five joined by spaces."""
        table = np.fromiter(rows, np.dtype("i8, i8, O, f8, i8, i8, i8, i8, O"))
        number, time, user, *measured, words = (table[name].copy() for name in table.dtype.names or ())
        rest: list[Any] = [*measured, *map(Labels.of(words.tolist()).field, range(5))]
        return cls(number, time, Labels.of(user.tolist()).codes, *rest)

    def __len__(self) -> int:
        return len(self.id)

    @functools.cached_property
    def parent(self) -> Integers:
        """Each request's parent's place; -1 where it has none among these events."""
        places = np.searchsorted(self.id, self.parent_id).clip(max=len(self) - 1)
        return np.where(self.id[places] == self.parent_id, places, -1)

    def child_of(self, parents: Mask) -> Mask:
        return np.append(parents, False)[self.parent]

    @functools.cached_property
    def by_member(self) -> Integers:
        return np.lexsort((self.time, self.user))

    @functools.cached_property
    def visit(self) -> Integers:
        """A member's visit ends after thirty idle minutes."""
        order = self.by_member
        starts = np.ones(len(self), bool)
        starts[1:] = (np.diff(self.user[order]) != 0) | (np.diff(self.time[order]) >= VISIT_GAP_MS)
        visit = np.empty(len(self), np.int64)
        visit[order] = np.cumsum(starts) - 1
        return visit
