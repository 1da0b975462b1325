import contextlib

import numpy as np
import pytest
from click.testing import CliRunner

from adapters.cli.main import cli
from bot.library.library import Library
from bot.operations.importing import import_paths
from bot.operations.sample import FOLDER
from storage.home import Home
from storage.rows import KINDS
from tests.importing.making import STORYBOOK, stored, zipped

SONGS = "artist,title,lyrics\nAnn Lee,Rain,drip\nAnn Lee,Sun,shine\nBo Kim,Rain,drop\n"


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)))


def test_import_ends_with_its_counts(catalogue, write):
    path = write("a.csv", "Band,title,Words\nA,T,la\nA,,la\n")
    refused = run("import", "songs", path)
    assert refused.exit_code == 1 and "--column artist=HEADER" in refused.output
    command = ("import", "songs", path, "--column", "artist=band", "--column", "Words=lyrics")
    assert run(*command, "--dry-run").output.endswith("songs: 1 added, 0 changed, 0 unchanged, 1 skipped\n")
    assert not stored(catalogue)
    assert "a.csv, row 3" in run(*command).output
    assert [work.text for work in stored(catalogue)] == ["la"]


@pytest.mark.parametrize("option", [("--lang", "xx"), ("--column", "a=b"), ("--column", "title=Nowhere")])
def test_a_wrong_option_is_explained(write, option):
    result = run("import", "songs", write("a.csv", SONGS), *option)
    assert result.exit_code == 1 and option[1].split("=")[-1] in result.output


@pytest.mark.parametrize(
    ("arguments", "left"),
    [
        (["work", "sun"], ["drip", "drop"]),
        (["work", "#3"], ["drip", "shine"]),
        (["work", "Rain", "--artist", "Bo Kim"], ["drip", "shine"]),
        (["work", "Rain", "--all"], ["shine"]),
        (["artist", "ann lee"], ["drop"]),
        (["source", "a.csv"], []),
        (["source", "a.csv", "--dry-run"], ["drip", "shine", "drop"]),
        (["artist", "Ann Lee", "--dry-run"], ["drip", "shine", "drop"]),
    ],
)
def test_remove(catalogue, load, arguments, left):
    load("songs", "a.csv", SONGS)
    assert run("remove", *arguments).exit_code == 0
    assert [work.text for work in stored(catalogue)] == left
    assert catalogue.query("SELECT count(*) FROM texts").fetchone()[0] == len(left)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["work", "Rain"], "#3  Rain / Bo Kim"),
        (["artist", "An Lee"], "Did you mean “Ann Lee”"),
        (["artist", ""], "has no artist"),
        (["source", "a.csv", "--kind", "books"], "has no source"),
    ],
)
def test_remove_never_guesses(catalogue, load, arguments, message):
    load("songs", "a.csv", SONGS)
    result = run("remove", *arguments)
    assert result.exit_code == 1 and message in result.output
    assert len(stored(catalogue)) == 3


def test_a_running_library_sees_a_co_author_s_removal(load, tmp_path):
    load("books", "kite.md", STORYBOOK)
    with contextlib.closing(Home(tmp_path / "home")) as home:
        library = Library(home)
        assert library.alive("books", np.array([1]))[0]
        run("remove", "artist", "Bo Kim")
        assert not library.alive("books", np.array([1]))[0]


def test_fetch_shows_the_terms_and_the_counts(site, monkeypatch):
    monkeypatch.setattr("storage.downloads.storybooks._REPOSITORIES", {"pb-source": ("pb", "Pratham Books")})
    site.files["/global-asp/pb-source/archive/master.zip"] = zipped({"top/en/0001_kite.md": STORYBOOK})
    result = run("fetch", "storybooks", "--mirror", site.url)
    assert "licence" in result.output and "books: 1 added" in result.output


@pytest.mark.parametrize(
    "again",
    [
        "Ann Lee,Sun,shine on the hill",
        "ANN  LEE,sun,quite other words",
        "Ann Lee feat. Cy,Sunlight,shine on the hill",
        "Anne Leigh,Sun,[Verse 1] shine on the hill",
    ],
)
def test_a_removed_work_stays_down_until_it_is_lifted(catalogue, load, write, again):
    load("songs", "a.csv", SONGS.replace("shine", "shine on the hill"))
    run("remove", "work", "Sun")
    path = write("b.csv", f"artist,title,lyrics\n{again}")
    result = run("import", "songs", path)
    assert result.exit_code == 0 and "taken down" in result.output and len(stored(catalogue)) == 2
    assert "Sun / Ann Lee" in run("takedowns").output
    assert run("takedowns", "lift", "Moon").exit_code == 1
    run("takedowns", "lift", "Sun")
    assert "1 added" in run("import", "songs", path).output


def test_a_takedown_spares_a_namesake(catalogue, load):
    text = "artist,title,lyrics\nA,Untitled,drip\nA,Untitled,shine\nB,Untitled,drip"
    load("songs", "a.csv", text)
    run("remove", "work", "#1")
    report = load("songs", "a.csv", text)
    assert (report.withheld, report.unchanged, len(stored(catalogue))) == (1, 2, 2)


def test_an_artist_goes_under_every_spelling_and_credit_and_stays_down(catalogue, load):
    rows = [
        "宮澤　花,A",
        "Hana Miyazawa,B",
        "Cy ft. 宮沢花,C",
        "Cy,D (feat. 宮澤花)",
        "宮沢花 & Cy,E",
        "Cy,F",
    ]
    text = "artist,title,lyrics\n" + "".join(f"{row},la\n" for row in rows)
    load("aliases", "names.csv", "name,alias\n宮沢花,Hana Miyazawa")
    load("songs", "a.csv", text)
    assert "“宮沢花 & Cy” counts as another artist" in run("remove", "artist", "宮沢花").output
    assert load("songs", "a.csv", f"{text}HANA MIYAZAWA,G,hum").withheld == 5
    assert load("books", "b.csv", 'title,author\nH,"Miyazawa, Hana, 1950-"').withheld == 1
    assert [work.title for work in stored(catalogue)] == ["E", "F"]


def test_a_fetch_brings_back_nothing_that_was_taken_down(catalogue, site, monkeypatch):
    monkeypatch.setattr("storage.downloads.storybooks._REPOSITORIES", {"pb-source": ("pb", "Pratham Books")})
    site.files["/global-asp/pb-source/archive/master.zip"] = zipped({"top/en/0001_kite.md": STORYBOOK})
    run("fetch", "storybooks", "--mirror", site.url)
    run("remove", "work", "pb-0001")
    assert "taken down" in run("fetch", "storybooks", "--mirror", site.url).output
    assert not stored(catalogue, "books")


@pytest.mark.parametrize("form", ["csv", "jsonl"])
@pytest.mark.parametrize("kind", KINDS)
def test_an_export_reads_back_as_the_same_rows(catalogue, tmp_path, monkeypatch, kind, form):
    first, second = tmp_path / f"first.{form}", tmp_path / f"second.{form}"
    import_paths(catalogue, kind, FOLDER.glob(f"{kind}*"))
    before = catalogue.revisions(), catalogue.holdings()
    monkeypatch.setattr("adapters.cli.importing.add_sample_if_new", lambda catalogue: None)
    run("export", kind, "-o", first)
    assert import_paths(catalogue, kind, [first]).skipped == 0
    assert (catalogue.revisions(), catalogue.holdings()) == before
    monkeypatch.setenv("MEGURI_HOME", str(tmp_path / "other"))
    run("import", kind, first)
    run("export", kind, "-o", second)
    assert first.read_bytes() == second.read_bytes()


def test_an_exported_cell_is_no_formula(catalogue, load, tmp_path):
    load("books", "a.jsonl", '{"title": "=1+1", "text": "\'@home", "notes": "none", "age": "3-5"}')
    run("export", "books", "-o", tmp_path / "out.csv")
    assert ",'=1+1," in (tmp_path / "out.csv").read_text()
    run("remove", "source", "a.jsonl")
    run("takedowns", "lift", "a.jsonl")
    run("import", "books", tmp_path / "out.csv")
    (book,) = stored(catalogue, "books")
    assert (book.title, book.text, book.notes, book.age, book.age_to) == ("=1+1", "'@home", (), 3, 5)


def test_taking_down_one_untitled_poem_keeps_out_no_other(catalogue, load):
    volumes = {
        f"{text}.csv": f"id,artist,title,lyrics\n1,A,Untitled,{text}" for text in ("drip", "shine", "hum")
    }
    for name in ("drip.csv", "shine.csv"):
        load("songs", name, volumes[name])
    run("remove", "work", "#1")
    assert [load("songs", *volume).withheld for volume in volumes.items()] == [1, 0, 0]
    assert [work.text for work in stored(catalogue)] == ["shine", "hum"]


def test_an_export_is_not_written_under_another_format_s_name(tmp_path):
    result = run("export", "songs", "-o", tmp_path / "songs.xlsx")
    assert "Use .csv or .jsonl" in result.output and not (tmp_path / "songs.xlsx").exists()
