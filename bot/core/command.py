"""A chat command's one declaration. Its wording is in the locale files, under `commands.<name>`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from bot.core.reply import ItemKind, Known, Reply

LONGEST_LIST = 100
LONGEST_NAME = 500
LONGEST_TEXT = 200_000


class ArgKind(StrEnum):
    ARTIST = "artist"  # reaches the handler as the catalogue spells it
    AUTHOR = "author"  # of a novel or book; likewise
    SONG = "song"  # these four reach it as a Work
    NOVEL = "novel"
    BOOK = "book"
    WORK = "work"  # a title of any kind, an id or an ISBN
    TAGS = "tags"  # a list, as the catalogue spells them
    TERMS = "terms"  # a list of tags, content notes or any words
    WORDS = "words"  # a member's own words: a theme, a description, a query
    TEXT = "text"  # pasted, quoted or attached text
    CHOICE = "choice"
    INTEGER = "integer"
    NUMBER = "number"
    FLAG = "flag"
    STATE = "state"  # any JSON value of ids that a button carries; members cannot give it


WORK_ARGS = frozenset({ArgKind.SONG, ArgKind.NOVEL, ArgKind.BOOK, ArgKind.WORK})
NAME_ARGS = WORK_ARGS | {ArgKind.ARTIST, ArgKind.AUTHOR, ArgKind.TAGS}
LIST_ARGS = frozenset({ArgKind.TAGS, ArgKind.TERMS})
FREE_TEXT_ARGS = frozenset({ArgKind.WORDS, ArgKind.TEXT})


@dataclass(frozen=True)
class Arg:
    name: str
    kind: ArgKind
    required: bool = False
    choices: tuple[str, ...] = ()
    minimum: float = 0
    maximum: float = 1_000_000
    longest: int | None = None  # characters, where the kind's own limit does not suit
    filter: bool = False  # narrows a search; worded under `filters.<name>`, and offered for dropping
    of_subject: bool = False  # it holds for one subject alone, so a follow-up that changes that drops it

    @property
    def is_name(self) -> bool:
        return self.kind in NAME_ARGS

    @property
    def most_characters(self) -> int:
        return self.longest or (LONGEST_TEXT if self.kind is ArgKind.TEXT else LONGEST_NAME)

    def is_members_text(self, value: object) -> bool:
        """Whether the value must stay off the disk."""
        if isinstance(value, list):
            return any(map(self.is_members_text, value))
        is_words = self.is_name or self.kind in FREE_TEXT_ARGS or self.kind is ArgKind.TERMS
        return is_words and isinstance(value, str) and not isinstance(value, Known)


PAGING = (
    Arg("limit", ArgKind.INTEGER, minimum=1, maximum=LONGEST_LIST),
    Arg("page", ArgKind.INTEGER, minimum=1),
)


@dataclass(frozen=True)
class Command:
    """`handler(turn, **arguments)` gets the arguments that were given, checked and resolved."""

    name: str
    handler: Callable[..., Reply]
    args: tuple[Arg, ...] = ()
    one_of: tuple[str, ...] = ()  # at least one of these is needed
    listing: bool = False  # takes `limit` and `page`, which reach the handler through `turn.page`
    private: bool = False  # its replies are always for the member alone
    hidden: bool = False  # reached by buttons only
    engine: str = ""  # the engine without whose data it has nothing to say, if that is not its feature's
    featured: bool = False  # offered to a member who was not understood
    acts: bool = False  # it changes something, so no example in `help` runs it
    interrupts: bool = False  # it is never taken for the answer to the bot's own question
    remembered: bool = True  # its reply becomes what "this" and "the second one" refer to
    rates: bool = False  # the command behind each answer's 👍/👎
    more_like: tuple[ItemKind, ...] = ()  # "more like the second one" runs it, for items of these kinds

    @property
    def feature(self) -> str:
        """The package of `bot.features` that declares it. One that has an engine bears the engine's name."""
        return self.handler.__module__.removeprefix("bot.features.").partition(".")[0]

    @property
    def shows_one_work(self) -> bool:
        """It is about a work, and searches for no others."""
        return self.arg_of_kind(*WORK_ARGS) is not None and not any(arg.filter for arg in self.args)

    @property
    def every_arg(self) -> tuple[Arg, ...]:
        return self.args + PAGING if self.listing else self.args

    @property
    def member_args(self) -> tuple[Arg, ...]:
        return tuple(arg for arg in self.every_arg if arg.kind is not ArgKind.STATE)

    def arg(self, name: str) -> Arg | None:
        return next((arg for arg in self.every_arg if arg.name == name), None)

    def missing(self, args: Mapping[str, Any]) -> tuple[str, ...]:
        """The arguments of which it needs one more before it can run."""
        if self.one_of and not args.keys() & set(self.one_of):
            return self.one_of
        return next(((arg.name,) for arg in self.args if arg.required and arg.name not in args), ())

    def arg_of_kind(self, *kinds: ArgKind) -> Arg | None:
        return next((arg for arg in self.args if arg.kind in kinds), None)
