"""What every chat platform does with a request, and when it is told to stop."""

import asyncio
import logging
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Coroutine
from dataclasses import replace
from typing import Any, ClassVar

from adapters.daily import DailyPhrases
from adapters.dispatch import Answer, Dispatcher
from adapters.health import Failure, Ticket
from adapters.layout import with_note
from adapters.responder import Responder
from adapters.uploads import Upload
from bot.bot import log_failure
from bot.core.locale import language_of, say
from bot.core.reply import Line, Reply
from bot.core.request import Request
from engines.text.script import has_japanese

logger = logging.getLogger(__name__)

# Stopping has three steps, which together take 25 seconds at most.
ANSWERING_SECONDS = 15.0
DECLINING_SECONDS = 3.0
_APOLOGISING_SECONDS = 7.0


class Platform(ABC):
    name: ClassVar[str]

    def __init__(self, dispatcher: Dispatcher) -> None:
        self.dispatcher = dispatcher
        self.bot = dispatcher.bot
        self.daily = DailyPhrases(self)
        self._health = dispatcher.health
        self._in_flight: set[asyncio.Task[None]] = set()
        self._deliveries: set[str] = set()

    @abstractmethod
    async def run(self) -> None:
        """Serves until cancelled, then finishes what is in flight. A bad token is an OperatorError."""

    @abstractmethod
    async def is_connected(self) -> bool: ...

    @abstractmethod
    async def post(self, channel: str, answer: Answer) -> bool:
        """Sends a message of the bot's own, there and nowhere else, and tells whether it arrived."""

    @abstractmethod
    async def direct_channel(self, member: str) -> str: ...

    @abstractmethod
    def address_of(self, workspace: str, channel: str) -> str:
        """A web address that opens the channel."""

    async def tell(self, member: str, answer: Answer) -> bool:
        return await self.post(await self.direct_channel(member), answer)

    async def parent_of(self, channel: str) -> str:
        """The channel that holds this one, on a platform whose threads are channels."""
        return ""

    async def admits(self, member: str, workspace: str) -> bool:
        """Whether the request comes from a community that the operator serves."""
        return True

    def spawn(self, work: Coroutine[Any, Any, Any]) -> None:
        """Work that `finish` waits for, and whose failure is logged without its text."""
        task = asyncio.create_task(work)
        self._in_flight.add(task)
        task.add_done_callback(self._on_task_done)

    async def converse(
        self, request: Request, responder: Responder, parent: str = "", upload: Upload | None = None
    ) -> None:
        """Answers a request, unless it is being answered already or is a message outside the allowlist."""
        if request.delivery in self._deliveries:
            return
        if request.via == "sentence" and not self.dispatcher.allows_channel(request, parent):
            return
        ticket = Ticket(request)
        self._health.tickets.add(ticket)
        if request.delivery:
            self._deliveries.add(request.delivery)
        try:
            async with responder:
                await self._serve(ticket, responder, parent, upload)
        finally:
            self._health.tickets.discard(ticket)
            self._deliveries.discard(request.delivery)

    def language(self, request: Request) -> str:
        """For words of the adapter's own. A reply's language is settled by the bot."""
        if has_japanese(request.text[:200]):
            return "ja"
        return language_of(request.locale) or self.bot.settings.language

    def notice(self, request: Request, key: str, **values: object) -> Reply:
        lang = self.language(request)
        return Reply(lines=(Line(say(lang, key, **values)),), lang=lang)

    async def forget(self, workspace: str) -> None:
        await self.dispatcher.chore(lambda: self.bot.forget_workspace(self.name, workspace))
        logger.info("%s: removed from a workspace, which is now forgotten.", self.name.title())

    async def finish(self) -> None:
        """Answers what it can, declines what has not begun, and tells the rest by direct message."""
        if await self._has_drained(ANSWERING_SECONDS):
            return
        self.dispatcher.out_of_time.add(self.name)
        try:
            if not await self._has_drained(DECLINING_SECONDS):
                await self._abandon()
        finally:
            self.dispatcher.out_of_time.discard(self.name)

    async def _serve(self, ticket: Ticket, responder: Responder, parent: str, upload: Upload | None) -> None:
        request = ticket.request
        member = self.dispatcher.member(self.name, request.member)
        is_admitted = await self.admits(request.member, request.workspace)
        refusal = self.dispatcher.refusal(member, request, parent)
        if refusal or not is_admitted:
            if answer := await self.dispatcher.decline(member, request, refusal or "platforms.stranger"):
                await responder.send(answer)
            return
        member.waiting += 1
        try:
            async with member.turn:
                ticket.since = time.monotonic()
                try:
                    answer = await self.dispatcher.answer(member, request, upload)
                except Exception as error:  # the bot could not even word its failure
                    log_failure(f"A {self.name.title()} request", error)
                    reply = replace(self.notice(request, "error.unexpected"), status="error", fault="bug")
                    answer = Answer(reply, discreet=True)
                if answer:
                    await self._deliver(ticket, responder, answer)
        finally:
            member.waiting -= 1

    async def _deliver(self, ticket: Ticket, responder: Responder, answer: Answer) -> None:
        ticket.reply = answer.reply
        failure: Failure | None = "undelivered"
        try:
            if answer.reply.scheduled:
                answer = await self.daily.confirm(ticket.request, answer)
            if await responder.send(answer):
                failure = None
        finally:
            self._health.record(answer.reply.fault or failure)

    async def _has_drained(self, seconds: float) -> bool:
        if self._in_flight:
            await asyncio.wait(self._in_flight, timeout=seconds)
        return not self._in_flight

    async def _abandon(self) -> None:
        """A channel's rate limit does not hold back a direct message. Each member gets one."""
        left: defaultdict[str, list[Ticket]] = defaultdict(list)
        for ticket in self._health.tickets:
            if ticket.request.platform == self.name and ticket.request.via != "home":
                left[ticket.request.member].append(ticket)
        for task in self._in_flight:
            task.cancel()
        untold = set(left)

        async def apologise(member: str) -> None:
            if await self.tell(member, Answer(self._parting_reply(left[member]))):
                untold.discard(member)

        for member in left:
            self.spawn(apologise(member))
        await self._has_drained(_APOLOGISING_SECONDS)
        for task in self._in_flight:
            task.cancel()
        logger.warning(
            "%s: stopped with %d requests unanswered. Told %d of their %d members by direct message.",
            *(self.name.title(), sum(map(len, left.values())), len(left) - len(untold), len(left)),
        )

    def _parting_reply(self, tickets: list[Ticket]) -> Reply:
        ready = next((ticket.reply for ticket in tickets if ticket.reply), None)
        if ready is None:
            return self.notice(tickets[0].request, "platforms.unanswered", count=len(tickets))
        ready = with_note(replace(ready, replaces=False), "platforms.held_back")
        return with_note(ready, "platforms.unanswered", count=len(tickets) - 1) if tickets[1:] else ready

    def _on_task_done(self, task: asyncio.Task[None]) -> None:
        self._in_flight.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log_failure(f"A {self.name.title()} request", error)
