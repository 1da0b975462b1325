import contextlib

import numpy as np
import pytest
from click.testing import CliRunner

from adapters.cli.main import cli
from bot.library.library import Library
from storage.home import Home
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
