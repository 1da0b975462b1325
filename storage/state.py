"""What buttons and conversations need to outlive a restart. It is never exported, and it expires."""

import json
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from storage.database import Store

LIFETIME_SECONDS = 30 * 24 * 3600
_DELIVERY_SECONDS = 3600

_VERSION_1 = (
    """CREATE TABLE replies (
        id INTEGER PRIMARY KEY,
        key TEXT NOT NULL UNIQUE,
        time REAL NOT NULL,
        user TEXT NOT NULL,
        workspace TEXT NOT NULL,
        channel TEXT NOT NULL,
        thread TEXT NOT NULL,
        content TEXT NOT NULL
    )""",
    "CREATE INDEX replies_by_conversation ON replies (user, channel)",
    "CREATE TABLE deliveries (key TEXT PRIMARY KEY, time REAL NOT NULL) WITHOUT ROWID",
    # `served` is the last day that needs no more posts.
    """CREATE TABLE schedules (
        platform TEXT NOT NULL,
        workspace TEXT NOT NULL,
        channel TEXT NOT NULL,
        time TEXT NOT NULL,
        about TEXT NOT NULL,
        lang TEXT NOT NULL,
        served TEXT NOT NULL,
        PRIMARY KEY (platform, channel)
    ) WITHOUT ROWID""",
)
# `notify` is the owner's direct channel, where they are told once that a daily phrase is `failing`.
_VERSION_2 = (
    "ALTER TABLE schedules ADD COLUMN owner TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE schedules ADD COLUMN notify TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE schedules ADD COLUMN failing INTEGER NOT NULL DEFAULT 0",
    # The lines of each song that each channel has been shown.
    """CREATE TABLE quoted (
        channel TEXT NOT NULL,
        work INTEGER NOT NULL,
        line TEXT NOT NULL,
        length INTEGER NOT NULL,
        time REAL NOT NULL,
        PRIMARY KEY (channel, work, line)
    ) WITHOUT ROWID""",
    "CREATE INDEX quoted_by_time ON quoted (time)",
)


class Place(NamedTuple):
    """A member in a conversation, all as pseudonyms."""

    user: str
    workspace: str
    channel: str
    thread: str


class State(Store):
    MIGRATIONS = (_VERSION_1, _VERSION_2)
    BUSY_SECONDS = 2.0
    REMEDY = "Stop the bot and delete it: only old buttons and the daily phrases' times are lost."

    def keep_reply(self, key: str, place: Place, content: Any) -> None:
        sql = "INSERT INTO replies VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
        self.write(sql, [key, time.time(), *place, json.dumps(content)])

    def reply(self, key: str) -> Any:
        return self._content("key = ?", [key])

    def last_reply(self, place: Place) -> Any:
        """In the thread or, where none is named, anywhere in the channel."""
        condition = "user = ? AND channel = ? AND ? IN ('', thread)"
        return self._content(condition, [place.user, place.channel, place.thread])

    def _content(self, condition: str, values: list[str]) -> Any:
        sql = f"SELECT content FROM replies WHERE {condition} AND time > ? ORDER BY id DESC LIMIT 1"
        row = self.query(sql, [*values, time.time() - LIFETIME_SECONDS]).fetchone()
        return json.loads(row[0]) if row else None

    def claim_delivery(self, key: str) -> bool:
        """True the first time alone."""
        return self.write("INSERT OR IGNORE INTO deliveries VALUES (?, ?)", [key, time.time()]).rowcount == 1

    def claim_lines(self, channel: str, work: int, lengths: Mapping[str, int], allowance: int) -> bool:
        """Notes the lines as shown, unless the channel would then have seen more of the work than allowed."""
        with self.transaction() as connection:
            sql = "SELECT line, length FROM quoted WHERE channel = ? AND work = ?"
            shown = {**dict(connection.execute(sql, [channel, work])), **lengths}
            if sum(shown.values()) > allowance:
                return False
            rows = [(channel, work, line, length, time.time()) for line, length in lengths.items()]
            connection.executemany("REPLACE INTO quoted VALUES (?, ?, ?, ?, ?)", rows)
            return True

    def erase(self, *, user: str | None = None, workspace: str | None = None) -> None:
        with self.transaction() as connection:
            connection.execute("DELETE FROM replies WHERE user = ? OR workspace = ?", [user, workspace])
            connection.execute("UPDATE schedules SET owner = '', notify = '' WHERE owner = ?", [user])

    def expire(self) -> None:
        with self.transaction() as connection:
            # Rows are in order of time, so this reads only those that it deletes.
            sql = """DELETE FROM replies
                WHERE id < ifnull((SELECT id FROM replies WHERE time > ? ORDER BY id), 1e18)"""
            connection.execute(sql, [time.time() - LIFETIME_SECONDS])
            connection.execute("DELETE FROM deliveries WHERE time < ?", [time.time() - _DELIVERY_SECONDS])
            connection.execute("DELETE FROM quoted WHERE time < ?", [time.time() - LIFETIME_SECONDS])
