"""Novels by their tags, narrowed a click at a time."""

from collections.abc import Sequence

from bot.core.errors import Unanswerable
from bot.core.reply import Button, Item, Known, Line, Reply
from bot.features.novels.results import MOST_ITEM_BUTTONS, found, tag_list
from bot.library.novels import ENGINE
from bot.turn import Turn
from engines.tags.geometry import highest
from engines.tags.index import Rows, TagIndex
from engines.tags.model import Anchor
from storage.rows import Work

_NOVELS = 5
_LEADING_NOVELS = 40  # their tags are the ones offered next
_MOST_COUNTED, _MOST_ADDED, _MOST_EXCLUDED, _MOST_DROPPED = 20, 5, 2, 4
_MOST_TAGS_SHOWN = 8


def novel_search(
    turn: Turn,
    tags: list[str],
    exclude: Sequence[str] = (),
    read: int | None = None,
    anchors: Sequence[Anchor] = (),
    suggested: Sequence[str] = (),
) -> Reply:
    if not tags:
        raise Unanswerable("ask", "ask.tags")
    model = turn.model(ENGINE)
    if any(tag not in model.index.numbers for tag in (*tags, *exclude)):
        raise Unanswerable("unavailable", "novels.stale")
    rows = found(turn, tags, exclude, besides=read)
    query = " + ".join(tags) + "".join(f" − {tag}" for tag in exclude)
    widening = _widening(turn, tags, exclude, read)
    if not len(rows):
        return Reply(
            lines=(Line(turn.say("novels.none", query=query)),), buttons=widening, status="not_found"
        )
    scores = model.likeness_to(anchors, rows)
    count = max(turn.wanted(_NOVELS), _LEADING_NOVELS)
    ranked = rows[:count] if scores is None else rows[highest(scores, count)]
    page = turn.page(model.index.works[ranked].tolist(), _NOVELS)
    works = turn.library.catalogue.works_by_id(page.entries)
    fitting = {number for number, work in works.items() if _still_fits(work, tags, exclude)}
    offered = [*suggested, *model.index.tags_among(ranked[:_LEADING_NOVELS])]
    order = "novels.by_likeness" if read is None else "novels.by_likeness_besides"
    return Reply(
        title=turn.say("novels.found", query=query, count=len(rows)),
        lines=() if scores is None else (Line(turn.say(order)),),
        items=tuple(
            _item(turn, works[work], tags, place)
            for place, work in enumerate(page.entries)
            if work in fitting
        ),
        start=page.start,
        notes=(Line(turn.say("novels.stale")),) if len(fitting) < len(works) else (),
        buttons=(*_narrowing(turn, model.index, rows, tags, exclude, offered), *widening, *page.buttons),
    )


def _still_fits(work: Work, tags: Sequence[str], exclude: Sequence[str]) -> bool:
    """The index has the tags as they were at training."""
    return set(tags) <= set(work.tags) and set(exclude).isdisjoint(work.tags)


def _item(turn: Turn, work: Work, chosen: Sequence[str], place: int) -> Item:
    tags = sorted(work.tags, key=lambda tag: tag not in chosen)[:_MOST_TAGS_SHOWN]
    why = turn.say("novels.tagged", tags=tag_list(turn, tags))
    button = Button(work.title, "novel_tags", {"novel": work.id}) if place < MOST_ITEM_BUTTONS else None
    return Item(
        "novel", work.public_id, work.title, why, work.creator, url=work.url, work=work.id, button=button
    )


def _narrowing(
    turn: Turn,
    index: TagIndex,
    rows: Rows,
    tags: Sequence[str],
    exclude: Sequence[str],
    offered: Sequence[str],
) -> list[Button]:
    """Only tags that leave a result, and fewer than now."""
    fresh = [tag for tag in dict.fromkeys(offered) if tag not in tags]
    counts = index.counts_among(rows, fresh[:_MOST_COUNTED])
    useful = [tag for tag, count in counts.items() if 0 < count < len(rows)]
    commonest = sorted(useful, key=lambda tag: -counts[tag])[:_MOST_EXCLUDED]
    return [
        *(_changed(turn, "add", tag, counts[tag], [*tags, tag], exclude) for tag in useful[:_MOST_ADDED]),
        *(
            _changed(turn, "exclude", tag, len(rows) - counts[tag], tags, [*exclude, tag])
            for tag in commonest
        ),
    ]


def _widening(
    turn: Turn, tags: Sequence[str], exclude: Sequence[str], read: int | None
) -> tuple[Button, ...]:
    """A way to take back each of the latest choices."""
    choices = [("drop", tag, [t for t in tags if t != tag], list(exclude)) for tag in tags if len(tags) > 1]
    choices += [("allow", tag, list(tags), [t for t in exclude if t != tag]) for tag in exclude]
    return tuple(
        _changed(turn, change, tag, count, kept, excluded)
        for change, tag, kept, excluded in choices[-_MOST_DROPPED:]
        if (count := len(found(turn, kept, excluded, besides=read)))
    )


def _changed(
    turn: Turn, change: str, tag: str, count: int, tags: Sequence[str], exclude: Sequence[str]
) -> Button:
    label = turn.say(f"novels.{change}", tag=tag, count=count)
    return turn.again(label, replace=True, tags=[*map(Known, tags)], exclude=[*map(Known, exclude)] or None)
