"""What the bot hands back: content, never a platform's markup."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from bot.core.query import Query

Status = Literal["ok", "choose", "ask", "not_found", "unavailable", "refused", "error"]
ItemKind = Literal[
    "artist", "topic", "song", "line", "stanza", "tag", "novel", "book", "word", "review", "result", "command"
]

ITEM_KINDS: dict[str, ItemKind] = {"songs": "song", "novels": "novel", "books": "book"}  # by kind of work

MOST_BUTTONS = 25
FORM_MARK = "?"


class Known(str):
    """Words from the catalogue, a model or the lexicon. Any other free text is taken for a member's own,
    and is never written to disk."""

    __slots__ = ()


@dataclass(frozen=True)
class Button:
    """Runs a command. A song, novel or book argument is the work's catalogue number."""

    label: str
    command: str
    args: Mapping[str, Any] = field(default_factory=dict)
    replace: bool = False  # its answer takes the place of the message that bears it
    more: bool = False  # the way on: shown prominently, and what "another one" presses
    form: bool = False  # first asks for a text, which becomes the argument `text`
    key: str = ""  # set by the bot; ends in FORM_MARK where `form` is set


@dataclass(frozen=True)
class Line:
    text: str
    style: Literal["plain", "strong", "quote", "code"] = "plain"
    url: str = ""


@dataclass(frozen=True)
class Item:
    """One result. Its kind, id and position are logged, so an id never holds a member's text."""

    kind: ItemKind
    id: str
    label: str
    why: str = ""
    detail: str = ""  # shown beside the label: an artist, a count, a credit
    score: float | None = None
    url: str = ""
    work: int | None = None  # the catalogue number of the work that it is, or comes from
    button: Button | None = None  # what choosing it does
    emphasis: float = 0.0  # from 0 to 1, in a verse
    starts_stanza: bool = False
    facts: Mapping[str, Any] = field(default_factory=dict)  # further fields of its JSON, such as `age`


@dataclass(frozen=True)
class Chart:
    """A picture that is drawn only if an adapter shows it."""

    alt: str
    draw: Callable[[], bytes]  # a PNG


@dataclass(frozen=True)
class File:
    name: str
    data: bytes


@dataclass(frozen=True)
class Reply:
    """Shown in this order: title, lines, items, chart, notes, buttons."""

    title: str = ""
    lines: tuple[Line, ...] = ()
    items: tuple[Item, ...] = ()
    layout: Literal["list", "verse"] = "list"  # a verse's items are unnumbered lines of a song
    start: int = 1  # the position of the first item
    chart: Chart | None = None
    notes: tuple[Line, ...] = ()
    buttons: tuple[Button, ...] = ()
    file: File | None = None
    status: Status = "ok"
    private: bool = False  # for the member's eyes alone
    personal: bool = False  # others may see it, but not press its buttons
    resolved: Mapping[str, Any] = field(default_factory=dict)  # ids that free text resolved to, for the log
    answered: Query | None = None  # what was answered, where the handler changed the arguments in force
    awaiting: tuple[str, ...] = ()  # the arguments that it asks for
    erases: bool = False  # the member is to be erased, and this turn leaves no trace either
    scheduled: bool = False  # it promises posts in this channel, so an adapter checks that they can arrive
    # The bot fills in the rest.
    fault: Literal["storage", "bug"] | None = None  # the bot failed, and not the member
    command: str = ""
    args: Mapping[str, Any] = field(default_factory=dict)
    lang: str = "en"
    replaces: bool = False

    @property
    def every_button(self) -> list[Button]:
        return [item.button for item in self.items if item.button] + list(self.buttons)

    def plain_text(self) -> str:
        rows = [self.title, *map(_plain_line, self.lines)] if self.title else [*map(_plain_line, self.lines)]
        for position, item in enumerate(self.items, self.start):
            if self.layout == "verse":
                if item.starts_stanza:
                    rows.append("")
                rows.append(("★ " if item.emphasis >= 0.5 else "") + item.label)
            else:
                rows.append(f"{position}. {item.label}" + (f" — {item.detail}" if item.detail else ""))
            rows += [f"   {row}" for extra in (item.why, item.url) if extra for row in extra.split("\n")]
        return "\n".join([*rows, *map(_plain_line, self.notes)])


def _plain_line(line: Line) -> str:
    return f"{line.text}: {line.url}" if line.url else line.text
