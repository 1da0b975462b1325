"""The interaction log: a row for each request, under pseudonyms, with no member's text."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from storage.database import Store

_VERSION_1 = (
    """CREATE TABLE interactions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        time INTEGER NOT NULL,
        user TEXT NOT NULL,
        platform TEXT NOT NULL,
        workspace TEXT NOT NULL,
        lang TEXT NOT NULL,
        command TEXT NOT NULL,
        args TEXT NOT NULL,
        via TEXT NOT NULL,
        status TEXT NOT NULL,
        latency_ms REAL NOT NULL,
        model TEXT NOT NULL,
        sample INTEGER NOT NULL,
        shown TEXT NOT NULL,
        parent INTEGER,
        position INTEGER
    )""",
    "CREATE INDEX interactions_by_user ON interactions (user)",
    # Those who have seen the privacy notice, under a second pseudonym: an opt-out outlives an erasure.
    "CREATE TABLE members (mark TEXT PRIMARY KEY, opted_out INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID",
)


@dataclass(frozen=True)
class Interaction:
    time: datetime  # stored as milliseconds since 1970
    user: str
    platform: str
    workspace: str
    lang: str
    command: str
    args: Mapping[str, Any]
    via: str
    status: str
    latency_ms: float
    model: str
    sample: bool
    shown: Sequence[Mapping[str, Any]]  # position, kind and id; a topic has its label too
    parent: int | None  # the interaction whose reply was clicked or referred to
    position: int | None  # of the item chosen in the parent


class Log(Store):
    MIGRATIONS = (_VERSION_1,)
    BUSY_SECONDS = 2.0

    def append(self, interaction: Interaction) -> int:
        row = {
            **vars(interaction),
            "time": milliseconds(interaction.time),
            "args": json.dumps(interaction.args, ensure_ascii=False),
            "shown": json.dumps(interaction.shown, ensure_ascii=False, separators=(",", ":")),
        }
        sql = f"INSERT INTO interactions ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        return self.write(sql, list(row.values())).lastrowid or 0

    def opted_out(self, mark: str) -> bool | None:
        """None for a member who has not been here before."""
        row = self.query("SELECT opted_out FROM members WHERE mark = ?", [mark]).fetchone()
        return bool(row[0]) if row else None

    def set_opted_out(self, mark: str, opted_out: bool) -> None:
        with self.transaction() as connection:
            connection.execute("REPLACE INTO members VALUES (?, ?)", [mark, opted_out])

    def erase_member(self, user: str, mark: str) -> int:
        with self.transaction() as connection:
            connection.execute("DELETE FROM members WHERE mark = ? AND NOT opted_out", [mark])
            return connection.execute("DELETE FROM interactions WHERE user = ?", [user]).rowcount

    def erase_workspace(self, workspace: str) -> int:
        with self.transaction() as connection:
            return connection.execute("DELETE FROM interactions WHERE workspace = ?", [workspace]).rowcount

    def holds_workspace(self, workspace: str) -> bool:
        return (
            self.query("SELECT 1 FROM interactions WHERE workspace = ?", [workspace]).fetchone() is not None
        )

    def holds_older_than(self, time: datetime) -> bool:
        first = self.query("SELECT time FROM interactions ORDER BY id LIMIT 1").fetchone()
        return first is not None and first[0] < milliseconds(time)

    def erase_older_than(self, time: datetime) -> int:
        with self.transaction() as connection:
            return connection.execute(
                "DELETE FROM interactions WHERE time < ?", [milliseconds(time)]
            ).rowcount


def milliseconds(time: datetime) -> int:
    return round(time.timestamp() * 1000)
