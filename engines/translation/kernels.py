"""Beam search over stacks of equal coverage, with future costs and cube pruning (Koehn; Huang and Chiang)."""

import heapq
from typing import NamedTuple

import numpy as np
from numba import njit

from engines.translation.ngrams import ROOT, UNIT, Trie
from engines.translation.phrase_table import DISCONTINUOUS, LONGEST_PHRASE, MONOTONE, SWAP
from engines.translation.sentences import START, Doubles, Floats, Ints, Longs
from engines.translation.settings import (
    CLASS_LM,
    DISTORTION,
    JUMP,
    ORDER,
    ORIENTATION,
    WORD_LM,
)

# An option's row: its source span, the source words that it says first and last, and its place in `words`.
BEGIN, STOP, ENTRY, EXIT, WORDS_FROM, WORDS_TO = range(6)
# A hypothesis's row. WINNER is the best hypothesis with the same state, which alone is extended.
PARENT, OPTION, COVERAGE, WORD_STATE, CLASS_STATE, WINNER = range(6)

Index = int | np.int64  # always widened, so that each kernel compiles once


class Problem(NamedTuple):
    """A sentence's options, best first within each span; the last two are the sentence's start and end."""

    options: Longs
    words: Ints  # [0] target words and [1] their classes
    scores: Doubles  # what is known without context
    estimates: Doubles  # the same with a guess at the language models
    orientations: Floats
    spans: Longs  # [begin, length - 1] -> first option, and one past the last
    regrets: Floats
    jumps: Floats


@njit(cache=True, nogil=True, forceinline=True)
def child(words: Ints, first_child: Ints, node: Index, word: Index) -> Index:
    if node == ROOT:
        return word
    low, high = int(first_child[node]), int(first_child[node + 1])
    while low < high:
        middle = (low + high) >> 1
        if words[middle] == word:
            return middle
        low, high = (middle + 1, high) if words[middle] < word else (low, middle)
    return ROOT


@njit(cache=True, nogil=True, forceinline=True)
def advance(trie: Trie, state: Index, text: Ints, low: int, high: int) -> tuple[float, Index]:
    """The log probability of `text[low:high]` after a state, and the longest context that still matters."""
    words, first_child, suffixes, log_probabilities, backoffs = trie
    total = 0.0
    for place in range(low, high):
        node = child(words, first_child, state, np.int64(text[place]))
        while node == ROOT:
            total += backoffs[state]
            state = np.int64(suffixes[state])
            node = child(words, first_child, state, np.int64(text[place]))
        total += log_probabilities[node]
        continues = node < len(backoffs) and first_child[node] < first_child[node + 1]
        state = node if continues else np.int64(suffixes[node])
    return total * UNIT, state


@njit(cache=True, nogil=True)
def score_alone(trie: Trie, text: Ints, offsets: Longs, scores: Doubles) -> None:
    """The log probability of each phrase with no context."""
    for row in range(len(scores)):
        scores[row] = advance(trie, np.int64(ROOT), text, offsets[row], offsets[row + 1])[0]


@njit(cache=True, nogil=True)
def future_scores(spans: Longs, estimates: Doubles) -> Doubles:
    """The best estimate for covering [begin, stop) in any way."""
    length = len(spans)
    future = np.zeros((length + 1, length + 1))
    for begin in range(length - 1, -1, -1):
        for stop in range(begin + 1, length + 1):
            best = -np.inf
            for size in range(min(LONGEST_PHRASE, stop - begin)):
                if spans[begin, size, 0] < spans[begin, size, 1]:
                    best = max(best, estimates[spans[begin, size, 0]] + future[begin + size + 1, stop])
            future[begin, stop] = best
    return future


@njit(cache=True, nogil=True, forceinline=True)
def _placement(options: Longs, previous: int, option: int) -> tuple[int, int]:
    """The distortion of equation 10, and the orientation."""
    distance = abs(options[option, BEGIN] - options[previous, STOP])
    swapped = options[option, STOP] == options[previous, BEGIN]
    return distance, MONOTONE if distance == 0 else SWAP if swapped else DISCONTINUOUS


@njit(cache=True, nogil=True, forceinline=True)
def _joint_score(
    options: Longs, orientations: Floats, jumps: Floats, weights: Doubles, previous: int, option: int
) -> float:
    distance, turn = _placement(options, previous, option)
    score = weights[JUMP] * jumps[options[previous, EXIT] + 1, options[option, ENTRY] + 1]
    score += weights[ORIENTATION + turn] * orientations[option, turn]
    score += weights[ORIENTATION + 3 + turn] * orientations[previous, 3 + turn]
    return float(score - weights[DISTORTION] * distance)


@njit(cache=True, nogil=True, forceinline=True)
def _extend(
    problem: Problem, word_lm: Trie, class_lm: Trie, rows: Longs, features: Doubles, new: int, previous: int
) -> None:
    """Add to a hypothesis the features of its option's following `previous`, and move its states on."""
    options, words = problem.options, problem.words
    option = rows[new, OPTION]
    low, high = options[option, WORDS_FROM], options[option, WORDS_TO]
    word_score, rows[new, WORD_STATE] = advance(word_lm, rows[new, WORD_STATE], words[0], low, high)
    class_score, rows[new, CLASS_STATE] = advance(class_lm, rows[new, CLASS_STATE], words[1], low, high)
    distance, turn = _placement(options, previous, option)
    features[new, WORD_LM] += word_score
    features[new, CLASS_LM] += class_score
    features[new, DISTORTION] -= distance
    features[new, JUMP] += problem.jumps[options[previous, EXIT] + 1, options[option, ENTRY] + 1]
    features[new, ORIENTATION + turn] += problem.orientations[option, turn]
    features[new, ORIENTATION + 3 + turn] += problem.orientations[previous, 3 + turn]


@njit(cache=True, nogil=True, forceinline=True)
def _regret(regrets: Floats, coverage: int, begin: int, stop: int) -> float:
    """Of saying [begin, stop) before the words that are still uncovered."""
    total = 0.0
    for later in range(len(regrets)):
        if not coverage >> later & 1:
            for word in range(begin, stop):
                total += regrets[word, later]
    return total


@njit(cache=True, nogil=True, forceinline=True)
def _outlook(future: Doubles, coverage: int) -> float:
    total, begin = 0.0, 0
    for place in range(len(future)):
        if place == len(future) - 1 or coverage >> place & 1:
            total += future[begin, place]
            begin = place + 1
    return total


@njit(cache=True, nogil=True)
def search(
    problem: Problem,
    word_lm: Trie,
    class_lm: Trie,
    weights: Doubles,
    stacks: Longs,
    rows: Longs,
    scores: Doubles,
    features: Doubles,
) -> int:
    """Fill the zeroed `stacks` [words covered, slot] and hypothesis arrays; returns how many were made."""
    options, _, option_scores, estimates, orientations, spans, regrets, jumps = problem
    length, beam = len(spans), stacks.shape[1]
    future = future_scores(spans, estimates)
    opening, closing = len(options) - 2, len(options) - 1
    rows[0, OPTION], rows[0, WORD_STATE], rows[0, CLASS_STATE] = opening, START, START
    made = 1
    for covered in range(1, length + 1):
        queue = [(0.0, 0, 0) for _ in range(0)]
        for size in range(1, min(LONGEST_PHRASE, covered) + 1):
            for slot in range(beam if size < covered else 1):
                parent = stacks[covered - size, slot]
                if size < covered and parent == 0:
                    break
                for begin in range(length - size + 1):
                    option, bits = spans[begin, size - 1, 0], ((1 << size) - 1) << begin
                    if rows[parent, COVERAGE] & bits or option == spans[begin, size - 1, 1]:
                        continue
                    coverage = rows[parent, COVERAGE] | bits
                    promise = scores[parent] + estimates[option] + _outlook(future, coverage)
                    promise += weights[ORDER] * _regret(regrets, coverage, begin, begin + size)
                    promise += _joint_score(
                        options, orientations, jumps, weights, rows[parent, OPTION], option
                    )
                    if promise > -np.inf:
                        queue.append((-promise, parent, option))
        heapq.heapify(queue)
        ranked = [(0.0, 0, 0) for _ in range(0)]
        while len(queue) and len(ranked) < (len(rows) - 1) // length:
            cost, parent, option = heapq.heappop(queue)
            begin, stop = options[option, BEGIN], options[option, STOP]
            if option + 1 < spans[begin, stop - begin - 1, 1]:
                heapq.heappush(queue, (cost + estimates[option] - estimates[option + 1], parent, option + 1))
            coverage = rows[parent, COVERAGE] | ((1 << stop) - (1 << begin))
            rows[made, PARENT], rows[made, OPTION], rows[made, COVERAGE] = parent, option, coverage
            rows[made, WORD_STATE], rows[made, CLASS_STATE] = (
                rows[parent, WORD_STATE],
                rows[parent, CLASS_STATE],
            )
            features[made, ORDER] = _regret(regrets, coverage, begin, stop)
            _extend(problem, word_lm, class_lm, rows, features, made, rows[parent, OPTION])
            if covered == length:
                rows[made, OPTION] = closing
                _extend(problem, word_lm, class_lm, rows, features, made, option)
                rows[made, OPTION] = option
            scores[made] = scores[parent] + option_scores[option]
            for feature in range(features.shape[1]):
                scores[made] += weights[feature] * features[made, feature]
            heapq.heappush(ranked, (-scores[made] - _outlook(future, coverage), made, 0))
            made += 1
        kept = 0
        while len(ranked):
            new = heapq.heappop(ranked)[1]
            rows[new, WINNER] = _twin(options, rows, stacks[covered], kept, new, covered == length)
            if rows[new, WINNER] == new and kept < beam:
                stacks[covered, kept] = new
                kept += 1
    return made


@njit(cache=True, nogil=True, forceinline=True)
def _twin(options: Longs, rows: Longs, stack: Longs, kept: int, new: int, complete: bool) -> int:
    """A better hypothesis that no continuation could tell from this one, or else this one."""
    for slot in range(kept):
        old = stack[slot]
        if complete or (
            rows[old, CLASS_STATE] == rows[new, CLASS_STATE]
            and rows[old, WORD_STATE] == rows[new, WORD_STATE]
            and rows[old, COVERAGE] == rows[new, COVERAGE]
            and options[rows[old, OPTION], STOP] == options[rows[new, OPTION], STOP]
            and options[rows[old, OPTION], EXIT] == options[rows[new, OPTION], EXIT]
        ):
            return int(old)
    return new


@njit(cache=True, nogil=True)
def complete(rows: Longs, scores: Doubles, best: int, totals: Doubles, following: Longs) -> None:
    """The score of the best whole path through each hypothesis, and the next step from each winner."""
    totals[best] = scores[best]
    for new in range(len(rows) - 1, 0, -1):
        winner, parent = rows[new, WINNER], rows[new, PARENT]
        totals[new] = totals[winner] + (scores[new] - scores[winner])
        if totals[new] > totals[parent]:
            totals[parent], following[parent] = totals[new], new


@njit(cache=True, nogil=True)
def trace(rows: Longs, following: Longs, through: Longs, steps: Longs, counts: Longs) -> None:
    """Write out the best path through each of some hypotheses."""
    filled = 0
    for path, middle in enumerate(through):
        earlier, step = 0, middle
        while step:
            earlier, step = earlier + 1, rows[step, PARENT]
        step = middle
        for place in range(earlier - 1, -1, -1):
            steps[filled + place], step = step, rows[step, PARENT]
        counts[path], step = earlier, following[rows[middle, WINNER]]
        while step:
            steps[filled + counts[path]], step = step, following[rows[step, WINNER]]
            counts[path] += 1
        filled += counts[path]
