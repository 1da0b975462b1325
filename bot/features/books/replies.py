"""Wording the books found, and the ways on from them."""

import math
from collections.abc import Iterator
from dataclasses import replace

from bot.core.reply import Button, Item, Line, Reply
from bot.features.books.search import Subject
from bot.library.books import book_of
from bot.turn import Page, Turn
from engines.books.model import Facet, Shelf, name_key
from engines.books.ranking import Likeness, Wishes, explain
from engines.themes.lexicon import THEMES
from storage.rows import Work

_THEME_NAMES = {theme.id: theme.names for theme in THEMES}
_AGES = (3, 5)
_MOST_WITH_BUTTONS = 5
_MOST_READ = 100


def recommendations(
    turn: Turn, subject: Subject, page: Page[int], wishes: Wishes, facets: list[Facet]
) -> Reply:
    shelf, own_row = subject.shelf, subject.query.row
    ids = shelf.ids[page.entries].tolist()
    own_id = None if own_row is None else int(shelf.ids[own_row])
    works = turn.library.catalogue.works_by_id([*ids, own_id] if own_id and not subject.book else ids)
    original = subject.book or works.get(own_id or 0)
    items = [
        _item(turn, shelf, row, works[work_id], likeness, original)
        for row, work_id, likeness in zip(
            page.entries, ids, explain(shelf, subject.query, page.entries), strict=True
        )
        if work_id in works
    ]
    if len(items) > 2 * _MOST_WITH_BUTTONS:  # a reply holds only so many buttons
        items[2 * _MOST_WITH_BUTTONS :] = [
            replace(item, button=None) for item in items[2 * _MOST_WITH_BUTTONS :]
        ]
    read = list(_read_buttons(turn, items, page.start)) if len(items) <= _MOST_WITH_BUTTONS else []
    if original:
        title = turn.say("books.like_book", title=original.title)
    else:
        title = turn.say("books.described" if subject.query.is_description else "books.like_text")
    recognised = (Line(turn.say("books.recognised")),) if original and not subject.book else ()
    return Reply(
        title=title,
        lines=(*recognised, *_filters(turn, wishes)),
        items=tuple(items),
        start=page.start,
        notes=tuple(_notes(turn, wishes, facets)),
        buttons=(
            *page.buttons,
            *_focus_buttons(turn, wishes, facets),
            *_filter_buttons(turn, shelf, wishes),
            *read,
        ),
        resolved={"recognised": original.public_id} if original and recognised else {},
    )


def nothing_found(turn: Turn, wishes: Wishes) -> Reply:
    if wishes == Wishes():
        return Reply(lines=(Line(turn.say("books.none")),), status="not_found")
    lines = (Line(turn.say("books.none_left")), *_filters(turn, wishes))
    return Reply(lines=lines, buttons=(_reset_button(turn),), status="not_found")


def _item(turn: Turn, shelf: Shelf, row: int, work: Work, likeness: Likeness, original: Work | None) -> Item:
    rows = [_reasons(turn, likeness, work, original), _facts(turn, shelf, row, work), _credit(turn, work)]
    kept: dict[str, object] = {
        name: turn.args[name]
        for name in ("method", "age", "max_minutes", "picture_books", "read")
        if name in turn.args
    }
    return Item(
        "book",
        work.public_id,
        work.title,
        why="\n".join(turn.say("books.between").join(parts) for parts in map(list, rows) if parts),
        detail=work.creator,
        url=work.url,
        work=work.id,
        button=Button(turn.say("books.more_like"), turn.command, {"book": work.id, **kept}),
    )


def _reasons(turn: Turn, likeness: Likeness, work: Work, original: Work | None) -> list[str]:
    theirs = {name_key(name) for name in book_of(original).makers} if original else set()
    shared = {
        "themes": [_THEME_NAMES[theme][turn.lang] for theme in likeness.themes if theme in _THEME_NAMES],
        "words": likeness.words,
        "makers": [name for name in book_of(work).makers if name_key(name) in theirs],
    }
    reasons = [
        turn.say(f"books.why.{kind}", shared=turn.listed(names)) for kind, names in shared.items() if names
    ]
    return reasons + [turn.say("books.why.style")] * likeness.style or [turn.say("books.why.faint")]


def _facts(turn: Turn, shelf: Shelf, row: int, work: Work) -> Iterator[str]:
    if work.age is not None:
        yield turn.say("books.age", age=work.age)
    elif not math.isnan(shelf.ages[row]):
        yield turn.say("books.estimated_age", age=int(shelf.ages[row]))
    if not math.isnan(minutes := float(shelf.minutes[row])):
        yield (
            turn.say("books.minutes", minutes=round(minutes))
            if minutes >= 1
            else turn.say("books.under_a_minute")
        )
    if work.shelf:
        yield turn.say("books.shelf", mark=work.shelf)


def _credit(turn: Turn, work: Work) -> Iterator[str]:
    for role, names in ("illustrators", work.illustrators), ("translators", work.translators):
        if names:
            yield turn.say(f"books.{role}", names=turn.listed(names))
    yield from filter(None, (work.publisher, work.credit, work.license))


def _filters(turn: Turn, wishes: Wishes) -> tuple[Line, ...]:
    filters = {
        "age": wishes.age is not None,
        "minutes": wishes.max_minutes is not None,
        "picture_books": wishes.picture_books_only,
        "read": wishes.read,
    }
    values = {"age": wishes.age, "minutes": wishes.max_minutes, "count": len(wishes.read)}
    said = [turn.say(f"books.filter.{name}", **values) for name, is_set in filters.items() if is_set]
    return (Line(turn.say("books.between").join(said)),) if said else ()


def _notes(turn: Turn, wishes: Wishes, facets: list[Facet]) -> Iterator[Line]:
    method = turn.args.get("method", "default")
    names = "books.facet" if method == "default" else "books.feature"
    yield Line(
        turn.say(f"books.compared.{method}", features=turn.listed(turn.say(f"{names}.{f}") for f in facets))
    )
    if wishes.focus:
        key = "books.focus" if wishes.focus in facets else "books.no_focus"
        yield Line(turn.say(key, feature=turn.say(f"{names}.{wishes.focus}")))


def _focus_buttons(turn: Turn, wishes: Wishes, facets: list[Facet]) -> Iterator[Button]:
    for facet in facets if len(facets) > 1 else ():
        if facet is not wishes.focus:
            yield turn.again(turn.say(f"books.same.{facet}"), replace=True, focus=facet.value)


def _filter_buttons(turn: Turn, shelf: Shelf, wishes: Wishes) -> Iterator[Button]:
    for age in _AGES:
        if age != wishes.age and (shelf.ages <= age).any():
            yield turn.again(turn.say("books.filter.age", age=age), replace=True, age=age)
    if (shelf.minutes > 0).any():
        yield turn.again(turn.say("books.shorter"), replace=True, shorter=True)
    if not wishes.picture_books_only and shelf.is_picture_book.any() and not shelf.is_picture_book.all():
        yield turn.again(turn.say("books.filter.picture_books"), replace=True, picture_books=True)
    if wishes != Wishes():
        yield _reset_button(turn)


def _reset_button(turn: Turn) -> Button:
    dropped = dict.fromkeys(("age", "max_minutes", "focus", "picture_books", "read"))
    return turn.again(turn.say("books.reset"), replace=True, more=False, **dropped)


def _read_buttons(turn: Turn, items: list[Item], start: int) -> Iterator[Button]:
    read = turn.args.get("read", [])[-_MOST_READ:]
    for position, item in enumerate(items, start):
        label = turn.say("books.read", position=position)
        yield turn.again(label, replace=True, read=[*read, item.work], page=turn.args.get("page"))
