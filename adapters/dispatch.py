"""Runs the synchronous bot off the event loop, for every platform, within the operator's limits."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from bot.bot import Bot, log_failure
from bot.core.command import ArgKind
from bot.core.errors import Unanswerable
from bot.core.reply import Reply
from bot.core.request import Request

T = TypeVar("T")

_LONG_TEXT = 4000
_MOST_MEMBERS = 10_000


@dataclass(frozen=True)
class Answer:
    reply: Reply
    picture: bytes | None  # the reply's chart as a PNG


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
        self._allowance = Allowance(bot.settings.requests_per_minute)
        # Separate lanes keep a manuscript, a chart or a flood from standing in front of a short question.
        self._quick = ThreadPoolExecutor(2, "quick")
        self._long = ThreadPoolExecutor(1, "long")
        self._charts = ThreadPoolExecutor(1, "charts")
        self._refusals = ThreadPoolExecutor(1, "refusals")
        self._lookups = ThreadPoolExecutor(1, "lookups")

    def allows_channel(self, request: Request, *parents: str) -> bool:
        """`parents` are the channels that a thread belongs to. Direct messages are always allowed."""
        allowed = self.bot.settings.channels
        return not allowed or request.private or not allowed.isdisjoint((request.channel, *parents))

    async def answer(self, request: Request, *parents: str) -> Answer | None:
        """None for a delivery that has been answered already."""
        refusal = self._refusal(request, parents)
        is_long = request.attachment or len(request.text) + len(request.quoted) > _LONG_TEXT
        lane = self._refusals if refusal else self._long if is_long else self._quick
        self.waiting += not refusal
        try:
            reply = await _run(lane, lambda: self._reply(request, refusal))
            if reply is None:
                return None
            return Answer(reply, await _run(self._charts, lambda: _draw(reply)) if reply.chart else None)
        finally:
            self.waiting -= not refusal

    async def complete(self, kind: ArgKind, typed: str) -> list[tuple[str, str]]:
        return await _run(self._lookups, lambda: self.bot.complete(kind, typed))

    def close(self) -> None:
        for lane in (self._quick, self._long, self._charts, self._refusals, self._lookups):
            lane.shutdown()

    def _refusal(self, request: Request, parents: tuple[str, ...]) -> str | None:
        if not self.allows_channel(request, *parents):
            return "limits.channel"
        if not self._allowance.take((request.platform, request.member)):
            return "limits.too_fast"
        return "limits.busy" if self.waiting >= self.bot.settings.queue_size else None

    def _reply(self, request: Request, refusal: str | None) -> Reply | None:
        if not self.bot.is_first_delivery(request):
            return None
        if refusal:
            return self.bot.decline(request, Unanswerable("refused", refusal))
        return self.bot.handle(request)


async def _run(lane: ThreadPoolExecutor, work: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(lane, work)


def _draw(reply: Reply) -> bytes | None:
    try:
        return reply.chart.draw() if reply.chart else None
    except Exception as error:  # the text of the answer is still worth sending
        log_failure(f"The chart of {reply.command}", error)
        return None
