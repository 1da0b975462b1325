"""From scores to the works that are shown."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from engines.search.model import Floats, Numbers
from engines.vectors import top_k

_PAGE = 5
_POOL = 300  # the best works, among which other authors are sought
_MOST_SACRIFICED = 1.0  # of score, to show another author


def diversify(
    scores: Floats, authors: Numbers, count: int, per_author: int = 2, editions: Numbers | None = None
) -> NDArray[np.intp]:
    """The rows of the best `count` finite scores, best first, with one row for each edition.

    An author who has `per_author` of the last five places waits, unless the next author is far worse.
    Author 0 is nobody. A longer list begins with the shorter one, so that pages do not overlap.
    """
    pool = np.flatnonzero(np.isfinite(scores))
    pool = pool[top_k(scores[pool], 2 * count + _POOL)]
    for keys in () if editions is None else editions.T:
        pool = pool[np.sort(np.unique(keys[pool], return_index=True)[1])]
    waiting = list(zip(pool.tolist(), scores[pool].tolist(), authors[pool].tolist(), strict=True))
    picked: list[tuple[int, float, int]] = []
    while waiting and len(picked) < count:
        recent = Counter(author for _, _, author in picked[1 - _PAGE :] if author)
        # The more places an author has had, the more is given up for another.
        least = waiting[0][1] - _MOST_SACRIFICED * (recent[waiting[0][2]] - per_author + 2)
        others = (
            place for place, (_, _, author) in enumerate(waiting[:_POOL]) if recent[author] < per_author
        )
        place = next(others, 0)
        picked.append(waiting.pop(place if place and waiting[place][1] >= least else 0))
    return np.array([row for row, _, _ in picked], np.intp)
