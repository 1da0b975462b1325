"""Picture books like this one."""

from collections.abc import Sequence
from dataclasses import replace

from bot.core.command import Arg, ArgKind, Command
from bot.core.errors import Unanswerable
from bot.core.reply import Reply
from bot.features.books import replies
from bot.features.books.search import Subject, find, subject_of
from bot.library.books import ENGINE
from bot.turn import Turn
from engines.books.model import Facet
from engines.books.ranking import Wishes
from storage.rows import Work

_SHOWN = 5
_DEEPEST = 200
_SHORTER = 0.7


def similar_books(
    turn: Turn,
    book: Work | None = None,
    text: str = "",
    method: str = "default",
    age: int | None = None,
    max_minutes: float | None = None,
    shorter: bool = False,
    focus: str | None = None,
    picture_books: bool = False,
    read: Sequence[int] = (),
) -> Reply:
    model = turn.model(ENGINE)
    subject = subject_of(model, book, text)
    shelf = subject.shelf
    rows_read = tuple(row for row in map(shelf.row_of, read) if row is not None)
    wishes = Wishes(Facet(focus) if focus else None, age, max_minutes, picture_books, rows_read)

    def search(wishes: Wishes, count: int) -> tuple[list[int], list[Facet]]:
        return find(model, subject, method, wishes, turn.library.alive("books", shelf.ids), count)

    if shorter:
        wishes = replace(wishes, max_minutes=_shorter_limit(subject, search(wishes, _SHOWN)[0], max_minutes))
        # Buttons carry the limit itself, so that each "shorter" goes on from the last.
        turn = turn.with_args(max_minutes=wishes.max_minutes, shorter=None)
    rows, facets = search(wishes, min(turn.wanted(_SHOWN), _DEEPEST))
    if not rows:
        return replace(replies.nothing_found(turn, wishes), answered=turn.query)
    reply = replies.recommendations(turn, subject, turn.page(rows, _SHOWN), wishes, facets)
    return replace(reply, answered=turn.query)


def _shorter_limit(subject: Subject, shown: list[int], limit: float | None) -> float:
    """Well under the typical book on offer, the book asked about and any limit so far."""
    own = [] if subject.query.row is None else [subject.query.minutes]
    offered = sorted(minutes for minutes in subject.shelf.minutes[shown].tolist() if minutes >= 0)
    lengths = [
        minutes for minutes in (*own, *offered[len(offered) // 2 :][:1], limit) if minutes and minutes > 0
    ]
    if not lengths:
        raise Unanswerable("not_found", "books.no_lengths" if shown else "books.none")
    minutes = _SHORTER * min(lengths)
    return int(minutes) if minutes >= 3 else max(round(minutes, 1), 0.1)


COMMANDS = (
    Command(
        "similar_books",
        similar_books,
        (
            Arg("book", ArgKind.BOOK),
            Arg("text", ArgKind.TEXT),
            Arg("method", ArgKind.CHOICE, choices=("default", "paper", "sum")),
            Arg("age", ArgKind.INTEGER, maximum=18),
            Arg("max_minutes", ArgKind.NUMBER, minimum=0.1, maximum=1000),
            Arg("shorter", ArgKind.FLAG),
            Arg("focus", ArgKind.CHOICE, choices=tuple(facet.value for facet in Facet)),
            Arg("picture_books", ArgKind.FLAG),
            Arg("read", ArgKind.STATE),
        ),
        one_of=("book", "text"),
        listing=True,
        featured=True,
        more_like=("book",),
    ),
)
