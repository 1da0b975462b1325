"""The figures of the usage analysis."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engines.usage.events import Events, Integers, Mask

_Z_95 = 1.959964
_DEEPEST_POSITION = 10
_AT_ONCE_MS = 60_000


class Rate(NamedTuple):
    """A share with Wilson's 95% interval; None where there is nothing to divide by."""

    hits: int
    of: int
    rate: float | None
    low: float | None
    high: float | None


def rate(hits: int, of: int) -> Rate:
    hits, of = int(hits), int(of)
    if not of:
        return Rate(0, 0, None, None, None)
    centre = (hits + _Z_95**2 / 2) / (of + _Z_95**2)
    reach = _Z_95 * math.sqrt(hits * (of - hits) / of + _Z_95**2 / 4) / (of + _Z_95**2)
    return Rate(hits, of, hits / of, max(0.0, centre - reach), min(1.0, centre + reach))


def distinct(values: Integers) -> int:
    return int(np.count_nonzero(np.bincount(values)))


def position_effect(positions: Sequence[float], clicks: Sequence[float]) -> float | None:
    """Spearman's correlation of place in a list with rank by clicks: 1 when higher always means more."""
    if len(set(positions)) < 3 or len(set(clicks)) < 2:
        return None
    return float(-np.corrcoef(_ranks(positions), _ranks(clicks))[0, 1])


def _ranks(values: Sequence[float]) -> Integers:
    """Doubled, so that ties share a whole number. Importing scipy's takes half a second."""
    ordered = np.sort(values)
    return np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")


def followed_by(events: Events, replies: Mask, clicks: Mask) -> Rate:
    """How many of the replies led to at least one of the clicks."""
    return rate(distinct(events.parent[clicks & events.child_of(replies)]), replies.sum())


def repeated_at_once(events: Events, fresh: Mask) -> Mask:
    """The requests whose member's next one, within a minute, was one of `fresh` with the same command."""
    this, following = events.by_member[:-1], events.by_member[1:]
    repeated = np.zeros(len(events), bool)
    repeated[this] = (
        fresh[following]
        & (events.user[this] == events.user[following])
        & (events.command.codes[this] == events.command.codes[following])
        & (events.time[following] - events.time[this] <= _AT_ONCE_MS)
    )
    return repeated


def click_through(events: Events, replies: Mask) -> dict[int, Rate]:
    """For each position: of the replies that showed an item there, those in which it was chosen."""
    first, end = events.first_shown[replies], (events.first_shown + events.shown)[replies]
    clicks = events.child_of(replies)
    parents, positions = events.parent[clicks], events.position[clicks]
    rates = {
        position: rate(
            len(np.unique(parents[positions == position])), ((first <= position) & (position < end)).sum()
        )
        for position in range(1, _DEEPEST_POSITION + 1)
    }
    return {position: found for position, found in rates.items() if found.of}


class Visits(NamedTuple):
    requests: int
    members: int
    visits: int
    returned: Rate  # members with two such visits or more


def visits(events: Events, requests: Mask) -> Visits:
    """Of the visits that hold one of these requests."""
    member_of_visit = np.full(len(events), -1)
    member_of_visit[events.visit[requests]] = events.user[requests]
    per_member = np.bincount(member_of_visit[member_of_visit >= 0])
    members = int(np.count_nonzero(per_member))
    return Visits(int(requests.sum()), members, int(per_member.sum()), rate((per_member > 1).sum(), members))


def paths(events: Events) -> list[tuple[str, str, Rate]]:
    """Which command follows which within a visit, as a share of the steps from the first; commonest first."""
    order, names = events.by_member, events.command.names
    commands = events.command.codes[order]
    steps = (commands[:-1] * len(names) + commands[1:])[np.diff(events.visit[order]) == 0]
    counts = np.bincount(steps, minlength=len(names) ** 2).reshape(len(names), len(names))
    found = [(names[a], names[b], rate(counts[a, b], counts[a].sum())) for a, b in np.argwhere(counts)]
    return sorted(found, key=lambda path: (-path[2].hits, path[:2]))


def latency(events: Events, requests: Mask) -> dict[str, float] | None:
    """In milliseconds."""
    if not len(times := events.latency[requests]):
        return None
    median, p95, p99 = np.percentile(times, (50, 95, 99)).tolist()
    return {"mean": float(times.mean()), "median": median, "p95": p95, "p99": p99}
