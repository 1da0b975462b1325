import contextlib
import sqlite3
import threading

from bot.operations.importing import import_paths
from bot.operations.sample import add_sample_if_new
from storage.home import Home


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
