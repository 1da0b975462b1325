"""Tags for a novel, and novels for tags."""

from bot.core.command import Arg, ArgKind, Command
from bot.core.filters import EXCLUDE
from bot.features.novels.search import novel_search
from bot.features.novels.tags import novel_map, novel_tags
from engines.tags.paper import PATTERNS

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
        featured=True,
        more_like=("novel",),
        one_of=("novel", "text"),
        listing=True,
    ),
    Command(
        "novel_search",
        novel_search,
        (
            Arg("tags", ArgKind.TAGS, required=True),
            EXCLUDE,
            Arg("read", ArgKind.STATE),
            Arg("anchors", ArgKind.STATE),
            Arg("suggested", ArgKind.STATE),
        ),
        listing=True,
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
