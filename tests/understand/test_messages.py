from pathlib import Path

import numpy as np
import pytest

from benchmarks.understanding import commands_that_only_parse, score
from bot.understand.parser import MODEL_FILES, MODEL_NAME
from bot.understand.training import source_digest
from engines.intents.model import _best_spans
from tests.conftest import Member


@pytest.fixture
def bot(make_bot):
    return make_bot(commands=commands_that_only_parse())


def test_the_shipped_model_was_built_from_these_phrasings():
    assert MODEL_FILES.manifest(MODEL_NAME)["source"] == source_digest(), "Run `make parser`."


def test_the_tuning_messages_stay_understood(bot):
    groups, misses = score(bot, Path(__file__).parent / "messages_tuning.jsonl")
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
            "similar_books",
            {"text": "きつね", "age": 3, "max_minutes": 5},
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


@pytest.mark.parametrize("seed", range(20))
def test_two_spans_are_the_best_that_do_not_overlap(seed):
    gains = np.random.default_rng(seed).normal(size=(2, 7, 7))
    gains[:, *np.tril_indices(7)] = -np.inf
    spans = [(start, end) for start in range(7) for end in range(start + 1, 7)]
    pairs = [(a, b) for a in spans for b in spans if a[1] <= b[0] or b[1] <= a[0]]
    assert _best_spans(list(gains))[0] == max(pairs, key=lambda pair: gains[0][pair[0]] + gains[1][pair[1]])
