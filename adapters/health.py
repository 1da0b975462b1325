"""Whether members are being served: what is waiting, for how long, and how the latest requests ended."""

import shutil
import time
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bot.core.reply import Reply
from bot.core.request import Request

Failure = Literal["storage", "bug", "undelivered"]

LATE_SECONDS = 15.0
_MEMORY_SECONDS = 300.0  # so that a quiet bot does not stay unhealthy for an old failure
_LATEST = 10
_FEWEST_FAILURES = 3  # one odd request is no outage
_LEAST_FREE_BYTES = 1 << 20


@dataclass(eq=False)
class Ticket:
    """A request, from its arrival until its answer is delivered."""

    request: Request
    since: float | None = None  # when its member's earlier requests were done with
    reply: Reply | None = None


class Health:
    def __init__(self, home: Path) -> None:
        self.tickets: set[Ticket] = set()
        self._home = home
        self._endings: deque[tuple[float, Failure | None]] = deque(maxlen=_LATEST)

    @property
    def waiting(self) -> int:
        return len(self.tickets)

    def record(self, failure: Failure | None) -> None:
        self._endings.append((time.monotonic(), failure))

    def longest_wait(self) -> float:
        """In seconds. The queue that a member builds behind their own requests is no fault of the bot's."""
        now = time.monotonic()
        return max((now - ticket.since for ticket in self.tickets if ticket.since), default=0.0)

    def problems(self) -> list[str]:
        endings = [failure for when, failure in self._endings if when > time.monotonic() - _MEMORY_SECONDS]
        failures = sum(failure is not None for failure in endings)
        found = {
            "storage": endings[-1:] == ["storage"] or self._has_no_room(),
            "failing": failures >= _FEWEST_FAILURES and failures > len(endings) / 2,
            "late": self.longest_wait() > LATE_SECONDS,
        }
        return [problem for problem, is_found in found.items() if is_found]

    def _has_no_room(self) -> bool:
        try:
            return shutil.disk_usage(self._home).free < _LEAST_FREE_BYTES
        except OSError:  # the home is gone
            return True
