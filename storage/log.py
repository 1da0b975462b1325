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
    # Those who have seen the privacy notice.
    "CREATE TABLE members (user TEXT PRIMARY KEY, opted_out INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID",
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
            "time": round(interaction.time.timestamp() * 1000),
            "args": json.dumps(interaction.args, ensure_ascii=False),
            "shown": json.dumps(interaction.shown, ensure_ascii=False, separators=(",", ":")),
        }
        sql = f"INSERT INTO interactions ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        with self.transaction() as connection:
            return connection.execute(sql, list(row.values())).lastrowid or 0

    def opted_out(self, user: str) -> bool | None:
        """None for a member who has not been here before."""
        row = self.query("SELECT opted_out FROM members WHERE user = ?", [user]).fetchone()
        return bool(row[0]) if row else None

    def set_opted_out(self, user: str, opted_out: bool) -> None:
        with self.transaction() as connection:
            connection.execute("REPLACE INTO members VALUES (?, ?)", [user, opted_out])
