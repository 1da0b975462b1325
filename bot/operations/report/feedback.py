"""What members said of the answers: section 6.2 of the Lyric Jumper paper."""

from collections import Counter
from typing import Any
from zoneinfo import ZoneInfo

from bot.library.library import Library
from bot.operations import notes
from bot.operations.report.health import day_of
from engines.usage.measures import rate
from storage import corrections
from storage.usage import Usage

# The member's own thumb decides, since a classifier takes a polite complaint for praise.
_POLARITIES = {"up": "positive", "down": "negative"}


def feedback(library: Library, usage: Usage, zone: ZoneInfo) -> dict[str, Any]:
    thumbs: dict[tuple[str, int | None], tuple[str, str | None]] = {}  # the last word on a reply counts
    comments = []
    for time, user, args, command in usage.ratings():
        thumbs[user, args.get("subject")] = args["thumb"], command
        if "comment" in args:
            comments.append(
                {
                    "day": str(day_of(time, zone)),
                    "thumb": args["thumb"],
                    "text": args["comment"],
                    "command": command,
                    "polarity": _POLARITIES[args["thumb"]],
                }
            )
    counts = Counter(thumbs.values())
    rated = sorted(
        {command for _, command in counts if command}, key=lambda name: (-counts["down", name], name)
    )
    return {
        "thumbs_up": rate(sum(thumb == "up" for thumb, _ in thumbs.values()), len(thumbs)),
        "commands": {name: {"up": counts["up", name], "down": counts["down", name]} for name in rated},
        "polarities": dict(Counter(comment["polarity"] for comment in comments)),
        "comments": comments[::-1],
        "note_flags": len(notes.open_flags(library).rows),
        "flags": [
            {"song": song.title, "artist": song.creator, "topic": flag.topic, "members": flag.members}
            for flag, song in corrections.open_flags(library.home.log, library.catalogue)
        ],
    }
