"""From the books that match a request to those that suit the child."""

import statistics
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from bot.core.errors import Unanswerable
from bot.features.books.matching import Matches
from bot.library.books import ENGINE, book_of, current_guide, guide_to
from bot.searching import GOOD, WEAK, Found
from bot.turn import Turn
from engines.books import Guide, Wishes, same_tale
from engines.books.guide import SLEEPY
from engines.books.wishes import notes_asked, notes_named, notes_refused, occasions
from engines.vectors import top_k
from storage.rows import Work

_NOISE = 0.15  # of closeness: where nothing is close, a book below this is not even the nearest
_LOOSE_MATCH = -2.0  # so that no prior puts one before a real match
_CONSIDERED = 100  # where any book will do, those left out are counted among this many of the best
_ENOUGH = 3  # with fewer matches for the child's age, the easiest for older children follow
_SHORTER = 0.7
_AT_BEDTIME = ("lullaby", "sleepless")  # the search engine's needs


@dataclass(frozen=True)
class Choice:
    found: Found  # with the filters and the child's priors applied
    wishes: Wishes
    withheld: int  # real matches that were left out for their content notes
    too_old: int  # and for their age


def wishes_of(turn: Turn, matches: Matches) -> Wishes:
    args, words, liked = turn.args, matches.description, matches.book
    excluded = args.get("exclude", ())
    refused = notes_refused(words).union(*map(notes_named, excluded))
    fears = any("fright" in notes_asked(term) for term in excluded)  # "no ghosts" asks for nothing scary
    wanted = occasions(words) | ({"gentle"} if args.get("gentle") or fears else set())
    if not matches.is_plot and any(need.id in _AT_BEDTIME for need in matches.found.needs):
        wanted |= {"bedtime", "gentle"}
    return Wishes(
        age=args.get("age"),
        max_minutes=args.get("max_minutes"),
        picture_books_only=args.get("picture_books", False),
        occasions=wanted,
        asked=frozenset(notes_asked(words) - refused),
        refused=frozenset(refused),
        liked_pictures=book_of(liked).is_picture_book if liked else None,
        liked_notes=frozenset(guide_to(turn.library, liked).notes_at(0) if liked else ()),
        recalls=matches.is_plot and "age" not in args and "gentle" not in wanted,
    )


def guide_for(turn: Turn, ids: ArrayLike) -> Guide:
    """Rows in the order of `ids`. One that the model lacks has another book's id."""
    guide = current_guide(turn.library, turn.model(ENGINE))
    return guide[guide.rows_of(ids)]


def choose(turn: Turn, matches: Matches, wishes: Wishes) -> Choice:
    found = matches.found
    guide = guide_for(turn, found.ids)
    # A book that was added or edited since training has not been examined, so it is not offered.
    examined = (guide.ids == found.ids) & turn.alive(ENGINE, "books", found.ids)
    found = found.where(examined & ~np.isin(found.ids, turn.args.get("read", ())) & wishes.admits(guide))
    ruled_out = found.allowed & wishes.ruled_out(guide)
    found = replace(found, excluded=found.excluded | ruled_out).where(~ruled_out)
    too_old, withheld = wishes.too_old(guide), wishes.withheld(guide)
    closeness = np.ones_like(found.closeness) if matches.any_will_do else found.closeness
    if wishes.grieves:  # any story of a loss is something to a child who grieves
        closeness = np.maximum(closeness, WEAK)
    if "bedtime" in wishes.occasions:  # a real bedtime story need only touch on the subject
        sleepy = (guide.sleepiness >= SLEEPY) & (closeness >= WEAK)
        closeness = np.where(sleepy, 1, np.minimum(closeness, WEAK if matches.any_will_do else 1))
    if closeness.max() < WEAK and not (matches.is_plot or matches.is_example or "limit" in turn.args):
        found = found.where(closeness >= _NOISE)
    fitting = found.allowed & (closeness >= GOOD)
    if (fitting & ~too_old & ~withheld).sum() < _ENOUGH:
        too_old &= ~(fitting & wishes.within_reach(guide))
    if matches.any_will_do:
        best = top_k(np.where(found.allowed & ~too_old, found.scores, -np.inf), _CONSIDERED)
        fitting = found.allowed & np.isin(found.ids, found.ids[best])
    shown = withheld & fitting if turn.args.get("noted") and wishes.protects else ~withheld
    prior = wishes.prior(guide) + np.where(closeness >= GOOD, 0, _LOOSE_MATCH)
    return Choice(
        replace(found, closeness=closeness).where(shown & ~too_old).plus(prior),
        wishes,
        withheld=int((fitting & withheld & ~too_old).sum()),
        too_old=0 if matches.any_will_do else int((fitting & too_old).sum()),
    )


def one_edition_each(turn: Turn, ranked: list[Work], liked: Work | None) -> list[Work]:
    """Without the liked book's other editions, or a second edition of any tale."""
    works = [liked, *ranked] if liked else ranked
    is_repeat = np.zeros(len(works), bool)
    for shelf in turn.model(ENGINE).collection.shelves.values() if works else ():
        same = same_tale(shelf, [work.id for work in works], [work.title for work in works])
        is_repeat |= np.tril(same, -1).any(axis=1)
    return [work for work, repeats in zip(works, is_repeat, strict=True) if not repeats and work is not liked]


def shorter_limit(turn: Turn, shown: list[Work], liked: Work | None) -> float:
    """Well under the typical book on offer, the book asked about and any limit so far."""
    limits = [
        turn.args.get("max_minutes", 0),
        float(guide_to(turn.library, liked).minutes[0]) if liked else 0,
    ]
    minutes = guide_for(turn, [work.id for work in shown]).minutes
    if offered := minutes[minutes > 0].tolist():
        limits.append(statistics.median_high(offered))
    if not (known := [limit for limit in limits if limit > 0]):
        raise Unanswerable("not_found", "books.no_lengths" if shown else "books.none")
    limit: float = _SHORTER * min(known)
    return int(limit) or max(round(limit, 1), 0.1)
