"""Tells the reviews of a name from those that only mention it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.opinions.index import Pattern, Rows
from engines.opinions.model import Shelf
from engines.opinions.names import bears, title_key, title_keys
from engines.text.analyser import analyse
from engines.text.script import has_japanese
from engines.text.tokens import Pos

_OPENING = 20  # tokens: the headline and first words, where a review names its subject
# After these a name is a yardstick, and not the review's subject.
_COMPARING = ("like", "than", "next", "no", "not", "unlike", "since", "after", "meets", "wie", "als", "kein")
_COMPARED = ("よう", "みたい", "っぽい", "より", "方", "「")  # and so it is before these
_BEFORE_A_MAKER = ("by", "von")
_AFTER_A_MAKER = ("の", "さん")
# An item is taken to be a name's if its reviews use the name this often. A use counts once more for each of:
# being in the opening, being in the headline, and naming a maker.
_USES = 3
_TITLE_SHARE = 0.3  # of the reviews that use a name; where fewer are of items that have it, it is a maker's


class Attribution(NamedTuple):
    rows: Rows  # every review that has the name
    named: Rows  # those whose item has it
    inferred: Rows  # and those that are of it by their own words


def attribute(
    shelf: Shelf, names: Sequence[str], patterns: Sequence[Pattern], places: NDArray[np.int64]
) -> Attribution:
    """`places` are where the names' `patterns` start in the shelf's index."""
    index, keys = shelf.index, {title_key(name) for name in names}
    rows, line_ends = index.texts_at(places), index.places_of("\n")
    item_ends = np.searchsorted(line_ends, index.offsets[rows].astype(np.uint32))
    lines = np.searchsorted(line_ends, places.astype(np.uint32)) - item_ends  # 0 is the item's
    matched, which = np.unique(rows, return_inverse=True)
    named = np.unique(rows[lines == 0])
    is_title = any(bears(shelf.items[row], keys) for row in named)
    # Where "Titanic" is there, "Raise the Titanic" is another work; "Titanic 2" is of the series.
    # But where most items only hold the name, it is a series' or a subject's.
    of_the_series = np.array([bears(shelf.items[row], keys, keys) for row in named], bool)
    if is_title and 2 * of_the_series.sum() >= len(named):
        named = named[of_the_series]
    if len(named) > _TITLE_SHARE * len(matched):
        return Attribution(matched, named, named[:0])
    in_opening = places - line_ends[item_ends] <= _OPENING
    makes = index.stands_at(places - 1, _BEFORE_A_MAKER)
    compares = index.stands_at(places - 1, _COMPARING) | index.stands_at(places - 2, _COMPARING)
    for ends in (places + length for length in {len(pattern.slots) for pattern in patterns}):
        makes |= index.stands_at(ends, _AFTER_A_MAKER)
        compares |= index.stands_at(ends, _COMPARED) | index.stands_at(ends + 1, _COMPARED)
    is_name = not keys.isdisjoint(shelf.names.keys) or any(
        token.pos is Pos.PROPER for name in filter(has_japanese, names) for token in analyse(name, "ja")
    )
    weights = (1 + in_opening + (in_opening & (lines == 1)) + (makes & is_name)) * (~compares & (lines > 0))
    uses, in_full = np.bincount(which, weights), np.bincount(which)
    in_short = _short_uses(shelf, patterns, matched, in_full)
    # One that opens without it, and uses another name more, dwells on someone else.
    is_own = (np.bincount(which, in_opening) > 0) | (in_full + in_short >= shelf.name_uses[matched])
    uses = (uses + in_short) * ((uses > 0) & is_own)
    # The reviewers of one item speak together of who made it.
    items = [(is_name and title_keys(shelf.items[row])[0]) or str(row) for row in matched]
    item_numbers = np.unique(items, return_inverse=True)[1]
    dwelling = (uses > 0) & (np.bincount(item_numbers, uses)[item_numbers] >= _USES)
    return Attribution(matched, named, np.setdiff1d(matched[dwelling], named))


def _short_uses(shelf: Shelf, patterns: Sequence[Pattern], rows: Rows, in_full: Rows) -> Rows:
    """How often these reviews go on to use a name's rarest word alone, as "Potter" after "Harry Potter"."""
    index, uses = shelf.index, np.zeros(len(rows), np.intp)
    for pattern in patterns:
        rarest = min((index.occurrences(Pattern([slot])) for slot in pattern.slots), key=len)
        uses = np.maximum(uses, np.bincount(index.texts_at(rarest), minlength=len(shelf.ids))[rows] - in_full)
    return uses
