"""Clicks on the list of topics: figure 8 of the Lyric Jumper paper."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from zoneinfo import ZoneInfo

from bot.core.errors import OperatorError
from bot.core.locale import LANGUAGES
from bot.library.library import Library
from bot.operations.report.health import day_of
from bot.operations.topics import overview
from engines.usage import measures
from engines.usage.events import Events
from storage.usage import Listing, Usage

# With less, one member's whim would set the ranks.
_FEWEST_CLICKS = 20
_FEWEST_SHOWINGS = 10


@dataclass(eq=False)
class _Topic:
    id: str = ""
    label: str = ""
    names: set[str] = field(default_factory=set)  # whatever `--without-topic` may call it
    showings: int = 0
    positions: int = 0  # summed over its showings
    clicks: int = 0
    lists_clicked: set[int] = field(default_factory=set)
    first: float = float("inf")
    last: int = 0
    models: set[str] = field(default_factory=set)

    @property
    def position(self) -> float:
        return self.positions / self.showings

    @property
    def rate(self) -> measures.Rate:
        return measures.rate(len(self.lists_clicked), self.showings)


def topic_clicks(
    library: Library, usage: Usage, events: Events, lang: str, zone: ZoneInfo, left_out: Sequence[str]
) -> dict[str, Any]:
    listings = usage.listings("topics")
    topic_at = _topics_by_place(listings, lang)
    names = _names_in(library, lang) if any(listing.lang != lang for listing in listings) else {}
    for named in topic_at.values():
        named.label = names.get((named.id, named.label), named.label)
        named.names.add(named.label.casefold())
    listing_of = {row: number for number, listing in enumerate(listings) for row in listing.rows}
    chosen = events.child_of(events.command.among({"topics"})) & (events.position > 0)
    parents, positions = events.parent_id[chosen].tolist(), events.position[chosen].tolist()
    for parent, position in zip(parents, positions, strict=True):
        if topic := topic_at.get((listing_of.get(parent, -1), position)):
            topic.clicks += 1
            topic.lists_clicked.add(parent)

    topics = sorted(dict.fromkeys(topic_at.values()), key=lambda topic: topic.position)
    if absent := [name for name in left_out if not any(name.casefold() in topic.names for topic in topics)]:
        raise OperatorError(f"No list of topics in this part of the log shows {', '.join(absent)}.")
    kept = [topic for topic in topics if not topic.names & {name.casefold() for name in left_out}]
    clicks, labels = sum(topic.clicks for topic in topics), Counter(topic.label for topic in topics)
    return {
        "clicks": [
            {
                "id": topic.id,
                "label": topic.label if labels[topic.label] == 1 else f"{topic.label} ({topic.id})",
                "position": topic.position,
                "share": measures.rate(topic.clicks, clicks),
                "chosen": topic.rate,
                "days": [str(day_of(time, zone)) for time in (topic.first, topic.last)],
                "current": listings[-1].model in topic.models,
            }
            for topic in topics
        ],
        "spearman": _correlation(topics),
        "left_out": [topic.label for topic in topics if topic not in kept],
        "spearman_without": _correlation(kept) if left_out else None,
    }


def _names_in(library: Library, lang: str) -> dict[tuple[str, str], str]:
    """Today's topics, by their id and the name that a member saw in either language."""
    try:
        rows = overview(library)[0].rows
    except OperatorError:  # there is no model
        return {}
    named = {str(row[0]): dict(zip(LANGUAGES, map(str, row[1:]), strict=False)) for row in rows}
    return {(topic, seen): names[lang] for topic, names in named.items() for seen in names.values()}


def _topics_by_place(listings: list[Listing], lang: str) -> dict[tuple[int, int], _Topic]:
    """The topic at each position of each listing.

    An id names one topic only within one model, and a name in one language only. So showings are of the same
    topic where they share a model and an id, or the songs' language and a name.
    """
    from scipy.cluster.hierarchy import DisjointSet

    same, showings = DisjointSet(), []
    # Later lists, and lists in the report's language, have the last word on a topic's name.
    for number, listing in sorted(enumerate(listings), key=lambda entry: entry[1].lang == lang):
        for item in json.loads(listing.shown):
            by_id, by_name = ("id", listing.model, item["id"]), ("name", item["id"][:2], item["label"])
            same.add(by_id)
            same.add(by_name)
            same.merge(by_id, by_name)
            showings.append((number, listing, item, by_id))
    topics: dict[object, _Topic] = {}
    places = {}
    for number, listing, item, key in showings:
        topic = places[number, item["position"]] = topics.setdefault(same[key], _Topic())
        topic.id, topic.label = item["id"], item["label"]
        topic.names |= {item["id"].casefold(), item["label"].casefold()}
        topic.showings += len(listing.rows)
        topic.positions += len(listing.rows) * item["position"]
        topic.first, topic.last = min(topic.first, listing.first), max(topic.last, listing.last)
        topic.models.add(listing.model)
    return places


def _correlation(topics: list[_Topic]) -> dict[str, Any]:
    compared = [topic for topic in topics if topic.showings >= _FEWEST_SHOWINGS]
    clicks = sum(topic.clicks for topic in compared)
    rates = [len(topic.lists_clicked) / topic.showings for topic in compared]
    rho = measures.position_effect([topic.position for topic in compared], rates)
    return {"rho": rho if clicks >= _FEWEST_CLICKS else None, "topics": len(compared), "clicks": clicks}
