"""A catalogue that meguri 0.1.0 wrote."""

import contextlib
import hashlib
import sqlite3

import pytest

from bot.operations import removing
from bot.operations.importing import import_paths
from storage import corrections
from storage.backup import restore
from storage.catalogue import Catalogue
from storage.catalogue_export import export_catalogue
from storage.home import DATABASES
from storage.importer import import_entries
from storage.readers.records import Batch, Entry
from storage.rows import Work
from tests.importing.making import counts, stored, zipped

ROWS = [
    (
        "books",
        "4-00-310101-4",
        "Owls /",
        "Lee, Ann, 1961-",
        '{"authors":["Lee, Ann, 1961-"],"age":3}',
        "Hoot.",
    ),
    ("songs", None, "Gull", "Bo feat. Cy", "{}", "[Verse 1]\nSalt on the window, a gull on the sill"),
    ("songs", None, "Tide", "Bo", "{}", "Wait for the tide"),
]


@pytest.fixture
def catalogue(tmp_path, write):
    """Restored from a backup of that format."""
    for name, kind in DATABASES.items():
        with contextlib.closing(sqlite3.connect(tmp_path / name, isolation_level=None)) as old:
            old.executescript(";".join([*kind.MIGRATIONS[0], "PRAGMA user_version = 1"]))
            for number, (*row, text) in enumerate(ROWS if kind is Catalogue else (), 1):
                digest = hashlib.blake2b(text.encode(), digest_size=16).digest()
                sql = "INSERT INTO works VALUES (?, ?, 'en', ?, 'a.csv', ?, ?, ?, ?, ?)"
                old.execute(sql, (number, *row, digest, str(tmp_path / "a.csv")))
                old.execute("INSERT INTO texts VALUES (?, ?)", (number, text))
                old.execute("REPLACE INTO revisions VALUES (?, 'before')", row[:1])
    backup = write("backup.zip", zipped({name: (tmp_path / name).read_bytes() for name in DATABASES}))
    assert restore(backup, tmp_path / "home") == []
    with contextlib.closing(Catalogue(tmp_path / "home" / "catalogue.db")) as opened:
        yield opened


def test_it_opens_whole_and_counts_as_unchanged(catalogue):
    (book,), (song, _) = stored(catalogue, "books"), stored(catalogue)
    assert (book.title, book.authors, book.age, book.text) == ("Owls /", ("Lee, Ann, 1961-",), 3, "Hoot.")
    assert (song.creator, song.text) == (ROWS[1][3], ROWS[1][5])
    assert catalogue.identified("9784003101018") == [book.id]
    assert catalogue.revisions() == {"books": "before", "songs": "before"}
    assert not catalogue.changed_since("songs", 0)


def test_importing_again_applies_the_new_readings_and_keeps_the_numbers(catalogue, write):
    path = write("a.csv", f'artist,title,lyrics\nBo feat. Cy,Gull,"{ROWS[1][5]}"')
    report = import_paths(catalogue, "songs", [path])
    assert (counts(report), report.dropped) == ((0, 1, 0, 0), 1)
    assert [(song.id, song.creator, song.featured) for song in stored(catalogue)] == [(2, "Bo", ("Cy",))]
    assert len(stored(catalogue, "books")) == 1


WRAPPED = (
    "Title: Mill\nAuthor: Ann Lee\n*** START OF THE PROJECT GUTENBERG EBOOK ***\nThe _old_ mill.\n"
    "*** END OF THE PROJECT GUTENBERG EBOOK ***\nA licence that is much longer than the book."
)
CHAPTERS = {f"Glass/00{n}.txt": f"Chapter {n} of it." for n in range(1, 5)}


@pytest.mark.parametrize(
    ("files", "misread", "expected"),
    [
        ({"pg1.txt": WRAPPED}, [Work("novels", "en", "pg1", WRAPPED, "")], ("Mill", "Ann Lee", None)),
        (
            {"Al/Tides/01 Low.txt": "[Chorus]\nlow water"},
            [Work("songs", "en", "01 Low", "[Chorus]\nlow water", "Tides")],
            ("Low", "Al", None),
        ),
        (
            CHAPTERS,
            [Work("novels", "en", name[6:9], text, "Glass") for name, text in CHAPTERS.items()],
            ("Glass", "", None),
        ),
        (
            {"b.csv": 'title,author,isbn,summary\nFox /,"Kim, Bo",N/A,A fox.'},
            [Work("books", "en", "Fox /", "", "Kim, Bo", external_id="N/A", summary="A fox.")],
            ("Fox", "Bo Kim", None),
        ),
    ],
)
def test_a_misread_work_keeps_its_number_and_corrections(
    catalogue, write, tmp_path, files, misread, expected
):
    root, kind = tmp_path / "in", misread[0].kind
    import_entries(catalogue, kind, [Batch("in", [Entry("", work) for work in misread], str(root))])
    corrections.write(catalogue, "song_topic", "4", "t1")
    for name, content in files.items():
        write(f"in/{name}", content)
    assert counts(import_paths(catalogue, kind, [root])) == (0, 1, 0, 0)
    (work,) = (work for work in stored(catalogue, kind) if work.source == "in")
    assert (work.id, work.title, work.creator, work.external_id) == (4, *expected)
    assert corrections.read(catalogue, "song_topic") == {"4": "t1"}


def test_its_credits_are_understood_by_a_takedown(catalogue, write):
    assert removing.remove_artist(catalogue, "Ann Lee").works[0].id == 1
    removing.remove_work(catalogue, "Gull", artist="Cy")
    path = write("a.csv", f'artist,title,lyrics\nBo feat. Cy,Seagull,"{ROWS[1][5]}"')
    assert import_paths(catalogue, "songs", [path]).withheld == 1


def test_its_export_imports_without_a_change(catalogue, tmp_path):
    (tmp_path / "a.csv").touch()
    for kind in ("songs", "books"):
        with (path := tmp_path / f"{kind}.jsonl").open("w", encoding="utf-8") as file:
            export_catalogue(catalogue, kind, "jsonl", file)
        assert counts(import_paths(catalogue, kind, [path])) == (0, 0, len(catalogue.ids(kind)), 0)
