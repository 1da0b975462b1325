"""One work's card, reading a book, and reporting a wrong content note."""

from bot.core.command import Arg, ArgKind, Command
from bot.features.work.card import work
from bot.features.work.notes import flag_note
from bot.features.work.reading import read_book
from engines.books import NOTES

_WORK = Arg("work", ArgKind.WORK, required=True)
_AGE = Arg("age", ArgKind.INTEGER, maximum=18)
_BOOK = Arg("book", ArgKind.BOOK, required=True)

COMMANDS = (
    Command("work", work, (_WORK, _AGE, Arg("child", ArgKind.STATE)), engine="search"),
    Command("read_book", read_book, (_BOOK,), listing=True, private=True, hidden=True, remembered=False),
    Command(
        "flag_note",
        flag_note,
        (
            _BOOK,
            Arg("note", ArgKind.CHOICE, choices=NOTES),
            Arg("fault", ArgKind.CHOICE, choices=("wrong", "missing")),
        ),
        private=True,
        hidden=True,
        acts=True,
        remembered=False,
    ),
)
