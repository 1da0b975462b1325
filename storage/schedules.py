"""Daily phrases. A schedule names channels, and its owner only by pseudonym."""

from datetime import datetime, timedelta
from typing import NamedTuple

from storage.state import State


class Schedule(NamedTuple):
    platform: str
    workspace: str
    channel: str
    time: str  # HH:MM
    about: str
    lang: str


_COLUMNS = ", ".join(Schedule._fields)


class Schedules:
    def __init__(self, state: State) -> None:
        self._state = state

    def set(self, schedule: Schedule, now: datetime) -> None:
        """The first post is at the next such time."""
        served = now.date() - timedelta(days=now.strftime("%H:%M") < schedule.time)
        sql = f"REPLACE INTO schedules ({_COLUMNS}, served) VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._state.write(sql, [*schedule, str(served)])

    def own(self, platform: str, channel: str, owner: str, notify: str) -> None:
        """`notify` is the owner's direct channel with the bot."""
        sql = "UPDATE schedules SET owner = ?, notify = ? WHERE platform = ? AND channel = ?"
        self._state.write(sql, [owner, notify, platform, channel])

    def report(self, platform: str, channel: str, failing: bool) -> str:
        """Notes how the day's post went. Where it has just begun to fail, gives the channel to tell."""
        changed = "platform = ? AND channel = ? AND failing != ?"
        values = [platform, channel, failing]
        with self._state.transaction() as connection:
            found = connection.execute(f"SELECT notify FROM schedules WHERE {changed}", values).fetchone()
            connection.execute(f"UPDATE schedules SET failing = NOT failing WHERE {changed}", values)
        return found[0] if found and failing else ""

    def remove(self, platform: str, channel: str) -> bool:
        sql = "DELETE FROM schedules WHERE platform = ? AND channel = ?"
        return self._state.write(sql, [platform, channel]).rowcount > 0

    def remove_workspace(self, platform: str, workspace: str) -> None:
        self._state.write("DELETE FROM schedules WHERE platform = ? AND workspace = ?", [platform, workspace])

    def claim_due(self, platform: str, now: datetime) -> list[Schedule]:
        """Each schedule once a day, also when the bot was down at its time."""
        due = "platform = ? AND served < ? AND time <= ?"
        values = [platform, str(now.date()), now.strftime("%H:%M")]
        with self._state.transaction() as connection:
            found = connection.execute(f"SELECT {_COLUMNS} FROM schedules WHERE {due}", values)
            schedules = list(map(Schedule._make, found))
            connection.execute(f"UPDATE schedules SET served = ? WHERE {due}", [str(now.date()), *values])
        return schedules
