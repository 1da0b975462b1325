"""`opinions` of two titles at once, such as "X or Y"."""

import re

import numpy as np

from bot.core.reply import Item, Reply
from bot.features.opinions.findings import Findings
from bot.features.opinions.wording import point_name, polarity_name
from engines.opinions import GENERAL, Polarity, points

_BETWEEN = re.compile(r" (?:vs\.?|versus|or|and) |と|か", re.IGNORECASE)
_MOST_TRIED = 3  # places at which to part the query
_POINTS = 3  # of each side


def comparison(whole: Findings) -> Reply | None:
    """None unless both sides of an "and" or "or" are things that have reviews."""
    turn, query = whole.turn, whole.query
    for mark in list(_BETWEEN.finditer(query))[:_MOST_TRIED]:
        names = [name.strip(" 、,") for name in (query[: mark.start()], query[mark.end() :])]
        both = [Findings.of(turn, name, None, "") for name in names if len(name) > 1]
        if (
            len(both) == 2
            and all(each.is_reviewed for each in both)
            and any(each.found.is_title for each in both)
        ):
            return Reply(
                turn.say("opinions.title", query=query), items=tuple(map(_item, both, ("first", "second")))
            )
    return None


def _item(findings: Findings, place: str) -> Item:
    turn, about = findings.turn, findings.about
    counts = np.sum([findings.counts(lang, rows) for lang, rows in about.items()], axis=0).tolist()
    shares = (
        turn.say("opinions.share", polarity=polarity_name(turn, side), count=n)
        for side, n in enumerate(counts)
        if n
    )
    made, why = [point for point in points(findings.model, about) if point.subject != GENERAL], []
    for side in (Polarity.POSITIVE, Polarity.NEGATIVE):
        named = [f"{point_name(turn, p)} ×{len(p.quotes)}" for p in made if p.side is side][:_POINTS]
        if named:
            why.append(turn.say(f"opinions.point.{side.name.lower()}", point=turn.listed(named)))
    return Item(
        "result",
        place,
        findings.query,
        why="\n".join(why),
        detail=turn.say("opinions.split", count=sum(counts), split=turn.listed(shares))
        if sum(counts) > 1
        else turn.listed(shares),
        score=round(counts[Polarity.POSITIVE] / sum(counts), 3),
        button=turn.again(findings.query, query=findings.query),
    )
