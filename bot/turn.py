"""All that a handler may use while it answers one request."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from bot.core import locale
from bot.core.command import Command
from bot.core.errors import Unanswerable
from bot.core.query import Query
from bot.core.reply import Button
from bot.core.request import Request
from bot.core.settings import Settings
from bot.library.engine import Engine
from bot.library.library import Library, Snapshot
from storage.rows import Work, WorkKind

M = TypeVar("M")
T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    entries: list[T]
    start: int  # for Reply.start
    buttons: tuple[Button, ...]


@dataclass(frozen=True)
class Turn:
    request: Request
    query: Query
    user: str  # the member's pseudonym
    models: Snapshot
    settings: Settings
    commands: Mapping[str, Command]

    @property
    def library(self) -> Library:
        return self.models.library

    @property
    def lang(self) -> str:
        return self.query.lang

    @property
    def command(self) -> str:
        return self.query.command

    @cached_property
    def args(self) -> Mapping[str, Any]:
        """As a button would carry them, with works by their catalogue numbers."""
        args = self.query.args
        return MappingProxyType({name: v.id if isinstance(v, Work) else v for name, v in args.items()})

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

    def asking(self, query: Query) -> Turn:
        return replace(self, query=query)

    def with_args(self, **changes: Any) -> Turn:
        """With some arguments changed or, by None, dropped. Give its `query` as `Reply.answered`."""
        return self.asking(self.query.with_args(**changes))

    def say(self, key: str, /, **values: object) -> str:
        return locale.say(self.lang, key, **values)

    def say_or(self, key: str, otherwise: str) -> str:
        return self.say(key) if key in locale.wording(self.lang) else otherwise

    def say_filter(self, name: str, words: str, value: object) -> str:
        """A filter in force. `words` is its value as it is shown."""
        usual = self.say(f"filters.{name}", value=words, count=value)
        return self.say_or(f"filter_values.{name}.{words}", usual)

    def listed(self, words: Iterable[str]) -> str:
        return locale.listed(self.lang, words)

    def model(self, engine: Engine[M]) -> M:
        """One model for the whole turn; ends it as `unavailable` where there is none."""
        return self.models.load(engine).model

    def model_or_none(self, engine: Engine[M]) -> M | None:
        try:
            return self.model(engine)
        except Unanswerable:
            return None

    def alive(self, engine: Engine[Any], kind: WorkKind, ids: NDArray[np.integer[Any]]) -> NDArray[np.bool_]:
        """Which of these works are in the catalogue, and unedited since the engine's model read them."""
        return self.library.alive(kind, ids, self.models.load(engine).manifest.clock)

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
