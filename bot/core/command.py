"""A chat command's one declaration. Its wording is in the locale files, under `commands.<name>`."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from bot.core.reply import Known, Reply, Unresolved

LONGEST_LIST = 100


class ArgKind(StrEnum):
    ARTIST = "artist"  # reaches the handler as the catalogue spells it
    SONG = "song"  # these three reach it as a Work
    NOVEL = "novel"
    BOOK = "book"
    TAGS = "tags"  # a list, as the catalogue spells them
    WORDS = "words"  # a member's few words: a theme, a query
    TEXT = "text"  # pasted, quoted or attached text
    CHOICE = "choice"
    INTEGER = "integer"
    NUMBER = "number"
    FLAG = "flag"
    STATE = "state"  # any JSON value of ids that a button carries; members cannot give it


WORK_ARGS = frozenset({ArgKind.SONG, ArgKind.NOVEL, ArgKind.BOOK})
NAME_ARGS = WORK_ARGS | {ArgKind.ARTIST, ArgKind.TAGS}
FREE_TEXT_ARGS = frozenset({ArgKind.WORDS, ArgKind.TEXT})


@dataclass(frozen=True)
class Arg:
    name: str
    kind: ArgKind
    required: bool = False
    choices: tuple[str, ...] = ()
    minimum: float = 0
    maximum: float = 1_000_000
    longest: int = 200_000  # characters

    def is_members_text(self, value: object) -> bool:
        """Whether the value must stay off the disk."""
        if isinstance(value, list):
            return any(map(self.is_members_text, value))
        return isinstance(value, Unresolved) or (self.kind in FREE_TEXT_ARGS and not isinstance(value, Known))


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

    @property
    def feature(self) -> str:
        """The package of `bot.features` that declares it. One that has an engine bears the engine's name."""
        return self.handler.__module__.removeprefix("bot.features.").partition(".")[0]

    @property
    def every_arg(self) -> tuple[Arg, ...]:
        return self.args + PAGING if self.listing else self.args

    @property
    def member_args(self) -> tuple[Arg, ...]:
        return tuple(arg for arg in self.every_arg if arg.kind is not ArgKind.STATE)

    def arg(self, name: str) -> Arg | None:
        return next((arg for arg in self.every_arg if arg.name == name), None)

    def arg_of_kind(self, *kinds: ArgKind) -> Arg | None:
        return next((arg for arg in self.args if arg.kind in kinds), None)
