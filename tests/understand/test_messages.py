from pathlib import Path

import pytest

from benchmarks.understanding import commands_that_only_parse, score
from bot.commands import all_commands
from bot.core.command import ArgKind
from bot.core.locale import LANGUAGES
from bot.library.names import names_of
from bot.understand.parser import MODEL_FILES, MODEL_NAME
from bot.understand.phrasings import Grammar
from bot.understand.training import source_digest
from tests.conftest import Member


@pytest.fixture
def bot(make_bot):
    return make_bot(commands=commands_that_only_parse())


def test_the_shipped_model_was_built_from_these_phrasings():
    assert MODEL_FILES.manifest(MODEL_NAME)["source"] == source_digest(), "Run `make parser`."


@pytest.mark.parametrize(
    ("file", "floors"),
    [
        ("messages_tuning.jsonl", {"plain": 0.97, "hard": 0.83, "out of scope": 0.95}),
        ("needs_tuning.jsonl", {"plain": 0.9, "follow-up": 0.55, "out of scope": 0.9}),
    ],
)
def test_the_tuning_messages_stay_understood(bot, file, floors):
    groups, _, misses = score(bot, Path(__file__).parent / file)
    assert all(right / seen >= floors[group] for group, (right, seen) in groups.items()), misses


@pytest.mark.parametrize(
    ("message", "command", "args"),
    [
        (
            "similar_artists 青葉ミナト method=paper",
            "similar_artists",
            {"artist": "青葉ミナト", "method": "paper"},
        ),
        (
            "phrase about=first love artist=Posy Wrenfield",
            "phrase",
            {"about": "first love", "artist": "Posy Wrenfield"},
        ),
        ("論文の手法で青葉ミナトに似た歌手", "similar_artists", {"artist": "青葉ミナト", "method": "paper"}),
        ("魔法と探偵物語のタグの小説", "novel_search", {"tags": ["魔法", "探偵物語"]}),
        ("怪談タグの小説", "novel_search", {"tags": ["怪談"]}),
        ("魔法と異世界のタグの小説", "novel_search", {"tags": ["魔法", "異世界"]}),
        (
            "きつねが出てくるお話、3歳向けで5分以内",
            "book_search",
            {"about": "きつね", "age": 3, "max_minutes": 5},
        ),
        ("くまの絵本", "book_search", {"about": "くま"}),
        ("5歳向けのうさぎの絵本", "book_search", {"about": "うさぎ", "age": 5}),
        ("bedtime story for a toddler", "book_search", {"about": "bedtime", "age": 2}),
        ("a book about a short giraffe", "book_search", {"about": "short giraffe"}),
        (
            "3歳の寝る前に、こわくない絵本",
            "book_search",
            {"about": "寝る前", "age": 3, "exclude": ["fright"]},
        ),
        ("おばけが出てこない絵本", "book_search", {"exclude": ["おばけ"]}),
        ("だれも死なない絵本", "book_search", {"exclude": ["death"]}),
        ("picture books without wolves or witches", "book_search", {"exclude": ["wolves", "witches"]}),
        ("雨の日に合う詩", "song_search", {"about": "雨の日"}),
        ("悲しくない秋の詩", "song_search", {"about": "秋", "exclude": ["悲しい"]}),
        (
            "poems about rain, not by Wrenfield",
            "song_search",
            {"about": "rain", "exclude": ["Posy Wrenfield"]},
        ),
        ("poems like Matchlight but happier", "similar_songs", {"song": "Matchlight", "about": "happy"}),
        ("books like Salt and Compass", "similar_novels", {"novel": "Salt and Compass"}),
        ("is Soup Street scary?", "work", {"work": "Soup Street"}),
        (
            "青葉ミナトと桃井こよりはどう違う？",
            "compare_artists",
            {"artist": "青葉ミナト", "other": "桃井こより"},
        ),
        ("is this positive: see text=1 on page=12", "sentiment", {"text": "see text=1 on page=12"}),
        ("/sentiment a fine text=book, page=12 too", "sentiment", {"text": "a fine text=book, page=12 too"}),
        ("こんにちは", "help", {}),
        ("what do people think of a.example", "opinions", {"query": "a.example"}),
        (
            "2 poems about snow, not by Ashgrove",
            "song_search",
            {"about": "snow", "exclude": ["Marlowe Ashgrove"]},
        ),
        ("a poem about snow for a 7 year old", "song_search", {"about": "snow, for children"}),
        ("海とか川の詩", "song_search", {"about": "海とか川"}),
        (
            "is Wrenfield sadder than Ashgrove",
            "compare_artists",
            {"artist": "Posy Wrenfield", "other": "Marlowe Ashgrove", "about": "sad"},
        ),
        ("what does Edith Varrow write about", "novel_search", {"author": "Edith Varrow"}),
        ("novels like Zanzibar Nights, about a lighthouse", "novel_search", {"about": "lighthouse"}),
        (
            "does this tell a story or is it a mess\nThe mill is shut\n\nI drink alone",
            "storyline",
            {"text": "The mill is shut\n\nI drink alone"},
        ),
        ("what do people think of C++", "opinions", {"query": "C++"}),
        ("“R&D”の評判は？", "opinions", {"query": "R&D"}),
        ("「猫が好き」を英語に", "translate", {"text": "猫が好き", "target": "en"}),
        (
            "what comes next?\nOne line\n\n???\n\nThe end",
            "next_stanza",
            {"text": "One line\n\n???\n\nThe end"},
        ),
    ],
)
def test_arguments_are_read(bot, message, command, args):
    reply = Member(bot).say(message)
    assert (reply.command, reply.args) == (command, args)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_commands_example_is_understood(make_bot, lang):
    member = Member(bot := make_bot(), locale=lang)
    examples = [item for area in member.run("help").buttons for item in member.click(area).items]
    assert {item.id for item in examples} == {c.name for c in bot.commands.values() if not c.hidden} - {
        "help"
    }
    bot.commands = commands_that_only_parse()
    understood = {item.id: Member(bot, channel=item.id).say(item.label).command for item in examples}
    assert understood == {name: name for name in understood}


def test_every_phrasing_uses_only_slots_that_its_command_has():
    """A block of phrasings that loses its heading teaches the command above it."""
    commands, needed = all_commands(), {"{query}": "query", "{text": "text", "{tags}": "tags"}
    for lang in LANGUAGES:
        for intent, lines in Grammar(lang).intents.items():
            written = str(lines).replace("{text:chatter}", "")
            if intent in commands and intent != "unknown":
                assert all(commands[intent].arg(arg) for slot, arg in needed.items() if slot in written), (
                    intent
                )


@pytest.mark.parametrize(
    ("message", "says", "offers"),
    [
        ("write me a poem about snow", "cannot write", "song_search"),
        ("send me a poem about snow tomorrow at 7", "cannot send things later", "song_search"),
        ("what rhymes with moon", "cannot find rhymes", "song_search"),
        ("Soup Streetを予約したい", "予約", "work"),
    ],
)
def test_what_it_cannot_do_is_said_with_the_nearest_thing(make_bot, message, says, offers):
    reply = Member(make_bot()).say(message)
    assert (reply.command, reply.buttons[0].command) == ("unknown", offers)
    assert says in reply.plain_text()


@pytest.mark.parametrize("condition", ["under 5 minutes", "by a woman"])
def test_a_part_that_the_command_cannot_take_is_named(bot, condition):
    reply = Member(bot).say(f"poems about snow, {condition}")
    assert reply.args == {"about": "snow"}
    assert condition.removeprefix("under ") in reply.plain_text()


def test_a_different_author_is_not_that_of_the_title(bot):
    reply = Member(bot).say("novels like Salt and Compass, by a different author")
    (novel,) = names_of(bot.library, ArgKind.NOVEL).find("Salt and Compass")
    assert reply.args == {"novel": novel.name, "exclude": [novel.creator]}


def test_a_request_of_no_kind_offers_the_other_kinds(bot):
    reply = Member(bot).say("something about the sea")
    assert {reply.command, *(button.command for button in reply.buttons)} >= {
        "song_search",
        "novel_search",
        "book_search",
    }
