import random

import pytest
from rapidfuzz import fuzz

from bot.core.command import ArgKind
from bot.library.names import names_of
from engines.text.folding import name_key
from tests.conftest import Member, meguri

SONGS = """artist,title,lyrics
宮沢賢治,春の歌,雪の朝
中原中也,1984,月の夜
中原中也,〔雨〕,雨の夜
中原清,ヘルプ,風の丘
あいみょん,Songs Like This,海の音
あいみょん,∞,星の砂
萩原朔太郎,私のデータを削除して,竹の根
萩原朔太郎,猫,黒い猫
宮沢賢治,猫,白い猫
William Blake,The Tyger,Tiger burning bright in the forest
"""


@pytest.fixture
def bot(make_bot, tmp_path):
    for kind, text in {
        "songs": SONGS,
        "aliases": "name,alias\n中原中也,なかはらちゅうや\n中原中也,Nakahara Chuya",
    }.items():
        (path := tmp_path / f"{kind}.csv").write_text(text, "utf-8")
        meguri("import", kind, path)
    return make_bot(sample=False)


@pytest.mark.parametrize(
    ("typed", "artist"),
    [
        ("宮澤賢治", "宮沢賢治"),
        ("宮沢　賢治さん", "宮沢賢治"),
        ("ﾐﾔｻﾞﾜｹﾝｼﾞ", "宮沢賢治"),
        ("Kenji Miyazawa", "宮沢賢治"),
        ("なかはらちゅうや", "中原中也"),
        ("Chūya Nakahara", "中原中也"),
        ("nakahara chuuya", "中原中也"),
        ("萩原先生", "萩原朔太郎"),
        ("Hagiwara-san", "萩原朔太郎"),
        ("あいみょん", "あいみょん"),
        ("aimyon", "あいみょん"),
        ("BLAKE", "William Blake"),
    ],
)
def test_an_artist_is_found_however_the_name_is_typed(bot, typed, artist):
    member = Member(bot)
    for reply in (
        member.say(f"{typed}に似たアーティスト"),
        member.say(f"artists like {typed}"),
        member.run("similar_artists", artist=typed),
    ):
        assert (reply.command, reply.args) == ("similar_artists", {"artist": artist})


@pytest.mark.parametrize(
    "title", ["1984", "Songs Like This", "∞", "ヘルプ", "春の歌", "The Tyger", "私のデータを削除して"]
)
def test_a_title_may_be_any_words(bot, title):
    for message in (f"{title}の歌詞", f"lyrics of {title}"):
        reply = Member(bot).say(message)
        assert (reply.command, reply.args) == ("lyrics", {"song": title})


@pytest.mark.parametrize(
    "message",
    [
        "「青春の歌」の歌詞",
        "宮沢和史に似た歌手",
        "萩原朔太郎子に似た人",
        "artists like Peter Blake",
        "who sounds like Rie Miyazawa",
        "lyrics of The Tyger Returns",
    ],
)
def test_an_absent_name_never_becomes_another(bot, message):
    assert Member(bot, private=True).say(message).status == "not_found"


def test_a_near_miss_is_offered_and_a_yes_takes_it(bot):
    member = Member(bot)
    reply = member.say("萩原朔太朗に似たアーティスト")
    assert (reply.status, reply.items[0].label) == ("not_found", "萩原朔太郎")
    assert member.say("はい").args == {"artist": "萩原朔太郎"}


def test_several_matches_are_a_choice_that_shows_the_artist(bot):
    member = Member(bot, private=True)
    assert {item.label for item in member.say("中原さんのトピック").items} == {"中原中也", "中原清"}
    reply = member.say("猫の歌詞")
    assert (reply.status, [item.detail for item in reply.items]) == ("choose", ["萩原朔太郎", "宮沢賢治"])
    assert member.say("宮沢賢治のほう").args == {"song": "猫"}
    assert member.say("宮沢賢治の猫の歌詞").args == {"song": "猫", "artist": "宮沢賢治"}


def test_autocomplete_matches_as_messages_do(bot):
    assert bot.complete(ArgKind.ARTIST, "みやざ") == [("宮沢賢治", "宮沢賢治")]
    (_, first), (label, _) = bot.complete(ArgKind.SONG, "ねこ")
    assert label == "猫 — 宮沢賢治"
    assert Member(bot, private=True).run("lyrics", song=first).args == {"song": "猫"}


def test_the_shortlist_finds_what_a_full_scan_finds(make_bot, monkeypatch):
    monkeypatch.setattr("bot.library.names._SHORTLIST", 30)
    names, chance = names_of(make_bot().library, ArgKind.SONG), random.Random(0)
    for key in (name_key(entity.name) for entity in names.first(len(names)) if len(entity.name) > 5):
        place = chance.randrange(len(key))
        typed = f"{key[:place]}彁{key[place + 1 :]}"
        best = max(names.index.keys.starting("", 10_000), key=lambda other: fuzz.ratio(typed, other))
        assert names.near(typed)[0].name == names.index.names[names.index.keys.get(best)[1][0]]


def test_a_long_title_is_found_in_another_spelling(make_bot):
    reply = Member(make_bot()).run("similar_books", book="お月様の警備員")
    assert reply.args == {"book": "おつきさまの けいびいん"}
