"""No member slows the rest, /health tells the truth, and stopping leaves nobody without a word."""

import sqlite3

import pytest

from bot.core.locale import say
from tests.platforms.commands import REQUESTS
from tests.platforms.conftest import eventually, health, logged
from tests.platforms.loopback.service import PATIENCE


@pytest.fixture
def hasty(monkeypatch, services):
    monkeypatch.setattr("adapters.platform.ANSWERING_SECONDS", 0)
    monkeypatch.setattr("adapters.platform.DECLINING_SECONDS", 0)


async def test_a_members_backlog_holds_one_worker_and_is_no_ill_health(service, serve, stuck):
    commands, release = stuck
    running = await serve(service, commands=commands)
    backlog = [await service.command("hold", {"text": "a"}) for _ in range(12)]
    await eventually(lambda: REQUESTS and running.server.dispatcher.health.waiting == 12)

    await (await service.command("ping", member=2)).reply()
    report = await health(running)
    assert [request.member for request in REQUESTS].count(backlog[0].member) == 1
    assert report["ok"] and report["waiting"] >= 12
    release.set()
    await backlog[-1].reply()


async def test_a_log_that_cannot_be_written_is_ill_health_until_it_can(service, serve, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    running = await serve(service)
    with monkeypatch.context() as disk:
        disk.setattr(running.bot.home.log, "append", full)
        await (await service.command("ping")).reply()
        await eventually(lambda: not running.server.dispatcher.health.waiting)
        assert (await health(running))["problems"] == ["storage"]
    await (await service.command("ping")).reply()
    await eventually(lambda: not running.server.dispatcher.health.waiting)
    assert (await health(running))["ok"]

    monkeypatch.setattr("adapters.health._LEAST_FREE_BYTES", 1 << 62)
    assert (await health(running))["problems"] == ["storage"]


@pytest.mark.parametrize("command", ["crash", "ping"])
async def test_requests_that_keep_failing_are_ill_health_and_one_is_not(service, serve, stuck, command):
    running = await serve(service, commands=stuck[0])
    if command == "ping":  # it cannot be delivered
        service.closed_channels = {service.channel_id(1), service.channel_id(None)}
    problems = []
    for sent in (1, 2, 3):
        await service.say(command)
        await eventually(
            lambda n=sent: len(logged(running.bot.home)) == n and not running.server.dispatcher.health.waiting
        )
        problems.append((await health(running))["problems"])
    assert problems == [[], [], ["failing"]]


async def test_a_bot_that_raises_still_leaves_its_member_with_a_word(service, serve, monkeypatch):
    running = await serve(service)
    monkeypatch.setattr(running.bot, "handle", lambda request: 1 / 0)
    assert say("en", "error.unexpected") in (await (await service.command("ping")).reply()).text


async def test_replies_held_by_a_rate_limit_are_counted_and_go_by_direct_message_on_stopping(
    service, serve, hasty, monkeypatch, caplog
):
    running = await serve(service)
    monkeypatch.setattr(service, "is_too_fast", lambda channel: channel == service.channel_id(1))
    for member in (1, 2, 3, 3, 3):
        await service.say("ping", member)
    tickets = running.server.dispatcher.health.tickets
    await eventually(lambda: len(tickets) == 5 and sum(bool(ticket.reply) for ticket in tickets) == 3)
    monkeypatch.setattr("adapters.health.LATE_SECONDS", 0)
    report = await health(running)
    assert (report["waiting"], report["problems"]) == (5, ["late"])
    await running.stop()

    told = {message.channel: message.text for message in service.messages}
    assert (
        told.keys() == {service.channel_id(None, member) for member in (1, 2, 3)}
        and len(service.messages) == 3
    )
    assert all(text.startswith("pong") for text in told.values())
    assert "answering 2 of your requests" in told[service.channel_id(None, 3)]
    assert "5 requests unanswered. Told 3 of their 3 members" in caplog.text


async def test_on_stopping_what_has_not_begun_is_declined_in_place(service, serve, hasty, stuck, monkeypatch):
    monkeypatch.setattr("adapters.platform.DECLINING_SECONDS", PATIENCE)
    commands, release = stuck
    running = await serve(service, commands=commands)
    asked = [await service.command("hold", {"text": "a"}) for _ in range(4)]
    await eventually(lambda: REQUESTS and running.server.dispatcher.health.waiting == 4)
    running.server.stop.set()
    await eventually(lambda: running.server.dispatcher.out_of_time)
    release.set()
    await running.task

    first, *others = (exchange.messages[0].text for exchange in asked)
    assert first.startswith("released") and all("shutting down" in text for text in others)
    assert len(service.messages) == 4


async def test_on_stopping_a_member_whose_answer_hangs_is_told(service, serve, hasty, stuck, monkeypatch):
    running = await serve(service, commands=stuck[0])
    await service.command("hold", {"text": "a"})
    await eventually(lambda: REQUESTS)
    close = running.server.dispatcher.close
    monkeypatch.setattr(running.server.dispatcher, "close", lambda: stuck[1].set() or close())
    await running.stop()

    (told,) = service.messages
    assert told.channel == service.channel_id(None) and "one of your requests" in told.text


async def test_upkeep_runs_often_and_delays_nobody(service, serve, monkeypatch, stuck):
    monkeypatch.setattr("adapters.serving.UPKEEP_SECONDS", 0.01)
    monkeypatch.setattr("adapters.serving._SETTLING_SECONDS", 0)
    monkeypatch.setattr("bot.charts.canvas.warm", lambda: None)
    running, rounds, release = await serve(service), [], stuck[1]
    monkeypatch.setattr(
        running.bot, "upkeep", lambda: rounds.append(1) or len(rounds) < 3 or release.wait(PATIENCE)
    )
    await eventually(lambda: len(rounds) == 3)
    assert (await (await service.command("ping")).reply()).text.startswith("pong") and len(rounds) == 3
    release.set()
