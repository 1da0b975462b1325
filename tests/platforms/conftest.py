import asyncio
import contextlib
import threading
from dataclasses import dataclass
from types import SimpleNamespace

import aiohttp
import pytest

from adapters.serving import Server
from bot.bot import Bot
from bot.core.command import Command
from tests.platforms.commands import COMMANDS, REQUESTS, TEXT, says
from tests.platforms.loopback.discord import Discord
from tests.platforms.loopback.process import PROXIES
from tests.platforms.loopback.service import PATIENCE
from tests.platforms.loopback.slack import Slack

# Each would take a stalled machine for a slow answer. A test that is about one of them sets it.
TIME_LIMITS = """responder.PATIENCE_SECONDS discord.delivery.PATIENCE_SECONDS slack.delivery._SIGN_SECONDS
    slack.api._PROFILE_PATIENCE dispatch._LOOKUP_SECONDS health.LATE_SECONDS platform.ANSWERING_SECONDS
    platform._APOLOGISING_SECONDS"""


async def eventually(condition, patience=PATIENCE):
    async with asyncio.timeout(patience):
        while not condition():
            await asyncio.sleep(0.005)


def logged(home, columns="command, status"):
    return home.log.query(f"SELECT {columns} FROM interactions ORDER BY id").fetchall()


def offering(monkeypatch, entities):
    """Every kind of name completes to these, whatever is typed."""
    names = SimpleNamespace(complete=lambda typed, limit: entities[:limit], warm=lambda: None)
    monkeypatch.setattr("bot.bot.finder_of", lambda library, kind: names)


async def health(running):
    async with aiohttp.ClientSession() as session, session.get(running.server.health_url) as response:
        report = await response.json()
        assert (response.status == 200) is report["ok"]
        return report


@pytest.fixture
def stuck():
    """The commands with `hold`, whose handler runs until the event is set, and `crash`."""
    release = threading.Event()

    def hold(turn, text):
        REQUESTS.append(turn.request)
        release.wait(PATIENCE)
        return says("released")

    more = {"hold": Command("hold", hold, (TEXT,)), "crash": Command("crash", lambda turn: 1 / 0)}
    yield COMMANDS | more, release
    release.set()


@dataclass
class Running:
    bot: Bot
    server: Server
    task: asyncio.Task

    async def stop(self):
        """Once it returns, nothing more will be sent or logged."""
        self.server.stop.set()
        await self.task


@pytest.fixture
async def services(monkeypatch):
    """Starts stand-ins, and fails the test if one of them saw a rule broken."""
    for name in PROXIES:
        monkeypatch.delenv(name, raising=False)
    for limit in TIME_LIMITS.split():
        monkeypatch.setattr(f"adapters.{limit}", PATIENCE)
    started = []
    async with contextlib.AsyncExitStack() as stack:

        async def start(service):
            service.deadline = PATIENCE
            started.append(await stack.enter_async_context(service))
            return service

        yield start
    assert [violation for service in started for violation in service.violations] == []


@pytest.fixture
async def slack(services):
    return await services(Slack())


@pytest.fixture
async def discord(services):
    return await services(Discord())


@pytest.fixture(params=[Slack, Discord], ids=["slack", "discord"])
async def service(services, request):
    return await services(request.param())


@pytest.fixture
async def serve(services, make_bot):
    """Serves the small commands on the stand-ins given, with nothing in the catalogue unless asked."""
    running = []
    REQUESTS.clear()

    async def start(*stand_ins, engines=(), sample=False, commands=COMMANDS, wait=True, **settings):
        addresses = {name: value for stand_in in stand_ins for name, value in stand_in.settings.items()}
        bot = make_bot(
            *engines, sample=sample, commands=commands, **{"health_port": 0} | addresses | settings
        )
        server = Server(bot)
        running.append(Running(bot, server, asyncio.create_task(server.run())))
        if wait:
            await eventually(lambda: all(stand_in.connected.is_set() for stand_in in stand_ins))
        return running[-1]

    yield start
    for each in running:
        if not each.task.done():
            await each.stop()
