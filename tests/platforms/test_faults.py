"""Networks fail; each request is still answered once and logged once."""

import pytest

from bot.core.errors import OperatorError
from bot.core.reply import Line, Reply
from bot.core.request import Request
from tests.platforms.commands import CANNED, REQUESTS
from tests.platforms.conftest import eventually, health, logged
from tests.platforms.loopback.service import PATIENCE


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("adapters.network.RETRY_PAUSES", (0, 0, 0))
    monkeypatch.setattr("adapters.serving.FIRST_RETRY_SECONDS", 0.01)
    monkeypatch.setattr("random.random", lambda: 0.0)  # Slack's SDK adds up to a second to each pause


async def states(running):
    report = await health(running)
    return report["ok"], report["platforms"]


async def reconnection(service, running):
    """Slack's SDK drops a socket after four pings' silence, which a stalled machine must not then cause."""
    await eventually(service.connected.is_set)
    if service.name == "slack":
        running.server.platforms[0]._socket.client.ping_interval = PATIENCE


async def assert_answered_once(service, running, exchange):
    await exchange.reply()
    await running.stop()
    assert [message.text.split()[0] for message in service.messages] == ["pong"]
    assert logged(running.bot.home) == [("ping", "ok")]


@pytest.mark.parametrize("status", [429, 503, 0], ids=["429", "503", "dropped"])
@pytest.mark.parametrize("how", ["say", "slash"])
async def test_a_failed_post_is_made_again(service, serve, how, status):
    running = await serve(service)
    paths = {"slack": ("chat.postMessage", "/respond/"), "discord": ("/messages", "/callback")}
    path = paths[service.name][how == "slash"]
    service.fail(path, status)
    await assert_answered_once(service, running, await getattr(service, how)("ping"))
    assert sum(path in call for call in service.calls) == 2


@pytest.mark.parametrize(("how", "path"), [("say", "/messages"), ("slash", "/callback")])
@pytest.mark.parametrize("status", [502, 0], ids=["502", "dropped"])
async def test_a_discord_post_that_only_seemed_to_fail_is_not_doubled(discord, serve, how, path, status):
    running = await serve(discord)
    discord.fail(path, status, after=True)
    await assert_answered_once(discord, running, await getattr(discord, how)("ping"))


@pytest.mark.parametrize("status", [502, 0], ids=["502", "dropped"])
@pytest.mark.parametrize("has_taken_effect", [True, False])
@pytest.mark.parametrize(("how", "channel"), [("say", None), ("slash", None), ("say", 1)])
async def test_slack_is_asked_for_a_post_before_it_is_made_again(
    slack, serve, how, channel, has_taken_effect, status
):
    slack.scopes |= {"channels:history"} if channel else set()
    running = await serve(slack)
    slack.fail("chat.postMessage" if how == "say" else "/respond/", status, after=has_taken_effect)
    await assert_answered_once(slack, running, await getattr(slack, how)("ping", channel=channel))


@pytest.mark.parametrize("status", [502, 0], ids=["502", "dropped"])
@pytest.mark.parametrize("has_taken_effect", [True, False])
async def test_discord_is_asked_for_a_follow_up_before_it_is_made_again(
    discord, serve, has_taken_effect, status
):
    running = await serve(discord)
    CANNED["reply"] = Reply(lines=tuple(Line(mark * 3000) for mark in "あい"))
    discord.fail("/webhooks/", status, after=has_taken_effect)
    await (await discord.command("canned")).reply(2)
    await running.stop()
    assert len(discord.messages) == 2


async def test_slack_gets_a_new_address_after_a_reconnection_that_failed(slack, serve, monkeypatch):
    monkeypatch.setattr("adapters.slack.app.PING_SECONDS", 0.2)
    running = await serve(slack)
    slack.fail("/socket", 503)
    slack.drop()
    await eventually(lambda: slack.calls.count("/socket") >= 2)
    slack.expire_addresses()
    await reconnection(slack, running)
    await assert_answered_once(slack, running, await slack.say("ping"))


async def test_a_socket_that_drops_mid_request_loses_and_doubles_nothing(service, serve, monkeypatch):
    monkeypatch.setattr("adapters.slack.app.PING_SECONDS", 0.2)
    running = await serve(service)
    exchange = await service.say("ping wait=0.1")
    await eventually(lambda: REQUESTS)
    service.drop()
    await reconnection(service, running)
    await service.repeat(exchange)
    await exchange.reply()
    await (await service.say("ping")).reply()
    await running.stop()
    assert service.connections > 1 and len(service.messages) == len(logged(running.bot.home)) == 2


async def test_slack_is_dialled_again_when_it_asks(slack, serve):
    running = await serve(slack)
    await slack.send_frame({"type": "disconnect", "reason": "refresh_requested"})
    await eventually(lambda: slack.connections == 2 and slack.connected.is_set())
    await assert_answered_once(slack, running, await slack.say("ping"))


async def test_what_discord_sent_while_the_socket_was_down_is_answered_on_resuming(discord, serve):
    running = await serve(discord)
    discord.drop()
    await assert_answered_once(discord, running, await discord.say("ping"))
    assert len(discord.identified) == 1


async def test_a_platform_that_is_down_at_the_start_is_tried_again(service, serve):
    service.fail("auth.test" if service.name == "slack" else "/gateway/bot", 404, times=2)
    running = await serve(service)
    await assert_answered_once(service, running, await service.say("ping"))


@pytest.mark.parametrize("token", ["slack_bot_token", "slack_app_token", "discord_token"])
async def test_a_rejected_token_leaves_the_other_platform_up(slack, discord, serve, caplog, token):
    failing, working = (discord, slack) if token == "discord_token" else (slack, discord)
    running = await serve(slack, discord, wait=False, **{token: "wrong"})
    await eventually(lambda: working.connected.is_set() and "rejected" in caplog.text)

    assert (await (await working.say("ping")).reply()).text.startswith("pong")
    assert await states(running) == (False, {failing.name: "rejected", working.name: "connected"})
    assert caplog.text.count(f"rejected {token.upper()}") == 1


async def test_a_token_that_is_reset_while_serving_ends_with_one_message(discord, serve):
    running = await serve(discord)
    await discord.end_session(4004)
    with pytest.raises(OperatorError, match="rejected DISCORD_TOKEN"):
        await running.task


async def test_health_is_on_loopback_and_a_busy_port_stops_nothing(slack, discord, serve, caplog):
    first = await serve(slack)
    await (await slack.say("ping")).reply()
    assert first.server.health_url.startswith("http://127.0.0.1:")
    assert await states(first) == (True, {"slack": "connected"})

    await serve(discord, health_port=int(slack.url.rpartition(":")[2]))
    assert "MEGURI_HEALTH_PORT" in caplog.text


async def test_a_manuscript_delays_no_question_and_no_small_file(service, serve, stuck, monkeypatch):
    monkeypatch.setattr("adapters.dispatch._HUGE_FILE", 1000)
    commands, release = stuck
    await serve(service, commands=commands)
    manuscripts = [await service.say("hold", n, file=("a.txt", b"word " * 1000)) for n in (3, 4, 5)]
    await eventually(lambda: len(REQUESTS) == 2)

    await (await service.command("ping", member=2)).reply()
    await (await service.command("echo", member=2, file=("b.txt", b"rain"))).reply()
    assert sum("/files/" in call for call in service.calls) == 3  # the third manuscript is not fetched yet
    assert not any(exchange.messages for exchange in manuscripts)
    release.set()
    for exchange in manuscripts:
        await exchange.reply()


async def test_a_full_queue_refuses_at_once(service, serve, stuck):
    commands, release = stuck
    await serve(service, commands=commands, queue_size=1)
    held = await service.command("hold", {"text": "a"})
    await eventually(lambda: REQUESTS)
    assert "too busy" in (await (await service.command("ping", member=2)).reply()).text
    release.set()
    await held.reply()


async def test_a_burst_is_acknowledged_before_any_of_it_is_answered(service, serve, stuck, monkeypatch):
    monkeypatch.setattr("adapters.discord.delivery.PATIENCE_SECONDS", 0.1)
    commands, release = stuck
    running = await serve(service, commands=commands)
    burst = [await service.command("hold", {"text": "a"}, member=member) for member in range(100)]
    for exchange in burst:
        await exchange.acknowledgement()
    assert not service.messages
    release.set()
    await running.stop()
    assert [len(exchange.messages) for exchange in burst] == [1] * 100
    assert len(logged(running.bot.home)) == 100


async def test_what_is_due_is_posted_though_upkeep_fails(service, serve, monkeypatch):
    monkeypatch.setattr("adapters.serving.UPKEEP_SECONDS", 0.01)
    monkeypatch.setattr("adapters.serving.SCHEDULE_SECONDS", 0.01)
    running = await serve(service, channels=service.channel_id(1))
    due = [
        Request(
            service.name,
            "",
            command=command,
            via="schedule",
            workspace=service.workspace,
            channel=service.channel_id(channel),
        )
        for command, channel in [("ping", 2), ("echo", 1), ("ping", 1)]  # not allowed, not ok, and both
    ]
    monkeypatch.setattr(running.bot, "upkeep", lambda: 1 / 0)
    monkeypatch.setattr(running.bot, "due_requests", lambda platform: [due.pop(0)] if due else [])
    await eventually(lambda: service.messages)
    await running.stop()
    assert [(m.channel, m.text, m.public) for m in service.messages] == [
        (service.channel_id(1), "pong", True)
    ]
