"""Reading the log, for exports, the usage report and flags on content notes."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from storage.log import Log, milliseconds

_PAGE = 2000
_AMONG = "IN (SELECT value FROM json_each(?))"
_IS_USE = "command != 'feedback'"  # rating an answer takes up to three rows, and none of them is a request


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


class Listing(NamedTuple):
    """One list of items, as JSON, and the answers that showed it."""

    model: str
    lang: str
    shown: str
    rows: list[int]
    first: int  # times, in milliseconds
    last: int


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
            f"platform {_AMONG}": json.dumps(self.platforms) if self.platforms else None,
            f"workspace {_AMONG}": json.dumps(self.workspaces) if self.workspaces else None,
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

    def _select(self, columns: str, condition: str = "1", ending: str = "", *values: Any) -> sqlite3.Cursor:
        sql = f"SELECT {columns} FROM interactions WHERE {self._where} AND {condition} {ending}"
        return self._log.query(sql, [*self._values, *values])

    def rows(self) -> Iterator[Row]:
        """Those there when it starts. Each page is a short read, so a slow reader never holds up the bot."""
        comment = "CASE command WHEN 'feedback' THEN json_extract(args, '$.comment') END"
        columns = ", ".join(Row._fields).replace("comment", comment)
        after, last = 0, self._log.query("SELECT max(id) FROM interactions").fetchone()[0]
        ending = f"ORDER BY id LIMIT {_PAGE}"
        while page := list(self._select(columns, "id > ? AND id <= ?", ending, after, last)):
            yield from map(Row._make, page)
            after = page[-1][0]

    def count(self) -> int:
        return int(self._select("count(*)").fetchone()[0])

    def requests(self) -> int:
        return int(self._select("count(*)", _IS_USE).fetchone()[0])

    def events(self) -> Iterator[tuple[Any, ...]]:
        """Of each request: id, time, user, latency, parent, position, first position shown, items shown,
        and then platform, command, via, status and how well a search matched, joined by spaces."""
        columns = """id, time, user, latency_ms, ifnull(parent, 0), ifnull(position, 0),
            ifnull(json_extract(shown, '$[0].position'), 0), json_array_length(shown),
            platform || ' ' || command || ' ' || via || ' ' || status || ' '
                || ifnull(json_extract(args, '$.match'), '')"""
        return self._select(columns, _IS_USE, "ORDER BY id")

    def listings(self, command: str) -> list[Listing]:
        """What a command's answers showed, the latest last."""
        columns = "model, lang, shown, json_group_array(id), min(time), max(time)"
        ending = "GROUP BY model, lang, shown ORDER BY max(id)"
        rows = self._select(columns, "command = ? AND status = 'ok'", ending, command)
        return [
            Listing(model, lang, shown, json.loads(ids), *times) for model, lang, shown, ids, *times in rows
        ]

    def ratings(self) -> list[tuple[int, str, dict[str, Any], str | None]]:
        """The time, user and arguments of each thumb or comment, and the command that it was about."""
        about = """(SELECT command FROM interactions AS rated
            WHERE rated.id = json_extract(interactions.args, '$.subject'))"""
        condition = f"NOT {_IS_USE} AND status = 'ok' AND json_extract(args, '$.thumb') IS NOT NULL"
        rows = self._select(f"time, user, args, {about}", condition, "ORDER BY id")
        return [(time, user, json.loads(args), command) for time, user, args, command in rows]

    def themes_sought(self) -> Iterator[tuple[str, str, str, int]]:
        """How often each command was asked for each theme of the lexicon, by how well it matched."""
        columns = "command, json_extract(args, '$.theme') AS theme, json_extract(args, '$.match'), count(*)"
        return self._select(columns, "instr(args, 'theme') AND theme IS NOT NULL", "GROUP BY 1, 2, 3")


class NoteFlag(NamedTuple):
    work: int
    note: str
    fault: str  # "wrong" or "missing"
    members: int


def note_flags(log: Log) -> list[NoteFlag]:
    """Most reported first. They are rows of the log, so erasing a member erases that member's flags."""
    sql = """SELECT json_extract(args, '$.work') AS work, json_extract(args, '$.note'),
            json_extract(args, '$.fault'), count(DISTINCT user)
        FROM interactions WHERE command = 'flag_note' AND status = 'ok' AND work IS NOT NULL
        GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2"""
    return list(map(NoteFlag._make, log.query(sql)))
