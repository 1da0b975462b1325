"""Every engine, in the order of training."""

from typing import Any

from bot.library import books, lines, lyrics, novels, opinions, search, storylines, translation
from bot.library.engine import Engine

_ALL: tuple[Engine[Any], ...] = (
    lines.ENGINE,
    search.ENGINE,
    lyrics.ENGINE,
    storylines.ENGINE,
    novels.ENGINE,
    books.ENGINE,
    opinions.ENGINE,
    translation.ENGINE,
)

ENGINES = {engine.name: engine for engine in _ALL}
