import contextlib
import sqlite3
import threading

import pytest

from bot.operations.importing import import_paths
from bot.operations.sample import add_sample_if_new
from storage.catalogue import Catalogue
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


def test_a_backup_that_could_not_be_restored_is_not_made(make_bot, tmp_path):
    home = make_bot().home
    assert "no folder" in meguri("backup", tmp_path / "absent" / "a.zip", succeeds=False).output
    home.close()
    spoil(home.catalogue.path, 65536)
    assert "damaged" in meguri("backup", tmp_path / "a.zip", succeeds=False).output
    assert not (tmp_path / "a.zip").exists()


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


def test_an_empty_report_says_what_it_left_out(tmp_path):
    assert "--include-terminal" in meguri("report", "-o", tmp_path / "report.html").stdout
