"""Whatever the adapters do with members' text takes time in proportion to its length."""

import functools
import random
import time

import pytest

from adapters import layout
from adapters.discord import embeds
from adapters.discord import requests as discord_requests
from adapters.discord import text as discord_text
from adapters.dispatch import Answer
from adapters.slack import blocks
from adapters.slack import text as slack_text
from bot.core.reply import Item, Line, Reply

PIECES = [
    *"\n <>|@#:*`\\&,[]()1a猫😀\u3000",
    "<a:",
    "<@",
    "<https://",
    "https://",
    "](https://",
    "1. ",
    "```",
    "&amp;",
]
SMALL = 2000  # characters
NOISE = 0.05  # seconds


def reply_of(text):
    return Reply(
        text, (Line(text, "quote"),), (Item("song", "1", text, text, url=text),), notes=(Line(text),)
    )


STEPS = {
    "slack in": slack_text.as_typed,
    "discord in": discord_text.as_typed,
    "discord embed in": discord_text.as_shown,
    "discord autocomplete": discord_requests._EARLIER_TAGS.fullmatch,
    "labels": lambda text: (slack_text.label(text, 75), slack_text.plain(text), discord_text.label(text, 80)),
    "address": lambda text: layout.web_address(f"https://{text}\n@"),
    "question": lambda text: layout.asked("en", text, text),
    "slack out": lambda text: blocks.pages(reply_of(text), {}),
    "discord out": lambda text: embeds.pages(Answer(reply_of(text))),
}


def seconds(step, unit, length):
    text = "x" + unit * (length // len(unit)) + "x"
    started = time.thread_time()
    step(text)
    return time.thread_time() - started


@pytest.mark.parametrize("name", STEPS)
def test_ten_times_the_text_takes_nothing_like_a_hundred_times_as_long(name):
    chance = random.Random(0)
    for unit in [*PIECES, *("".join(chance.choices(PIECES, k=3)) for _ in range(15))]:
        time_for = functools.partial(seconds, STEPS[name], unit)
        assert any(time_for(10 * SMALL) < max(NOISE, 30 * time_for(SMALL)) for _ in range(5)), repr(unit)
