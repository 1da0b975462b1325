import contextlib
import os
import sqlite3
import threading
from pathlib import Path

import pytest

from bot.operations.importing import import_paths
from bot.operations.sample import add_sample_if_new
from storage.catalogue import Catalogue
from storage.errors import StorageError
from storage.home import Home
from tests.conftest import Member, meguri


def test_the_sample_does_not_join_a_first_import_that_is_under_way(tmp_path, monkeypatch):
    (songs := tmp_path / "songs.csv").write_text("artist,title,lyrics\nA,X,rain on the roof")
    with contextlib.closing(Home(tmp_path / "home")) as home:
        transaction = home.catalogue.transaction

        def after_the_import():
            monkeypatch.undo()
            import_paths(home.catalogue, "songs", [songs])
            return transaction()

        monkeypatch.setattr(home.catalogue, "transaction", after_the_import)
        add_sample_if_new(home.catalogue)
        assert [holding.source for holding in home.catalogue.holdings()] == ["songs.csv"]


def test_a_first_run_waits_for_another_that_is_making_the_databases(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "catalogue.db", check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        (release := threading.Timer(0.1, other.rollback)).start()
        Home(tmp_path).close()
        release.join()


def spoil(path, keeping):
    data = path.read_bytes()
    path.write_bytes(data[:keeping] + b"\xff" * max(len(data) - keeping, 99))


@pytest.mark.parametrize("keeping", [0, 16384])
@pytest.mark.parametrize(
    ("pattern", "remedy"),
    [
        ("catalogue.db", "meguri restore"),
        ("state.db", "delete it"),
        ("cache/tokens-ja-*.db", "Delete it"),
        ("pseudonym.key", "from a backup"),
    ],
)
def test_the_doctor_names_a_damaged_file_and_its_remedy(make_bot, pattern, remedy, keeping):
    home = make_bot("novels").home
    home.pseudonym()
    home.close()
    spoil(path := next(home.folder.glob(pattern)), keeping)
    said = meguri("doctor", succeeds=False).output
    assert f"{path} is damaged" in said and remedy in said


def test_a_home_that_is_no_folder_is_explained(tmp_path):
    (tmp_path / "home").touch()
    assert "not a folder. Set MEGURI_HOME" in meguri("status", succeeds=False).output


def test_a_locked_catalogue_is_not_taken_for_a_damaged_one(tmp_path, monkeypatch):
    monkeypatch.setattr(Catalogue, "BUSY_SECONDS", 0.01)
    with contextlib.closing(Home(tmp_path / "home")) as importing, importing.catalogue.transaction():
        assert "Try again" in meguri("status", succeeds=False).output


def test_a_backup_without_a_whole_catalogue_fails_loudly(make_bot, tmp_path):
    home = make_bot().home
    assert "no folder" in meguri("backup", tmp_path / "absent" / "a.zip", succeeds=False).output
    home.close()
    spoil(home.catalogue.path, 65536)
    assert "Keep your earlier backups" in meguri("backup", tmp_path / "a.zip", succeeds=False).output


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"")], ids=["missing", "empty"])
@pytest.mark.parametrize("name", ["catalogue.db", "log.db", "pseudonym.key"])
def test_a_lost_file_stops_the_bot_until_it_is_repaired(make_bot, name, lose):
    bot = make_bot()
    Member(bot).run("privacy")
    bot.close()
    lose(path := bot.home.folder / name)
    for command in (["ask", "help"], ["doctor"], ["ask", "help"]):
        said = meguri(*command, succeeds=False).output
        assert str(path) in said and f"meguri repair {name}" in said
    with contextlib.closing(Home(bot.home.folder)) as home, pytest.raises(StorageError, match=name):
        home.require_all()
    assert ("opt-outs" in meguri("repair", name).output) == (name != "catalogue.db")
    assert ("built-in sample" in meguri("status").output) == (name != "catalogue.db")
    assert "is sound" in meguri("repair", name, succeeds=False).output


def test_one_bad_page_of_the_log_costs_only_its_rows(make_bot, tmp_path, monkeypatch):
    bot = make_bot()
    for _ in range(200):
        Member(bot).run("privacy")
    bot.home.log.set_opted_out("quiet", True)
    bot.close()
    data = bytearray((path := bot.home.folder / "log.db").read_bytes())
    page = data.index(b"privacy", len(data) // 2) // 4096 * 4096
    data[page : page + 4096] = b"\xff" * 4096
    path.write_bytes(data)
    assert f"{path} is damaged" in meguri("doctor", succeeds=False).output
    again = make_bot()
    assert Member(again).run("privacy").plain_text()
    again.close()
    assert meguri("export", "songs").stdout.count("\n") > 10
    assert "only what could be read" in meguri("backup", tmp_path / "a.zip").output
    meguri("repair", "log.db")
    monkeypatch.setenv("MEGURI_HOME", str(tmp_path / "restored"))
    meguri("restore", tmp_path / "a.zip")
    for folder in ("home", "restored"):
        with contextlib.closing(Home(tmp_path / folder)) as home:
            assert not home.problem("log.db") and home.log.opted_out("quiet")
            assert 150 < home.log.query("SELECT count(*) FROM interactions").fetchone()[0] < 200


def test_a_catalogue_cut_short_keeps_the_works_that_are_left(make_bot):
    home = make_bot().home
    songs = len(home.catalogue.ids("songs"))
    home.close()
    os.truncate(path := home.catalogue.path, path.stat().st_size * 9 // 10)
    meguri("repair", "catalogue.db")
    assert meguri("export", "songs", "--format", "jsonl").stdout.count("\n") == songs


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="needs Linux's list of open files")
def test_a_scrub_writes_no_copy_outside_the_home(tmp_path):
    def opened():
        return {os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()}

    with contextlib.closing(Home(tmp_path)) as home:
        with home.log.transaction() as connection:
            connection.executemany("INSERT INTO members VALUES (?, 0)", [[f"{n:900}"] for n in range(5000)])
        seen = set()
        connection.set_progress_handler(lambda: seen.update(opened()), 500)
        home.log.scrub()
    assert str(tmp_path / "log.db") in seen and not any("etilqs" in name for name in seen)


def test_a_retention_of_for_ever_keeps_the_log_and_the_upkeep(make_bot):
    bot = make_bot(retention_days=999_999_999)
    Member(bot).run("privacy")
    bot.upkeep()
    assert ",privacy," in meguri("logs", "export").stdout


def test_the_doctor_survives_an_answer_that_is_not_the_platform_s(monkeypatch):
    async def misread(settings):
        raise TypeError("string indices must be integers")

    monkeypatch.setenv("DISCORD_TOKEN", "token")
    monkeypatch.setattr("adapters.discord.check.check", misread)
    assert "No usable answer" in meguri("doctor", succeeds=False).output
