"""Reading the log, for exports and for the usage report."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from storage.log import Log, milliseconds

_PAGE = 2000


class Row(NamedTuple):
    """`time` is in milliseconds; `args` and `shown` are JSON."""

    id: int
    time: int
    user: str
    platform: str
    workspace: str
    lang: str
    command: str
    via: str
    status: str
    latency_ms: float
    model: str
    sample: int
    parent: int | None
    position: int | None
    comment: str | None
    args: str
    shown: str


@dataclass(frozen=True)
class Selection:
    since: datetime | None = None
    before: datetime | None = None
    platforms: tuple[str, ...] = ()
    workspaces: tuple[str, ...] = ()  # pseudonyms
    user: str | None = None
    terminal: bool = True
    sample: bool = True
    scheduled: bool = True

    def where(self) -> tuple[str, list[Any]]:
        tests = {
            "time >= ?": self.since and milliseconds(self.since),
            "time < ?": self.before and milliseconds(self.before),
            "platform IN (SELECT value FROM json_each(?))": json.dumps(self.platforms)
            if self.platforms
            else None,
            "workspace IN (SELECT value FROM json_each(?))": json.dumps(self.workspaces)
            if self.workspaces
            else None,
            "user = ?": self.user,
            "platform != ?": None if self.terminal else "terminal",
            "sample = ?": None if self.sample else 0,
            "via != ?": None if self.scheduled else "schedule",
        }
        used = {test: value for test, value in tests.items() if value is not None}
        return " AND ".join(used) or "1", list(used.values())


class Usage:
    def __init__(self, log: Log, selection: Selection) -> None:
        self._log = log
        self._where, self._values = selection.where()

    def _select(self, columns: str, condition: str = "1", ending: str = "", *values: Any) -> list[Any]:
        sql = f"SELECT {columns} FROM interactions WHERE {self._where} AND {condition} {ending}"
        return self._log.query(sql, [*self._values, *values]).fetchall()

    def rows(self) -> Iterator[Row]:
        """Those there when it starts. Each page is a short read, so a slow reader never holds up the bot."""
        comment = "CASE command WHEN 'feedback' THEN json_extract(args, '$.comment') END"
        columns = ", ".join(Row._fields).replace("comment", comment)
        after, last = 0, self._log.query("SELECT max(id) FROM interactions").fetchone()[0]
        while page := self._select(columns, "id > ? AND id <= ?", f"ORDER BY id LIMIT {_PAGE}", after, last):
            yield from map(Row._make, page)
            after = page[-1][0]

    def count(self) -> int:
        return int(self._select("count(*)")[0][0])

    def events(self) -> list[tuple[Any, ...]]:
        """id, time, user, latency, parent, position, first position shown, items shown, and then
        platform, command, via and status, joined by spaces."""
        columns = """id, time, user, latency_ms, ifnull(parent, 0), ifnull(position, 0),
            ifnull(json_extract(shown, '$[0].position'), 0), json_array_length(shown),
            platform || ' ' || command || ' ' || via || ' ' || status"""
        return self._select(columns, ending="ORDER BY id")

    def shown_by(self, command: str) -> list[tuple[int, str, str]]:
        """The id, language and items (as JSON) of each answer to a command."""
        return self._select("id, lang, shown", "command = ? AND status = 'ok'", "ORDER BY id", command)

    def args_of(self, *commands: str) -> list[tuple[str, int, str, dict[str, Any]]]:
        """The command, time, user and arguments of each answer to these commands."""
        condition = "command IN (SELECT value FROM json_each(?)) AND status = 'ok'"
        rows = self._select("command, time, user, args", condition, "ORDER BY id", json.dumps(commands))
        return [(command, time, user, json.loads(args)) for command, time, user, args in rows]
