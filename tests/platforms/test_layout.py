"""Any reply fits both platforms, and loses no word on the way."""

import asyncio
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters import layout
from adapters.discord import embeds
from adapters.dispatch import Answer
from adapters.slack import blocks
from adapters.slack.delivery import with_blocks
from bot.core.reply import Button, Item, Line, Reply
from tests.platforms.loopback import discord_rules, slack_rules

MARK = "猫"
PIECES = st.sampled_from(
    [MARK, " ", "\n", "\u3000", "*", "`", "\\", "<!a", "&", "😀", "1. ", "# ", "https://"]
)
RUNS = st.tuples(PIECES, st.sampled_from([1, 1, 2, 40, 160, 1100])).map(lambda run: run[0] * run[1])
TEXTS = st.lists(RUNS, max_size=3).map("".join)
URLS = st.sampled_from(["", "https://a.example/(a) |b>", "https://a.example/" + "a" * 570, "ftp://a.example"])
LINES = st.lists(
    st.builds(Line, TEXTS, st.sampled_from(["plain", "strong", "quote", "code"]), URLS), max_size=7
)
BUTTONS = st.builds(Button, TEXTS, st.just("ping"), key=st.uuids().map(str))
ITEMS = st.builds(
    Item,
    st.just("song"),
    st.just("1"),
    TEXTS,
    TEXTS,
    url=URLS,
    button=st.none() | BUTTONS,
    emphasis=st.floats(0, 1),
)
REPLIES = st.builds(
    Reply,
    TEXTS,
    LINES.map(tuple),
    st.lists(ITEMS, max_size=6).map(tuple),
    st.sampled_from(["list", "verse"]),
    notes=LINES.map(tuple),
    buttons=st.lists(BUTTONS, max_size=19).map(tuple),
)
ANY_REPLY = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@ANY_REPLY
@given(REPLIES)
def test_any_reply_fits_slack(reply):
    pages = blocks.pages(reply, {})
    for page in pages:
        slack_rules.check_message(with_blocks(page) | {"unfurl_links": False, "unfurl_media": False})
    shown = "".join(slack_rules.visible_text(page.blocks) for page in pages)
    assert shown.count(MARK) == reply.plain_text().count(MARK)


@ANY_REPLY
@given(REPLIES)
def test_any_reply_fits_discord(reply):
    async def messages():
        for page in embeds.pages(Answer(reply)):
            rows = page.view.to_components() if page.view else []
            message = {
                "embeds": [page.embed.to_dict()],
                "components": rows,
                "allowed_mentions": {"parse": []},
            }
            discord_rules.check_message(message, {}, 0)
            if page.files:
                return page.files[0].data.decode()
            shown.append(discord_rules.visible_text(message))
        return "".join(shown)

    shown = []
    assert asyncio.run(messages()).count(MARK) == reply.plain_text().count(MARK)


@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", "https://a.example@b.example", "https://", "a.example"]
)
def test_only_plain_web_addresses_become_links(url):
    assert layout.web_address(url) == ""


def test_an_address_cannot_end_its_link():
    address = layout.web_address("https://a.example/猫 (1)|<b>?q=%20&r=*")
    assert not re.search(r"[ ()|<>*]", address) and address.endswith("?q=%20&r=%2A")
