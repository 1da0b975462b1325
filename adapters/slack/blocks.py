"""A reply as Block Kit. Its words go in rich text elements, which Slack never parses for markup."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from adapters import layout
from adapters.layout import Paragraph, Span
from adapters.slack.files import alt_text
from adapters.slack.text import escape, label, plain
from bot.core.command import Arg, Command
from bot.core.locale import say, wording
from bot.core.reply import Button, Line, Reply

Block = dict[str, Any]

PRESS, PICK, FORM, ASKED = "press", "pick", "form", "asked"

_ROOM = 7000  # with its notes and buttons, a page stays under the 13,000 or so at which Slack refuses it
_ELEMENT_COST = 40
_LONGEST_HEADER = 150
_LONGEST_NOTE = 300
_MOST_NOTES = 6
_CONTAINERS = {"plain": "rich_text_section", "quote": "rich_text_quote", "code": "rich_text_preformatted"}


class Page(NamedTuple):
    text: str  # for notifications and screen readers, and all that is sent if Slack refuses the blocks
    blocks: list[Block]


def pages(reply: Reply, commands: Mapping[str, Command], image: str = "", asked: str = "") -> list[Page]:
    """`image` is the id of the uploaded chart. The last page bears it, the notes and the buttons."""
    has_header = 0 < len(escape(reply.title.strip())) <= _LONGEST_HEADER
    small = [n for n in reply.notes if n.style == "plain" and len(n.text) <= _LONGEST_NOTE][-_MOST_NOTES:]
    paragraphs = [
        *layout.of_lines([Line(reply.title, "strong")] if reply.title and not has_header else []),
        *layout.body(reply),
        *layout.of_lines(note for note in reply.notes if note not in small),
    ]
    parts = layout.paged(paragraphs, _size, _ROOM)
    texts = [[paragraph.text for paragraph in part] for part in parts]
    blocks = [_rich_text(part) for part in parts]
    if has_header:
        texts[0].insert(0, reply.title)
        blocks[0].insert(0, _header(reply.title))
    if asked:
        blocks[0].insert(0, {"type": "context", "block_id": ASKED, "elements": [plain(asked)]})
    if image and reply.chart:
        blocks[-1].append({"type": "image", "slack_file": {"id": image}, "alt_text": alt_text(reply)})
    texts[-1] += [note.text for note in small]
    blocks[-1] += [_note(note) for note in small if note.text.strip()]
    blocks[-1] += [*_picker_for_question(reply, commands), *_actions(reply)]
    return [Page("\n".join(rows).strip() or "…", page) for rows, page in zip(texts, blocks, strict=True)]


def home(help_reply: Reply, commands: Mapping[str, Command]) -> Block:
    """The help, and a box that completes names for each command that starts from one."""
    lang = help_reply.lang
    blocks = [block for page in pages(help_reply, commands) for block in page.blocks]
    blocks.append(_note(Line(say(lang, "platforms.home_answers"))))
    lookups = [
        {
            "type": "section",
            "text": plain(wording(lang).get(f"commands.{command.name}.help", command.name)),
            "accessory": _picker(lang, command, arg),
        }
        for command in commands.values()
        if not command.hidden and (arg := _starting_name(command))
    ]
    if lookups:
        blocks += [{"type": "divider"}, _header(say(lang, "platforms.home_lookup")), *lookups]
    return {"type": "home", "blocks": blocks}


def form(lang: str, metadata: str) -> Block:
    field = {
        "type": "plain_text_input",
        "action_id": FORM,
        "multiline": True,
        "max_length": layout.LONGEST_FORM_TEXT,
    }
    words = {name: plain(say(lang, f"platforms.form.{name}")) for name in ("label", "hint")}
    return {
        "type": "modal",
        "callback_id": FORM,
        "private_metadata": metadata,
        "title": plain(say(lang, "platforms.form.title")),
        "submit": plain(say(lang, "platforms.form.submit")),
        "close": plain(say(lang, "platforms.form.cancel")),
        "blocks": [{"type": "input", "block_id": FORM, "element": field, **words}],
    }


def prompts(lang: str) -> list[dict[str, str]]:
    """What the assistant pane suggests."""
    return [{"title": prompt, "message": prompt} for prompt in wording(lang)["platforms.prompts"]]


def options(choices: Iterable[tuple[str, str]]) -> list[Block]:
    return [{"text": label(shown, 75), "value": value} for shown, value in choices]


def _size(paragraph: Paragraph) -> int:
    elements = 1 + len(paragraph.spans) + paragraph.text.count("<")
    return _ELEMENT_COST * elements + sum(len(span.text) + len(span.url) for span in paragraph.spans)


def _header(title: str) -> Block:
    return {"type": "header", "text": label(title, _LONGEST_HEADER)}


def _rich_text(paragraphs: list[Paragraph]) -> list[Block]:
    containers = []
    for style, group in itertools.groupby(paragraphs, lambda paragraph: paragraph.style):
        spans = [span for paragraph in group for span in (Span("\n"), *paragraph.spans)][1:]
        if any(span.text.strip() for span in spans):
            containers.append({"type": _CONTAINERS[style], "elements": list(_elements(spans))})
    return [{"type": "rich_text", "elements": containers}] if containers else []


def _elements(spans: list[Span]) -> Iterator[Block]:
    for (bold, url), run in itertools.groupby(spans, lambda span: (span.bold, span.url)):
        kind = {"type": "link", "url": url} if url else {"type": "text"}
        # No element holds a whole <!channel> or <url|label>, even for a client that would parse one.
        for text in re.split("(?<=<)(?=[!@#a-z])", "".join(span.text for span in run)):
            yield {**kind, "text": text} | ({"style": {"bold": True}} if bold else {})


def _note(note: Line) -> Block:
    elements = [plain(note.text)]
    if url := escape(layout.web_address(note.url)):
        elements.append({"type": "mrkdwn", "text": f"<{url}|{urlsplit(url).netloc}>", "verbatim": True})
    return {"type": "context", "elements": elements}


def _actions(reply: Reply) -> list[Block]:
    numbers = itertools.count()
    blocks = []
    for row in layout.controls(reply):
        if row.placeholder:
            elements = [_menu(row, next(numbers))]
        else:
            elements = [_button(button, next(numbers)) for button in row.buttons]
        blocks.append({"type": "actions", "elements": elements})
    return blocks


def _menu(row: layout.Controls, number: int) -> Block:
    return {
        "type": "static_select",
        "action_id": f"{PRESS}:{number}",
        "placeholder": plain(row.placeholder),
        "options": options((button.label, button.key) for button in row.buttons),
    }


def _button(button: Button, number: int) -> Block:
    element = {"type": "button", "text": label(button.label, 75), "action_id": f"{PRESS}:{number}"}
    return element | {"value": button.key} | ({"style": "primary"} if button.more else {})


def _starting_name(command: Command) -> Arg | None:
    """The name that is enough to run the command."""
    needed = [arg for arg in command.args if arg.required]
    candidates = needed or [arg for arg in command.args if arg.name in command.one_of]
    return next((arg for arg in candidates if arg.is_name), None) if len(needed) <= 1 else None


def _picker_for_question(reply: Reply, commands: Mapping[str, Command]) -> list[Block]:
    """A pick carries no other argument, so it is offered only where none was given."""
    command = commands.get(reply.command)
    if reply.status != "ask" or reply.args or command is None or not (arg := _starting_name(command)):
        return []
    return [{"type": "actions", "elements": [_picker(reply.lang, command, arg)]}]


def _picker(lang: str, command: Command, arg: Arg) -> Block:
    return {
        "type": "external_select",
        "action_id": f"{PICK}:{command.name}:{arg.name}",
        "placeholder": plain(say(lang, "platforms.pick")),
        "min_query_length": 0,
    }
