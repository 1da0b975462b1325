"""The usage analysis as plain data: what `--json` prints and the page shows."""

import itertools
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from bot.library.engines import ENGINES
from bot.library.library import Library
from bot.operations.report.feedback import feedback
from bot.operations.report.topics import topic_clicks
from engines.usage import measures
from engines.usage.events import Events, Mask
from storage.log import milliseconds
from storage.usage import Selection, Usage

Figures = dict[str, Any]

_ARTIST_PAGES = ("similar_artists", "artist_topics", "artist_songs")
_LISTS = ("similar_artists", "topic_artists", "novel_tags", "novel_search", "similar_books", "opinions")


def figures_of(
    library: Library,
    selection: Selection,
    zone: ZoneInfo,
    features: Mapping[str, str],
    lang: str,
    left_out: Sequence[str] = (),
) -> Figures:
    """`features` gives each command's feature; `left_out` names topics for the second correlation."""
    usage = Usage(library.home.log, selection)
    events = Events.of(usage.events())
    everything, answered = np.ones(len(events), bool), events.status.among({"ok"})
    platforms = {name: events.platform.among({name}) for name in sorted(events.platform.names)}
    commands = {name: events.command.among({name}) for name in events.command.names}
    areas = {area: events.command.among({c for c in features if features[c] == area}) for area in ENGINES}
    typed = events.via.among({"sentence", "slash"})
    figures: Figures = _plain(
        {
            "scope": _scope(selection, events, zone),
            "overall": measures.visits(events, everything),
            "platforms": {name: measures.visits(events, used) for name, used in platforms.items()},
            "months": _months(events, platforms, zone),
            "commands": [
                {
                    "command": name,
                    "requests": int(used.sum()),
                    "platforms": {platform: int((used & on).sum()) for platform, on in platforms.items()},
                    "latency_ms": measures.latency(events, used),
                }
                for name, used in sorted(commands.items(), key=lambda entry: (-entry[1].sum(), entry[0]))
            ],
            "topics": topic_clicks(usage, events, lang, left_out),
            **_journeys(events, answered),
            "feedback": feedback(library, usage, zone),
            "areas": {area: measures.visits(events, used) for area, used in areas.items() if used.any()},
            "click_through": {
                name: measures.click_through(events, commands[name] & answered)
                for name in _LISTS
                if name in commands
            },
            "paths": [{"from": a, "to": b, "share": share} for a, b, share in measures.paths(events)],
            "not_understood": measures.rate(
                (typed & events.command.among({"unknown"}) & events.status.among({"not_found"})).sum(),
                typed.sum(),
            ),
            "latency_ms": measures.latency(events, everything) if len(events) else None,
        }
    )
    return figures


def _scope(selection: Selection, events: Events, zone: ZoneInfo) -> Figures:
    ends = [events.time.min(), events.time.max()] if len(events) else []
    return {
        "timezone": zone.key,
        "days": [str(datetime.fromtimestamp(time / 1000, zone).date()) for time in ends],
        "platforms": selection.platforms,
        "workspaces": selection.workspaces,
        "includes_terminal": selection.terminal,
        "includes_sample": selection.sample,
    }


def _months(events: Events, platforms: dict[str, Mask], zone: ZoneInfo) -> list[Figures]:
    if not len(events):
        return []
    first, last = (
        datetime.fromtimestamp(time / 1000, zone) for time in (events.time.min(), events.time.max())
    )
    numbers = range(first.year * 12 + first.month - 1, last.year * 12 + last.month + 1)
    starts = [datetime(number // 12, number % 12 + 1, 1, tzinfo=zone) for number in numbers]
    months = []
    for start, end in itertools.pairwise(starts):
        so_far = events.time < milliseconds(end)
        within = so_far & (events.time >= milliseconds(start))
        months.append(
            {
                "month": f"{start:%Y-%m}",
                "members": measures.distinct(events.user[within]),
                "requests": int(within.sum()),
                "cumulative": int(so_far.sum()),
                "cumulative_by_platform": {name: int((so_far & on).sum()) for name, on in platforms.items()},
            }
        )
    return months


def _journeys(events: Events, answered: Mask) -> Figures:
    """Section 6.1.2 of the Lyric Jumper paper."""
    artist_pages = answered & events.command.among(_ARTIST_PAGES)
    # A name that needed a choice or a correction was still given by name.
    by_name = artist_pages & ((events.parent_id == 0) | events.child_of(~answered))
    from_topic = artist_pages & events.child_of(answered & events.command.among({"topic_artists"}))
    arrivals = (by_name | from_topic).sum()
    phrases = answered & events.command.among({"phrase"})
    lyrics = events.command.among({"lyrics"})
    return {
        "artist_reached": {
            "by_name": measures.rate(by_name.sum(), arrivals),
            "from_topic": measures.rate(from_topic.sum(), arrivals),
        },
        "lyrics_opened": {
            "after_push": measures.followed_by(events, phrases & events.child_of(phrases), lyrics),
            "after_any_phrase": measures.followed_by(events, phrases, lyrics),
        },
    }


def _plain(value: Any) -> Any:
    """Named tuples as dictionaries, all the way down."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {str(name): _plain(entry) for name, entry in value.items()}
    return [_plain(entry) for entry in value] if isinstance(value, list | tuple) else value
