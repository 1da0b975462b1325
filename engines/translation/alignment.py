"""Word alignment both ways: IBM Model 1, then an HMM, the two directions trained to agree.

Agreement follows Liang, Taskar and Klein, "Alignment by Agreement": a link is counted by the product of
its posteriors in the two directions.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from engines.text.tokens import offsets_of
from engines.translation.sentences import Bytes, Doubles, Floats, Ints, Longs, Sentences, ranges

MODEL_1_ROUNDS = 3
HMM_ROUNDS = 4
NULL_SHARE = 0.2
LONGEST_JUMP = 10  # longer ones share its probability
LEAST_POSTERIOR = 0.3
TINY = 1e-12
CHUNK = 20_000  # sentence pairs whose word pairs are sorted at once


@dataclass(frozen=True)
class Alignment:
    """Each sentence pair's 0/1 grid, a row for each left word, laid end to end."""

    links: Bytes
    offsets: Longs

    def positions(self, left: Sentences, right: Sentences) -> tuple[Longs, Longs]:
        """Where the two ends of every link stand in the two texts."""
        cells = np.flatnonzero(self.links)
        rows = np.searchsorted(self.offsets, cells, side="right") - 1
        down, across = np.divmod(cells - self.offsets[rows], right.lengths[rows])
        return left.offsets[rows] + 1 + down, right.offsets[rows] + 1 + across


def align(left: Sentences, right: Sentences) -> Alignment:
    """Link the words of each pair of non-empty sentences."""
    cells, pair_words = _word_pairs(left, right)
    offsets = offsets_of(left.lengths * right.lengths)
    size = max(left.words.max(initial=0), right.words.max(initial=0)) + 1
    # Column and row 0 generate the right side from the left; 1 is the other way.
    table = np.full((len(pair_words[0]), 2), 1 / size, np.float32)
    nulls = np.full((2, size), 1 / size)
    jumps = np.ones((2, 2 * LONGEST_JUMP + 1))
    links = np.zeros(offsets[-1], np.uint8)
    rounds = MODEL_1_ROUNDS + HMM_ROUNDS
    for done in range(rounds):
        counts, null_counts, jump_counts = np.zeros(len(table)), np.zeros_like(nulls), np.ones_like(jumps)
        _expect(
            (left.words, left.offsets, right.words, right.offsets, cells),
            (table, nulls, jumps),
            (counts, null_counts, jump_counts),
            done >= MODEL_1_ROUNDS,
            links if done == rounds - 1 else links[:0],
        )
        for way, given in enumerate(pair_words):
            table[:, way] = counts / (np.bincount(given, counts)[given] + 0.01) + TINY
        nulls = null_counts / (null_counts.sum(axis=1, keepdims=True) + TINY) + TINY
        jumps = jump_counts
    return Alignment(links, offsets)


def _word_pairs(left: Sentences, right: Sentences) -> tuple[Ints, tuple[Longs, Longs]]:
    """Number the pairs of words that meet: each grid cell's number, and each number's two words."""
    chunks = []
    for rows in np.array_split(np.arange(len(left)), len(left) // CHUNK + 1):
        heights = left.lengths[rows]
        widths = np.repeat(right.lengths[rows], heights)
        down = np.repeat(left.words[ranges(left.offsets[rows] + 1, heights)], widths)
        across = right.words[ranges(np.repeat(right.offsets[rows] + 1, heights), widths)]
        keys, which = np.unique(down.astype(np.int64) << 32 | across, return_inverse=True)
        chunks.append((keys, which.astype(np.int32)))
    distinct, merged = np.unique(np.concatenate([keys for keys, _ in chunks]), return_inverse=True)
    starts = offsets_of(np.array([len(keys) for keys, _ in chunks]))
    cells = [
        merged[start + which].astype(np.int32) for start, (_, which) in zip(starts, chunks, strict=False)
    ]
    return np.concatenate(cells), (distinct >> 32, distinct & 0xFFFFFFFF)


@njit(cache=True, nogil=True)
def _expect(
    text: tuple[Ints, Longs, Ints, Longs, Ints],
    model: tuple[Floats, Doubles, Doubles],
    totals: tuple[Doubles, Doubles, Doubles],
    use_jumps: bool,
    links: Bytes,
) -> None:
    left, left_offsets, right, right_offsets, cells = text
    table, nulls, jumps = model
    counts, null_counts, jump_counts = totals
    first = 0
    for row in range(len(left_offsets) - 1):
        down = left[left_offsets[row] + 1 : left_offsets[row + 1] - 1]
        across = right[right_offsets[row] + 1 : right_offsets[row + 1] - 1]
        height, width = len(down), len(across)
        forward, backward = np.empty((width, height + 1)), np.empty((height, width + 1))
        for i in range(height):
            for j in range(width):
                forward[j, i + 1] = table[cells[first + i * width + j], 0]
                backward[i, j + 1] = table[cells[first + i * width + j], 1]
        for way in range(2):
            grid, generated = (backward, down) if way else (forward, across)
            for j in range(len(generated)):
                grid[j, 0] = nulls[way, generated[j]]
            if use_jumps:
                hmm_posteriors(grid, jumps[way], jump_counts[way])
            else:
                _normalise_rows(grid)
            for j in range(len(generated)):
                null_counts[way, generated[j]] += grid[j, 0]
        for i in range(height):
            for j in range(width):
                counts[cells[first + i * width + j]] += forward[j, i + 1] * backward[i, j + 1]
        if len(links):
            grow_diag_final(_best_links(forward), _best_links(backward), links[first:])
        first += height * width


@njit(cache=True, nogil=True)
def _normalise_rows(grid: Doubles) -> None:
    for row in range(len(grid)):
        total = 0.0
        for column in range(grid.shape[1]):
            total += grid[row, column]
        for column in range(grid.shape[1]):
            grid[row, column] /= total


@njit(cache=True, nogil=True, fastmath=True)
def hmm_posteriors(grid: Doubles, jumps: Doubles, jump_counts: Doubles) -> None:
    """Turn emission probabilities [generated word, null or 1 + given word] into posteriors, in place.

    A null word remembers the last real position, and position 0 is the start of the sentence.
    """
    steps, states = grid.shape
    moves = np.zeros((states, states))
    for i in range(states):
        for k in range(1, states):
            moves[i, k] = jumps[min(max(k - i, -LONGEST_JUMP), LONGEST_JUMP) + LONGEST_JUMP]
    _normalise_rows(moves)
    real, mass = np.zeros((steps, states)), np.zeros((steps + 1, states))
    scales = np.zeros((steps, 1))
    mass[0, 0] = 1.0
    for j in range(steps):
        for i in range(states):
            for k in range(states):
                real[j, k] += mass[j, i] * moves[i, k]
        for k in range(states):
            real[j, k] *= (1 - NULL_SHARE) * grid[j, k]
            mass[j + 1, k] = real[j, k] + mass[j, k] * NULL_SHARE * grid[j, 0]
            scales[j, 0] += mass[j + 1, k]
        for k in range(states):
            mass[j + 1, k] /= scales[j, 0]
    later, used = np.zeros((2, states)), np.zeros((states, states))
    beta, arrival = later[0], later[1]
    for k in range(states):
        beta[k] = 1.0
    for j in range(steps - 1, -1, -1):
        stay = NULL_SHARE * grid[j, 0] / scales[j, 0]
        null = 0.0
        for k in range(states):
            arrival[k] = (1 - NULL_SHARE) * grid[j, k] * beta[k] / scales[j, 0]
            grid[j, k] = real[j, k] * beta[k] / scales[j, 0]
            null += mass[j, k] * stay * beta[k]
        grid[j, 0] = null
        for i in range(states):
            total = stay * beta[i]
            for k in range(states):
                total += moves[i, k] * arrival[k]
                used[i, k] += mass[j, i] * arrival[k]
            beta[i] = total
    for i in range(states):
        for k in range(1, states):
            # A shared bucket's count is spread over the positions that fall in it.
            sharing = 1
            if abs(k - i) >= LONGEST_JUMP:
                sharing = states - i - LONGEST_JUMP if k > i else i - LONGEST_JUMP
            bucket = min(max(k - i, -LONGEST_JUMP), LONGEST_JUMP) + LONGEST_JUMP
            jump_counts[bucket] += used[i, k] * moves[i, k] / sharing


@njit(cache=True, nogil=True)
def _best_links(posteriors: Doubles) -> Longs:
    """The word that most probably generated each word, or -1."""
    best = np.empty(len(posteriors), np.int64)
    for j in range(len(posteriors)):
        best[j], highest = -1, LEAST_POSTERIOR
        for i in range(1, posteriors.shape[1]):
            if posteriors[j, i] > highest:
                best[j], highest = i - 1, posteriors[j, i]
    return best


@njit(cache=True, nogil=True)
def grow_diag_final(left_of: Longs, right_of: Longs, links: Bytes) -> None:
    """Start from the links that both directions make, grow into their union, then link what is left."""
    height, width = len(right_of), len(left_of)
    linked = np.zeros((2, max(height, width)))
    for stage in range(4):  # intersection, growth, then each direction's remainder
        growing = True
        while growing:
            growing = False
            for i in range(height):
                for j in range(width):
                    forward, backward = left_of[j] == i, right_of[i] == j
                    if not (forward or backward) or (linked[0, i] and linked[1, j]):
                        continue
                    wanted = (forward and backward, False, forward, backward)[stage]
                    if stage == 1:
                        for row in range(max(i - 1, 0), min(i + 2, height)):
                            for column in range(max(j - 1, 0), min(j + 2, width)):
                                wanted = wanted or links[row * width + column] > 0
                    if wanted:
                        links[i * width + j] = 1
                        linked[0, i] = linked[1, j] = 1.0
                        growing = stage == 1
