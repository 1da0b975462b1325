"""A reply as styled paragraphs, short enough for any platform to escape and to put on a page."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Literal, NamedTuple, TypeVar
from urllib.parse import quote

from bot.core.locale import say
from bot.core.reply import Button, Item, Line, Reply

T = TypeVar("T")

Style = Literal["plain", "quote", "code"]

LONGEST_FORM_TEXT = 2000
LONGEST_PARAGRAPH = 1000
_LONGEST_URL = 600
_LONGEST_ITEM_BUTTON = 40
_WEB_ADDRESS = re.compile(r"https?://[^\s/?#@]+(?:[/?#].*)?", re.IGNORECASE)


class Span(NamedTuple):
    text: str
    bold: bool = False
    url: str = ""


class Paragraph(NamedTuple):
    spans: tuple[Span, ...]
    style: Style = "plain"

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def body(reply: Reply) -> list[Paragraph]:
    """The lines and the items. An empty paragraph is a blank line."""
    paragraphs = of_lines(reply.lines)
    for position, item in enumerate(reply.items, reply.start):
        is_first = position == reply.start
        if paragraphs and (is_first or item.starts_stanza):
            paragraphs.append(Paragraph(()))
        paragraphs += _cut(
            _verse_line(item) if reply.layout == "verse" else _entry(_number(reply, position), item)
        )
    return paragraphs


def of_lines(lines: Iterable[Line]) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    for line in lines:
        span = Span(line.text, line.style == "strong", web_address(line.url))
        paragraphs += _cut([span], "plain" if line.style == "strong" else line.style)
    return paragraphs


def button_groups(reply: Reply) -> list[list[Button]]:
    """The items' buttons, numbered as the items are, and then the reply's own."""
    of_items = []
    for position, item in enumerate(reply.items, reply.start):
        if item.button:
            number = _number(reply, position)
            of_items.append(
                replace(item.button, label=clip(number + item.button.label, _LONGEST_ITEM_BUTTON))
            )
    return [group for group in (of_items, list(reply.buttons)) if group]


def with_note(reply: Reply, key: str) -> Reply:
    return replace(reply, notes=(*reply.notes, Line(say(reply.lang, key))))


def paged(parts: Iterable[T], size: Callable[[T], int], room: int) -> list[list[T]]:
    """At least one page."""
    pages: list[list[T]] = [[]]
    used = 0
    for part in parts:
        needed = size(part)
        if used and used + needed > room:
            pages.append([])
            used = 0
        pages[-1].append(part)
        used += needed
    return pages


def clip(text: str, longest: int, size: Callable[[str], int] = len) -> str:
    """One line that is never blank, as labels must be. `size` is a text's length as the platform counts."""
    text = " ".join(text.split())
    if text and size(text) <= longest:
        return text
    text = text[: longest - 1]
    while size(text) >= longest:
        text = text[:-1]
    return text + "…"


def web_address(url: str) -> str:
    """With no character that could end a link's markup; empty for anything but an http(s) address."""
    if not _WEB_ADDRESS.fullmatch(url):
        return ""
    encoded = quote(url, safe="%/:?#&=+,;@!$", errors="replace")
    return encoded if len(encoded) <= _LONGEST_URL else ""


def _number(reply: Reply, position: int) -> str:
    is_alone = len(reply.items) == 1 and position == 1
    return "" if is_alone or reply.layout == "verse" else f"{position}. "


def _entry(number: str, item: Item) -> list[Span]:
    # A stanza or a review is a passage to read; a name is a heading.
    is_heading = "\n" not in item.label and len(item.label) <= 80
    spans = [Span(number), Span(item.label, is_heading, web_address(item.url))]
    return spans + [Span(f" — {item.detail}")] * bool(item.detail) + _reason(item)


def _verse_line(item: Item) -> list[Span]:
    return [Span(item.label, item.emphasis >= 0.5, web_address(item.url)), *_reason(item)]


def _reason(item: Item) -> list[Span]:
    return [Span("".join(f"\n\u3000{row}" for row in item.why.split("\n")))] if item.why else []


def _cut(spans: list[Span], style: Style = "plain") -> list[Paragraph]:
    pieces = [span._replace(text=text) for span in spans for text in _pieces(span.text)]
    pages = paged(pieces, lambda span: len(span.text), LONGEST_PARAGRAPH)
    return [Paragraph(tuple(page), style) for page in pages]


def _pieces(text: str) -> Iterator[str]:
    """Cut at the end of a line, a sentence or a word where there is one."""
    while len(text) > LONGEST_PARAGRAPH:
        ends = (text.rfind(mark, LONGEST_PARAGRAPH // 2, LONGEST_PARAGRAPH) + 1 for mark in "\n。 ")
        end = next(filter(None, ends), LONGEST_PARAGRAPH)
        yield text[:end].removesuffix("\n")
        text = text[end:]
    if text:
        yield text
