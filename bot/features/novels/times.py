"""Reading times in a search, where many novels may be held only as an opening or a summary."""

import math

import numpy as np
from numpy.typing import NDArray

from bot.core.filters import MAX_MINUTES
from bot.core.reply import Line
from bot.features.novels.leanings import by_work, has_form
from bot.features.novels.results import NOVELS
from bot.library.novels import ENGINE, reading_time
from bot.searching import GOOD, Found
from bot.turn import Turn
from engines.tags import Form
from storage.rows import Work

_SHORTER = 0.7  # of the time that the novels shown would take
_WHOLE_MINUTES = 4  # a longer limit is rounded up to a minute
_SURELY_SHORT = 1.0  # added to the score of a novel known to fit a time, beside those that only might
_BEYOND_AN_OPENING = 1.3  # times its opening, that a work takes at the very least
_ENOUGH_MATCHES = 3
_FEW_WHOLE = 0.2  # of the novels: among so few, a wish would hardly be met


def in_time(
    turn: Turn, found: Found, minutes: float | None, shorter: bool, liked: Work | str
) -> tuple[Turn, Found, tuple[Line, ...]]:
    """The turn with the limit in force, the novels that may be shown, and what must be said of them."""
    model = turn.model(ENGINE)
    whole, short = by_work(model.tags, found, model.times[1]), _short_stories(turn, found)
    if shorter and not minutes and whole.mean() < _FEW_WHOLE and short.any():
        return turn, found.where(whole | short), (Line(turn.say("novels.called_short")),)
    within, notes = _within(turn, found, minutes) if minutes else (found, ())
    if not shorter:
        return turn, within, notes
    limit = _shorter_limit(turn, within, minutes, liked)
    tighter, its_notes = _within(turn, found, limit) if limit else (found, ())
    if not limit or not tighter.allowed.any() or (within.verdict == "good" and tighter.verdict != "good"):
        why = Line(turn.say("novels.none_shorter" if limit else "novels.no_lengths"))
        return turn.with_args(shorter=None), within, (why, *notes)
    # Buttons carry the limit itself, so that each "shorter" goes on from the last.
    return turn.with_args(max_minutes=limit, shorter=None), tighter, its_notes


def _within(turn: Turn, found: Found, limit: float) -> tuple[Found, tuple[Line, ...]]:
    """The novels known to fit the time; if few of those match, also those whose length is not known."""
    model = turn.model(ENGINE)
    minutes, whole = (by_work(model.tags, found, by_row) for by_row in model.times)
    might_fit = np.where(whole, 1, _BEYOND_AN_OPENING) * minutes <= limit
    matches = found.allowed & might_fit & (found.closeness >= GOOD)
    if (matches & whole).sum() >= min(_ENOUGH_MATCHES, int(matches.sum())):
        unknown = int(np.count_nonzero(found.allowed & might_fit & ~whole))
        left_out = (Line(turn.say("novels.unknown_left_out", count=unknown)),) if unknown else ()
        return found.where(might_fit & whole), left_out
    short = found.where(might_fit & (whole | _short_stories(turn, found)))
    shown = short if short.verdict == "good" else found.where(might_fit)
    return shown.plus(_SURELY_SHORT * whole), (Line(turn.say("novels.unknown_shown")),)


def _short_stories(turn: Turn, found: Found) -> NDArray[np.bool_]:
    """Each story of a collection is short too."""
    return has_form(turn.model(ENGINE).tags, found, Form.SHORT)


def _shorter_limit(turn: Turn, found: Found, limit: float | None, liked: Work | str) -> float | None:
    """Less than the novel liked, or those that would be shown. A whole text is shorter than a cut one."""
    if isinstance(liked, Work) and not limit:
        compared = [liked]
    else:
        compared = list(turn.library.catalogue.works_by_id(hit.id for hit in found.top(NOVELS)).values())
    times = [reading_time(turn.model(ENGINE), work) for work in compared]
    minutes = [_SHORTER * time.minutes if time.whole else time.minutes for time in times if time.minutes]
    if not minutes:
        return limit
    shorter = min(float(np.median(minutes)), _SHORTER * (limit or math.inf))
    return math.ceil(shorter) if shorter > _WHOLE_MINUTES else max(round(shorter, 1), MAX_MINUTES.minimum)
