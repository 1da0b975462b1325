"""The usage analysis as plain data: what `--json` prints and the page shows."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from bot.core.command import Command
from bot.core.locale import listed, say
from bot.core.query import UNKNOWN
from bot.library.engines import ENGINES
from bot.library.library import Library
from bot.operations.report import health
from bot.operations.report.actions import Advisor
from bot.operations.report.feedback import feedback
from bot.operations.report.topics import topic_clicks
from engines.usage import measures
from engines.usage.events import Events, Mask
from storage.log import milliseconds
from storage.usage import Selection, Usage

Figures = dict[str, Any]

_ARTIST_PAGES = ("similar_artists", "artist_topics", "artist_songs")
# Each filter's option, and the selection's fields without it.
_UNFILTERED: dict[str, dict[str, Any]] = {
    "since": {"since": None},
    "until": {"before": None},
    "platform": {"platforms": ()},
    "workspace": {"workspaces": ()},
    "terminal": {"terminal": True},
    "sample": {"sample": True},
}


def figures_of(
    library: Library,
    selection: Selection,
    zone: ZoneInfo,
    commands: Mapping[str, Command],
    lang: str,
    left_out: Sequence[str] = (),
) -> Figures:
    """`left_out` names topics for the second correlation."""
    usage = Usage(library.home.log, selection)
    events = Events.of(usage.events())
    everything, answered = np.ones(len(events), bool), events.status.among({"ok"})
    platforms = {name: events.platform.among({name}) for name in sorted(events.platform.names)}
    uses = {name: events.command.among({name}) for name in events.command.names}
    uses = dict(sorted(uses.items(), key=lambda entry: (-entry[1].sum(), entry[0])))
    areas = {
        area: events.command.among({name for name, command in commands.items() if command.feature == area})
        for area in ENGINES
    }
    typed = events.via.among({"sentence", "slash"})
    lost = typed & events.command.among({UNKNOWN}) & events.status.among({"not_found"})
    searches = health.searches(events, commands)
    figures: Figures = {
        "scope": _scope(selection, events, zone),
        "empty": None if len(events) else _why_empty(library, selection, lang),
        "overall": measures.visits(events, everything),
        "outcomes": {name: health.outcomes(events, used) for name, used in uses.items()},
        "recent": health.outcomes(events, health.recent(events)),
        "timeline": health.timeline(events, zone),
        "searches": searches,
        "platforms": {name: measures.visits(events, used) for name, used in platforms.items()},
        "months": _months(events, platforms, zone),
        "commands": [
            {
                "command": name,
                "requests": int(used.sum()),
                "platforms": {platform: int((used & on).sum()) for platform, on in platforms.items()},
                "latency_ms": measures.latency(events, used),
            }
            for name, used in uses.items()
        ],
        "topics": topic_clicks(library, usage, events, lang, zone, left_out),
        **_journeys(events, answered),
        "feedback": feedback(library, usage, zone),
        "areas": {area: measures.visits(events, used) for area, used in areas.items() if used.any()},
        "click_through": {name: measures.click_through(events, uses[name] & answered) for name in searches},
        "paths": [{"from": a, "to": b, "share": share} for a, b, share in measures.paths(events)],
        "not_understood": measures.rate(lost.sum(), typed.sum()),
        "latency_ms": measures.latency(events, everything),
    }
    figures["actions"] = Advisor(library, commands, lang).actions(usage, events, figures)
    return {name: _plain(value) for name, value in figures.items()}


def _why_empty(library: Library, selection: Selection, lang: str) -> str:
    """Names the fewest filters without which there would be something to report."""
    in_force = [name for name, fields in _UNFILTERED.items() if replace(selection, **fields) != selection]
    for size in range(1, len(in_force) + 1):
        for names in itertools.combinations(in_force, size):
            lifted = {field: value for name in names for field, value in _UNFILTERED[name].items()}
            if count := Usage(library.home.log, replace(selection, **lifted)).requests():
                causes = listed(lang, (say(lang, f"report.empty.{name}") for name in names))
                return say(lang, "report.empty.filtered", count=count, causes=causes)
    return say(lang, "report.empty.log")


def _scope(selection: Selection, events: Events, zone: ZoneInfo) -> Figures:
    return {
        "timezone": zone.key,
        "days": list(map(str, health.days_spanned(events, zone))),
        "platforms": selection.platforms,
        "workspaces": selection.workspaces,
        "includes_terminal": selection.terminal,
        "includes_sample": selection.sample,
    }


def _months(events: Events, platforms: dict[str, Mask], zone: ZoneInfo) -> list[Figures]:
    if not len(events):
        return []
    first, last = health.days_spanned(events, zone)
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
