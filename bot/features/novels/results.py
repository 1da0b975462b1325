"""What both commands share: the novels still in the catalogue that some tags find."""

from collections.abc import Sequence
from functools import partial

from bot.library.novels import ENGINE
from bot.turn import Turn
from engines.tags.index import Rows

MOST_ITEM_BUTTONS = 10


def found(turn: Turn, tags: Sequence[str], exclude: Sequence[str] = (), besides: int | None = None) -> Rows:
    index = turn.model(ENGINE).index
    rows = index.search(tags, exclude, partial(turn.library.alive, "novels"))
    own = None if besides is None else index.row_of(besides)
    return rows if own is None else rows[rows != own]


def tag_list(turn: Turn, tags: Sequence[str]) -> str:
    """A library's subject headings have commas of their own."""
    return "; ".join(tags) if any("," in tag for tag in tags) else turn.listed(tags)
