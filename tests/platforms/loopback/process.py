"""A real bot process, pointed at stand-ins."""

import asyncio
import contextlib
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

from adapters.cli.main import cli
from bot.core.settings import Settings

SERVE = ("-m", "adapters.cli", "serve")
PROXIES = {
    "HTTPS_PROXY",
    "https_proxy",
    "HTTP_PROXY",
    "http_proxy",
}  # Slack's SDK uses them even for loopback
_ROOT = Path(__file__).parents[3]


def serve_commands(commands):
    """`meguri serve`, with these commands in place of the bot's own."""
    with mock.patch("bot.bot.all_commands", return_value=commands):
        cli(["serve"])


class BotProcess:
    """Its only tokens are those of the stand-ins, so it has nowhere else to dial."""

    def __init__(self, home, services, arguments=SERVE, **settings):
        self._services = services
        self._arguments = arguments
        theirs = {name.upper() for name in Settings.model_fields} | PROXIES
        self._environment = {k: v for k, v in os.environ.items() if k.removeprefix("MEGURI_") not in theirs}
        ours = {"home": home, "health_port": 0} | {k: v for s in services for k, v in s.settings.items()}
        self._environment |= {
            f"MEGURI_{name.upper()}": str(value) for name, value in (ours | settings).items()
        }

    async def __aenter__(self):
        self._output = tempfile.TemporaryFile("a+", encoding="utf-8")  # noqa: SIM115
        streams = {"stdout": self._output, "stderr": self._output}
        self.process = await asyncio.create_subprocess_exec(
            sys.executable, *self._arguments, cwd=_ROOT, env=self._environment, **streams
        )
        return self

    async def __aexit__(self, *_):
        with contextlib.suppress(ProcessLookupError):
            self.process.kill()
        await self.process.wait()
        self._output.close()

    @property
    def output(self):
        self._output.seek(0)
        return self._output.read()

    async def ready(self, patience=120):
        async with asyncio.timeout(patience):
            while not all(service.connected.is_set() for service in self._services):
                if self.process.returncode is not None:
                    raise RuntimeError(f"The bot ended:\n{self.output}")
                await asyncio.sleep(0.01)
