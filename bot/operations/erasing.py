"""Erasing rows so that no byte of them stays on disk."""

import logging
import math
import sqlite3
import threading
import time
from datetime import UTC, datetime, timedelta

from cachetools import TTLCache

from storage.errors import StorageError
from storage.home import Home
from storage.schedules import Schedules

logger = logging.getLogger(__name__)

# Rewriting the log holds up every request, so it may take this share of the time at most.
_SCRUBBING_SHARE = 0.05
_UNNOTICED_SECONDS = 0.5
_LONGEST_TURN_SECONDS = 3600
_FOR_EVER_DAYS = 100_000  # much further back, and there is no such date


class Eraser:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._pending = home.folder / "scrub-pending"  # outlives a crash between deleting and scrubbing
        self._next_scrub_at = 0.0
        self._erased_at: TTLCache[str, float] = TTLCache(math.inf, _LONGEST_TURN_SECONDS)
        self._lock = threading.Lock()

    @property
    def is_scrubbed(self) -> bool:
        return not self._pending.exists()

    def erase_member(self, user: str) -> int:
        with self._lock:
            self._pending.touch()
            with self._home.log.transaction():
                self._home.state.erase(user=user)
                erased = self._home.log.erase_member(user, self._home.mark(user))
                self._erased_at[user] = time.perf_counter()
            self._scrub()
        return erased

    def has_erased(self, user: str, since: float) -> bool:
        """`since` is a `time.perf_counter`. Ask inside a transaction of the log, as an erasure is one."""
        return self._erased_at.get(user, -math.inf) >= since

    def erase_workspace(self, platform: str, workspace: str) -> int:
        if not (pseudonym := self._home.workspace(platform, workspace)):
            return 0
        with self._lock:
            self._pending.touch()
            Schedules(self._home.state).remove_workspace(platform, workspace)
            self._home.state.erase(workspace=pseudonym)
            erased = self._home.log.erase_workspace(pseudonym)
            self._scrub()
        return erased

    def expire(self, retention_days: int) -> None:
        """Drops what is too old, a day's worth at a time, and finishes any scrub that is owed."""
        midnight = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        oldest = midnight - timedelta(days=min(retention_days, _FOR_EVER_DAYS))
        self._home.state.expire()
        with self._lock:
            if self._home.log.holds_older_than(oldest):
                self._pending.touch()
                self._home.log.erase_older_than(oldest)
            self._scrub()

    def _scrub(self) -> None:
        started = time.monotonic()
        if self.is_scrubbed or started < self._next_scrub_at:
            return
        try:
            self._home.log.scrub()
            self._home.state.scrub()
            self._pending.unlink(missing_ok=True)
        except (StorageError, sqlite3.OperationalError) as error:
            logger.warning(
                "Erased rows are not yet scrubbed from the disk, and will be tried again: %s", error
            )
        if (took := time.monotonic() - started) > _UNNOTICED_SECONDS:
            self._next_scrub_at = started + took / _SCRUBBING_SHARE
