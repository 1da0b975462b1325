"""From the books that match a request to those that suit the child."""

import statistics
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bot.core.errors import Unanswerable
from bot.library.books import ENGINE, book_of, current_guide, guide_to
from bot.searching import GOOD, WEAK, Found
from bot.turn import Turn
from engines.books import Guide, Wishes, same_tale
from engines.books.guide import select
from engines.books.wishes import notes_asked, notes_named, notes_refused, occasions
from engines.vectors import top_k
from storage.rows import Work

_LOOSE_MATCH = -2.0  # so that no prior puts one before a real match
_WORDS_OF_A_PLOT = 4
_CONSIDERED = 100  # where any book will do, those left out are counted among this many of the best
_PASSING_MENTION = 0.5  # of the best score
_SHORTER = 0.7
_WHOLE_MINUTES_FROM = 1


@dataclass(frozen=True)
class Choice:
    found: Found  # with the filters and the child's priors applied
    wishes: Wishes
    withheld: int  # real matches that were left out for their content notes
    too_old: int  # and for their age


def wishes_of(turn: Turn, found: Found, description: str, liked: Work | None) -> Wishes:
    args = turn.args
    excluded = args.get("exclude", ())
    refused = notes_refused(description).union(*map(notes_named, excluded))
    fears = any("fright" in notes_asked(term) for term in excluded)  # "no ghosts" asks for nothing scary
    is_detailed = found.description is not None and len(found.description.words) >= _WORDS_OF_A_PLOT
    return Wishes(
        age=args.get("age"),
        max_minutes=args.get("max_minutes"),
        picture_books_only=args.get("picture_books", False),
        occasions=occasions(description) | ({"gentle"} if args.get("gentle") or fears else set()),
        asked=frozenset(notes_asked(description) - refused),
        refused=frozenset(refused),
        liked_pictures=book_of(liked).is_picture_book if liked else None,
        liked_notes=frozenset(guide_to(turn.library, liked).notes_at(0) if liked else ()),
        recalls=is_detailed and "age" not in args and "gentle" not in occasions(description),
    )


def excluded_words(turn: Turn) -> list[str]:
    """The terms of `exclude` that are not content notes."""
    return [term for term in turn.args.get("exclude", ()) if not notes_named(term)]


def guide_for(turn: Turn, ids: NDArray[np.int64]) -> Guide:
    """Rows in the order of `ids`. One that the model lacks has another book's id."""
    guide = current_guide(turn.library, turn.model(ENGINE))
    return select(guide, guide.rows_of(ids))


def choose(turn: Turn, found: Found, wishes: Wishes, any_will_do: bool) -> Choice:
    guide = guide_for(turn, found.ids)
    # A book that was added or edited since training has not been examined, so it is not offered.
    examined = (guide.ids == found.ids) & turn.alive(ENGINE, "books", found.ids)
    unread = ~np.isin(found.ids, turn.args.get("read", ()))
    found = found.where(examined & unread & ~wishes.wrong_form(guide) & ~wishes.too_long(guide))
    ruled_out = found.allowed & wishes.ruled_out(guide)
    found = replace(found, excluded=found.excluded | ruled_out).where(~ruled_out)
    found = found.where(~wishes.beside_the_point(guide))
    # Any story of a loss is something to a child who grieves.
    closeness = np.maximum(found.closeness, WEAK) if wishes.grieves else found.closeness
    too_old, withheld, prior = wishes.too_old(guide), wishes.withheld(guide), wishes.prior(guide)
    if found.description and not (any_will_do or wishes.recalls):
        # Beside books that are about the subject, one that scores far less only mentions it.
        mentions = found.scores < _PASSING_MENTION * found.scores[found.allowed].max(initial=0)
        closeness = np.where(mentions, np.minimum(closeness, WEAK), closeness)
    matches = found.allowed & (closeness >= GOOD)
    if any_will_do:
        closeness = np.ones_like(closeness)
        best = top_k(np.where(found.allowed & ~too_old, found.scores, -np.inf), _CONSIDERED)
        matches = found.allowed & np.isin(found.ids, found.ids[best])
    shown = withheld & matches if turn.args.get("noted") and wishes.protects else ~withheld
    prior += np.where(closeness >= GOOD, 0, _LOOSE_MATCH)
    return Choice(
        replace(found, closeness=closeness).where(shown & ~too_old).plus(prior),
        wishes,
        withheld=int((matches & withheld & ~too_old).sum()),
        too_old=0 if any_will_do else int((matches & too_old).sum()),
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
    minutes = guide_for(
        turn, np.array([*(work.id for work in shown), liked.id if liked else 0])
    ).minutes.tolist()
    lengths = [turn.args.get("max_minutes", 0), minutes[-1] if liked else 0]
    if offered := [length for length in minutes[:-1] if length > 0]:
        lengths.append(statistics.median_high(offered))
    if not (known := [length for length in lengths if length > 0]):
        raise Unanswerable("not_found", "books.no_lengths" if shown else "books.none")
    limit: float = _SHORTER * min(known)
    return int(limit) if limit >= _WHOLE_MINUTES_FROM else max(round(limit, 1), 0.1)
