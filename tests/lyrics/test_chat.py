"""The commands as members use them, on the built-in sample and on awkward catalogues."""

import io
import json
import random
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from PIL import Image

from bot.core.locale import wording
from bot.core.reply import MOST_BUTTONS
from bot.features.lyrics.artists import percentages
from engines.lyrics import POOL
from engines.search.needs import tones
from tests.conftest import Member, button_for
from tests.lyrics.catalogues import add, meguri, songs

JAPANESE = [
    {"artist": "雨宮", "title": "朝", "lyrics": "雨の朝に傘をひらいて\n駅まで歩いた\n雪が降る町を思う"},
    {"artist": "雨宮", "title": "夕", "lyrics": "東京の家に帰るころ\n雨はもうやんでいた"},
    {"artist": "雪村", "title": "夜", "lyrics": "雪が降る、降る、屋根の上\n犬も眠った"},
]


@pytest.fixture
def member(make_bot):
    return Member(make_bot("lyrics"))


@pytest.fixture
def with_songs(make_bot, tmp_path, monkeypatch):
    monkeypatch.setenv("MEGURI_ENCODER", "none")

    def make(rows):
        add(tmp_path, rows)
        return Member(make_bot(sample=False))

    return make


def labels(reply):
    return [item.label for item in reply.items]


def pushes(member, reply):
    """Every line until the pool is spent."""
    lines = labels(reply)
    for _ in range(POOL):
        if "PUSH! starts again" in reply.plain_text() or "only such" in reply.plain_text():
            return lines
        reply = member.click(button_for(reply, "phrase"))
        assert reply.replaces
        if "started again" in reply.plain_text():
            return lines
        lines += labels(reply)
    raise AssertionError("PUSH! never said that the pool was spent")


def test_buttons_lead_from_a_topic_to_an_artist_a_phrase_and_its_lyrics(member):
    topic = next(item for item in member.run("topics").items if item.label == "the sea")
    artist = member.click(topic.button).items[0]
    their_songs = member.click(artist.button)
    phrase = member.click(button_for(their_songs, "phrase")).items[0]
    lyrics = member.click(phrase.button)
    assert artist.label in phrase.detail
    assert phrase.work in [item.work for item in their_songs.items]
    assert lyrics.private
    assert phrase.label.split(" / ")[0] in labels(lyrics)
    assert max(item.emphasis for item in lyrics.items) == 1
    assert button_for(lyrics, "storyline").args == {"song": phrase.work}
    assert parse_qs(urlsplit(lyrics.notes[0].url).query)["search_query"][0].startswith(artist.label)
    assert Image.open(io.BytesIO(lyrics.chart.draw())).height > 24 * len(lyrics.items)


@pytest.mark.parametrize("locale", ["en", "ja"])
def test_every_button_answers_in_both_languages(make_bot, locale):
    member = Member(make_bot("lyrics"), locale=locale, private=True)
    waiting, tried = [member.run("topics")], set()
    while waiting:
        reply = waiting.pop()
        assert len(reply.every_button) <= MOST_BUTTONS
        for button in reply.every_button:
            kind = (reply.command, button.command, *sorted(button.args))
            if kind not in tried and button.command not in ("feedback", "storyline"):
                tried.add(kind)
                waiting.append(member.click(button))
                assert waiting[-1].status == "ok", kind
    assert {kind[1] for kind in tried} >= {"similar_artists", "artist_topics", "lyrics", "flag_topic"}


def test_the_samples_topics_have_distinct_themes_and_four_words(member):
    topics = member.run("topics", limit=50).items
    for lang in ("ja", "en"):
        names = [item.label for item in topics if item.id.startswith(lang)]
        assert len(set(names)) == len(names)
        assert all(any(theme in name for name in names) for theme in ("rain", "the sea", "heartbreak"))
        assert not any("/" in name for name in names)
    assert all(len(item.why.split(", ")) == 4 for item in topics)


@pytest.mark.parametrize(("about", "word"), [("youth", "youth"), ("青春", "青春"), ("umbrellas", "umbrella")])
def test_the_first_phrase_has_the_very_word(member, about, word):
    for _ in range(5):
        assert word in member.run("phrase", about=about).items[0].label.lower()


@pytest.mark.parametrize(
    "args", [{"about": "rain"}, {"about": "raining"}, {"about": "en1"}, {"artist": "artist01"}]
)
def test_push_repeats_no_line_until_the_pool_is_spent(with_songs, args):
    member = Member(with_songs(songs([8] * 4)).bot, private=True)
    lines = pushes(member, member.run("phrase", **args))
    assert len(set(lines)) == len(lines) > 5


def test_english_themes_find_japanese_lines_and_only_those_about_them(with_songs):
    member = with_songs(JAPANESE)
    lines = pushes(member, member.run("phrase", about="rain"))
    assert len(lines) == 2
    assert all("雨" in line for line in lines)
    assert labels(member.run("topic_artists", about="rain"))[0] == "雨宮"
    assert labels(member.run("artist_songs", artist="雨宮", about="snow")) == ["朝"]
    assert member.run("phrase", about="rain", artist="雪村").status == "not_found"
    assert labels(member.run("phrase", about="帰る")) == ["東京の家に帰るころ / 雨はもうやんでいた"]


def test_pieces_of_old_spelling_are_not_taken_for_a_theme(with_songs):
    lyrics = "夜どほしあるいてゐたので\n空にひとつの星がある"
    member = with_songs([*JAPANESE, {"artist": "古井", "title": "旅", "lyrics": lyrics}])
    assert labels(member.run("phrase", about="星", limit=10)) == [lyrics.replace("\n", " / ")]


def test_japanese_themes_find_english_lines(with_songs):
    member = with_songs(songs([8] * 4))
    assert {"「sea " in item.detail for item in member.run("phrase", about="海", limit=3).items} == {True}
    assert labels(member.run("topic_artists", about="戦争"))[0] == "artist02"


def test_an_artist_with_one_song_gets_answers(with_songs):
    member = with_songs(songs([*[12] * 12, 1]))
    similar = member.run("similar_artists", artist="artist12", limit=10)
    assert len(similar.items) == 10
    assert similar.items[0].label in ("artist00", "artist04", "artist08")
    assert "Words that both favour" in similar.items[0].why
    assert "rain" in member.run("artist_topics", artist="artist12").items[0].label


def test_an_artists_topics_come_with_charts(with_songs):
    member = with_songs(songs([12] * 4))
    topics = member.run("artist_topics", artist="artist01")
    timeline = member.click(button_for(topics, "artist_timeline"))
    assert "sea" in topics.items[0].label
    assert "12 of 12" in timeline.plain_text()
    for reply in (topics, timeline):
        assert Image.open(io.BytesIO(reply.chart.draw())).convert("L").getextrema()[0] < 128


def test_an_artist_in_two_languages_has_all_their_songs(with_songs):
    member = with_songs([*songs([3, 3]), *(row | {"artist": "artist00"} for row in JAPANESE)])
    assert len(member.run("artist_songs", artist="artist00").items) == 6


@pytest.mark.parametrize(
    "rows",
    [
        [{"artist": "solo", "title": "one", "lyrics": "rain"}],
        [{"artist": "solo", "title": f"same {n}", "lyrics": "the rain and the window"} for n in range(40)],
        [*songs([2]), {"artist": "solo", "title": "one", "lyrics": "oh oh\n\n\n!!!"}],
        [*songs([2]), {"artist": "solo", "title": "one", "lyrics": "rain $on$ <b>me</b> " * 3000}],
    ],
)
def test_odd_catalogues_get_clear_answers(with_songs, rows):
    member = with_songs([row | {"lang": "en"} for row in rows])
    commands = ("similar_artists", "artist_topics", "artist_songs", "phrase")
    replies = [member.run(command, artist="solo") for command in commands]
    replies += [member.run("lyrics", song=rows[-1]["title"]), member.run("topics"), member.run("phrase")]
    assert {reply.status for reply in replies} <= {"ok", "not_found"}
    assert all(reply.chart.draw() for reply in replies if reply.chart)


def test_removed_songs_vanish_before_retraining(with_songs):
    member = with_songs(songs([6] * 5))
    assert "artist04" in labels(member.run("similar_artists", artist="artist00"))
    meguri("remove", "artist", "artist04")
    replies = [
        member.run("similar_artists", artist="artist00"),
        member.run("similar_artists", artist="artist00", method="paper"),
        member.run("topic_artists", about="rain"),
        member.run("topic_artists", about="umbrella"),
        *(member.run("phrase", about="rain", limit=10) for _ in range(3)),
    ]
    assert all(reply.items and "artist04" not in reply.plain_text() for reply in replies)


def test_songs_imported_since_training_can_be_read_but_not_compared(with_songs, tmp_path):
    member = with_songs(songs([4] * 2))
    add(tmp_path, songs([1], prefix="new"), "later", train=False)
    assert member.run("similar_artists", artist="new00").status == "unavailable"
    lyrics = member.run("lyrics", song="rain new00 0")
    assert len(lyrics.items) == 7
    assert "meguri train lyrics" in lyrics.plain_text()


def test_the_log_keeps_the_theme_found_and_never_the_members_words(member):
    assert member.run("phrase", about="zyzzyva").status == "not_found"
    assert member.run("topic_artists", about="The RAIN").status == "ok"
    exported = member.bot.home.log.query("SELECT args FROM interactions ORDER BY id").fetchall()
    assert json.loads(exported[1][0])["about"] == "rain"
    assert "zyzzyva" not in str(exported)
    assert "RAIN" not in str(exported)


def test_no_requests_in_a_channel_add_up_to_a_song(make_bot):
    member = Member(make_bot("lyrics"))
    replies = [member.run("phrase", artist="Wren Hollowell", limit=10, page=page) for page in range(1, 6)]
    for about in ("snow", "winter", "night", "loneliness", "windows"):
        replies += [
            member.run("artist_songs", artist="Wren Hollowell", about=about),
            member.run("topic_artists", about=about),
        ]
    shown = "\n".join(reply.plain_text() for reply in replies)
    lines = labels(member.run("lyrics", song="First Snow, Late Train"))
    assert 0 < sum(line in shown for line in lines) <= len(lines) / 2


def test_a_doughnut_adds_up_to_a_hundred():
    chance = random.Random(0)
    for _ in range(200):
        counts = [chance.randrange(30) for _ in range(chance.randint(1, 20))] + [1]
        percents = percentages(counts)
        assert sum(percents) == 100
        assert all(abs(p - 100 * n / sum(counts)) < 1 for p, n in zip(percents, counts, strict=True))


def test_an_artists_topic_has_its_share_a_comparison_and_a_line(member):
    leading = member.run("artist_topics", artist="Saltmarsh Annie").items[0]
    assert leading.label == "the sea"
    assert leading.detail == f"{leading.facts['percent']}%, {leading.facts['songs']} songs"
    assert "× as often as other artists" in leading.why
    assert len(member.click(leading.button).items) == leading.facts["songs"]
    assert any(f"({title})" in leading.why for title in labels(member.click(leading.button)))


def test_a_similar_artist_comes_with_a_shared_theme_and_a_line_by_each(member):
    nearest = member.run("similar_artists", artist="汐見凪太").items[0]
    assert nearest.label == "なぎさ通り楽団"
    assert "共通のテーマ：「海」" in nearest.why
    assert "（汐見凪太『" in nearest.why and "（なぎさ通り楽団『" in nearest.why


def test_similar_artists_can_be_sought_in_the_other_language(member):
    nearest = member.run("similar_artists", artist="Saltmarsh Annie", lang="ja").items[0]
    assert nearest.label in ("汐見凪太", "なぎさ通り楽団")
    assert "Shared theme: the sea" in nearest.why


def test_an_exclusion_steers_similar_artists_away(member):
    reply = member.run("similar_artists", artist="Saltmarsh Annie", exclude=["the road"], limit=10)
    assert labels(member.run("similar_artists", artist="Saltmarsh Annie"))[0] == "Harlan Tumbleweather"
    assert labels(reply)[-1] == "Harlan Tumbleweather"
    without_him = member.run("similar_artists", artist="Saltmarsh Annie", exclude=["tumbleweather"], limit=10)
    assert set(labels(reply)) - set(labels(without_him)) == {"Harlan Tumbleweather"}


def test_a_reprinted_song_is_found_once(with_songs):
    member = with_songs([*JAPANESE, JAPANESE[0] | {"title": "朝（再録）"}])
    assert "朝（再録）" not in labels(member.run("artist_songs", artist="雨宮", about="傘"))
    assert len(member.run("artist_songs", artist="雨宮").items) == 3


def test_a_description_steers_similar_artists(member):
    for about, expected in (("cheerful", "Juniper and the Daybreaks"), ("the sea", "Saltmarsh Annie")):
        leading = member.run("similar_artists", artist="Marlowe Ashgrove", about=about).items[:2]
        assert f"For “{about}”" in {item.label: item.why for item in leading}[expected]


@pytest.mark.parametrize("other", ["灰谷すみれ", "Marlowe Ashgrove"])
def test_two_artists_are_compared_within_a_language_or_across(member, other):
    reply = member.run("compare_artists", artist="汐見凪太", other=other)
    shares = {item.label: item.facts["shares"] for item in reply.items}
    assert {item.kind for item in reply.items} == {"topic"}
    assert shares["海"][0] > 0.3 > shares["海"][1]
    assert any(theirs > ours for ours, theirs in shares.values())
    assert all(member.click(item.button).items for item in reply.items)
    assert reply.chart.draw().startswith(b"\x89PNG")
    assert member.run("compare_artists", artist=other, other=other).status == "error"


@pytest.mark.parametrize(
    ("about", "verdict"),
    [
        ("the sea", "it is Saltmarsh Annie, by a long way"),
        ("sadder", "it is Marlowe Ashgrove"),
        ("zyzzyva", "nothing by either"),
    ],
)
def test_a_comparison_on_one_point_has_a_verdict(member, about, verdict):
    reply = member.run("compare_artists", artist="Marlowe Ashgrove", other="Saltmarsh Annie", about=about)
    assert verdict in reply.lines[0].text
    overall = reply if about == "zyzzyva" else member.click(reply.buttons[0])
    assert {item.kind for item in overall.items} == {"topic"}


def test_every_tone_has_a_name_and_a_hopeful_artist_is_called_rousing(member):
    named = tones().keys() - {"scary", "violent", "sensual", "martial"}
    assert all(f"lyrics.tones.{tone}" in wording(lang) for tone in named for lang in ("ja", "en"))
    assert "In tone: rousing" in member.run("artist_topics", artist="Juniper and the Daybreaks").plain_text()


def test_artists_are_listed_with_their_counts_before_any_training(make_bot, tmp_path):
    add(tmp_path, songs([1, 3, 2]), train=False)
    member = Member(make_bot(sample=False))
    first = member.run("artists", limit=2)
    assert [(item.label, item.detail) for item in first.items] == [
        ("artist01", "3 songs"),
        ("artist02", "2 songs"),
    ]
    assert labels(member.click(button_for(first, "artists"))) == ["artist00"]
    assert member.run("artists", lang="ja").status == "not_found"


def test_a_description_finds_songs_that_lack_its_words(member):
    reply = member.run("artist_songs", artist="Wren Hollowell", about="a funeral")
    assert reply.items[0].label == "Her Reading Glasses"
    assert (
        "Reading Glasses"
        not in member.run("artist_songs", artist="Wren Hollowell", exclude=["grief"]).plain_text()
    )


def test_a_few_new_songs_are_folded_in_and_their_artist_gets_answers(with_songs, tmp_path):
    member = with_songs(songs([14] * 8))
    add(tmp_path, songs([0, 2], seed=3, prefix="new"), "later", train=False)
    assert "lyrics: updated" in meguri("train", "lyrics")
    assert member.run("artist_topics", artist="new01").items[0].label.startswith("the sea")
    assert member.run("similar_artists", artist="new01").items[0].label in ("artist01", "artist05")


def test_lyrics_without_line_breaks_are_quoted_only_in_part(with_songs):
    text = " ".join(row["lyrics"].replace("\n", " ") for row in JAPANESE)
    member = with_songs([{"artist": "雨宮", "title": "朝", "lyrics": text}])
    for command in ("phrase", "artist_songs"):
        shown = member.run(command, artist="雨宮").plain_text()
        assert "雨の朝に傘をひらいて" in shown
        assert "雪が降る、降る" not in shown


def test_a_song_edited_since_training_is_not_quoted(with_songs, tmp_path):
    rows = [row | {"id": row["title"]} for row in JAPANESE]
    member = with_songs(rows)
    rows[0]["lyrics"] = "\n".join(reversed(rows[0]["lyrics"].split("\n")))
    add(tmp_path, rows, train=False)
    assert labels(member.run("phrase", artist="雨宮", limit=10)) == [
        "東京の家に帰るころ / 雨はもうやんでいた"
    ]
    assert not any(item.emphasis for item in member.run("lyrics", song="朝").items)
    assert any(item.emphasis for item in member.run("lyrics", song="夕").items)


def test_an_english_theme_leads_with_its_japanese_word_in_japanese_songs(with_songs):
    member = with_songs(
        [*JAPANESE, {"artist": "雪村", "title": "店", "lyrics": "その店の名前はRAINといった"}]
    )
    assert "雨" in labels(member.run("phrase", about="rain"))[0]


def test_words_are_shown_whole_and_vague_ones_not_at_all(member):
    shown = {
        word
        for reply in (member.run("topics", limit=40), member.run("similar_artists", artist="青葉ミナト"))
        for item in reply.items
        for word in re.findall(r"\w+", item.why)
    }
    assert {"水平線", "放課後"} <= shown
    assert not {"水平", "放課", "分", "先", "気"} & shown
