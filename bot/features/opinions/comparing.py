"""`opinions` of two titles at once, such as "X or Y"."""

import re
from itertools import islice

from bot.core.reply import Item, Reply
from bot.features.opinions.findings import Findings
from bot.features.opinions.wording import point_name, verdict
from engines.opinions import Polarity, points, quotes

_BETWEEN = re.compile(r" (?:vs\.?|versus|or|and) |と|か", re.IGNORECASE)
_MOST_TRIED = 3  # places at which to part the query
_POINTS = 5


def comparison(whole: Findings) -> Reply | None:
    """None unless both sides of an "and" or "or" are things that have reviews."""
    turn, query = whole.turn, whole.query
    for mark in islice(_BETWEEN.finditer(query), _MOST_TRIED):
        names = [name.strip(" 、,") for name in (query[: mark.start()], query[mark.end() :])]
        both = [Findings.of(turn, name).narrowed() for name in names if len(name) > 1]
        if sum(each.is_reviewed for each in both) == 2 and any(each.found.is_name for each in both):
            items = tuple(map(_item, both, ("first", "second")))
            return Reply(turn.say("opinions.title", query=query), items=items)
    return None


def _item(findings: Findings, place: str) -> Item:
    turn, counts = findings.turn, findings.totals
    made = points(quotes(findings.model, findings.about))[:_POINTS]
    why = []
    for side in (Polarity.POSITIVE, Polarity.NEGATIVE):
        if named := [
            f"{point_name(turn, p.subject, p.side)} ×{len(p.reviews())}" for p in made if p.side is side
        ]:
            why.append(turn.say(f"opinions.point.{side.name.lower()}", point=turn.listed(named)))
    return Item(
        "result",
        place,
        verdict(turn, findings.query, counts),
        why="\n".join(why),
        score=round(counts[Polarity.POSITIVE] / sum(counts), 3),
        button=turn.again(findings.query, query=findings.query),
    )
