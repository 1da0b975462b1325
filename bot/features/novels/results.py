"""A novel as a result, and the tagged novels that are still as the model read them."""

from collections.abc import Sequence
from functools import partial

from bot.core.excerpts import clipped
from bot.core.reply import Button, Item
from bot.features.novels.leanings import is_essay
from bot.library.novels import ENGINE, reading_time
from bot.turn import Turn
from engines.tags.index import Rows
from storage.rows import Work

NOVELS = 5  # on a page
MOST_ITEM_BUTTONS = 10
_LONGEST_LABEL = 20
_MOST_TAGS_SHOWN = 6


def bearers(turn: Turn, tags: Sequence[str], exclude: Sequence[str] = (), besides: int | None = None) -> Rows:
    index = turn.model(ENGINE).tags.index
    rows = index.search(tags, exclude, partial(turn.alive, ENGINE, "novels"))
    own = None if besides is None else index.row_of(besides)
    return rows if own is None else rows[rows != own]


def tag_list(turn: Turn, tags: Sequence[str]) -> str:
    """A library's subject headings have commas of their own."""
    return "; ".join(tags) if any("," in tag for tag in tags) else turn.listed(tags)


def tag_line(turn: Turn, work: Work, first: Sequence[str] = ()) -> str:
    tags = sorted(work.tags, key=lambda tag: tag not in first)[:_MOST_TAGS_SHOWN]
    return turn.say("novels.tagged", tags=tag_list(turn, tags)) if tags else ""


def like_buttons(turn: Turn, items: Sequence[Item]) -> list[Button]:
    labels = ((item, clipped(item.label, _LONGEST_LABEL)) for item in items[:NOVELS])
    return [
        Button(turn.say("search.buttons.like", title=label), "similar_novels", {"novel": item.work})
        for item, label in labels
    ]


def novel_item(turn: Turn, work: Work, place: int, why: Sequence[str], score: float | None = None) -> Item:
    """A time is given only for a whole text, unless the member asked about time."""
    time = reading_time(turn.model_or_none(ENGINE), work)
    minutes = max(round(time.minutes), 1)
    form, length = turn.say("novels.essay") if is_essay(work) else "", ""
    if time.whole:
        length = turn.say("novels.minutes", count=minutes)
    elif turn.args.keys() & {"max_minutes", "shorter"}:
        length = turn.say("novels.unknown_length")
    return Item(
        "novel",
        work.public_id,
        work.title,
        "\n".join(filter(None, why)),
        " · ".join(filter(None, (work.creator, form, length))),
        score,
        work.url,
        work.id,
        Button(work.title, "work", {"work": work.id}) if place < MOST_ITEM_BUTTONS else None,
        facts={"minutes": minutes if time.whole else None},
    )
