"""Novels for a wish."""

from collections.abc import Sequence

from bot.core.reply import Reply
from bot.features.novels.tagged import by_tags
from bot.turn import Turn


def novel_search(
    turn: Turn,
    tags: Sequence[str] = (),
    exclude: Sequence[str] = (),
    read: int | None = None,
    anchors: Sequence[int] = (),
    suggested: Sequence[str] = (),
) -> Reply:
    return by_tags(turn, tags, exclude, lambda rows: rows, read, anchors, suggested)
