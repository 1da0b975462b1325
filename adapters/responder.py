"""The way back to the member who made one request."""

import asyncio
from abc import ABC, abstractmethod

from cachetools import TTLCache

from adapters.dispatch import Answer

PATIENCE_SECONDS = 0.8  # so that a sign of work is seen within a second
_EDITABLE_SECONDS = 24 * 3600
_MOST_EDITABLE = 20_000


class Responder(ABC):
    """While it is entered, it shows a sign of work if the answer is slow."""

    _timer: asyncio.TimerHandle | None = None
    _sign: asyncio.Task[None] | None = None

    @property
    def patience(self) -> float:
        return PATIENCE_SECONDS

    @abstractmethod
    async def send(self, answer: Answer) -> bool:
        """Whether it arrived. It calls `settle` before anything is shown."""

    @abstractmethod
    async def show_work(self) -> None: ...

    async def clear_work(self) -> None:  # noqa: B027
        """Takes back a sign that the answer did not replace."""

    async def settle(self) -> None:
        """No sign of work appears after this."""
        if self._timer:
            self._timer.cancel()
        if self._sign:
            await self._sign

    async def __aenter__(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(self.patience, self._start_sign)

    async def __aexit__(self, *_: object) -> None:
        await self.settle()
        if self._sign:
            await self.clear_work()

    def _start_sign(self) -> None:
        self._sign = asyncio.create_task(self.show_work())


def recent_answers() -> TTLCache[str, list[str]]:
    """For the id of each recent question, those of the messages that answer it, which an edit rewrites."""
    return TTLCache(_MOST_EDITABLE, _EDITABLE_SECONDS)
