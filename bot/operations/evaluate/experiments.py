"""Each engine's experiment."""

from collections.abc import Callable

from bot.library.library import Library
from bot.operations.evaluate import books, lines, lyrics, novels, opinions, search, storylines, translation
from bot.operations.evaluate.findings import Findings

EXPERIMENTS: dict[str, Callable[[Library, Callable[[str], None]], Findings]] = {
    "lines": lines.evaluate,
    "search": search.evaluate,
    "lyrics": lyrics.evaluate,
    "storylines": storylines.evaluate,
    "novels": novels.evaluate,
    "books": books.evaluate,
    "opinions": opinions.evaluate,
    "translation": translation.evaluate,
}
