"""The record of what was taken down, which no import may bring back."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from storage.catalogue import Catalogue


class Takedown(NamedTuple):
    id: int
    scope: str  # work, artist or source
    kind: str  # empty for every kind
    name: str
    day: str
    marks: list[str]  # a row that bears one of them is kept out


class Takedowns:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def all(self) -> list[Takedown]:
        rows = self._catalogue.query(f"SELECT {', '.join(Takedown._fields)} FROM takedowns ORDER BY id")
        return [Takedown._make((*row[:-1], json.loads(row[-1]))) for row in rows]

    def add(self, scope: str, kind: str, name: str, marks: Iterable[str]) -> None:
        sql = "INSERT INTO takedowns (scope, kind, name, marks) VALUES (?, ?, ?, ?)"
        self._catalogue.write(sql, (scope, kind, name, json.dumps(sorted(marks), ensure_ascii=False)))

    def lift(self, takedown: Takedown) -> None:
        self._catalogue.write("DELETE FROM takedowns WHERE id = ?", [takedown.id])
