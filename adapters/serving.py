"""Keeps every configured platform running, with the bot's housekeeping and a health endpoint."""

import asyncio
import contextlib
import gc
import logging
import sys
import time
from collections.abc import AsyncIterator, Iterator

from aiohttp import web

from adapters.dispatch import Dispatcher
from adapters.platform import Platform
from bot.bot import Bot, log_failure
from bot.charts import canvas
from bot.core.errors import OperatorError
from bot.core.settings import Settings

logger = logging.getLogger(__name__)

UPKEEP_SECONDS = 2.0
SCHEDULE_SECONDS = 15.0
FIRST_RETRY_SECONDS = 1.0
_SETTLING_SECONDS = 0.5  # connecting comes first
_LONGEST_RETRY_SECONDS = 120.0  # keeps within Discord's 1,000 logins a day
# A light request gives up the interpreter's lock at each of its many database and socket calls. Beside a
# heavy one it waits this long to get it back, which by default is 5 ms.
_SWITCH_SECONDS = 0.0005


def configured_platforms(settings: Settings) -> list[type[Platform]]:
    """Only the SDKs that are needed are imported."""
    platforms: list[type[Platform]] = []
    if settings.slack_bot_token or settings.slack_app_token:
        from adapters.slack.app import Slack

        platforms.append(Slack)
    if settings.discord_token:
        from adapters.discord.client import Discord

        platforms.append(Discord)
    if not platforms:
        raise OperatorError(
            "No token is set. Set SLACK_BOT_TOKEN and SLACK_APP_TOKEN for Slack (docs/slack.md), "
            "DISCORD_TOKEN for Discord (docs/discord.md), or try `meguri chat`, which needs none."
        )
    return platforms


class Server:
    def __init__(self, bot: Bot) -> None:
        self.dispatcher = Dispatcher(bot)
        self.platforms = [platform(self.dispatcher) for platform in configured_platforms(bot.settings)]
        self.stop = asyncio.Event()
        self.health_url = ""
        self._bot = bot
        self._rejections: dict[str, str] = {}
        self._upkeep_failure: type[Exception] | None = None

    async def run(self) -> None:
        """Until `stop` is set, or no platform is left to run."""
        with contextlib.closing(self.dispatcher):
            # Collections would walk the catalogue's names over and over, now and while members wait.
            gc.disable()
            await self._upkeep()
            gc.freeze()
            gc.enable()
            sys.setswitchinterval(_SWITCH_SECONDS)
            async with self._health_endpoint():
                jobs = [self._keep_up(), self._keep_schedule(), *map(self._keep_running, self.platforms)]
                tasks = [asyncio.create_task(job) for job in jobs]
                try:
                    await self.stop.wait()
                finally:
                    for task in tasks:
                        task.cancel()
                    await asyncio.wait(tasks)
        if len(self._rejections) == len(self.platforms):
            raise OperatorError(self._rejections.popitem()[1])

    async def _keep_running(self, platform: Platform) -> None:
        pause = FIRST_RETRY_SECONDS
        while not self.stop.is_set():
            started, cause = time.monotonic(), "closed"
            try:
                await platform.run()
            except OperatorError as rejection:
                self._give_up(platform, str(rejection))
                return
            except Exception as error:
                cause = type(error).__name__
            if time.monotonic() - started > _LONGEST_RETRY_SECONDS:
                pause = FIRST_RETRY_SECONDS
            logger.warning("%s: no connection (%s). Next try in %g s.", platform.name.title(), cause, pause)
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_RETRY_SECONDS)

    def _give_up(self, platform: Platform, reason: str) -> None:
        self._rejections[platform.name] = reason
        if len(self._rejections) == len(self.platforms):
            self.stop.set()  # the last reason is the one that the process exits with
        else:
            logger.error("%s", reason)

    async def _keep_up(self) -> None:
        await asyncio.sleep(_SETTLING_SECONDS)
        with _logging_failure("Readying the charts"):
            await self.dispatcher.chore(canvas.warm)
        while True:
            await asyncio.sleep(UPKEEP_SECONDS)
            await self._upkeep()

    async def _keep_schedule(self) -> None:
        while True:
            await asyncio.sleep(SCHEDULE_SECONDS)
            for platform in self.platforms:
                if await platform.is_connected():
                    with _logging_failure("The schedule"):
                        await platform.daily.post_what_is_due()

    async def _upkeep(self) -> None:
        try:
            await self.dispatcher.chore(self._bot.upkeep)
        except Exception as error:
            if type(error) is not self._upkeep_failure:  # or a lasting fault would fill the journal
                log_failure("Upkeep", error)
            self._upkeep_failure = type(error)
        else:
            self._upkeep_failure = None

    @contextlib.asynccontextmanager
    async def _health_endpoint(self) -> AsyncIterator[None]:
        app = web.Application()
        app.router.add_get("/health", self._health)
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        host, port = self._bot.settings.health_host, self._bot.settings.health_port
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError:
            logger.warning("No health endpoint: cannot listen on %s:%d. Set MEGURI_HEALTH_PORT.", host, port)
        else:
            self.health_url = f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}/health"
            logger.info("Health: %s", self.health_url)
        try:
            yield
        finally:
            await runner.cleanup()

    async def _health(self, request: web.Request) -> web.Response:
        states = {platform.name: await self._state(platform) for platform in self.platforms}
        health = self.dispatcher.health
        problems = health.problems()
        ok = set(states.values()) == {"connected"} and not problems
        report = {
            "ok": ok,
            "platforms": states,
            "waiting": health.waiting,
            "longest_wait": round(health.longest_wait(), 1),
            "problems": problems,
        }
        return web.json_response(report, status=200 if ok else 503)

    async def _state(self, platform: Platform) -> str:
        if platform.name in self._rejections:
            return "rejected"
        if self.stop.is_set():
            return "stopping"
        return "connected" if await platform.is_connected() else "connecting"


@contextlib.contextmanager
def _logging_failure(doing: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log_failure(doing, error)
