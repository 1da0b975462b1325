import csv
import io
import sqlite3
import stat
from datetime import UTC, datetime, timedelta

from benchmarks.usage import fill
from bot.core.request import Attachment
from storage.usage import Selection, Usage
from tests.conftest import Member, button_for


def bytes_on_disk(bot):
    return b"".join(file.read_bytes() for file in bot.home.folder.rglob("*") if file.is_file())


def rows(bot, **selection):
    return list(Usage(bot.home.log, Selection(**selection)).rows())


def test_no_id_message_or_attachment_reaches_the_disk(make_bot, caplog):
    bot = make_bot("lyrics", "storylines", "novels", "books", "opinions", "translation")
    member = Member(bot, "Uzyzzyva1", workspace="Tzyzzyva2", channel="Czyzzyva3", thread="zyzzyva4")
    text = (
        "The zyzzyva crossed the river at night\nand the moon was on the water\n\nWe sang of zyzzyva at dawn"
        * 9
    )
    member.say("zyzzyva is my secret", delivery="zyzzyva5")
    member.say("artists like zyzzyva")
    member.say("", attachment=Attachment("zyzzyva.txt", text.encode()))
    for command in bot.commands.values():
        for arg in command.member_args if not command.hidden else ():
            for value in ("zyzzyva", text):
                reply = member.run(command.name, **{arg.name: value})
                for button in reply.every_button[:2] if command.name != "forget_me" else ():
                    member.click(button)
    member.run("lyrics", artist="青葉", song="zyzzyva")
    member.run("novel_search", tags=["魔法", "zyzzyva"])
    assert b"zyzzyva" not in bytes_on_disk(bot).lower()
    assert not caplog.text


def test_the_notice_is_shown_once(make_bot):
    member = Member(make_bot())
    assert "pseudonym" in member.say("help").notes[-1].text
    assert "pseudonym" not in member.say("help").plain_text()


def test_private_files_are_for_their_owner_alone(make_bot):
    bot = make_bot(sample=False)
    Member(bot).say("help")
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in bot.home.folder.glob("*.*")}
    assert {"pseudonym.key", "log.db", "log.db-wal", "state.db", "catalogue.db"} <= modes.keys()
    assert set(modes.values()) == {0o600}


def test_a_member_gets_their_own_rows_privately(make_bot):
    bot = make_bot()
    Member(bot, "U2").say("help")
    member = Member(bot)
    sent = member.click(button_for(member.say("privacy"), "my_rows"))
    table = list(csv.DictReader(io.StringIO(sent.file.data.decode("utf-8-sig"))))
    assert sent.private
    assert [(row["user"], row["command"]) for row in table] == [(bot.home.member("slack", "U1"), "privacy")]


def test_an_opt_out_stops_the_log_and_outlives_an_erasure(make_bot):
    bot = make_bot("lyrics")
    member = Member(bot, private=True)
    member.click(button_for(member.say("privacy"), "opt_out"))
    assert member.click(button_for(member.say("push a phrase"), "phrase")).status == "ok"
    assert [row.command for row in rows(bot)] == ["privacy"]
    member.click(member.say("forget me").buttons[0])
    member.say("help")
    assert rows(bot) == []
    member.click(button_for(member.say("privacy"), "opt_out"))
    assert [row.command for row in rows(bot)] == ["opt_out"]


def test_forget_me_asks_once_then_leaves_no_byte(make_bot):
    bot = make_bot()
    fill(bot.home, members=300, rows=6000)
    member, user = Member(bot, "7"), bot.home.member("slack", "7")
    question = member.say("forget me")
    others = len(rows(bot)) - len(rows(bot, user=user))
    assert question.status == "ask"
    assert user.encode() in bytes_on_disk(bot)

    assert "forgotten" in member.click(question.buttons[0]).plain_text()
    assert user.encode() not in bytes_on_disk(bot)
    assert len(rows(bot)) == others


def test_only_a_clear_yes_from_the_asker_erases(make_bot):
    bot = make_bot()
    member = Member(bot)
    question = member.say("forget me")
    assert Member(bot, "U2").click(question.buttons[0]).status == "refused"
    member.say("another one")
    member.run("erase_me", sure=True)
    member.click(question.buttons[1])
    member.say("yes")
    assert len(rows(bot)) == 6
    member.say("forget me")
    member.say("yes")
    assert len(rows(bot)) == 1


def test_a_scrub_that_a_reader_blocked_is_finished_later(make_bot, monkeypatch):
    monkeypatch.setattr("storage.database._CHECKPOINT_PATIENCE", 0)
    monkeypatch.setattr("storage.log.Log.BUSY_SECONDS", 0.01)
    monkeypatch.setattr("bot.operations.erasing._UNNOTICED_SECONDS", 60)
    bot = make_bot(sample=False)
    member = Member(bot)
    question = member.say("forget me")
    reader = sqlite3.connect(bot.home.log.path)
    reader.execute("BEGIN").execute("SELECT * FROM interactions").fetchone()
    member.click(question.buttons[0])
    assert not bot.eraser.is_scrubbed
    reader.close()
    bot.upkeep()
    assert bot.home.member("slack", "U1").encode() not in bytes_on_disk(bot)


def test_old_rows_expire(make_bot):
    bot = make_bot(sample=False, retention_days=100)
    fill(bot.home, members=20, rows=440)
    recent = rows(bot, since=datetime.now(UTC) - timedelta(days=100))
    bot.upkeep()
    assert rows(bot, before=datetime.now(UTC) - timedelta(days=101)) == []
    assert set(recent) <= set(rows(bot))


def test_uninstalling_erases_that_workspace_alone(make_bot):
    bot = make_bot()
    Member(bot, workspace="T1").say("help")
    Member(bot, "U2", workspace="T2").say("help")
    bot.forget_workspace("slack", "T1")
    bot.forget_workspace("slack", "")
    assert [row.workspace for row in rows(bot)] == [bot.home.workspace("slack", "T2")]
    assert bot.home.workspace("slack", "T1").encode() not in bytes_on_disk(bot)
