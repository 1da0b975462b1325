"""Taking a whole source down."""

import pytest

from bot.operations import removing
from bot.operations.importing import import_batches, import_paths
from storage.importer import import_entries, writing
from storage.readers.records import Batch, Entry
from storage.rows import SAMPLE_SOURCE, Work
from storage.takedowns import Takedowns
from tests.importing.making import counts, stored

SONGS = "artist,title,lyrics\nA,Rain,the rain falls\nB,Sun,golden morning\n"
RAIN = Work("songs", "en", "Rain", "the rain falls", "A")


@pytest.mark.parametrize(
    ("kind", "content", "more"),
    [
        ("songs", SONGS, "C,Wind,blow\n"),
        ("parallel", "ja,en\n雨だ,It rains\n晴れだ,It is fine\n", "風だ,It blows\n"),
    ],
)
def test_a_source_stays_down_under_any_name_until_lifted(catalogue, load, kind, content, more):
    load(kind, "my list.csv", content)
    assert removing.remove_source(catalogue, "my list.csv") == 2
    report = load(kind, "my list.csv", content + more)
    assert (report.added, report.withheld) == (0, 3)
    assert "`meguri takedowns lift 'my list.csv'`" in report.remarks()[0]
    assert counts(load(kind, "other.csv", content + more)) == (1, 0, 0, 2)
    removing.lift(catalogue, "my list.csv")
    assert counts(load(kind, "my list.csv", content)) == (2, 0, 0, 0)


def test_a_fetched_source_stays_down_for_the_kind_removed(catalogue):
    def fetch(work):
        with writing(catalogue):
            batch = Batch("aozora", [Entry("", work)], "aozora")
            return import_batches(catalogue, work.kind, [batch], print).added

    fetch(RAIN)
    removing.remove_source(catalogue, "aozora", kind="songs")
    assert (fetch(RAIN), fetch(Work("novels", "en", "Mill", "It turned.", "A"))) == (0, 1)


def test_removing_a_source_of_doubles_spares_the_originals(catalogue, load):
    load("songs", "a.csv", SONGS)
    import_entries(catalogue, "songs", [Batch("b.csv", [Entry("", Work("songs", "en", "X", "x", "A"))])])
    catalogue.write("UPDATE works SET title = ? WHERE id = 3", [RAIN.title])
    catalogue.write("UPDATE texts SET text = ? WHERE id = 3", [RAIN.text])
    removing.remove_source(catalogue, "b.csv")
    assert counts(load("songs", "a.csv", SONGS)) == (0, 0, 2, 0)


@pytest.mark.parametrize(("source", "dry_run"), [(SAMPLE_SOURCE, False), ("a.csv", True)])
def test_the_sample_and_a_dry_run_block_nothing(catalogue, write, source, dry_run):
    path = write("a.csv", SONGS)
    import_paths(catalogue, "songs", [path], source=source)
    removing.remove_source(catalogue, source, dry_run=dry_run)
    assert not Takedowns(catalogue).all()
    assert not import_paths(catalogue, "songs", [path]).skipped and len(stored(catalogue)) == 2
