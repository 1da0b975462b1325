"""Clicks on the list of topics: figure 8 of the Lyric Jumper paper."""

import functools
import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from bot.core.errors import OperatorError
from engines.usage import measures
from engines.usage.events import Events
from storage.usage import Usage


def topic_clicks(usage: Usage, events: Events, lang: str, left_out: Sequence[str]) -> dict[str, Any]:
    lists = usage.shown_by("topics")
    items_of = functools.cache(lambda shown: {item["position"]: item for item in json.loads(shown)})
    showings, positions, labels = Counter[str](), Counter[str](), dict[str, str]()
    names: dict[str, set[str]] = {}
    # Later lists, and lists in the report's language, have the last word on a topic's name.
    kinds = Counter((language == lang, shown) for _, language, shown in lists)
    for (_, shown), times in sorted(kinds.items(), key=lambda kind: kind[0][0]):
        for position, item in items_of(shown).items():
            showings[item["id"]] += times
            positions[item["id"]] += times * position
            labels[item["id"]] = item["label"]
            for name in (item["id"], item["label"]):
                names.setdefault(name.casefold(), set()).add(item["id"])
    if absent := [name for name in left_out if name.casefold() not in names]:
        raise OperatorError(f"No list of topics in this part of the log shows {', '.join(absent)}.")

    shown_in = {number: shown for number, _, shown in lists}
    chosen = events.child_of(events.command.among({"topics"})) & (events.position > 0)
    choices = zip(events.parent_id[chosen].tolist(), events.position[chosen].tolist(), strict=True)
    clicks = Counter(items_of(shown_in[parent])[at]["id"] for parent, at in choices if parent in shown_in)
    mean_position = {topic: positions[topic] / showings[topic] for topic in showings}
    topics = sorted(showings, key=mean_position.__getitem__)
    excluded = {topic for name in left_out for topic in names[name.casefold()]}

    def correlation(among: list[str]) -> dict[str, Any]:
        rho = measures.position_effect([mean_position[t] for t in among], [clicks[t] for t in among])
        return {"rho": rho, "topics": len(among)}

    return {
        "clicks": [
            {
                "id": t,
                "label": labels[t],
                "position": mean_position[t],
                "share": measures.rate(clicks[t], clicks.total()),
            }
            for t in topics
        ],
        "spearman": correlation(topics),
        "left_out": [labels[topic] for topic in topics if topic in excluded],
        "spearman_without": correlation([t for t in topics if t not in excluded]) if excluded else None,
    }
