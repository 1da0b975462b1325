"""Whether the bot is working, and whether members find things."""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from bot.core.command import Command
from engines.usage import measures
from engines.usage.events import Events, Mask
from storage.log import milliseconds

FAILURES = ("unavailable", "error", "refused")

_RECENT_MS = 7 * 24 * 3600 * 1000  # before the last request
_MOST_PERIODS = 14
_PERIOD_DAYS = (1, 2, 7, 14, 28, 91, 364)


def day_of(milliseconds: float, zone: ZoneInfo) -> date:
    return datetime.fromtimestamp(milliseconds / 1000, zone).date()


def days_spanned(events: Events, zone: ZoneInfo) -> list[date]:
    """The first and the last, or none."""
    return [day_of(time, zone) for time in (events.time.min(), events.time.max())] if len(events) else []


def recent(events: Events) -> Mask:
    return events.time > int(events.time.max(initial=0)) - _RECENT_MS


def outcomes(events: Events, requests: Mask) -> dict[str, int]:
    counts = np.bincount(events.status.codes[requests], minlength=len(events.status.names))
    return {status: int(count) for status, count in zip(events.status.names, counts, strict=True) if count}


def timeline(events: Events, zone: ZoneInfo) -> list[dict[str, Any]]:
    """Outcomes and response times in a few equal periods, the last of which ends with the last day."""
    if not len(events):
        return []
    first, last = days_spanned(events, zone)
    span = (last - first).days + 1
    days = next((days for days in _PERIOD_DAYS if days * _MOST_PERIODS >= span), _PERIOD_DAYS[-1])
    periods = []
    for back in reversed(range(0, span, days)):
        end = last - timedelta(back)
        start = max(first, end - timedelta(days - 1))
        since, before = (
            milliseconds(datetime.combine(day, time(), zone)) for day in (start, end + timedelta(1))
        )
        within = (since <= events.time) & (events.time < before)
        periods.append(
            {
                "days": [str(start), str(end)],
                "requests": int(within.sum()),
                "outcomes": outcomes(events, within),
                "latency_ms": measures.latency(events, within),
            }
        )
    return periods


def searches(events: Events, commands: Mapping[str, Command]) -> dict[str, dict[str, Any]]:
    """For each command that lists what it finds, the busiest first. A further page is no search."""
    ran = events.status.among({"ok", "not_found"}) & (events.first_shown <= 1)
    nothing = events.status.among({"not_found"}) | events.match.among({"none"})
    weak = events.match.among({"weak"}) & ~nothing
    typed_afresh = events.via.among({"sentence", "slash"}) & (events.parent_id == 0)
    rephrased = measures.repeated_at_once(events, typed_afresh)
    # Paging and dropping a filter are clicks too, but on no result.
    opens_a_result = (events.position > 0) | (events.command.codes != events.command.codes[events.parent])
    found = {}
    for name, command in commands.items():
        asked = ran & events.command.among({name})
        is_search = command.listing and command.args and not (command.hidden or command.private)
        if is_search and (count := asked.sum()):
            found[name] = {
                "nothing": measures.rate((asked & nothing).sum(), count),
                "weak": measures.rate((asked & weak).sum(), count),
                "rephrased": measures.rate((asked & rephrased).sum(), count),
                "clicked": measures.followed_by(events, asked, opens_a_result),
            }
    return dict(sorted(found.items(), key=lambda entry: -entry[1]["nothing"].of))
