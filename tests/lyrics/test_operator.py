"""`meguri topics` and `meguri evaluate lyrics`."""

import contextlib
import json
import sqlite3
from pathlib import Path

import pytest

from engines.lyrics import experiment
from storage.catalogue import Catalogue
from tests.conftest import Member, button_for
from tests.lyrics.catalogues import add, meguri, songs

SONG = "rain artist00 0"


@pytest.fixture(autouse=True)
def without_encoder(isolated_environment, monkeypatch):
    monkeypatch.setenv("MEGURI_ENCODER", "none")


@pytest.fixture
def member(make_bot, tmp_path):
    add(tmp_path, songs([5] * 4))
    return Member(make_bot(sample=False))


def topics(member):
    return {item.id: item for item in member.run("topics").items}


def id_of(member, name):
    return next(item.id for item in topics(member).values() if item.label == name)


def topic_of_song(member):
    return button_for(member.run("lyrics", song=SONG), "flag_topic").args["topic"]


def test_corrections_show_at_once_and_survive_more_songs_with_ids_and_names(member, tmp_path):
    sea, war = id_of(member, "the sea"), id_of(member, "war")
    meguri("topics", "rename", "the sea", "Salt water")
    meguri("topics", "assign", SONG, war)
    before = {key: item.label for key, item in topics(member).items()}
    assert (before[sea], topic_of_song(member)) == ("Salt water", war)
    assert member.run("topic_artists", about="salt water").items[0].label == "artist01"

    add(tmp_path, songs([4] * 4, seed=1, prefix="new"), "more")
    after = topics(member)
    assert (after[sea].label, after[war].label) == ("Salt water", "war")
    assert len({item.label for item in after.values()}) == len(after)
    assert topic_of_song(member) == war
    assert member.run("artist_topics", artist="new01").items[0].id == sea


def test_a_name_finds_its_topic_again_after_the_model_is_lost(member, tmp_path):
    meguri("topics", "rename", "war", "Battles")
    (tmp_path / "home" / "models" / "lyrics.npz").unlink()
    meguri("train", "lyrics", "--seed", "7")
    assert member.run("topic_artists", about="Battles").items[0].label == "artist02"


def test_what_was_corrected_in_0_1_0_survives_with_no_model_to_read(make_bot, tmp_path):
    (tmp_path / "home").mkdir()
    with contextlib.closing(sqlite3.connect(tmp_path / "home" / "catalogue.db")) as connection:
        rows = Path(__file__).with_name("corrected_by_0.1.0.sql").read_text("utf-8")
        connection.executescript(";".join([*Catalogue.MIGRATIONS[0], rows, "PRAGMA user_version = 1"]))
    meguri("train", "lyrics")
    member = Member(make_bot(sample=False))
    assert topics(member)["en3"].label == "Salt water"
    assert topics(Member(member.bot, locale="ja"))["en2"].label == "いくさの歌"
    assert member.run("topic_artists", about="Salt water").items[0].label == "artist01"
    assert member.run("topic_artists", about="いくさの歌").items[0].label == "artist02"
    assert topic_of_song(member) == id_of(member, "flowers") == "en4"


def test_the_order_of_imports_does_not_change_the_topics(tmp_path, monkeypatch):
    halves, listings = [songs([5] * 4), songs([4] * 4, seed=1, prefix="new")], []
    for order in (1, -1):
        monkeypatch.setenv("MEGURI_HOME", str(tmp_path / f"home{order}"))
        for number, rows in list(enumerate(halves))[::order]:
            add(tmp_path, rows[::order], f"part{number}")
        listings.append(meguri("topics", "list"))
    assert listings[0] == listings[1]


def test_a_button_keeps_its_topic_when_retraining_renumbers_them(member, tmp_path):
    old = topics(member)[id_of(member, "the sea")]
    add(tmp_path, [row for row in songs([0, 0, 12], prefix="new") if row["title"].startswith("war")], "more")
    assert member.click(old.button).items[0].label == "artist01"


def test_retraining_on_the_same_songs_changes_nothing(member):
    before = meguri("topics", "list")
    meguri("train", "lyrics", "--force")
    assert meguri("topics", "list") == before


def test_a_name_for_the_sample_does_not_pass_to_a_real_catalogue(make_bot, tmp_path):
    member = Member(make_bot("lyrics"))
    meguri("topics", "rename", "en1", "Fiction")
    add(tmp_path, songs([5] * 4))
    meguri("topics", "assign", SONG, "en1")
    assert "Fiction" not in member.run("topics").plain_text()


def test_a_theme_still_picks_its_own_lines_after_its_topic_is_corrected(member):
    meguri("topics", "assign", SONG, "war")
    meguri("topics", "rename", "war", "いくさの歌", "--lang", "ja")
    assert member.run("phrase", about="war").items[0].detail.startswith("“war ")


def test_a_name_can_be_given_in_one_language(member):
    meguri("topics", "rename", "war", "いくさの歌", "--lang", "ja")
    assert "いくさの歌" in Member(member.bot, locale="ja").run("topics").plain_text()
    assert id_of(member, "war")


def test_a_flag_reaches_the_operator_until_the_song_is_moved(member):
    war = id_of(member, "war")
    for one in (member, member, Member(member.bot, "U2")):
        asked = one.click(button_for(one.run("lyrics", song=SONG), "flag_topic"))
    one.click(next(button for button in asked.buttons if button.label == "war"))
    row = next(line for line in meguri("topics", "list").splitlines() if SONG in line)
    assert row.split()[-2:] == ["2", war]
    meguri("topics", "assign", row.split()[0], war)
    assert SONG not in meguri("topics", "list")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rename", "ja99", "x"], "no topic"),
        (["rename", "war", " "], "1 to 40"),
        (["rename", "war", "Rain"], "already means"),
        (["assign", "zzzz", "war"], "no song"),
    ],
)
def test_bad_corrections_are_refused(member, arguments, message):
    assert message in meguri("topics", *arguments, fails=True)


def test_evaluation_gives_the_table_the_plot_and_the_twin_test(member, tmp_path, monkeypatch):
    monkeypatch.setattr(experiment, "TOPIC_COUNTS", (2, 4, 50))
    output = meguri("evaluate", "lyrics", "--json", "-o", tmp_path / "charts")
    perplexity, twins = json.loads(output.strip().splitlines()[0])
    assert [row[0] for row in perplexity["rows"]] == [2, 4]
    assert perplexity["rows"][1][1] < perplexity["rows"][0][1]
    assert twins["rows"][0][:3] == ["en", 4, 5]
    assert twins["rows"][0][3] > 0.7
    assert (tmp_path / "charts" / "lyrics-perplexity-en.png").read_bytes().startswith(b"\x89PNG")
