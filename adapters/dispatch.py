"""Runs the synchronous bot off the event loop, sharing it fairly between the members of every platform."""

import asyncio
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from cachetools import LRUCache

from adapters.health import Health
from adapters.layout import with_note
from adapters.uploads import Upload
from adapters.workers import BurstGate, Workers
from bot.bot import Bot, log_failure
from bot.core.command import ArgKind
from bot.core.errors import Unanswerable
from bot.core.reply import Reply
from bot.core.request import Request

T = TypeVar("T")

_THREADS = 4
_SECONDS_A_CHARACTER = 0.0002  # a guess at the dearest command, since a sentence's is not known yet
_DEAREST_GUESS = 2.0  # seconds; past some size, every command samples its text or refuses it
_USE_SECONDS = 10.0  # a member's measured use fades by a factor of e in this time
_HUGE_FILE = 1_000_000
_LOOKUP_SECONDS = 2.0
_MOST_MEMBERS = 10_000


@dataclass(frozen=True)
class Answer:
    reply: Reply
    picture: bytes | None = None  # the reply's chart as a PNG
    discreet: bool = False  # private, or a failure that is of no interest to the rest of a channel


class Member:
    """What one member has asked of the bot lately."""

    def __init__(self, per_minute: int) -> None:
        self.turn = asyncio.Lock()  # their requests are answered and sent one at a time, in order
        self.waiting = 0
        self._per_minute = per_minute
        self._allowance = float(per_minute)
        self._use = 0.0  # seconds of the workers' time
        self._asked_at = self._used_at = time.monotonic()

    def may_ask(self) -> bool:
        """Takes from a bucket that holds a minute's requests and refills steadily."""
        now = time.monotonic()
        refill = (now - self._asked_at) * self._per_minute / 60
        self._allowance, self._asked_at = min(self._per_minute, self._allowance + refill), now
        if self._allowance < 1 or self.waiting >= self._per_minute:
            return False
        self._allowance -= 1
        return True

    def run(self, workers: Workers, work: Callable[[], T], size: int = 0) -> asyncio.Future[T]:
        """Queued by its size in characters and by the member's recent use, to which its time is added."""

        def timed() -> T:
            started = time.monotonic()
            try:
                return work()
            finally:
                now = time.monotonic()
                self._use, self._used_at = self._recent_use() + now - started, now

        return workers.run(timed, min(size * _SECONDS_A_CHARACTER, _DEAREST_GUESS) + self._recent_use())

    def _recent_use(self) -> float:
        return self._use * math.exp(-max(0, time.monotonic() - self._used_at) / _USE_SECONDS)


class Dispatcher:
    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self.health = Health(bot.settings.home)
        self.burst_gate = BurstGate()
        self.out_of_time: set[str] = set()  # platforms that are stopping, whose requests are now declined
        self._members: LRUCache[tuple[str, str], Member] = LRUCache(_MOST_MEMBERS)
        self._answers = Workers("answers", _THREADS, self.burst_gate)
        self._charts = Workers("charts", 1, self.burst_gate)  # matplotlib draws one at a time
        self._quick = Workers("quick", 2, self.burst_gate)  # refusals and autocomplete
        self._chores = Workers("chores", 2, self.burst_gate)
        # A file is fetched only when its turn is near, so that a queue of them takes no memory.
        self._small_files, self._huge_files = asyncio.Semaphore(16), asyncio.Semaphore(2)

    def member(self, platform: str, member: str) -> Member:
        try:
            return self._members[platform, member]
        except KeyError:
            return self._members.setdefault((platform, member), Member(self.bot.settings.requests_per_minute))

    def allows_channel(self, request: Request, parent: str = "") -> bool:
        """`parent` is the channel that a thread belongs to. Direct messages are always allowed."""
        allowed = self.bot.settings.channels
        return not allowed or request.private or not allowed.isdisjoint((request.channel, parent))

    def refusal(self, member: Member, request: Request, parent: str) -> str | None:
        """The locale key of the limit that the request is past."""
        if not self.allows_channel(request, parent):
            return "limits.channel"
        if not member.may_ask():
            return "limits.too_fast"
        return "limits.busy" if self.health.waiting > self.bot.settings.queue_size else None

    async def decline(self, member: Member, request: Request, refusal: str) -> Answer | None:
        reply = await member.run(self._quick, lambda: self._reply(request, refusal))
        return Answer(reply, discreet=True) if reply else None

    async def answer(self, member: Member, request: Request, upload: Upload | None = None) -> Answer | None:
        """None for a delivery that was answered before."""
        if upload is None or request.platform in self.out_of_time:
            typed = (request.text, request.quoted, *map(str, request.args.values()))
            reply = await member.run(self._answers, lambda: self._reply(request), sum(map(len, typed)))
        else:
            reply = await self._reply_with_file(member, request, upload)
        if reply is None:
            return None
        picture = await member.run(self._charts, lambda: _draw(reply)) if reply.chart else None
        failed_command = request.via == "slash" and reply.status in ("refused", "error")
        return Answer(reply, picture, discreet=reply.private or failed_command)

    async def complete(self, member: Member, kind: ArgKind, typed: str) -> list[tuple[str, str]]:
        """Labels and values. Neither platform waits for them, so a slow lookup offers nothing."""
        try:
            async with asyncio.timeout(_LOOKUP_SECONDS):
                choices = await member.run(self._quick, lambda: self.bot.complete(kind, typed.strip()))
        except Exception as error:
            log_failure("Autocomplete", error)
            return []
        return [(label, value) for label, value in choices if label.strip() and value.strip()]

    async def chore(self, work: Callable[[], T]) -> T:
        """Runs blocking housekeeping."""
        return await self._chores.run(work)

    def close(self) -> None:
        for workers in (self._answers, self._charts, self._quick, self._chores):
            workers.close()

    async def _reply_with_file(self, member: Member, request: Request, upload: Upload) -> Reply | None:
        async with self._huge_files if upload.size > _HUGE_FILE else self._small_files:
            attachment = await upload.fetch()
            with_file = replace(request, attachment=attachment)
            reply = await member.run(self._answers, lambda: self._reply(with_file), len(attachment.data))
        if reply and upload.among > 1:
            reply = with_note(reply, "platforms.one_file", name=upload.name[:100], count=upload.among)
        if reply and upload.remedy and attachment.problem == "download_failed":
            reply = with_note(reply, upload.remedy)
        return reply

    def _reply(self, request: Request, refusal: str | None = None) -> Reply | None:
        if not self.bot.is_first_delivery(request):
            return None
        if request.platform in self.out_of_time:
            refusal = "platforms.stopping"
        if refusal:
            return self.bot.decline(request, Unanswerable("refused", refusal))
        return self.bot.handle(request)


def _draw(reply: Reply) -> bytes | None:
    try:
        return reply.chart.draw() if reply.chart else None
    except Exception as error:  # the text of the answer is still worth sending
        log_failure(f"The chart of {reply.command}", error)
        return None
