"""Tags for a novel, novels for a wish, and novels like a novel."""

from bot.core.command import Arg, ArgKind, Command
from bot.core.filters import ABOUT, AUTHOR, EXCLUDE, LANG, MAX_MINUTES
from bot.features.novels.search import novel_search, similar_novels
from bot.features.novels.tags import novel_map, novel_tags
from engines.tags.paper import PATTERNS

_FILTERS = (EXCLUDE, MAX_MINUTES, LANG, Arg("shorter", ArgKind.FLAG))

COMMANDS = (
    Command(
        "novel_tags",
        novel_tags,
        (
            Arg("novel", ArgKind.NOVEL),
            Arg("text", ArgKind.TEXT),
            Arg("method", ArgKind.CHOICE, choices=("default", "a", "b")),
            Arg("alpha", ArgKind.NUMBER, maximum=1),
            Arg("pattern", ArgKind.CHOICE, choices=tuple(PATTERNS)),
        ),
        one_of=("novel", "text"),
        listing=True,
    ),
    Command(
        "novel_search",
        novel_search,
        (
            ABOUT,
            Arg("tags", ArgKind.TAGS),
            AUTHOR,
            *_FILTERS,
            Arg("read", ArgKind.STATE),
            Arg("anchors", ArgKind.STATE),
            Arg("suggested", ArgKind.STATE),
        ),
        one_of=("about", "tags", "author", *(arg.name for arg in _FILTERS)),
        listing=True,
        featured=True,
    ),
    Command(
        "similar_novels",
        similar_novels,
        (
            Arg("novel", ArgKind.NOVEL),
            Arg("text", ArgKind.TEXT),
            Arg("author", ArgKind.AUTHOR),
            ABOUT,
            *_FILTERS,
        ),
        one_of=("novel", "text", "author"),
        listing=True,
        more_like=("novel",),
    ),
    Command(
        "novel_map",
        novel_map,
        (
            Arg("novel", ArgKind.NOVEL),
            Arg("suggested", ArgKind.STATE, required=True),
            Arg("points", ArgKind.STATE, required=True),
        ),
        hidden=True,
    ),
)
