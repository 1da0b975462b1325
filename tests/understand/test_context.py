import json
import os
import subprocess
import sys

import pytest

from benchmarks.understanding import commands_that_only_parse
from bot.core.request import Attachment
from bot.library.engines import ENGINES
from tests.conftest import Member, meguri

STORY = "よるに なりました。ねこも いぬも ねむります。\n"
STORY += "おつきさまが おやすみなさいと いいました。\nふとんの なかで ゆめを みます。"


@pytest.fixture
def bot(make_bot):
    return make_bot("lyrics", "storylines", "books", "novels")


@pytest.mark.parametrize("again", ["もう1個", "another one", "フレーズをもうひとつ", "more"])
def test_another_continues_the_phrases(bot, again):
    member = Member(bot)
    first, second = member.say("push a phrase about rain"), member.say(again)
    assert (second.command, second.args) == ("phrase", {"about": "rain"})
    assert second.items[0].id != first.items[0].id


@pytest.mark.parametrize(
    ("message", "command", "place"),
    [
        ("more like the second one", "similar_artists", 1),
        ("3番目に似てる人", "similar_artists", 2),
        ("2番目の人の曲", "artist_songs", 1),
        ("what does the last one sing about", "artist_topics", -1),
    ],
)
def test_a_place_in_the_list_stands_for_its_item(bot, message, command, place):
    member = Member(bot)
    artist = member.say("artists like 青葉ミナト").items[place].label
    reply = member.say(message)
    assert (reply.command, reply.args) == (command, {"artist": artist})


def test_a_bare_place_presses_the_items_button(bot):
    member = Member(bot)
    second = member.say("artists like 青葉ミナト").items[1]
    assert member.say("99番目").status == "not_found"
    reply = member.say("2番目")
    assert (reply.command, reply.args["artist"]) == (second.button.command, second.label)


@pytest.mark.parametrize("pointer", ["the second one", "2こめ"])
def test_a_place_counts_from_the_top_of_a_later_page(bot, pointer):
    member = Member(bot)
    second = member.run("similar_artists", artist="青葉ミナト", limit=2, page=2).items[1]
    assert member.say(pointer).args["artist"] == second.label


def test_what_a_follow_up_refuses_leaves_the_subject(bot):
    member = Member(bot)
    member.run("song_search", about="snow, wolves")
    assert member.say("without wolves").args == {"about": "snow", "exclude": ["wolves"]}


def test_this_is_the_attachment_then_the_last_result(bot):
    member = Member(bot)
    assert member.say("picture books like this").status == "ask"
    books = member.say("picture books like this", attachment=Attachment("story.txt", STORY.encode()))
    assert books.status == "ok"
    assert member.say("picture books like this").args == {"book": books.items[0].label}


def test_a_filter_refines_the_last_search(bot):
    member = Member(bot)
    member.say("おつきさまの けいびいんに似た絵本")
    assert member.say("3歳向け").args == {"book": "おつきさまの けいびいん", "age": 3}


@pytest.mark.parametrize(
    ("question", "answer", "args"),
    [
        ("似たアーティストを教えて", "あおばみなと", {"artist": "青葉ミナト"}),
        ("/topic_artists", "rain", {"about": "rain"}),
        ("picture books like this", STORY, {"text": STORY}),
    ],
)
def test_the_bots_own_question_can_be_answered(bot, question, answer, args):
    member = Member(bot)
    asked, reply = member.say(question), member.say(answer)
    assert asked.status == "ask"
    assert (reply.command, reply.status, reply.args) == (asked.command, "ok", args)


def test_context_belongs_to_one_member_in_one_conversation(bot):
    Member(bot, thread="1", opens_thread=True).say("artists like 青葉ミナト")
    for other in (Member(bot, "U2", thread="1"), Member(bot, thread="2"), Member(bot, channel="C2")):
        assert other.say("2番目").command == "unknown"
    assert Member(bot, thread="1").say("2番目").status == "ok"


@pytest.mark.parametrize(
    "message",
    [
        "don't forget me",
        "please do not delete my data",
        "私のこと忘れないで",
        "履歴は消さないで",
        "never erase my history",
        "データを消すな",
    ],
)
def test_a_negation_never_starts_a_deletion(bot, message):
    assert Member(bot).say(message).command != "forget_me"


@pytest.mark.parametrize(
    ("message", "lang"),
    [("what topics does 青葉ミナト sing about", "en"), ("The Paper Lanternsに似た人", "ja")],
)
def test_the_reply_is_in_the_language_around_the_names(bot, message, lang):
    assert Member(bot, locale="fr").say(message).lang == lang


def test_a_file_outranks_a_title_that_the_catalogue_lacks(bot):
    reply = Member(bot).say(
        "picture books like Sleepy Village", attachment=Attachment("a.txt", STORY.encode())
    )
    assert (reply.status, reply.args) == ("ok", {})


@pytest.mark.parametrize(
    "turns",
    [
        [
            ("picture books about cats for a 4 year old", "book_search", {"about": "cats", "age": 4}),
            ("under 3 minutes", "book_search", {"about": "cats", "age": 4, "max_minutes": 3}),
            ("what about rabbits?", "book_search", {"about": "rabbits", "age": 4, "max_minutes": 3}),
            ("thanks!", "unknown", {}),
            ("any length is fine", "book_search", {"about": "rabbits", "age": 4}),
            ("without the dog", "book_search", {"about": "rabbits", "age": 4, "exclude": ["dog"]}),
            ("a picture book about trains", "book_search", {"about": "trains"}),
        ],
        [
            ("別れの詩", "song_search", {"about": "別れ"}),
            ("もっと明るいの", "song_search", {"about": "別れ、明るい"}),
            ("じゃあ青葉ミナトは？", "artist_songs", {"about": "別れ、明るい", "artist": "青葉ミナト"}),
            ("雪だと？", "artist_songs", {"about": "明るい、雪", "artist": "青葉ミナト"}),
            ("同じテーマで絵本は？", "book_search", {"about": "明るい、雪"}),
        ],
        [
            ("a bedtime book about buses, he's 5", "book_search", {"about": "bedtime, buses", "age": 5}),
            ("what about owls instead", "book_search", {"about": "bedtime, owls", "age": 5}),
            ("5歳じゃなくて6歳だった", "book_search", {"about": "bedtime, owls", "age": 6}),
            ("something younger", "book_search", {"about": "bedtime, owls", "age": 4}),
        ],
        [
            ('is this positive: "a dull book"', "sentiment", {"text": "a dull book"}),
            ('and this one? "I read it twice"', "sentiment", {"text": "I read it twice"}),
            ("in German?", "translate", {"text": "I read it twice", "target": "de"}),
            ("「傘を忘れました」も", "translate", {"text": "傘を忘れました", "target": "de"}),
        ],
        [
            (
                "Ashgrove vs Wrenfield",
                "compare_artists",
                {"artist": "Marlowe Ashgrove", "other": "Posy Wrenfield"},
            ),
            ("show me her poems about snow", "artist_songs", {"artist": "Posy Wrenfield", "about": "snow"}),
            ("by anyone is fine", "song_search", {"about": "snow"}),
        ],
        [
            ("poems like Matchlight", "similar_songs", {"song": "Matchlight"}),
            ("I just got dumped, any poems?", "song_search", {"about": "I just got dumped"}),
        ],
        [
            ("/similar_artists", "similar_artists", {}),
            ("a picture book about owls", "book_search", {"about": "owls"}),
        ],
        [
            ("what does Posy Wrenfield sing about", "artist_topics", {"artist": "Posy Wrenfield"}),
            (
                "compare her with Ashgrove",
                "compare_artists",
                {"artist": "Posy Wrenfield", "other": "Marlowe Ashgrove"},
            ),
        ],
    ],
)
def test_a_follow_up_keeps_what_is_in_force_and_a_new_request_nothing(make_bot, turns):
    member = Member(make_bot(commands=commands_that_only_parse()))
    replies = [(message, member.say(message)) for message, _, _ in turns]
    assert [(message, reply.command, reply.args) for message, reply in replies] == turns


def test_batch_lines_of_one_conversation_follow_each_other(make_bot):
    make_bot(*ENGINES)
    lines = [
        {"text": "ねこの絵本", "conversation": "a"},
        {"text": "くまの絵本", "conversation": "b"},
        {"text": "3歳向けで", "conversation": "a"},
        {"text": "5分以内の絵本"},
    ]
    output = meguri("ask", "--batch", "-", input="\n".join(map(json.dumps, lines))).stdout
    *_, refined, alone = map(json.loads, output.splitlines())
    assert (refined["args"], alone["args"]) == ({"about": "ねこ", "age": 3}, {"max_minutes": 5})
    assert {"label": "✕ 3歳", "command": "book_search", "args": {"about": "ねこ"}} in refined["buttons"]
    assert refined["items"][0].keys() >= {"age", "minutes", "notes"}


def test_japanese_is_read_under_an_ascii_locale(make_bot):
    make_bot(*ENGINES)
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "adapters.cli", "ask", "--json", "青葉ミナトに似た人"]
    reply = json.loads(subprocess.run(command, env=ascii_only, capture_output=True, check=True).stdout)
    assert (reply["command"], reply["args"]) == ("similar_artists", {"artist": "青葉ミナト"})


def test_a_look_at_one_result_leaves_the_search_in_force(bot):
    member = Member(bot)
    member.say("4歳向けのねこの絵本")
    assert member.say("1番目ってこわい？").command == "work"
    reply = member.say("5分以内で")
    assert (reply.command, reply.args) == ("book_search", {"about": "ねこ", "age": 4, "max_minutes": 5})


def test_the_two_are_the_last_two_artists_named(bot):
    member = Member(bot)
    member.say("青葉ミナトのトピック")
    member.say("じゃあ桃井こよりは？")
    assert member.say("この二人はどう違う？").args == {"artist": "青葉ミナト", "other": "桃井こより"}
