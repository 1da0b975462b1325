"""Songs by meaning, and any work by a remembered line."""

from dataclasses import replace

from bot.core.command import Arg, ArgKind, Command
from bot.core.filters import ABOUT, EXCLUDE, LANG
from bot.features.search.lines import line_search
from bot.features.search.songs import similar_songs, song_search

_SHORTER = Arg("shorter", ArgKind.FLAG, filter=True)

COMMANDS = (
    Command(
        "song_search",
        song_search,
        (replace(ABOUT, required=True), EXCLUDE, LANG, _SHORTER),
        listing=True,
        featured=True,
    ),
    Command(
        "similar_songs",
        similar_songs,
        (Arg("song", ArgKind.SONG), Arg("text", ArgKind.TEXT), ABOUT, EXCLUDE, LANG, _SHORTER),
        one_of=("song", "text"),
        listing=True,
        more_like=("song", "line"),
    ),
    Command("line_search", line_search, (Arg("text", ArgKind.TEXT, required=True),), listing=True),
)
