"""How a song unfolds, and help for someone writing one."""

from bot.core.command import Arg, ArgKind, Command
from bot.core.filters import ABOUT
from bot.features.storylines.arranging import arrange
from bot.features.storylines.unfolding import similar_storylines, storyline
from bot.features.storylines.writing import next_stanza

_LONGEST_LYRICS = 20_000

_SONG = Arg("song", ArgKind.SONG)
_TEXT = Arg("text", ArgKind.TEXT, longest=_LONGEST_LYRICS)
_DRAFT = Arg("text", ArgKind.TEXT, required=True, longest=_LONGEST_LYRICS)
_METHOD = Arg("method", ArgKind.CHOICE, choices=("default", "paper"))
_ARTIST = Arg("artist", ArgKind.ARTIST)  # tells apart songs of one title

COMMANDS = (
    Command(
        "storyline", storyline, (_SONG, _TEXT, _ARTIST, ABOUT, _METHOD), one_of=("song", "text"), listing=True
    ),
    Command(
        "similar_storylines",
        similar_storylines,
        (_SONG, _TEXT, _ARTIST, _METHOD),
        one_of=("song", "text"),
        listing=True,
    ),
    Command(
        "next_stanza",
        next_stanza,
        (_DRAFT, ABOUT, _METHOD, Arg("bright", ArgKind.FLAG, filter=True)),
        listing=True,
    ),
    Command("arrange", arrange, (_DRAFT, _METHOD), listing=True),
)
