"""`meguri serve` and `meguri manifest`."""

import asyncio
import json
import logging
import os
import signal
import threading

import click

from adapters.cli.wiring import load_settings, open_bot

logger = logging.getLogger(__name__)

_STOPPING_SECONDS = 28.0  # by then every member has had an answer or an apology
_OWN_PACKAGES = ("adapters", "bot", "engines", "storage")


class _DiscreetFormatter(logging.Formatter):
    """The SDKs quote payloads and signed addresses, so their records say only where they were made."""

    def format(self, record: logging.LogRecord) -> str:
        if record.name.partition(".")[0] in _OWN_PACKAGES:
            message = record.getMessage()
        else:
            cause = record.exc_info[0].__name__ if record.exc_info and record.exc_info[0] else "a problem"
            message = (
                f"{record.name} reported {cause} in {record.funcName} ({record.filename}:{record.lineno})."
            )
        return f"{self.formatTime(record)} {record.levelname} {message}"


def _log_to_standard_error() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_DiscreetFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in _OWN_PACKAGES:
        logging.getLogger(package).setLevel(logging.INFO)


async def _count_down_after(stop: asyncio.Event) -> None:
    await stop.wait()
    deadline = threading.Timer(_STOPPING_SECONDS, _give_up_waiting)
    deadline.daemon = True
    deadline.start()


def _give_up_waiting() -> None:
    """A thread cannot be interrupted. Every write is a transaction, and children end with their parent."""
    logger.warning("Stopped while a worker was still busy.")
    os._exit(0)


@click.command()
def serve() -> None:
    """Run on Slack, Discord or both, by which tokens are set.

    Slack needs SLACK_BOT_TOKEN and SLACK_APP_TOKEN; Discord needs DISCORD_TOKEN.
    SIGTERM or Ctrl-C stops it within 30 seconds, and tells any member who is left waiting.
    """
    from adapters.serving import Server, configured_platforms

    configured_platforms(load_settings())  # a missing token is reported before anything is trained
    _log_to_standard_error()
    server = Server(open_bot())

    async def until_signalled() -> None:
        loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(server.stop.set))
        countdown = asyncio.create_task(_count_down_after(server.stop))
        await server.run()
        countdown.cancel()

    asyncio.run(until_signalled())


@click.command()
@click.option(
    "--assistant/--no-assistant", default=True, help="Ask for Slack's assistant pane, or leave it out."
)
def manifest(assistant: bool) -> None:
    """Print the Slack app manifest, to paste at api.slack.com/apps.

    Its descriptions are in MEGURI_LANGUAGE.
    """
    from adapters.slack.manifest import app_manifest
    from bot.commands import all_commands

    app = app_manifest(all_commands(), load_settings().language, assistant)
    click.echo(json.dumps(app, ensure_ascii=False, indent=2))
