"""Times requests to a real `meguri serve` through Slack and Discord on loopback.

    async with serving(home) as served:
        for service in served.services:
            seconds, message = await timed(service, {"text": "tags for this novel", "file": path})

A request is a line of `meguri ask --batch`: `text`, or `command` and `args`, and perhaps `file`.
"""

import asyncio
import contextlib
import itertools
import time
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.platforms.loopback.discord import Discord
from tests.platforms.loopback.process import SERVE, BotProcess
from tests.platforms.loopback.service import Exchange, Message, Service
from tests.platforms.loopback.slack import Slack

MEMBERS = 200
_turns = itertools.count()


class Served(NamedTuple):
    services: list[Service]
    process: psutil.Process
    seconds_to_ready: float

    @property
    def cpu_seconds(self) -> float:
        return sum(self.process.cpu_times()[:2])


@contextlib.asynccontextmanager
async def serving(home: Path, platforms=(Slack, Discord), arguments=SERVE) -> AsyncIterator[Served]:
    """Neither the services' rate limits nor the bot's own apply; every other rule of theirs does."""
    async with contextlib.AsyncExitStack() as stack:
        services = [await stack.enter_async_context(platform(limit_rates=False)) for platform in platforms]
        started = time.perf_counter()
        bot = await stack.enter_async_context(
            BotProcess(home, services, arguments, requests_per_minute=10**9)
        )
        await bot.ready()
        try:
            yield Served(services, psutil.Process(bot.process.pid), time.perf_counter() - started)
        except TimeoutError:
            raise RuntimeError(f"No answer came. The bot said:\n{bot.output[-3000:]}") from None
        if broken := [violation for service in services for violation in service.violations]:
            raise RuntimeError(f"{len(broken)} calls were refused, first {broken[0]}")


async def send(service: Service, request: dict, member: int | None = None) -> Exchange:
    """As a slash command, except that a file goes with a mention where a slash command cannot carry it."""
    member = 1 + next(_turns) % MEMBERS if member is None else member
    path = Path(request["file"]) if request.get("file") else None
    file = (path.name, path.read_bytes()) if path else None
    where = {"member": member, "channel": 100 + member}
    if "command" in request:
        return await service.command(request["command"], request.get("args"), file=file, **where)
    if file:
        return await service.say(request["text"], file=file, **where)
    return await service.slash(request["text"], **where)


async def timed(service: Service, request: dict, member: int | None = None) -> tuple[float, Message]:
    """The seconds until the first message arrived, and that message."""
    exchange = await send(service, request, member)
    message = await exchange.reply(patience=60)
    return exchange.answered_after, message


async def per_second(service: Service, requests: Sequence[dict], at_once: int = 32) -> float:
    """Throughput with `at_once` members, each of whom asks again as soon as they are answered."""
    waiting = iter(requests)

    async def keep_asking() -> None:
        for request in waiting:
            await timed(service, request)

    started = time.perf_counter()
    await asyncio.gather(*(keep_asking() for _ in range(at_once)))
    return len(requests) / (time.perf_counter() - started)
