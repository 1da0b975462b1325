"""Best-first search of a graph index."""

import numpy as np
from numba import njit

from engines.books.sparse import Floats, Ints


@njit(cache=True, nogil=True, fastmath=True)
def best_first(
    vectors: tuple[Ints, Ints, Floats], links: tuple[Ints, Ints], query: Floats, starts: Ints, count: int
) -> tuple[Ints, Floats]:
    """Keeps the `count` best books seen, and visits the best one's neighbours until none is left to open."""
    bounds, terms, weights = vectors
    link_bounds, link_ends = links
    seen = np.zeros(len(bounds), np.int32)  # 1 once scored, 2 once opened
    rows, cosines = np.zeros(count + 1, np.int32), np.zeros(count + 1, np.float32)
    size = 0
    visiting = starts
    while True:
        for book in visiting:
            if seen[book]:
                continue
            seen[book] = 1
            cosine = np.float32(0)
            for entry in range(bounds[book], bounds[book + 1]):
                cosine += weights[entry] * query[terms[entry]]
            place = size
            while place > 0 and cosines[place - 1] < cosine:
                rows[place], cosines[place] = rows[place - 1], cosines[place - 1]
                place -= 1
            rows[place], cosines[place] = book, cosine
            size = min(size + 1, count)
        place = 0
        while place < size and seen[rows[place]] == 2:
            place += 1
        if place == size:
            return rows[:size], cosines[:size]
        seen[rows[place]] = 2
        visiting = link_ends[link_bounds[rows[place]] : link_bounds[rows[place] + 1]]
