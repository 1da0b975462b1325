"""What the bot remembers of its replies, for buttons and for "this" and "the second one"."""

import secrets
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from cachetools import TTLCache

from bot.core.command import Command
from bot.core.errors import Unanswerable
from bot.core.reply import FORM_MARK, Button, Known, Reply
from bot.turn import Turn
from storage.state import Place, State

TEXT_SECONDS = 30 * 60
_MOST_CHARACTERS = 20_000_000
_OVERHEAD = 500  # characters that take as much memory as holding a text does
_HELD = "$held"


class Shown(NamedTuple):
    position: int
    kind: str
    id: str
    work: int | None
    button: int | None  # its place in Remembered.buttons


class Action(NamedTuple):
    command: str
    args: dict[str, Any]  # a member's text stands here as a token
    replace: bool = False
    more: bool = False


@dataclass(frozen=True)
class Remembered:
    user: str
    private: bool
    personal: bool
    interaction: int | None
    lang: str
    status: str
    awaiting: list[str]
    asked: Action
    items: list[Shown]
    buttons: list[Action]
    earlier: Action | None = None  # the last answered request before it, other than for one work

    def is_open_to(self, user: str) -> bool:
        return user == self.user or not (self.private or self.personal)


class _Held(NamedTuple):
    user: str
    value: Any


class HeldTexts:
    """Members' own words, which live here briefly and nowhere else."""

    def __init__(self, timer: Callable[[], float] = time.monotonic) -> None:
        self._held: TTLCache[str, _Held] = TTLCache(
            _MOST_CHARACTERS, TEXT_SECONDS, timer, lambda held: len(held.value) + _OVERHEAD
        )
        self._lock = threading.Lock()

    def hold(self, user: str, value: Any) -> str:
        token = secrets.token_urlsafe(9)
        with self._lock:
            self._held[token] = _Held(user, value)
        return token

    def get(self, token: str) -> Any:
        with self._lock:
            held = self._held.get(token)
        if held is None:
            raise Unanswerable("ask", "button.text_gone")
        return held.value

    def expire(self) -> None:
        with self._lock:
            self._held.expire()

    def forget(self, user: str) -> None:
        with self._lock:
            for token in [token for token, held in self._held.items() if held.user == user]:
                del self._held[token]


class Memory:
    def __init__(self, state: State, commands: Mapping[str, Command]) -> None:
        self.texts = HeldTexts()
        self._state = state
        self._commands = commands

    def keep(self, turn: Turn, place: Place, reply: Reply, interaction: int | None) -> Reply:
        """The same reply, its buttons bearing keys."""
        key = secrets.token_urlsafe(12)
        actions: list[Action] = []
        tokens: dict[int, str] = {}

        def keyed(button: Button) -> Button:
            args = self._without_text(turn.user, button.command, button.args, tokens)
            actions.append(Action(button.command, args, button.replace, button.more))
            return replace(button, key=f"{key}.{len(actions) - 1}" + FORM_MARK * button.form)

        items, shown = [], []
        for position, item in enumerate(reply.items, reply.start):
            shown.append(
                Shown(position, item.kind, item.id, item.work, len(actions) if item.button else None)
            )
            items.append(replace(item, button=keyed(item.button)) if item.button else item)
        buttons = tuple(map(keyed, reply.buttons))
        asked = Action(turn.command, self._without_text(turn.user, turn.command, turn.args, tokens))
        remembered = Remembered(
            turn.user,
            reply.private,
            reply.personal,
            interaction,
            turn.lang,
            reply.status,
            [*reply.awaiting],
            asked,
            shown,
            actions,
            self._earlier(turn, place),
        )
        self._state.keep_reply(key, place, vars(remembered))
        return replace(reply, items=tuple(items), buttons=buttons)

    def _earlier(self, turn: Turn, place: Place) -> Action | None:
        before, command = self.last(place), self._commands.get(turn.command)
        if before is None or (command and command.shows_one_work and turn.query.parent is None):
            return None
        was = self._commands.get(before.asked.command)
        return before.asked if before.status == "ok" and was and not was.shows_one_work else before.earlier

    def pressed(self, key: str, user: str) -> tuple[Remembered, int]:
        """The reply that bore a button, and the button's place in it."""
        reply_key, _, number = key.removesuffix(FORM_MARK).partition(".")
        remembered = _remembered(self._state.reply(reply_key))
        if remembered is None or number not in map(str, range(len(remembered.buttons))):
            raise Unanswerable("not_found", "button.expired")
        if not remembered.is_open_to(user):
            raise Unanswerable("refused", "button.not_yours")
        return remembered, int(number)

    def behind(self, key: str, user: str) -> Remembered | None:
        """The reply that bore a button, if this member may follow it up."""
        remembered = _remembered(self._state.reply(key.partition(".")[0])) if key else None
        return remembered if remembered and remembered.is_open_to(user) else None

    def last(self, place: Place) -> Remembered | None:
        return _remembered(self._state.last_reply(place))

    def recall(self, action: Action) -> dict[str, Any]:
        """Its arguments, with any member's text put back."""
        return {name: self._recalled(action.command, name, value) for name, value in action.args.items()}

    def _recalled(self, command: str, name: str, value: Any) -> Any:
        if isinstance(value, dict) and _HELD in value:
            return self.texts.get(value[_HELD])
        arg = self._commands[command].arg(name) if command in self._commands else None
        if arg is None or not arg.is_members_text(value):
            return value
        # Words that were written to disk are the catalogue's own.
        return [*map(Known, value)] if isinstance(value, list) else Known(value)

    def _without_text(
        self, user: str, command: str, args: Mapping[str, Any], tokens: dict[int, str]
    ) -> dict[str, Any]:
        kept = {name: value for name, value in args.items() if value is not None}
        for name, value in kept.items():
            arg = self._commands[command].arg(name) if command in self._commands else None
            if arg.is_members_text(value) if arg else isinstance(value, str):
                if id(value) not in tokens:
                    tokens[id(value)] = self.texts.hold(user, value)
                kept[name] = {_HELD: tokens[id(value)]}
        return kept


def _remembered(content: dict[str, Any] | None) -> Remembered | None:
    if content is None:
        return None
    rebuilt: dict[str, Any] = {
        "asked": Action(*content["asked"]),
        "earlier": content.get("earlier") and Action(*content["earlier"]),
        "items": [Shown(*item) for item in content["items"]],
        "buttons": [Action(*button) for button in content["buttons"]],
    }
    return Remembered(**content | rebuilt)
