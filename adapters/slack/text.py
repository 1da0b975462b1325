"""Slack's message markup, read and disarmed."""

import re
from typing import Any

from adapters.layout import clip

_MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_EMOJI_CODE = re.compile(r":[\w+-]+:")


def as_typed(text: str) -> str:
    """What the member wrote, without mentions or the fence around pasted text."""
    text = _MARKUP.sub(_resolved, text).replace("```", "\n")
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def label(text: str, longest: int) -> dict[str, Any]:
    """A plain text object of one line."""
    return plain(clip(text, longest, lambda part: len(escape(part))))


def plain(text: str) -> dict[str, Any]:
    return {"type": "plain_text", "text": escape(text), "emoji": not _EMOJI_CODE.search(text)}


def _resolved(markup: re.Match[str]) -> str:
    target, shown = markup.groups()
    if target.startswith(("@", "!")):
        return ""
    if target.startswith("#"):
        return f"#{shown}" if shown else ""
    return shown or target
