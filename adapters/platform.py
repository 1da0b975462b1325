"""What the server needs of a chat platform."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Coroutine
from typing import Any, ClassVar

from adapters.dispatch import Answer, Dispatcher
from bot.bot import log_failure
from bot.core.request import Request

logger = logging.getLogger(__name__)

GRACE_SECONDS = 25.0


class Platform(ABC):
    name: ClassVar[str]

    def __init__(self, dispatcher: Dispatcher) -> None:
        self.dispatcher = dispatcher
        self.bot = dispatcher.bot
        self._in_flight: set[asyncio.Task[None]] = set()

    @abstractmethod
    async def run(self) -> None:
        """Serves until cancelled, then finishes what is in flight. A bad token is an OperatorError."""

    @abstractmethod
    async def is_connected(self) -> bool: ...

    @abstractmethod
    async def post(self, request: Request, answer: Answer) -> None:
        """Sends an answer that no message asked for to the request's channel."""

    async def parent_of(self, channel: str) -> str:
        """The channel that holds this one, on a platform whose threads are channels."""
        return ""

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """Work that `finish` waits for, and whose failure is logged without its text."""
        task = asyncio.create_task(work)
        self._in_flight.add(task)
        task.add_done_callback(self._landed)

    async def finish(self) -> None:
        if not self._in_flight:
            return
        _, late = await asyncio.wait(self._in_flight, timeout=GRACE_SECONDS)
        if late:
            logger.warning("%s: gave up on %d replies.", self.name.title(), len(late))
        for task in late:
            task.cancel()

    async def post_what_is_due(self) -> None:
        for request in await self.dispatcher.chore(lambda: self.bot.due_requests(self.name)):
            self.spawn(self._post_scheduled(request))

    async def forget(self, workspace: str) -> None:
        await self.dispatcher.chore(lambda: self.bot.forget_workspace(self.name, workspace))
        logger.info("%s: removed from a workspace, which is now forgotten.", self.name.title())

    async def _post_scheduled(self, request: Request) -> None:
        answer = await self.dispatcher.answer(request, await self.parent_of(request.channel))
        if answer and answer.reply.status == "ok" and not answer.reply.private:
            await self.post(request, answer)
        elif answer:
            logger.warning("%s: skipped a scheduled post (%s).", self.name.title(), answer.reply.status)

    def _landed(self, task: asyncio.Task[None]) -> None:
        self._in_flight.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log_failure(f"A {self.name.title()} request", error)
