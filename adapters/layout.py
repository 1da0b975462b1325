"""A reply as styled paragraphs, short enough for any platform to escape, with controls that fit a phone."""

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
_LONGEST_QUESTION = 150
_LONGEST_NAME = 40
_LONGEST_ITEM_BUTTON = 40
_MOST_ITEM_BUTTONS = 3  # more would wrap on a phone, so they become a menu
_MOST_OWN_BUTTONS = 5  # one row on Discord
_MOST_OPTIONS = 25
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


class Controls(NamedTuple):
    """A row of buttons or, with a placeholder, a select menu whose options are those buttons."""

    buttons: list[Button]
    placeholder: str = ""


def body(reply: Reply) -> list[Paragraph]:
    """The lines and the items. An empty paragraph is a blank line."""
    paragraphs = of_lines(reply.lines)
    for position, item in enumerate(reply.items, reply.start):
        is_first = position == reply.start
        if paragraphs and (is_first or item.starts_stanza):
            paragraphs.append(Paragraph(()))
        if reply.layout == "verse":
            paragraphs += _cut(_verse_line(item))
            continue
        paragraphs += _cut(_entry(_number(reply, position), item))
        if item.why.strip():  # a quotation's bar also indents the lines that a phone wraps
            paragraphs += _cut([Span(item.why)], "quote")
    return paragraphs


def of_lines(lines: Iterable[Line]) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    for line in lines:
        span = Span(line.text, line.style == "strong", web_address(line.url))
        paragraphs += _cut([span], "plain" if line.style == "strong" else line.style)
    return paragraphs


def controls(reply: Reply) -> list[Controls]:
    """The items' buttons, numbered as the items are, and then the reply's own."""
    if not reply.items and not reply.buttons:
        return []
    return [row for row in (*_item_controls(reply), *_own_controls(reply)) if row.buttons]


def with_note(reply: Reply, key: str, **values: object) -> Reply:
    return replace(reply, notes=(*reply.notes, Line(say(reply.lang, key, **values))))


def asked(lang: str, name: str, question: str) -> str:
    """Who asked what, for the answer to a command that the channel did not see."""
    return say(
        lang, "platforms.asked", name=clip(name, _LONGEST_NAME), question=clip(question, _LONGEST_QUESTION)
    )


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


def _item_controls(reply: Reply) -> list[Controls]:
    choices = [
        (_number(reply, position), item, item.button)
        for position, item in enumerate(reply.items, reply.start)
        if item.button
    ]
    if len(choices) <= _MOST_ITEM_BUTTONS:
        buttons = [replace(b, label=clip(number + b.label, _LONGEST_ITEM_BUTTON)) for number, _, b in choices]
        return [Controls(buttons)]
    options = [replace(button, label=number + _option(item, button)) for number, item, button in choices]
    return _menus(options, say(reply.lang, "platforms.choose"))


def _option(item: Item, button: Button) -> str:
    """An open menu hides the list, so each option names its item."""
    names_it = item.label[:10] in button.label or button.label.rstrip("…") in item.label
    return button.label if names_it else f"{button.label}: {item.label}"


def _own_controls(reply: Reply) -> list[Controls]:
    buttons = list(reply.buttons)
    if len(buttons) <= _MOST_OWN_BUTTONS:
        return [Controls(buttons)]
    if reply.status in ("choose", "ask"):  # equal answers to one question
        return _menus(buttons, say(reply.lang, "platforms.choose"))
    # The way on stays in sight, then whatever changes this very list.
    places = sorted(range(len(buttons)), key=lambda n: (not buttons[n].more, not buttons[n].replace))
    shown, folded = sorted(places[: _MOST_OWN_BUTTONS - 1]), sorted(places[_MOST_OWN_BUTTONS - 1 :])
    menus = _menus([buttons[n] for n in folded], say(reply.lang, "platforms.other_actions"))
    return [Controls([buttons[n] for n in shown]), *menus]


def _menus(options: list[Button], placeholder: str) -> list[Controls]:
    return [Controls(page, placeholder) for page in paged(options, lambda _: 1, _MOST_OPTIONS)]


def _number(reply: Reply, position: int) -> str:
    is_alone = len(reply.items) == 1 and position == 1
    return "" if is_alone or reply.layout == "verse" else f"{position}. "


def _entry(number: str, item: Item) -> list[Span]:
    # A stanza or a review is a passage to read; a name is a heading.
    is_heading = "\n" not in item.label and len(item.label) <= 80
    detail = f" — {item.detail}" if item.detail else ""
    return [Span(number), Span(item.label, is_heading, web_address(item.url)), Span(detail)]


def _verse_line(item: Item) -> list[Span]:
    reason = "".join(f"\n\u3000{row}" for row in item.why.splitlines())
    return [Span(item.label, item.emphasis >= 0.5, web_address(item.url)), Span(reason)]


def _cut(spans: list[Span], style: Style = "plain") -> list[Paragraph]:
    pieces = [span._replace(text=text) for span in spans for text in _pieces(span.text)]
    pages = paged(pieces, lambda span: len(span.text), LONGEST_PARAGRAPH)
    return [Paragraph(tuple(page), style) for page in pages]


def _pieces(text: str) -> Iterator[str]:
    """Cut at the end of a line, a sentence or a word where there is one."""
    start = 0
    while (limit := start + LONGEST_PARAGRAPH) < len(text):
        ends = (text.rfind(mark, limit - LONGEST_PARAGRAPH // 2, limit) + 1 for mark in "\n。 ")
        end = next(filter(None, ends), limit)
        yield text[start:end].removesuffix("\n")
        start = end
    if start < len(text):
        yield text[start:]
