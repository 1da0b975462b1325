import json
import subprocess
import sys

import pytest

from adapters.cli.main import SUBCOMMANDS
from bot.library.engines import ENGINES
from tests.conftest import Member, meguri


@pytest.fixture
def bot(make_bot):
    return make_bot(*ENGINES)


def test_a_batch_gets_one_reply_a_line_and_its_lines_are_independent(bot, tmp_path):
    (novel := tmp_path / "novel.txt").write_bytes(
        next(bot.home.catalogue.works("novels", "ja")).text.encode("cp932")
    )
    lines = [
        {"text": "artists like あおばみなと"},
        {"text": "2番目"},
        {"command": "novel_tags", "file": str(novel)},
        {"command": "lyrics", "args": {"song": 1}},
        {"text": "tags", "file": str(tmp_path / "absent.txt")},
        {"text": "tags", "file": "~$draft.txt"},
        {"text": 5},
        [],
    ]
    batch = "\n".join([*map(json.dumps, lines), "{not json"])
    replies = [json.loads(line) for line in meguri("ask", "--batch", "-", input=batch).stdout.splitlines()]
    assert [reply["status"] for reply in replies] == ["ok", "not_found", "ok", "not_found", *["error"] * 5]
    assert replies[0]["args"] == {"artist": "青葉ミナト"}
    assert {"id", "label", "why"} <= replies[0]["items"][0].keys()
    assert "fictional" in replies[0]["text"]
    assert meguri("logs", "export").stdout.count(",terminal,") == 9


def test_chat_reads_piped_input_with_numbered_choices_and_pasted_text(bot):
    typed = "artists like 青葉ミナト\n1\n"
    typed += 'storyline of this"""\n雨の朝\n傘をさす\n\n明日は晴れる\n"""\nquit\nhelp\n'
    assert "What you can ask" not in meguri("chat", input=typed).stdout
    rows = [json.loads(line) for line in meguri("logs", "export", "--format", "jsonl").stdout.splitlines()]
    assert [(row["via"], row["status"]) for row in rows] == [
        ("sentence", "ok"),
        ("button", "ok"),
        ("sentence", "ok"),
    ]
    assert rows[2]["command"] == "storyline"


def test_ask_saves_the_chart(bot, tmp_path):
    meguri("ask", "青葉ミナトのトピック", "--chart", tmp_path / "topics.png")
    assert (tmp_path / "topics.png").read_bytes().startswith(b"\x89PNG")
    assert "no chart" in meguri("ask", "help", "--chart", tmp_path / "topics.png").stderr


@pytest.mark.parametrize("name", SUBCOMMANDS)
def test_every_subcommand_has_help(name):
    assert "Usage:" in meguri(name, "--help").stdout


def test_help_imports_nothing_heavy():
    code = "import sys; from adapters.cli.main import cli;"
    code += "cli(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numpy", "pydantic", "sqlite_utils"} & set(loaded)


def test_a_bad_setting_is_named(monkeypatch):
    monkeypatch.setenv("MEGURI_TIMEZONE", "Tokyo")
    assert "MEGURI_TIMEZONE" in meguri("status", succeeds=False).output


def test_training_does_only_what_is_new_and_real_data_ends_the_sample(bot, tmp_path):
    assert meguri("train").stdout.count("up to date") == len(ENGINES)
    (songs := tmp_path / "songs.csv").write_text("artist,title,lyrics\n誰か,雨,雨の夜に傘をさす\n", "utf-8")
    meguri("import", "songs", songs)
    member = Member(bot)
    assert "meguri train lyrics" in member.say("topics").plain_text()
    assert "meguri import parallel" in member.run("translate", text="猫", target="en").plain_text()
    assert "songs.csv" in meguri("status").stdout
    assert "no data" in meguri("train", "books", succeeds=False).output


def test_a_damaged_model_is_reported_and_mended_without_a_restart(bot):
    member, path = Member(bot), bot.home.models.path("lyrics")
    meguri("doctor")
    path.write_bytes(path.read_bytes()[:5000])
    assert "damaged" in member.say("topics").plain_text()
    assert member.say("魔法タグの小説").status == "ok"
    assert "meguri train lyrics" in meguri("doctor", succeeds=False).output
    meguri("train")
    assert member.say("topics").status == "ok"


def test_a_backup_taken_while_serving_restores_whole(bot, tmp_path, monkeypatch):
    from bot.bot import Bot
    from bot.core.settings import Settings

    reply = Member(bot).say("artists like 青葉ミナト")
    meguri("backup", backup := tmp_path / "backup.zip")
    log = meguri("logs", "export").stdout
    assert "not empty" in meguri("restore", backup, succeeds=False).output

    monkeypatch.setenv("MEGURI_HOME", str(tmp_path / "restored"))
    (cut := tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-100])
    assert "not a sound" in meguri("restore", cut, succeeds=False).output
    meguri("restore", backup)
    meguri("doctor")
    assert meguri("logs", "export").stdout == log
    restored = Bot(Settings())
    assert Member(restored).click(reply.items[0].button).status == "ok"
    assert restored.home.member("slack", "U1") == bot.home.member("slack", "U1")


def test_ctrl_c_at_the_prompt_is_no_failure(bot, monkeypatch):
    def interrupt(prompt):
        raise KeyboardInterrupt

    monkeypatch.setattr("builtins.input", interrupt)
    assert "Aborted" not in meguri("chat").output


def test_an_export_takes_an_open_end_and_never_passes_csv_off_as_a_workbook(tmp_path):
    assert meguri("logs", "export", "--until", "9999-12-31").stdout.startswith("id,")
    assert "Use .csv" in meguri("logs", "export", "-o", tmp_path / "log.xlsx", succeeds=False).output


def test_a_lost_key_is_reported_and_never_replaced(bot):
    meguri("ask", "help")
    bot.home.key_path.unlink()
    for arguments in (["ask", "help"], ["doctor"]):
        assert "pseudonym.key is missing" in meguri(*arguments, succeeds=False).output


def test_training_keeps_its_seed(bot):
    meguri("train", "storylines", "--seed", "7")
    meguri("train", "storylines", "--force")
    assert bot.home.models.manifest("storylines")["seed"] == 7
