"""Picture books for a need, and picture books like this one."""

from dataclasses import replace

from bot.core.command import Arg, ArgKind, Command
from bot.core.filters import ABOUT, AGE, AUTHOR, EXCLUDE, LANG, MAX_MINUTES
from bot.core.reply import Button, Reply
from bot.features.books import replies
from bot.features.books.choosing import Choice, choose, one_edition_each, shorter_limit, wishes_of
from bot.features.books.matching import Matches, alike, described
from bot.turn import Turn
from engines.books import Facet
from storage.rows import Work

_SHOWN = 5
_DEEPEST = 200
_SHORT = 5  # minutes
_SPARE = 10  # for the other editions that are then left out
_BY_ONE_AUTHOR = 2


def book_search(
    turn: Turn, about: str = "", author: str | None = None, lang: str | None = None, **_filters: object
) -> Reply:
    matches = described(turn, about, lang, author)
    reply = _answer(turn, matches)
    if matches.is_plot and turn.library.count("novels"):  # a remembered story may not be a children's one
        elsewhere = Button(turn.say("books.among_novels"), "novel_search", {"about": about})
        return replace(reply, buttons=(*reply.buttons, elsewhere))
    return reply


def similar_books(
    turn: Turn,
    book: Work | None = None,
    text: str = "",
    about: str = "",
    lang: str | None = None,
    **_filters: object,
) -> Reply:
    return _answer(turn, alike(turn, book, text, about, lang))


def _answer(turn: Turn, matches: Matches) -> Reply:
    wishes = wishes_of(turn, matches)
    choice = choose(turn, matches, wishes)
    if turn.args.get("shorter"):
        limit = _shorter(turn, matches, choice)
        # Buttons carry the limit itself, so that each "shorter" goes on from the last.
        turn = turn.with_args(max_minutes=limit, shorter=None)
        choice = choose(turn, matches, replace(wishes, max_minutes=limit))
    works = _best(turn, matches, choice, min(turn.wanted(_SHOWN), _DEEPEST))
    return replace(replies.listing(turn, matches, choice, turn.page(works, _SHOWN)), answered=turn.query)


def _shorter(turn: Turn, matches: Matches, choice: Choice) -> float:
    """Than the list before, or else than the book asked about. With neither, it only means short."""
    if turn.query.parent is not None or (matches.book and not matches.book.text):
        return shorter_limit(turn, _best(turn, matches, choice, _SHOWN), matches.book)
    if matches.book or "max_minutes" in turn.args:
        return shorter_limit(turn, [], matches.book)
    return _SHORT


def _best(turn: Turn, matches: Matches, choice: Choice, count: int) -> list[Work]:
    found, catalogue = choice.found, turn.library.catalogue
    if matches.order is not None:
        allowed = set(found.ids[found.allowed].tolist())
        ids = [work for work in matches.order if work in allowed][:count]
    else:
        is_narrow = "author" in turn.args or turn.args.get("focus") == Facet.MAKERS or choice.wishes.recalls
        ids = [hit.id for hit in found.top(count + _SPARE, _DEEPEST if is_narrow else _BY_ONE_AUTHOR)]
    works = catalogue.works_by_id(ids)
    ranked = [works[work] for work in ids if work in works]
    if matches.order is not None or choice.wishes.recalls:  # either edition may be the one remembered
        return ranked[:count]
    return one_edition_each(turn, ranked, matches.book)[:count]


_FOR_THE_CHILD = (
    AGE,
    MAX_MINUTES,
    Arg("shorter", ArgKind.FLAG),
    Arg("picture_books", ArgKind.FLAG, filter=True),
    Arg("gentle", ArgKind.FLAG, filter=True),
    Arg("noted", ArgKind.FLAG, filter=True, of_subject=True),
    Arg("read", ArgKind.STATE),
)

COMMANDS = (
    Command(
        "book_search",
        book_search,
        (ABOUT, AUTHOR, EXCLUDE, LANG, *_FOR_THE_CHILD),
        listing=True,
        featured=True,
    ),
    Command(
        "similar_books",
        similar_books,
        (
            Arg("book", ArgKind.BOOK),
            Arg("text", ArgKind.TEXT),
            ABOUT,
            EXCLUDE,
            LANG,
            Arg("method", ArgKind.CHOICE, choices=("default", "paper", "sum")),
            Arg("focus", ArgKind.CHOICE, choices=tuple(facet.value for facet in Facet)),
            *_FOR_THE_CHILD,
        ),
        one_of=("book", "text"),
        listing=True,
        more_like=("book",),
    ),
)
