"""What members can count on, on either platform."""

import json

import pytest

from bot.core.reply import Button, Item, Line, Reply
from bot.core.request import LARGEST_ATTACHMENT
from tests.platforms.commands import CANNED, PNG, REQUESTS, SECRET, says
from tests.platforms.conftest import eventually, logged


@pytest.fixture(params=["at once", "deferred"])
def timing(request, monkeypatch, services):
    """Discord takes a quick answer in its response, and a slow one after it."""
    if request.param == "deferred":
        monkeypatch.setattr("adapters.discord.delivery.PATIENCE_SECONDS", 0)


def seen_by_others(service):
    return [message for message in service.messages if message.public]


async def test_a_mention_a_direct_message_and_a_command_are_answered_and_logged(service, serve):
    running = await serve(service)
    mention = await (await service.say("ping")).reply()
    direct = await (await service.say("ping", channel=None)).reply()
    command = await (await service.command("ping")).reply()
    sentence = await (await service.slash("ping")).reply()

    assert [m.text.split("\n")[0] for m in (mention, direct, command, sentence)] == ["pong"] * 4
    assert [m.public for m in (mention, direct, command, sentence)] == [True, False, True, True]
    assert [request.private for request in REQUESTS] == [False, True, False, False]
    vias = ["sentence", "sentence", "slash", "slash"]
    assert logged(running.bot.home, "platform, via") == [(service.name, via) for via in vias]


async def test_the_members_locale_and_rights_reach_the_bot(service, serve):
    service.admins, service.locales = {2}, {2: "ja"}
    await serve(service)
    for member in (1, 2):
        await (await service.command("ping", member=member)).reply()
        await (await service.say("ping", member=member)).reply()

    assert [request.admin for request in REQUESTS] == [False, False, True, True]
    assert [REQUESTS[0].locale, REQUESTS[2].locale] == ["en-US", "ja"]
    assert {request.workspace for request in REQUESTS} == {service.workspace}


@pytest.mark.parametrize("how", ["say", "slash"])
async def test_a_repeat_while_the_first_is_running_is_answered_and_logged_once(service, serve, how):
    running = await serve(service)
    exchange = await getattr(service, how)("ping wait=0.2")
    await eventually(lambda: REQUESTS)
    await service.repeat(exchange)
    await exchange.reply()
    await running.stop()

    assert len(service.messages) == 1
    assert logged(running.bot.home) == [("ping", "ok")]


async def test_an_attachment_is_the_text(service, serve):
    await serve(service)
    file = ("novel.txt", "吾輩は猫である".encode())
    assert "[吾輩は猫である]" in (await (await service.say("echo", file=file)).reply()).text
    assert "[吾輩は猫である]" in (await (await service.command("echo", file=file)).reply()).text


@pytest.mark.parametrize(
    ("file", "told"),
    [
        (
            ("novel.txt", b"<!DOCTYPE html><title>Sign in</title>", "text/html"),
            "could not download novel.txt",
        ),
        (("photo.png", PNG + bytes(range(256)) * 4), "no readable text"),
        (("huge.txt", b"a" * (LARGEST_ATTACHMENT + 1)), "too large"),
    ],
    ids=["a login page", "binary", "oversize"],
)
async def test_a_bad_attachment_is_explained_and_never_analysed(service, serve, file, told):
    await serve(service)
    assert told in (await (await service.say("echo", file=file)).reply()).text
    assert not REQUESTS
    assert any("/files/" in call for call in service.calls) == (file[0] != "huge.txt")


async def test_a_chart_is_shown_with_its_answer(service, serve, timing):
    await serve(service)
    message = await (await service.command("chart")).reply()
    assert message.public and message.files == {"chart.png": PNG} and "a chart" in message.text


async def test_a_page_replaces_the_message_that_was_clicked(service, serve, timing):
    running = await serve(service)
    first = await (await service.command("count")).reply()
    second = await (await service.click(first, "More ▶", member=2)).reply()

    assert second.replaced is first and "4. number 4" in second.text and list(second.buttons) == ["◀ Back"]
    assert logged(running.bot.home, "via, parent") == [("slash", None), ("button", 1)]


@pytest.mark.parametrize("how", ["command", "sentence", "button"])
async def test_whole_lyrics_and_their_picture_reach_the_member_alone(service, serve, timing, how):
    running = await serve(service)
    if how == "command":
        exchange = await service.command("whole")
    elif how == "sentence":
        exchange = await service.slash("whole")
    else:
        exchange = await service.click(await (await service.say("whole")).reply(), "Show me")
    await exchange.reply()
    await running.stop()

    assert any(SECRET in message.text for message in exchange.messages)
    assert any(message.files == {"chart.png": PNG} for message in exchange.messages)
    assert not any(SECRET in message.text or message.files for message in seen_by_others(service))


@pytest.mark.parametrize("how", ["say", "slash"])
async def test_a_file_is_always_private(service, serve, how, timing):
    running = await serve(service)
    await (await getattr(service, how)("export")).reply()
    await running.stop()

    assert [m.public for m in service.messages if m.files == {"rows.csv": b"a,b"}] == [False]


async def test_buttons_survive_a_restart(service, serve):
    first = await serve(service)
    public = await (await service.say("help")).reply()
    private = await (await service.command("whole")).until(
        lambda: any(m.buttons for m in service.messages[1:])
    )
    await first.stop()
    await eventually(lambda: not service.connected.is_set())
    await serve(service)

    assert (await (await service.click(public, "Ping")).reply()).text == "pong"
    again = await (await service.click(private.messages[-1], "Again")).reply()
    assert again.text == "pong" and not again.public and again.replaced is None


async def test_an_unknown_button_is_explained_to_the_clicker_alone(service, serve):
    await serve(service)
    CANNED["reply"] = says("choose", buttons=(Button("Gone", "withdrawn"),))
    answer = await (await service.click(await (await service.command("canned")).reply(), "Gone")).reply()
    assert "expired" in answer.text and not answer.public and answer.replaced is None


async def test_a_form_collects_its_text_first(service, serve):
    running = await serve(service)
    opened = await service.click(await (await service.say("help")).reply(), "Comment")
    await opened.until(lambda: opened.form)
    assert len(logged(running.bot.home)) == 1

    thanks = await (await service.submit(opened, "R&D <3")).reply()
    assert thanks.text == "thanks for R&D <3" and not thanks.public and thanks.replaced is None


async def test_a_shortcut_quotes_the_message_and_its_file_privately(service, serve, monkeypatch):
    running = await serve(service)
    seen, handle = [], running.bot.handle
    monkeypatch.setattr(running.bot, "handle", lambda request: seen.append(request) or handle(request))
    answer = await (await service.shortcut("雨 & 傘", file=("a.txt", b"rain"))).reply()

    assert not answer.public
    assert [(r.via, r.text, r.quoted, r.attachment.data) for r in seen] == [
        ("shortcut", "", "雨 & 傘", b"rain")
    ]


async def test_hostile_text_stays_text_wherever_it_is_shown(service, serve):
    await serve(service)
    text = "<!channel> <@U1> <@123> @every@everyoneone *a* _b_ `c` &lt; "
    text += "[x](https://a.example) <https://a.example|y>"
    item = Item("song", "1", text, text, text, url="javascript:alert(1)", button=Button("<!here>", "ping"))
    CANNED["reply"] = Reply(text, (Line(text), Line(text, "quote")), (item,), notes=(Line(text),))
    message = await (await service.say("canned")).reply()

    assert message.text.count(text) == 7
    assert "javascript" not in json.dumps(message.payload)
    assert list(message.buttons) == ["<!here>"]


@pytest.mark.parametrize("how", ["say", "slash"])
async def test_five_long_sections_are_delivered_whole(service, serve, how):
    running = await serve(service)
    CANNED["reply"] = Reply(
        "Long", tuple(Line(mark * 2900) for mark in "あいうえお"), buttons=(Button("On", "ping"),)
    )
    exchange = await getattr(service, how)("canned")
    await exchange.reply()
    await running.stop()

    text = "".join(message.text for message in exchange.messages)
    assert [text.count(mark) for mark in "あいうえお"] == [2900] * 5
    assert [list(message.buttons) for message in exchange.messages][-2:] == [[], ["On"]]


async def test_a_reply_of_any_length_arrives(service, serve):
    service.limit_rates = False
    running = await serve(service)
    CANNED["reply"] = Reply(lines=tuple(Line(f"line {n} " + "*" * 100) for n in range(600)))
    exchange = await service.command("canned")
    await exchange.reply()
    await running.stop()

    text = "".join(m.text + m.files.get("answer.txt", b"").decode() for m in exchange.messages)
    assert all(f"line {n} {'*' * 100}" in text for n in range(600))


async def test_outside_the_allowlist_a_mention_is_ignored_and_a_command_refused_privately(service, serve):
    running = await serve(service, channels=service.channel_id(1))
    ignored = await service.say("ping", channel=2)
    refused = await (await service.command("ping", channel=2)).reply()
    answers = [await (await service.say("ping", channel=channel)).reply() for channel in (1, None)]
    await running.stop()

    assert not ignored.messages
    assert "not switched on" in refused.text and not refused.public
    assert [answer.text for answer in answers] == ["pong", "pong"]


async def test_a_member_who_floods_is_told_and_others_are_answered(service, serve):
    running = await serve(service, requests_per_minute=2)
    flood = [await (await service.command("ping")).reply() for _ in range(3)]
    other = await (await service.command("ping", member=2)).reply()

    assert "wait a minute" in flood[2].text and not flood[2].public and other.text.startswith("pong")
    assert [status for _, status in logged(running.bot.home)] == ["ok", "ok", "refused", "ok"]


async def test_where_the_bot_may_not_post_the_answer_goes_to_the_member(service, serve):
    service.closed_channels = {service.channel_id(1)}
    await serve(service)
    answer = await (await service.say("ping")).reply()
    assert answer.channel == service.channel_id(None) and answer.text.startswith("pong")


async def test_a_workspace_that_removes_the_bot_is_forgotten(service, serve, monkeypatch):
    running = await serve(service)
    forgotten = []
    monkeypatch.setattr(running.bot, "forget_workspace", lambda *workspace: forgotten.append(workspace))
    await (await service.say("ping")).reply()
    await service.remove_bot()
    await eventually(lambda: forgotten)
    assert forgotten == [(service.name, REQUESTS[0].workspace)]
