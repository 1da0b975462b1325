"""Novels by their tags alone, narrowed a click at a time."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bot.core.reply import Button, Known, Line, Reply
from bot.features.novels.results import NOVELS, bearers, like_buttons, novel_item, tag_line
from bot.library.novels import ENGINE
from bot.turn import Turn
from engines.tags import TagIndex, TagModel, likeness_to, typicality
from engines.tags.index import Rows
from engines.vectors import top_k

_LEADING_NOVELS = 200  # they are spread among their authors
_OFFERING_NOVELS = 40  # their tags are the ones offered next
_MOST_COUNTED = 20
_MOST_ADDED = 5
_MOST_EXCLUDED = 2
_MOST_DROPPED = 4
_SAME_AUTHOR_COST = 0.15  # in cosine, for each better novel by the same author


def by_tags(
    turn: Turn,
    tags: Sequence[str],
    exclude: Sequence[str],
    read: int | None = None,
    anchors: Sequence[int] = (),
    suggested: Sequence[str] = (),
) -> Reply:
    """`anchors` are the novel just `read`, or those nearest to a text, and `suggested` its tags."""
    model = turn.model(ENGINE).tags
    rows = bearers(turn, tags, exclude, besides=read)
    query = " + ".join(tags)
    widening = _widening(turn, tags, exclude, read)
    if not len(rows):
        is_stale = any(not len(bearers(turn, [tag])) for tag in tags)
        why = turn.say("novels.stale") if is_stale else turn.say("novels.none", query=query)
        return Reply(lines=(Line(why),), buttons=widening, status="unavailable" if is_stale else "not_found")
    likeness = likeness_to(model, anchors, rows)
    ranked = _ranked(
        model, rows, typicality(model, rows) if likeness is None else likeness, turn.wanted(NOVELS)
    )
    page = turn.page(model.index.works[ranked].tolist(), NOVELS)
    works = turn.library.catalogue.works_by_id(page.entries)
    offered = [*suggested, *model.index.tags_among(ranked[:_OFFERING_NOVELS])]
    order = "novels.by_likeness" if read is None else "novels.by_likeness_besides"
    shown = [works[number] for number in page.entries if number in works]
    items = [novel_item(turn, work, place, [tag_line(turn, work, tags)]) for place, work in enumerate(shown)]
    buttons = (*page.buttons, *_narrowing(turn, model.index, rows, tags, exclude, offered), *widening)
    return Reply(
        title=turn.say("novels.found", query=query, count=len(rows)),
        lines=() if likeness is None else (Line(turn.say(order)),),
        items=tuple(items),
        start=page.start,
        buttons=(*buttons, *like_buttons(turn, items[:1])),
        resolved={"match": "good"},
    )


def _ranked(model: TagModel, rows: Rows, scores: NDArray[np.floating], count: int) -> Rows:
    best = top_k(scores, max(count, _LEADING_NOVELS))
    leading, authors = best[:_LEADING_NOVELS], model.facts.authors[rows[best[:_LEADING_NOVELS]]]
    earlier = np.tril(authors[:, None] == authors, -1).sum(axis=1)
    leading[:] = leading[top_k(scores[leading] - _SAME_AUTHOR_COST * earlier, len(leading))]
    return rows[best]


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
    """A way to take back each of the latest tags. The bot offers the same for each exclusion."""
    choices = {tag: [other for other in tags if other != tag] for tag in tags[-_MOST_DROPPED:]}
    return tuple(
        _changed(turn, "drop", tag, count, kept, exclude)
        for tag, kept in choices.items()
        if kept and (count := len(bearers(turn, kept, exclude, besides=read)))
    )


def _changed(
    turn: Turn, change: str, tag: str, count: int, tags: Sequence[str], exclude: Sequence[str]
) -> Button:
    label = turn.say(f"novels.{change}", tag=tag, count=count)
    return turn.again(label, replace=True, tags=[*map(Known, tags)], exclude=[*map(Known, exclude)] or None)
