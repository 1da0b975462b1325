"""Runs the synchronous bot off the event loop, for every platform, within the operator's limits."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from adapters.lanes import Lane, RightOfWay
from adapters.uploads import Upload
from bot.bot import Bot, log_failure
from bot.core.command import ArgKind
from bot.core.errors import Unanswerable
from bot.core.reply import Reply
from bot.core.request import Request

T = TypeVar("T")

_THREADS = {"quick": 2, "long": 1, "huge": 1, "charts": 1, "refusals": 1, "lookups": 1, "chores": 1}
_LONG_TEXT = 4000
_HUGE_FILE = 1_000_000
_LOOKUP_SECONDS = 2.0
_MOST_MEMBERS = 10_000


@dataclass(frozen=True)
class Answer:
    reply: Reply
    picture: bytes | None = None  # the reply's chart as a PNG
    discreet: bool = False  # private, or a failure that is of no interest to the rest of a channel


class Allowance:
    """A bucket for each member, which holds a minute's requests and refills steadily."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._buckets: dict[tuple[str, str], tuple[float, float]] = {}

    def take(self, member: tuple[str, str]) -> bool:
        now = time.monotonic()
        left, then = self._buckets.pop(member, (self._per_minute, now))
        left = min(self._per_minute, left + (now - then) * self._per_minute / 60)
        self._buckets[member] = (left - (left >= 1), now)
        if len(self._buckets) > _MOST_MEMBERS:
            del self._buckets[next(iter(self._buckets))]
        return left >= 1


class Dispatcher:
    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self.waiting = 0
        self.right_of_way = RightOfWay()
        self._allowance = Allowance(bot.settings.requests_per_minute)
        # Separate lanes keep a manuscript, a chart or a flood from standing in front of a short question.
        self._lanes = {lane: Lane(lane, threads, self.right_of_way) for lane, threads in _THREADS.items()}
        # A file is fetched only when its turn is near, so that a queue of them takes no memory.
        self._files_held = {"long": asyncio.Semaphore(16), "huge": asyncio.Semaphore(2)}

    def allows_channel(self, request: Request, parent: str = "") -> bool:
        """`parent` is the channel that a thread belongs to. Direct messages are always allowed."""
        allowed = self.bot.settings.channels
        return not allowed or request.private or not allowed.isdisjoint((request.channel, parent))

    async def answer(self, request: Request, parent: str = "", upload: Upload | None = None) -> Answer | None:
        """None where nothing is to be said: a repeated delivery, or a message outside the allowlist."""
        if request.via in ("sentence", "schedule") and not self.allows_channel(request, parent):
            return None
        if refusal := self._refusal(request, parent):
            reply = await self._lanes["refusals"].run(lambda: self._reply(request, refusal))
            return Answer(reply, discreet=True) if reply else None
        self.waiting += 1
        try:
            reply = await self._in_its_lane(request, upload)
            if reply is None:
                return None
            picture = await self._lanes["charts"].run(lambda: _draw(reply)) if reply.chart else None
        finally:
            self.waiting -= 1
        failed_command = request.via == "slash" and reply.status in ("refused", "error")
        return Answer(reply, picture, discreet=reply.private or failed_command)

    async def complete(self, kind: ArgKind, typed: str) -> list[tuple[str, str]]:
        """Labels and values. Neither platform waits for them, so a slow lookup offers nothing."""
        try:
            async with asyncio.timeout(_LOOKUP_SECONDS):
                choices = await self._lanes["lookups"].run(lambda: self.bot.complete(kind, typed.strip()))
        except Exception as error:
            log_failure("Autocomplete", error)
            return []
        return [(label, value) for label, value in choices if label.strip() and value.strip()]

    async def chore(self, work: Callable[[], T]) -> T:
        """Runs blocking housekeeping, one piece at a time."""
        return await self._lanes["chores"].run(work)

    def close(self) -> None:
        for lane in self._lanes.values():
            lane.close()

    def _refusal(self, request: Request, parent: str) -> str | None:
        if request.via == "schedule":
            return None
        if not self.allows_channel(request, parent):
            return "limits.channel"
        if not self._allowance.take((request.platform, request.member)):
            return "limits.too_fast"
        return "limits.busy" if self.waiting >= self.bot.settings.queue_size else None

    async def _in_its_lane(self, request: Request, upload: Upload | None) -> Reply | None:
        if upload is None:
            typed = (request.text, request.quoted, *map(str, request.args.values()))
            lane = "long" if sum(map(len, typed)) > _LONG_TEXT else "quick"
            return await self._lanes[lane].run(lambda: self._reply(request))
        lane = "huge" if upload.size > _HUGE_FILE else "long"
        async with self._files_held[lane]:
            with_file = replace(request, attachment=await upload.fetch())
            return await self._lanes[lane].run(lambda: self._reply(with_file))

    def _reply(self, request: Request, refusal: str | None = None) -> Reply | None:
        if not self.bot.is_first_delivery(request):
            return None
        if refusal:
            return self.bot.decline(request, Unanswerable("refused", refusal))
        return self.bot.handle(request)


def _draw(reply: Reply) -> bytes | None:
    try:
        return reply.chart.draw() if reply.chart else None
    except Exception as error:  # the text of the answer is still worth sending
        log_failure(f"The chart of {reply.command}", error)
        return None
