"""The terminal as a platform: a chat, one question, or a batch of them."""

import contextlib
import json
import re
import secrets
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from bot.bot import Bot
from bot.core.errors import Unanswerable
from bot.core.locale import say
from bot.core.reply import Button, Reply
from bot.core.request import LARGEST_ATTACHMENT, TERMINAL, Attachment, Request

_PROMPT = "> "
_PASTE_MARK = '"""'
_FILE_MARK = re.compile(r"(?:^|\s)@(?:\"([^\"]+)\"|(\S+))\s*$")
_ESCAPES = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def request(channel: str | None = None, **fields: Any) -> Request:
    """Without a channel, a conversation of its own."""
    return Request(TERMINAL, "local", channel=channel or secrets.token_hex(8), private=True, **fields)


def attach(path: Path) -> Attachment:
    with contextlib.suppress(RuntimeError):  # no such ~user, so the tilde is part of the name
        path = path.expanduser()
    with path.open("rb") as file:
        data = file.read(LARGEST_ATTACHMENT + 1)
    return (
        Attachment(path.name, problem="too_large")
        if len(data) > LARGEST_ATTACHMENT
        else Attachment(path.name, data)
    )


def as_text(reply: Reply) -> str:
    """Catalogue text cannot send escape sequences to the terminal."""
    return _ESCAPES.sub("", reply.plain_text())


def as_json(reply: Reply) -> str:
    items = [
        {"id": item.id, "label": item.label, "why": item.why}
        | {
            name: value
            for name in ("detail", "score", "url")
            if (value := getattr(item, name)) not in (None, "")
        }
        | dict(item.facts)
        for item in reply.items
    ]
    buttons = [{"label": b.label, "command": b.command, "args": dict(b.args)} for b in reply.every_button]
    fields = {"command": reply.command, "status": reply.status, "args": reply.args, "items": items}
    return json.dumps(
        {**fields, "buttons": buttons, "text": reply.plain_text()}, ensure_ascii=False, default=float
    )


def answer_batch(bot: Bot, lines: Iterable[bytes]) -> Iterator[Reply]:
    run = secrets.token_hex(8)  # so that no conversation goes on from an earlier batch
    for line in lines:
        if not line.strip():
            continue
        try:
            asked = _batch_request(json.loads(line), run)
        except (ValueError, OSError, RecursionError) as error:
            yield bot.decline(request(), Unanswerable("error", "message.malformed", cause=error))
        else:
            yield bot.handle(asked)


def _batch_request(line: Any, run: str) -> Request:
    if not isinstance(line, dict) or not line.keys() & {"text", "command", "file"}:
        raise ValueError('expected an object with "text" or "command"')
    for name, kind in {"text": str, "command": str, "file": str, "args": dict}.items():
        if not isinstance(line.get(name), kind | None):
            raise ValueError(f'"{name}" must be {"an object" if kind is dict else "a string"}')
    attachment = attach(Path(line["file"])) if line.get("file") else None
    conversation = line.get("conversation")
    channel = None if conversation in (None, "") else f"{run} {json.dumps(conversation)}"
    if line.get("command"):
        args = line.get("args") or {}
        return request(channel, command=line["command"], args=args, attachment=attachment, via="slash")
    return request(channel, text=line.get("text") or "", attachment=attachment)


class Chat:
    """Buttons become numbered choices, and pictures and files are saved until the chat ends."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._channel = secrets.token_hex(8)
        self._choices: dict[str, Button] = {}
        self._interactive = sys.stdin.isatty()
        self._saved = 0

    def run(self) -> None:
        if self._interactive:
            print(say(self._bot.settings.language, "terminal.welcome"), end="\n\n")
        with tempfile.TemporaryDirectory(prefix="meguri-") as folder:
            while (message := self._read_message()) is not None and message.strip() not in ("quit", "exit"):
                try:
                    asked = self._request(message)
                except OSError as error:
                    print(f"{error.filename}: {error.strerror}\n")
                else:
                    self._show(self._bot.handle(asked), Path(folder))

    def _read_line(self, prompt: str) -> str | None:
        try:
            line = input(prompt if self._interactive else "")
        except EOFError:
            print(end="\n" * self._interactive)
            return None
        if not self._interactive:
            print(prompt + _ESCAPES.sub("", line))
        return line

    def _read_message(self) -> str | None:
        try:
            message = self._read_line(_PROMPT)
            while message and message.count(_PASTE_MARK) == 1 and (line := self._read_line("… ")) is not None:
                message += "\n" + line
        except KeyboardInterrupt:  # at the prompt it is a way to leave, and no failure
            print()
            return None
        return message and message.replace(_PASTE_MARK, "\n").strip()

    def _request(self, message: str) -> Request:
        if message.isdecimal() and (button := self._choices.get(str(int(message[:9])))):
            text = self._read_line(f"{button.label}: ") if button.form else ""
            return request(self._channel, button=button.key, text=text or "", via="button")
        if (file := _FILE_MARK.search(message)) and Path(path := file[1] or file[2]).suffix:
            return request(self._channel, text=message[: file.start()], attachment=attach(Path(path)))
        return request(self._channel, text=message)

    def _show(self, reply: Reply, folder: Path) -> None:
        print(as_text(reply))
        self._saved += 1
        if reply.chart and self._interactive:
            (picture := folder / f"{self._saved}.png").write_bytes(reply.chart.draw())
            print(f"{reply.chart.alt}: {picture.as_uri()}")
        if reply.file:
            (file := folder / reply.file.name).write_bytes(reply.file.data)
            print(file.as_uri())
        if reply.every_button:
            numbered = list(enumerate(reply.items, reply.start))
            first_free = reply.start + len(reply.items) if reply.layout == "list" else 1
            rest = list(enumerate(reply.buttons, first_free))
            self._choices = {str(n): item.button for n, item in numbered if item.button} | {
                str(n): b for n, b in rest
            }
            print(_ESCAPES.sub("", "  ".join(f"[{n}] {button.label}" for n, button in self._choices.items())))
        print(flush=True)
