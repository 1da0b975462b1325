"""What members said: section 6.2 of the Lyric Jumper paper."""

from collections import Counter
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from bot.library.engines import ENGINES
from bot.library.library import Library
from engines.usage.measures import rate
from storage.usage import Usage


def feedback(library: Library, usage: Usage, zone: ZoneInfo) -> dict[str, Any]:
    thumbs: dict[tuple[str, int | None], str] = {}  # a member's last word on a reply is the one that counts
    comments = []
    flaggers: dict[tuple[int, str], set[str]] = {}
    for command, time, user, args in usage.args_of("feedback", "flag_topic"):
        if command == "flag_topic":
            flaggers.setdefault((args["work"], args["topic"]), set()).add(user)
        elif "thumb" in args:
            thumbs[user, args.get("subject")] = args["thumb"]
            if "comment" in args:
                day = str(datetime.fromtimestamp(time / 1000, zone).date())
                comments.append({"day": day, "thumb": args["thumb"], "text": args["comment"]})
    classifier = library.model_or_none(ENGINES["opinions"]) if comments else None
    for comment in comments:
        positive = classifier and classifier.positive_probability(
            comment["text"], classifier.language_of(comment["text"])
        )
        comment["polarity"] = (
            "unclassified" if positive is None else "positive" if positive > 0.5 else "negative"
        )
    return {
        "thumbs_up": rate(Counter(thumbs.values())["up"], len(thumbs)),
        "polarities": dict(Counter(comment["polarity"] for comment in comments)),
        "comments": comments[::-1],
        "flags": _flags(library, flaggers),
    }


def _flags(library: Library, flaggers: dict[tuple[int, str], set[str]]) -> list[dict[str, Any]]:
    songs = library.catalogue.works_by_id(work for work, _ in flaggers)
    flags = [
        {"song": songs[work].title, "artist": songs[work].creator, "topic": topic, "members": len(members)}
        for (work, topic), members in flaggers.items()
        if work in songs
    ]
    return sorted(flags, key=lambda flag: flag["members"], reverse=True)
