"""What makes the bot feel native: menus, edits, forwards, signs of work and the daily phrase."""

import asyncio

import pytest

from bot.commands import all_commands
from bot.core.command import Arg, ArgKind, Command
from bot.core.reply import Button, Item, Line, Reply
from tests.platforms.commands import CANNED, COMMANDS, PNG, says
from tests.platforms.conftest import eventually, logged


def echoing(text, **options):
    return Button(text, "echo", {"text": text}, **options)


async def test_a_public_answer_to_a_command_says_who_asked_what(service, serve):
    await serve(service)
    public = await (await service.slash("echo text=<!here> *rain*")).reply()
    mention = await (await service.say("ping")).reply()
    private = await (await service.slash("whole")).until(lambda: any(m.buttons for m in service.messages))

    assert public.asked.lower().startswith("member") and public.asked.endswith("echo text=<!here> *rain*")
    assert not mention.asked and not any(message.asked for message in private.messages if not message.public)


async def test_a_long_list_has_menus_in_place_of_a_wall_of_buttons(service, serve):
    await serve(service)
    items = tuple(
        Item("book", str(n), f"Title {n}", "why\n“a line”", button=echoing("Open")) for n in range(5)
    )
    own = (*map(echoing, "abcd"), Button("Comment", "comment", form=True), echoing("on", more=True))
    CANNED["reply"] = Reply(items=items, buttons=own)
    message = await (await service.command("canned")).reply()

    assert [label for label in message.buttons if label not in message.in_menus] == ["a", "b", "c", "on"]
    assert message.in_menus == [*(f"{n + 1}. Open: Title {n}" for n in range(5)), "d", "Comment"]
    assert (await (await service.click(message, "2. Open: Title 1")).reply()).text == "[Open]"
    opened = await service.click(message, "Comment")
    await opened.until(lambda: opened.form)


@pytest.mark.parametrize("channel", [1, None])
async def test_an_edited_question_rewrites_its_answer_once(service, serve, channel):
    service.limit_rates = False
    running = await serve(service)
    CANNED["reply"] = Reply(
        lines=tuple(Line(mark * 2900) for mark in "あいうえお"), buttons=(echoing("end"),)
    )
    asked = await service.say("canned", channel=channel)
    await asked.until(lambda: any(message.buttons for message in asked.messages))
    edit = await service.edit(asked, "echo text=snow")
    await service.repeat(edit)
    await edit.reply()
    await running.stop()

    (standing,) = service.visible(asked.channel)
    assert standing.text == "[snow]" and standing.id == asked.messages[0].id and not standing.buttons
    assert logged(running.bot.home) == [("canned", "ok"), ("echo", "ok")]


async def test_an_edit_is_answered_anew_where_the_answer_was_deleted(service, serve):
    await serve(service)
    asked = await service.say("ping")
    (await asked.reply()).deleted = True
    assert (await (await service.edit(asked, "echo text=snow")).reply()).replaced is None


async def test_a_forwarded_message_and_its_file_are_read(service, serve):
    await serve(service)
    assert "[雨 & 傘]" in (await (await service.forward("雨 & 傘", "echo")).reply()).text
    assert "[rain]" in (await (await service.forward("", "echo", ("a.txt", b"rain"))).reply()).text
    assert "[mine]" in (await (await service.forward("theirs", "echo text=mine")).reply()).text


async def test_of_several_files_the_first_text_is_read_and_named(service, serve):
    await serve(service)
    files = [("cover.png", PNG), ("one.txt", b"rain"), ("two.txt", b"snow")]
    text = (await (await service.say("echo", file=files)).reply()).text
    assert "[rain]" in text and "of these 3 I took “one.txt”" in text


@pytest.mark.parametrize("channel", [1, None])
async def test_a_slow_answer_shows_a_sign_of_work_which_leaves_nothing_behind(
    service, serve, monkeypatch, channel
):
    running = await serve(service)
    quick = await service.say("ping", channel=channel)
    await quick.reply()
    monkeypatch.setattr("adapters.responder.PATIENCE_SECONDS", 0)
    slow = await service.say("ping wait=0.05", channel=channel)
    await slow.reply()
    await running.stop()

    expected = "typing" if service.name == "discord" else "status" if channel else "note"
    assert (quick.signs, slow.signs) == ([], [expected])
    assert [message.text[:4] for message in service.visible(slow.channel)] == ["pong", "pong"]
    assert service.name == "discord" or not (any(service.statuses.values()) or service.placeholders)


async def test_a_members_answers_keep_the_order_of_their_questions(service, serve):
    await serve(service)
    asked = [await service.say(text, channel=None) for text in ("ping wait=0.1", "echo text=second")]
    await eventually(lambda: len(service.messages) == len(asked))
    assert [message.text[:4] for message in service.messages] == ["pong", "[sec"]


@pytest.fixture
async def daily(service, serve, monkeypatch):
    """Member 1 is an admin. Awaiting what this gives makes a day pass."""
    monkeypatch.setattr("adapters.serving.SCHEDULE_SECONDS", 0.01)
    service.admins, service.limit_rates = {1}, False
    phrase = Command("phrase", lambda turn, about="": says("a phrase"), (Arg("about", ArgKind.WORDS),))
    commands = COMMANDS | {"phrase": phrase, "daily_phrase": all_commands()["daily_phrase"]}
    running = await serve(service, commands=commands)

    async def next_day():
        days = len(logged(running.bot.home))
        running.bot.home.state.write("UPDATE schedules SET served = '', time = '00:00'", [])
        await eventually(lambda: len(logged(running.bot.home)) > days)
        await asyncio.gather(*running.server.platforms[0]._in_flight)

    return running.bot.home, next_day


async def test_a_daily_phrase_is_refused_where_the_bot_cannot_post(service, daily):
    home, _ = daily
    service.closed_channels = {service.channel_id(1)}
    answer = await (await service.command("daily_phrase")).reply()
    assert "no daily phrase is set" in answer.text and not answer.public
    assert not home.state.query("SELECT * FROM schedules").fetchall()


async def test_the_owner_is_told_once_when_a_daily_phrase_stops_arriving(service, daily):
    home, next_day = daily
    channel, direct = service.channel_id(1), service.channel_id(None)
    setting = await service.command("daily_phrase")
    await setting.reply(2)
    await next_day()
    promise, phrase = service.visible(channel)
    assert "every day" in promise.text and list(promise.buttons) == ["Stop it"] and phrase.text == "a phrase"

    service.closed_channels = {channel}
    await next_day()
    await next_day()
    (told,) = service.visible(direct)
    assert "could not post the daily phrase" in told.text and channel in str(told.payload)

    service.closed_channels = set()
    await next_day()
    home.state.erase(user=home.member(service.name, setting.member))
    service.closed_channels = {channel}
    await next_day()
    assert len(service.visible(channel)) == 3 and service.visible(direct) == [told]
