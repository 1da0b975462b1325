"""All that a handler may use while it answers one request."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from bot.core import locale
from bot.core.command import Command
from bot.core.errors import Unanswerable
from bot.core.reply import Button
from bot.core.request import Request
from bot.core.settings import Settings
from bot.library.engine import Engine
from bot.library.library import Library, Loaded

M = TypeVar("M")
T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    entries: list[T]
    start: int  # for Reply.start
    buttons: tuple[Button, ...]


@dataclass
class Turn:
    request: Request
    library: Library
    settings: Settings
    commands: Mapping[str, Command]
    user: str  # the member's pseudonym
    lang: str
    command: str = "unknown"
    args: dict[str, Any] = field(default_factory=dict)  # as a button would carry them
    shown_args: dict[str, Any] = field(default_factory=dict)  # with works by their titles
    logged_args: dict[str, Any] = field(default_factory=dict)  # with works by their ids
    awaiting: tuple[str, ...] = ()  # the arguments that the bot is asking for
    replaces: bool = False
    from_private: bool = False  # the button was on a private reply, so what follows is private too
    erase_member: Callable[[], int] = lambda: 0  # gives the number of log rows erased
    erased: bool = False  # then this turn leaves no trace either
    parent: int | None = None  # the logged interaction whose reply was clicked or referred to
    position: int | None = None  # of the item chosen there
    models: dict[str, Loaded[Any]] = field(default_factory=dict)

    @property
    def confidential(self) -> bool:
        """Whether this reply can be shown to the member alone."""
        always_private = self.command in self.commands and self.commands[self.command].private
        via = self.request.via
        return self.request.private or via in ("button", "shortcut") or (via == "slash" and always_private)

    @property
    def opted_out(self) -> bool:
        home = self.library.home
        return bool(home.log.opted_out(home.mark(self.user)))

    def say(self, key: str, /, **values: object) -> str:
        return locale.say(self.lang, key, **values)

    def say_or(self, key: str, otherwise: str) -> str:
        return self.say(key) if key in locale.wording(self.lang) else otherwise

    def listed(self, words: Iterable[str]) -> str:
        return locale.listed(self.lang, words)

    def model(self, engine: Engine[M]) -> M:
        """One model for the whole turn; ends it as `unavailable` where there is none."""
        if engine.name not in self.models:
            self.models[engine.name] = self.library.load(engine)
        model: M = self.models[engine.name].model
        return model

    def model_or_none(self, engine: Engine[M]) -> M | None:
        try:
            return self.model(engine)
        except Unanswerable:
            return None

    def again(self, label: str, *, replace: bool = False, more: bool = False, **changes: Any) -> Button:
        """This command from its first page, with some arguments changed (or, by None, dropped)."""
        args = {name: v for name, v in {**self.args, "page": None, **changes}.items() if v is not None}
        return Button(label, self.command, args, replace=replace, more=more)

    def wanted(self, size: int = 10) -> int:
        """How many results to rank so that `page` can fill this page and tell whether another follows."""
        return int(self.args.get("page", 1) * self.args.get("limit", size) + 1)

    def page(self, entries: Sequence[T], size: int = 10) -> Page[T]:
        number, limit = self.args.get("page", 1), self.args.get("limit", size)
        first = (number - 1) * limit
        if number > 1 and first >= len(entries):
            raise Unanswerable("not_found", "paging.past_the_end")
        buttons = []
        if number > 1:
            buttons.append(self.again(self.say("paging.previous"), replace=True, page=number - 1))
        if first + limit < len(entries):
            buttons.append(self.again(self.say("paging.next"), replace=True, more=True, page=number + 1))
        return Page(list(entries[first : first + limit]), first + 1, tuple(buttons))
