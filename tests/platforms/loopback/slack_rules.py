"""Block Kit's limits, and what a member would see of a message."""

import html
import json
import re

from tests.platforms.loopback.service import require

_BLOCKS = {"actions", "context", "divider", "header", "image", "input", "rich_text", "section"}
_MOST_CHARACTERS = 13_000
_LIVE_MARKUP = re.compile(r"<[!@#]")


def objects(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for inner in value:
            yield from objects(inner)


def check_message(message):
    require(0 < len(message.get("text", "")) <= 40_000, "a message needs its fallback text")
    require(not _LIVE_MARKUP.search(message["text"]), "the fallback text would ping")
    require(
        message.get("unfurl_links") is False and message.get("unfurl_media") is False, "links would unfurl"
    )
    check_blocks(message.get("blocks", []), 50)
    words = sum(len(o["text"]) for o in objects(message) if isinstance(o.get("text"), str))
    require(words <= _MOST_CHARACTERS, "too long in total")


def check_view(view):
    check_blocks(view["blocks"], 100)
    require(len(view.get("private_metadata", "")) <= 3000, "private_metadata is too long")
    for name in ("title", "submit", "close"):
        if view["type"] == "modal":
            _check_text(view[name], 24)


def check_options(options):
    require(len(options) <= 100, "too many options")
    for option in options:
        _check_text(option["text"], 75)
        require(0 < len(option["value"]) <= 150, "an option's value")


def check_blocks(blocks, most):
    require(len(blocks) <= most, "too many blocks")
    require(not _LIVE_MARKUP.search(json.dumps(blocks)), "a block could ping")
    block_ids = [block["block_id"] for block in blocks if "block_id" in block]
    require(len(set(block_ids)) == len(block_ids), "a repeated block_id")
    for block in blocks:
        kind = block["type"]
        require(kind in _BLOCKS, f"unknown block {kind}")
        if kind in ("header", "section"):
            _check_text(block["text"], 150 if kind == "header" else 3000)
        if kind in ("actions", "context"):
            require(0 < len(block["elements"]) <= (25 if kind == "actions" else 10), f"elements of {kind}")
        if kind == "image":
            require(0 < len(block["alt_text"]) <= 2000, "alt_text")
        ids = [part["action_id"] for part in objects(block) if "action_id" in part]
        require(len(set(ids)) == len(ids) and all(len(id) <= 255 for id in ids), "action ids")
        for part in objects(block):
            _check_part(part)


def _check_part(part):
    kind = part.get("type", "")
    if kind in ("plain_text", "mrkdwn"):
        _check_text(part, 3000)
        require(kind == "plain_text" or part.get("verbatim"), "mrkdwn must be verbatim")
    if kind in ("text", "link"):
        require(part["text"], "an empty rich text element")
    if kind.startswith("rich_text"):
        require(part["elements"], "empty rich text")
    if kind == "static_select":
        _check_text(part["placeholder"], 150)
        require(part["options"], "an empty menu")
        check_options(part["options"])
    if kind == "button":
        _check_text(part["text"], 75)
        require(0 < len(part["value"]) <= 2000, "a button's value")


def _check_text(text, longest):
    require(text["text"].strip() and len(text["text"]) <= longest, f"a text of 1 to {longest} characters")


def visible_text(blocks):
    rows = []
    for part in objects([b for b in blocks if b["type"] != "actions" and b.get("block_id") != "asked"]):
        if part.get("type", "").startswith("rich_text_"):
            rows.append("".join(element["text"] for element in part["elements"]))
        elif part.get("type") in ("plain_text", "mrkdwn"):
            rows.append(html.unescape(part["text"]))
    return "\n".join(rows)


def asked(blocks):
    return "".join(html.unescape(b["elements"][0]["text"]) for b in blocks if b.get("block_id") == "asked")


def buttons(blocks):
    """The options of menus too."""
    return {html.unescape(o["text"]["text"]): o["value"] for o in objects(blocks) if "value" in o}


def in_menus(blocks):
    return list(buttons([o for o in objects(blocks) if o.get("type") == "static_select"]))
