"""Word classes by the predictive exchange algorithm (Uszkoreit and Brants)."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from engines.translation.sentences import MARKERS, Doubles, Ints, Longs, Sentences

CLASSES = 160
ROUNDS = 6
FIRST_FREE = len(MARKERS)  # each marker is a class of its own


def word_classes(text: Sentences, vocabulary_size: int) -> Ints:
    """Group words that stand before and after the same words."""
    before, after = text.words[:-1], text.words[1:]
    cells = np.concatenate((before, after)), np.concatenate((after, before + vocabulary_size))
    ones = np.ones(len(cells[0]), np.int64)
    neighbours = csr_array((ones, cells), shape=(vocabulary_size, 2 * vocabulary_size))
    sizes = neighbours.sum(axis=1)
    commonest = FIRST_FREE + np.argsort(-sizes[FIRST_FREE:], kind="stable")
    classes = np.arange(vocabulary_size, dtype=np.int32)
    classes[commonest] = FIRST_FREE + np.arange(len(commonest)) % (CLASSES - FIRST_FREE)
    joint = np.zeros((2 * vocabulary_size, CLASSES), np.int32)
    np.add.at(joint, (cells[1], classes[cells[0]]), 1)
    totals = joint.sum(axis=0, dtype=np.int64)
    counts = np.arange(len(ones) + 1.0)
    x_log_x = counts * np.log(np.maximum(counts, 1))
    rows = neighbours.indptr.astype(np.int64), neighbours.indices.astype(np.int64), neighbours.data
    for _ in range(ROUNDS):
        _exchange(commonest, rows, sizes, classes, joint, totals, x_log_x, np.empty(CLASSES))
    return classes


@njit(cache=True, nogil=True)
def _exchange(
    words: Longs,
    rows: tuple[Longs, Longs, Longs],
    sizes: Longs,
    classes: Ints,
    joint: Ints,
    totals: Longs,
    x_log_x: Doubles,
    gains: Doubles,
) -> None:
    """Move each word to the class that then predicts its neighbours best."""
    offsets, neighbours, counts = rows
    for word in words:
        best = classes[word]
        totals[best] -= sizes[word]
        for group in range(FIRST_FREE, CLASSES):
            gains[group] = x_log_x[totals[group]] - x_log_x[totals[group] + sizes[word]]
        for entry in range(offsets[word], offsets[word + 1]):
            seen, count = joint[neighbours[entry]], counts[entry]
            seen[best] -= count
            for group in range(FIRST_FREE, CLASSES):
                gains[group] += x_log_x[seen[group] + count] - x_log_x[seen[group]]
        for group in range(FIRST_FREE, CLASSES):
            if gains[group] > gains[best]:
                best = group
        classes[word] = best
        totals[best] += sizes[word]
        for entry in range(offsets[word], offsets[word + 1]):
            joint[neighbours[entry], best] += counts[entry]
