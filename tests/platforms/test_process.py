"""`meguri serve` as a process of its own."""

import gzip
import signal

import psutil
import pytest
from click.testing import CliRunner

from adapters.cli.main import cli
from tests.platforms.conftest import eventually, logged
from tests.platforms.loopback.process import BotProcess

SMALL_COMMANDS = ("-m", "tests.platforms.commands")


@pytest.fixture
def home(make_bot, tmp_path):
    """With a catalogue of its own, so that no sample is trained."""
    home = make_bot(sample=False).home
    (songs := tmp_path / "songs.csv").write_text("artist,title,lyrics\nAki,Rain,rain on the roof\n")
    assert CliRunner().invoke(cli, ["import", "songs", str(songs)]).exit_code == 0
    return home


def test_a_missing_token_is_one_message_and_trains_nothing(tmp_path):
    result = CliRunner().invoke(cli, ["serve"])
    assert result.exit_code == 1 and result.output.count("\n") == 1 and "SLACK_BOT_TOKEN" in result.output
    assert not (tmp_path / "home").exists()


async def test_a_rejected_token_is_one_message_and_a_failure(home, discord):
    async with BotProcess(home.folder, [discord], discord_token="wrong-secret") as bot:
        assert await bot.process.wait() == 1
        said = [line for line in bot.output.splitlines() if " INFO " not in line]
    assert len(said) == 1 and "rejected DISCORD_TOKEN" in said[0] and "wrong-secret" not in said[0]


async def test_sigterm_finishes_what_is_in_flight_and_nothing_secret_is_printed(home, slack, discord):
    async with BotProcess(home.folder, [slack, discord], SMALL_COMMANDS) as bot:
        await bot.ready()
        slack.fail("chat.postMessage", 404, times=2)
        discord.fail("/callback", 429)
        discord.fail("/messages", 400)
        for service in (slack, discord):
            await service.say("echo text=confidential")
            await (await service.slash("echo text=confidential")).reply()
        await slack.event({"type": "app_mention", "user": "U1", "text": "confidential"})  # malformed
        in_flight = [await service.command("ping", {"wait": 1.2}) for service in (slack, discord)]
        for exchange in in_flight:
            await exchange.acknowledgement()
        bot.process.send_signal(signal.SIGTERM)

        assert await bot.process.wait() == 0
        assert [len(exchange.messages) for exchange in in_flight] == [1, 1]
        assert "discord.webhook" in bot.output and "failed with KeyError" in bot.output
        assert "secret" not in bot.output and "confidential" not in bot.output


async def test_sigterm_ends_the_process_though_a_handler_hangs(home, slack):
    hasty = """
import adapters.cli.serve, adapters.platform, runpy
adapters.cli.serve._STOPPING_SECONDS = 1
runpy.run_module("tests.platforms.commands", run_name="__main__")
"""
    async with BotProcess(home.folder, [slack], ("-c", hasty)) as bot:
        await bot.ready()
        hanging = await slack.slash("ping wait=600")
        await hanging.acknowledgement()
        bot.process.terminate()
        assert await bot.process.wait() == 0 and "Stopped while" in bot.output


async def test_kill_9_leaves_no_child_behind(home, slack):
    async with BotProcess(home.folder, [slack], SMALL_COMMANDS) as bot:
        await bot.ready()
        await (await slack.say("echo", file=("a.txt.gz", gzip.compress(b"rain")))).reply()
        children = psutil.Process(bot.process.pid).children(recursive=True)
    assert children
    await eventually(lambda: not any(map(is_alive, children)))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def test_after_kill_9_every_answer_is_in_the_log_and_none_is_given_twice(home, slack, discord):
    services = (slack, discord)
    async with BotProcess(home.folder, services, SMALL_COMMANDS) as bot:
        await bot.ready()
        menus = [await (await service.say("help", channel=None)).reply() for service in services]
        sent = [
            (s, await s.say("ping wait=0.02", member=n, channel=100 + n))
            for n in range(2, 40)
            for s in services
        ]
        await eventually(lambda: len(slack.messages) + len(discord.messages) > 10)
        bot.process.kill()
    await eventually(lambda: not any(service.connected.is_set() for service in services))

    async with BotProcess(home.folder, services, SMALL_COMMANDS) as bot:
        await bot.ready()
        for service, exchange in sent:
            await service.repeat(exchange)
        for service, menu in zip(services, menus, strict=True):
            assert (await (await service.click(menu, "Ping")).reply()).text == "pong"
        bot.process.terminate()
        await bot.process.wait()

    users = [user for (user,) in logged(home, "user")]
    for service, exchange in sent:
        assert len(exchange.messages) <= users.count(home.member(service.name, exchange.member)) <= 1
    assert home.log.problem() is None
