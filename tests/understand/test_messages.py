from pathlib import Path

import pytest

from benchmarks.understanding import commands_that_only_parse, score
from bot.understand.parser import MODEL_FILES, MODEL_NAME
from bot.understand.training import source_digest
from tests.conftest import Member


@pytest.fixture
def bot(make_bot):
    return make_bot(commands=commands_that_only_parse())


def test_the_shipped_model_was_built_from_these_phrasings():
    assert MODEL_FILES.manifest(MODEL_NAME)["source"] == source_digest(), "Run `make parser`."


def test_the_tuning_messages_stay_understood(bot):
    groups, _, misses = score(bot, Path(__file__).parent / "messages_tuning.jsonl")
    floors = {"plain": 0.97, "hard": 0.82, "out of scope": 0.93}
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
