import pytest

from bot.core.request import Attachment
from tests.conftest import Member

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
