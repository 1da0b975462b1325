"""Phrase pairs consistent with a word alignment, and their scores (the paper's equations 9 and 11 to 13)."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from engines.text.tokens import offsets_of
from engines.translation.ngrams import discounts
from engines.translation.phrase_table import (
    DISCONTINUOUS,
    LONGEST_PHRASE,
    MONOTONE,
    SWAP,
    PhraseTable,
    pack,
)
from engines.translation.sentences import END, START, UNKNOWN, Bytes, Doubles, Ints, Longs, Sentences

TRANSLATIONS_KEPT = 24
ORIENTATION_PRIOR = 2.0
FAR = 2**30


@dataclass(frozen=True)
class LinkedText:
    """One side of an aligned corpus; arrays run over the positions of its text."""

    text: Sentences
    nodes: Ints  # [n - 1, p]: the n-gram that starts at p
    is_content: Ints
    lowest: Ints  # the first and last positions linked to on the other side; FAR and -1 if none
    highest: Ints
    log_lexical: Doubles  # log of the word's mean w(word | linked word)
    turns: Longs  # sorts the words into the order of their translations


def link_text(
    text: Sentences,
    nodes: Ints,
    is_content: Ints,
    other: Sentences,
    ends: tuple[Longs, Longs],
    head_final: bool,
) -> LinkedText:
    here, there = ends
    size = len(text.words)
    lowest, highest = np.full(size, FAR, np.int32), np.full(size, -1, np.int32)
    np.minimum.at(lowest, here, there.astype(np.int32))
    np.maximum.at(highest, here, there.astype(np.int32))
    # The markers are linked to each other, which ends phrases and gives the outermost their orientation.
    for marker in (START, END):
        lowest[text.words == marker] = highest[text.words == marker] = np.flatnonzero(other.words == marker)
    unlinked = np.flatnonzero(highest < 0)
    given = np.concatenate((other.words[there], np.full(len(unlinked), UNKNOWN))).astype(np.int64)
    places = np.concatenate((here, unlinked))
    _, which, counts = np.unique(given << 32 | text.words[places], return_inverse=True, return_counts=True)
    sums = np.bincount(places, counts[which] / np.bincount(given)[given], minlength=size)
    links = np.bincount(places, minlength=size)
    lexical = np.log(np.where(links > 0, sums / np.maximum(links, 1), 1))
    turns = _turns(text, lowest, highest, head_final)
    return LinkedText(text, nodes, is_content[text.words], lowest, highest, lexical, turns)


def _turns(text: Sentences, lowest: Ints, highest: Ints, head_final: bool) -> Longs:
    """An unlinked word goes with the word before it in Japanese (a particle), else with the next."""
    places = np.arange(len(lowest))
    before = np.maximum.accumulate(np.where(highest >= 0, places, 0))
    after = np.minimum.accumulate(np.where(highest >= 0, places, FAR)[::-1])[::-1]
    near, far = (before, after) if head_final else (after, before)
    host = np.where(np.isin(text.words[near], (START, END)), far, near)
    middle = lowest[host].astype(np.int64) + highest[host]
    turns = np.empty(len(places), np.int64)
    turns[np.argsort(middle, kind="stable")] = places
    return turns


def closest_partners(source_words: Ints, target_words: Ints, vocabulary_size: int) -> Ints:
    """From the ends of every link, the target word with the highest w(e|f) w(f|e) for each source word."""
    pairs, counts = np.unique(source_words.astype(np.int64) << 32 | target_words, return_counts=True)
    sources, targets = pairs >> 32, pairs & 0xFFFFFFFF
    order = np.argsort(-(counts**2) / np.bincount(target_words)[targets], kind="stable")
    linked, closest = np.unique(sources[order], return_index=True)
    partners = np.full(vocabulary_size, UNKNOWN, np.int32)
    partners[linked] = targets[order[closest]]
    return partners


def extract(source: LinkedText, target: LinkedText) -> tuple[Longs, Longs, Longs, Longs]:
    """Every consistent pair: its source start and end, and its target start and end."""
    arrays = source.text.words, source.lowest, source.highest, target.lowest, target.highest
    spans = np.empty((4, _extract(*arrays, np.empty((4, 0), np.int32))), np.int32)
    _extract(*arrays, spans)
    return spans[0], spans[1], spans[2], spans[3]


@njit(cache=True, nogil=True)
def _extract(words: Ints, lowest: Ints, highest: Ints, back_low: Ints, back_high: Ints, spans: Ints) -> int:
    """Count the pairs, and write them if there is room."""
    found = 0
    for start in range(len(words)):
        low, high = FAR, -1
        for last in range(start, start + LONGEST_PHRASE):
            if words[last] == START or words[last] == END:
                break
            low, high = min(low, lowest[last]), max(high, highest[last])
            if high - low >= LONGEST_PHRASE:
                break
            consistent = high >= 0
            for place in range(low, high + 1):
                consistent = consistent and back_low[place] >= start and back_high[place] <= last
            first = low
            while consistent and (first == low or back_high[first] < 0):
                final = high
                while final - first < LONGEST_PHRASE and (final == high or back_high[final] < 0):
                    if spans.shape[1]:
                        spans[0, found], spans[1, found] = start, last + 1
                        spans[2, found], spans[3, found] = first, final + 1
                    found += 1
                    final += 1
                first -= 1
    return found


def build_table(source: LinkedText, target: LinkedText) -> PhraseTable:
    start, end, first, final = extract(source, target)
    keys = (
        source.nodes[end - start - 1, start].astype(np.int64) << 32 | target.nodes[final - first - 1, first]
    )
    pairs, which, seen = np.unique(keys, return_inverse=True, return_counts=True)
    sources, targets = (pairs >> 32).astype(np.int32), (pairs & 0xFFFFFFFF).astype(np.int32)
    del keys, pairs
    # Equation 13: of a pair's alignments, the one with the highest lexical weight stands for it.
    direct, inverse = _sums(target.log_lexical, first, final), _sums(source.log_lexical, start, end)
    lexical = [_highest(weights, which, len(seen)) for weights in (direct, inverse)]
    best = np.flatnonzero(direct + inverse == _highest(direct + inverse, which, len(seen))[which])
    example = np.empty(len(seen), np.int64)
    example[which[best]] = best
    del direct, inverse, best
    scores = [_smoothed(seen, sources, targets), _smoothed(seen, targets, sources), *lexical]
    spans = [edge[example] for edge in (start, end, first, final)]
    dropped = _sums((source.highest < 0) * source.is_content, *spans[:2])
    added = _sums((target.highest < 0) * target.is_content, *spans[2:])
    # Half of all pairs are seen once and drop a content word or add any word. They help little, so they go.
    is_loose = (seen == 1) & (dropped + _sums(target.highest < 0, *spans[2:]) > 0) & (spans[1] - spans[0] > 1)
    kept = _likeliest(sources, scores[0] + 0.5 * scores[1] + 0.3 * (scores[2] + scores[3]))
    kept = kept[~is_loose[kept]]
    orientations = [
        _orientation_costs(turn, which, sources, targets, kept)
        for turn in _orientations(target, start, end, first, final)
    ]
    return PhraseTable(
        sources[kept],
        targets[kept],
        np.column_stack([pack(score[kept]) for score in scores]),
        np.column_stack((np.minimum(seen, 255), dropped, added))[kept].astype(np.uint8),
        np.hstack(orientations),
        _ends(source.turns, spans[0][kept], spans[1][kept]),
    )


def _sums(values: ArrayLike, start: Longs, end: Longs) -> Doubles:
    running = np.concatenate(([0], np.cumsum(values)))
    sums: Doubles = running[end] - running[start]
    return sums


def _highest(values: Doubles, which: Longs, size: int) -> Doubles:
    highest = np.full(size, -np.inf)
    np.maximum.at(highest, which, values)
    return highest


def _smoothed(seen: Longs, given: Ints, produced: Ints) -> Doubles:
    """Equation 9 with Kneser-Ney smoothing (Foster, Kuhn and Johnson), as a logarithm."""
    taken = discounts(seen)
    spread = np.bincount(given, taken)[given] * np.bincount(produced)[produced] / len(seen)
    smoothed: Doubles = np.log((seen - taken + spread) / np.bincount(given, seen)[given])
    return smoothed


def _likeliest(sources: Ints, scores: Doubles) -> Longs:
    order = np.argsort(sources.astype(np.int64) << 8 | pack(scores / 2), kind="stable")
    ranks = np.arange(len(order)) - offsets_of(np.bincount(sources))[sources]
    return order[ranks < TRANSLATIONS_KEPT]


def _orientations(target: LinkedText, start: Longs, end: Longs, first: Longs, final: Longs) -> list[Bytes]:
    """Where the target words before and after each pair come from (msd-bidirectional-fe)."""
    orientations = []
    for monotone, swap in (
        (target.highest[first - 1] == start - 1, target.lowest[first - 1] == end),
        (target.lowest[final] == end, target.highest[final] == start - 1),
    ):
        orientations.append(np.select([monotone, swap], [MONOTONE, SWAP], DISCONTINUOUS).astype(np.uint8))
    return orientations


def _orientation_costs(turns: Bytes, which: Longs, sources: Ints, targets: Ints, kept: Longs) -> Bytes:
    """A rare pair borrows the habits of its source phrase and of its target phrase."""
    shares = np.empty((len(kept), 3), np.float32)
    seen = np.bincount(which, minlength=len(sources))
    totals = [np.bincount(side, seen)[side[kept]] + ORIENTATION_PRIOR for side in (sources, targets)]
    for turn in range(3):
        counts = np.bincount(which[turns == turn], minlength=len(sources))
        overall = ORIENTATION_PRIOR * (counts.sum() + 1) / (len(turns) + 3)
        by_source, by_target = (
            (np.bincount(side, counts)[side[kept]] + overall) / total
            for side, total in zip((sources, targets), totals, strict=True)
        )
        prior = ORIENTATION_PRIOR * (by_source + by_target) / 2
        shares[:, turn] = (counts[kept] + prior) / (seen[kept] + ORIENTATION_PRIOR)
    return pack(np.log(shares))


def _ends(turns: Longs, start: Longs, end: Longs) -> Bytes:
    """The offsets of each phrase's words that are translated first and last."""
    own = turns[np.minimum(start[:, None] + np.arange(LONGEST_PHRASE), end[:, None] - 1)]
    return np.column_stack((own.argmin(axis=1), own.argmax(axis=1))).astype(np.uint8)
