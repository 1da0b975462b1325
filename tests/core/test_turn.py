import json
import sqlite3
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import psutil
import pytest

from bot.core.command import Command
from bot.core.locale import LANGUAGES, wording
from bot.core.reply import MOST_BUTTONS, Reply
from bot.core.request import LARGEST_ATTACHMENT, Attachment
from bot.library.engines import ENGINES
from storage.schedules import Schedules
from storage.usage import Selection, Usage
from tests.conftest import Member, button_for


def logged(bot):
    return list(Usage(bot.home.log, Selection()).rows())


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_example_in_help_is_understood_and_every_button_leads_somewhere(make_bot, lang):
    bot = make_bot(*ENGINES)
    member = Member(bot, locale=lang, private=True)
    for example in member.run("help").items:
        assert Member(bot, channel=example.id).say(example.label).command == example.id
        if example.button:
            reply = member.click(example.button)
            assert reply.status in ("ok", "ask"), reply.plain_text()
            assert len(reply.every_button) <= MOST_BUTTONS
            for button in reply.every_button:
                assert member.click(button).status in ("ok", "ask"), (example.id, button)


def test_both_languages_have_the_same_wording_keys():
    ja, en = (
        {key.removesuffix("_one") for key in wording(lang) if not key.startswith(("cues.", "understand."))}
        for lang in LANGUAGES
    )
    assert ja == en


def test_a_click_is_logged_with_its_parent_and_position(make_bot):
    bot = make_bot("lyrics")
    member = Member(bot)
    reply = member.say("artists like あおばみなと")
    member.click(reply.items[2].button)
    asked, clicked = logged(bot)
    assert (asked.via, asked.status, json.loads(asked.args)) == ("sentence", "ok", {"artist": "青葉ミナト"})
    assert asked.model.startswith("lyrics:") and asked.latency_ms > 0
    assert [(item["position"], item["id"]) for item in json.loads(asked.shown)] == [
        (position, item.id) for position, item in enumerate(reply.items, 1)
    ]
    assert (clicked.via, clicked.parent, clicked.position) == ("button", asked.id, 3)


def test_buttons_survive_a_restart_but_pasted_text_does_not(make_bot):
    member = Member(make_bot("lyrics"))
    push = button_for(member.say("push a phrase about youth"), "phrase")
    offer = member.say("", quoted="a message that someone else wrote", via="shortcut")
    restarted = Member(make_bot("lyrics"))
    assert restarted.click(push).status == "ok"
    assert "send it again" in restarted.click(offer.buttons[0]).plain_text()


def test_buttons_expire(make_bot, monkeypatch):
    member = Member(make_bot())
    button = member.say("help").items[0].button
    monkeypatch.setattr("storage.state.LIFETIME_SECONDS", -1)
    assert "expired" in member.click(button).plain_text()
    member.bot.upkeep()
    assert member.bot.home.state.query("SELECT count(*) FROM replies").fetchone() == (0,)


def test_whole_lyrics_go_to_the_asker_alone(make_bot):
    bot = make_bot("lyrics")
    member, song = Member(bot), bot.home.catalogue.work(bot.home.catalogue.ids("songs")[1])
    public = member.say(f"{song.title}の歌詞")
    lines = [line for line in song.text.splitlines() if line]
    assert not public.private and not any(line in public.plain_text() for line in lines)
    assert song.creator in public.title
    whole = member.click(button_for(public, "lyrics"))
    assert whole.private and not whole.replaces and lines[-1] in whole.plain_text()
    assert Member(bot, "U2").click(whole.buttons[0]).status == "refused"


@pytest.mark.parametrize(
    ("fields", "status", "words"),
    [
        ({"text": ""}, "ask", "could try"),
        ({"text": "artists like Nobody Atall"}, "not_found", "no artist called"),
        ({"text": "青葉ミナトに似た人"}, "unavailable", "`meguri train lyrics` を"),
        ({"text": "x" * 300_000}, "refused", "too long"),
        (
            {
                "text": "tags for this",
                "attachment": Attachment("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\1"),
            },
            "error",
            "no readable text",
        ),
        (
            {"text": "タグつけて", "attachment": Attachment("a.txt", b"a" * (LARGEST_ATTACHMENT + 1))},
            "refused",
            "20 MB まで",
        ),
        ({"command": "topics", "args": {"limit": "many"}}, "error", "whole number"),
        ({"command": "topics", "args": {"colour": 1}}, "error", "no option"),
        ({"command": "similar_artists", "args": {"artist": ["a"]}}, "error", "must be text"),
        (
            {"command": "similar_artists", "args": {"artist": "青葉ミナト", "method": "best"}},
            "error",
            "default、paper",
        ),
    ],
)
def test_bad_input_gets_a_clear_message_and_a_log_row(make_bot, fields, status, words):
    bot = make_bot()
    reply = Member(bot).say(**{"text": ""} | fields)
    assert reply.status == status and words in reply.plain_text()
    assert [row.status for row in logged(bot)] == [status]


def test_a_crash_is_worded_and_quotes_nobody(make_bot, caplog):
    def crash(turn):
        raise KeyError(turn.request.member)

    reply = Member(make_bot(sample=False, commands={"crash": Command("crash", crash)}), "Usecret").run(
        "crash"
    )
    assert reply.status == "error" and "KeyError" in caplog.text and "Usecret" not in caplog.text


@pytest.mark.parametrize("store", ["log", "state"])
@pytest.mark.parametrize("fault", ["locked", "full"])
def test_an_answer_that_cannot_be_logged_is_withheld(make_bot, monkeypatch, store, fault):
    monkeypatch.setattr(f"storage.{store}.{store.title()}.BUSY_SECONDS", 0.01)
    bot = make_bot(sample=False, commands={"ping": Command("ping", lambda turn: Reply("pong"))})
    member, database = Member(bot), getattr(bot.home, store)
    other = sqlite3.connect(database.path)
    if fault == "locked":
        other.execute("BEGIN IMMEDIATE")
    else:
        database.query("PRAGMA max_page_count = 1")
    replies = [member.run("ping") for _ in range(3 if fault == "locked" else 100)]
    assert replies[-1].status == "error" and "pong" not in replies[-1].plain_text()
    other.close()
    database.query("PRAGMA max_page_count = 100000")
    replies.append(member.run("ping"))
    assert replies[-1].title == "pong"
    assert len(logged(bot)) == sum(reply.title == "pong" for reply in replies)


def test_only_an_admin_schedules_a_daily_phrase_and_it_comes_once_a_day(make_bot):
    bot = make_bot("lyrics", timezone="Asia/Tokyo")
    message = "毎朝8:30に雨のフレーズを投稿して"
    assert Member(bot).say(message).status == "refused"
    admin = Member(bot, admin=True)
    assert "08:30" in admin.say(message).plain_text()
    assert bot.due_requests("slack") == []

    schedules = Schedules(bot.home.state)
    day = (datetime.now(ZoneInfo("Asia/Tokyo")) + timedelta(days=2)).replace(hour=8)
    due = [len(schedules.claim_due("slack", day.replace(minute=minute))) for minute in (29, 30, 31)]
    assert due == [0, 1, 0]
    bot.home.state.query("UPDATE schedules SET served = '2000-01-01', time = '00:00'")
    (request,) = bot.due_requests("slack")
    assert (request.channel, bot.handle(request).args) == ("C1", {"about": "雨"})
    admin.say("毎日のフレーズを止めて")
    assert schedules.claim_due("slack", day + timedelta(days=5)) == []


def test_upkeep_opens_no_further_files(make_bot):
    bot = make_bot("lyrics")
    bot.upkeep()
    opened = psutil.Process().num_fds()
    for _ in range(5):
        bot.upkeep()
    assert psutil.Process().num_fds() <= opened
