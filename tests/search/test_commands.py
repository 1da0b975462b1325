import json

import pytest

from bot.library import lines, search
from bot.operations import training
from tests.conftest import Member, button_for, meguri


@pytest.fixture
def bot(make_bot):
    return make_bot("search")


@pytest.fixture
def member(bot):
    return Member(bot, private=True)


def texts(bot, reply):
    return [bot.library.catalogue.work(item.work).text for item in reply.items]


def add_songs(tmp_path, *songs):
    (tmp_path / "songs.jsonl").write_text("\n".join(map(json.dumps, songs)), "utf-8")
    meguri("import", "songs", tmp_path / "songs.jsonl")


@pytest.mark.parametrize(
    ("about", "word"), [("a wet grey day", "rain"), ("あめのひ", "雨"), ("ふられた", "失恋")]
)
def test_a_description_gives_songs_that_quote_their_reason(bot, member, about, word):
    reply = member.run("song_search", about=about)
    assert reply.status == "ok" and about in reply.title
    assert word in texts(bot, reply)[0].lower()
    assert reply.items[0].why[1:8] in texts(bot, reply)[0]
    assert member.click(button_for(reply, "similar_songs")).items


def test_lang_crosses_and_exclude_removes(bot, member):
    assert "rain" in texts(bot, member.run("song_search", about="雨", lang="en"))[0].lower()
    plain, without = (
        member.run("song_search", about="rain", limit=20, **more) for more in ({}, {"exclude": ["傘"]})
    )
    assert any("umbrella" in text.lower() for text in texts(bot, plain))
    assert without.items and not any("umbrella" in text.lower() for text in texts(bot, without))


def test_an_artist_can_be_excluded(bot, member):
    artist = bot.library.catalogue.work(member.run("song_search", about="rain").items[0].work).creator
    reply = member.run("song_search", about="rain", exclude=[artist], limit=20)
    assert reply.items and not any(artist in item.detail for item in reply.items)


def test_an_absent_subject_is_said_to_be_absent(member):
    reply = member.run("song_search", about="blockchain")
    assert reply.status == "not_found" and "nothing close" in reply.plain_text() and len(reply.items) <= 3


def test_similar_songs_leave_out_the_song_itself(bot, member):
    song = member.run("song_search", about="rain").items[0]
    reply = member.run("similar_songs", song=song.id, limit=10)
    assert song.work not in [item.work for item in reply.items] and "rain" in texts(bot, reply)[0].lower()
    assert "雪" in texts(bot, member.run("similar_songs", text="粉雪が窓に積もる\n白い冬の朝"))[0]


@pytest.mark.parametrize("kind", search.KINDS)
def test_a_line_of_any_kind_is_traced(bot, member, kind):
    work = next(work for work in bot.library.catalogue.works(kind, "en") if work.text)
    words = max(work.text.split("\n"), key=len).split()[:10]
    reply = member.run("line_search", text=" ".join(words[:3] + words[4:]))
    assert (reply.status, reply.items[0].work) == ("ok", work.id)
    assert member.run("line_search", text="my modem blinks in morse code").status == "not_found"


def test_a_channel_cannot_collect_a_song_line_by_line(bot):
    song = next(bot.library.catalogue.works("songs", "en"))
    sung = list(dict.fromkeys(filter(None, song.text.split("\n"))))

    def collected(**where):
        replies = (Member(bot, f"U{n}", **where).run("line_search", text=line) for n, line in enumerate(sung))
        shown = "\n".join(item.why for reply in replies for item in reply.items)
        return sum(line.rstrip(",") in shown for line in sung) / len(sung)

    assert 0 < collected(channel="C1") <= 0.4 and collected(channel="C2") > 0
    assert collected(private=True) > 0.9


def test_without_the_encoder_words_still_answer(make_bot):
    bot = make_bot("search", encoder="none")
    assert "rain" in texts(bot, Member(bot).run("song_search", about="雨", lang="en"))[0].lower()


def test_a_change_is_folded_in_and_a_removed_song_is_gone(make_bot, tmp_path):
    songs = [
        {
            "id": f"s{n}",
            "artist": f"A{n % 7}",
            "title": f"Day {n}",
            "lyrics": f"We walk along road {n} in the sun",
        }
        for n in range(250)
    ]
    add_songs(tmp_path, *songs)
    bot = make_bot(sample=False, encoder="none")
    member = Member(bot, private=True)
    assert [training.train(bot.library, engine) for engine in (lines.ENGINE, search.ENGINE)] == [
        "trained"
    ] * 2
    add_songs(
        tmp_path, *songs, {"id": "new", "artist": "B", "title": "Zoo", "lyrics": "An okapi is eating my hat"}
    )
    assert [training.train(bot.library, engine) for engine in (lines.ENGINE, search.ENGINE)] == [
        "updated"
    ] * 2
    assert member.run("song_search", about="okapi").items[0].id == "new"
    assert member.run("line_search", text="an okapi is eating my hat").items[0].id == "new"
    add_songs(tmp_path, *songs)
    for reply in (
        member.run("song_search", about="okapi"),
        member.run("line_search", text="an okapi is eating my hat"),
    ):
        assert reply.status == "not_found" and "new" not in [item.id for item in reply.items]
    assert member.run("song_search", about="sun", lang="ja").status == "not_found"


def test_a_members_words_stay_off_the_disk(bot, member):
    member.run("song_search", about="zyzzyva rain", exclude=["qoph"])
    member.run("line_search", text="zyzzyva qoph on the road")
    for path in bot.library.home.folder.rglob("*.db*"):
        assert b"zyzzyva" not in path.read_bytes() and b"qoph" not in path.read_bytes()


def test_the_experiment_runs_on_the_sample(bot):
    tags, remembered = json.loads(meguri("evaluate", "search", "--json").stdout)
    assert all(0 <= share <= 1 for row in tags["rows"] for share in row[3:])
    assert min(row[2] for row in remembered["rows"] if row[1] >= 20) > 0.8
