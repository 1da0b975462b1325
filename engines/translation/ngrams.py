"""An interpolated modified Kneser-Ney model (Chen and Goodman), kept as a trie of every n-gram seen."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engines.text.tokens import offsets_of
from engines.translation.sentences import (
    END,
    START,
    Doubles,
    Ints,
    Longs,
    Sentences,
    Shorts,
)

ROOT = -1
UNIT = 0.001  # of the stored logarithms
# For text too small to estimate discounts from.
FALLBACK_DISCOUNTS = np.array([0.0, 0.5, 1.0, 1.5])


class Trie(NamedTuple):
    """What a kernel needs of an NgramModel."""

    words: Ints
    first_child: Ints
    suffixes: Ints
    log_probabilities: Shorts
    backoffs: Shorts


@dataclass(frozen=True)
class NgramModel:
    """A node is an n-gram; node w is the unigram w, and a node's children are sorted by their last word.

    The longest n-grams come last, and have no entry in `first_child` or `backoffs`.
    """

    order: int
    words: Ints  # the last word
    suffixes: Ints  # the n-gram without its first word
    first_child: Ints
    log_probabilities: Shorts
    backoffs: Shorts

    @cached_property
    def trie(self) -> Trie:
        return Trie(*(getattr(self, name) for name in Trie._fields))

    def child(self, node: int, word: int) -> int:
        """The n-gram that is one word longer, or ROOT if it was never seen."""
        if node == ROOT:
            return word
        low, high = self.first_child[node : node + 2].tolist()
        found = low + int(self.words[low:high].searchsorted(np.int32(word)))
        return found if found < high and self.words[found] == word else ROOT

    def spell(self, nodes: Ints) -> Ints:
        """The words of each node, padded on the left with ROOT."""
        words = np.empty((len(nodes), self.order), np.int32)
        for place in reversed(range(self.order)):
            words[:, place] = np.where(nodes == ROOT, ROOT, self.words[nodes])
            # Unigrams lie before every child, so their parent comes out as ROOT.
            nodes = self.first_child.searchsorted(nodes, side="right").astype(np.int32) - 1
        return words


def fit_ngrams(text: Sentences, vocabulary_size: int, order: int) -> tuple[NgramModel, Ints]:
    """The model, and at [n - 1, p] the node of the n-gram that starts at position p of the text."""
    nodes = np.full((order, len(text.words)), ROOT, np.int32)
    nodes[0] = text.words
    roots = np.full(vocabulary_size, ROOT)
    levels = [(np.arange(vocabulary_size), roots, roots)]
    bounds = [0, vocabulary_size]
    starts = np.arange(len(text.words))
    for n in range(1, order):
        starts = starts[text.words[starts + n - 1] != END]
        keys = nodes[n - 1, starts].astype(np.int64) * vocabulary_size + text.words[starts + n]
        distinct, which = np.unique(keys, return_inverse=True)
        nodes[n, starts] = bounds[-1] + which
        suffixes = np.empty_like(distinct)
        suffixes[which] = nodes[n - 1, starts + 1]
        levels.append((distinct % vocabulary_size, distinct // vocabulary_size, suffixes))
        bounds.append(bounds[-1] + len(distinct))
    words, parents, shorter = (np.concatenate(part).astype(np.int32) for part in zip(*levels, strict=True))
    children = np.bincount(parents[vocabulary_size:], minlength=bounds[-2])
    first_child = (vocabulary_size + offsets_of(children)).astype(np.int32)
    counts = _adjusted_counts(nodes, shorter, bounds)
    scores = _interpolate(counts, parents, shorter, bounds)
    return NgramModel(order, words, shorter, first_child, *scores), nodes


def _adjusted_counts(nodes: Ints, suffixes: Ints, bounds: list[int]) -> Longs:
    """How many different words precede each n-gram; plain counts where none can."""
    plain = np.bincount(nodes[nodes != ROOT], minlength=bounds[-1])
    continuations = np.bincount(suffixes[bounds[1] :], minlength=bounds[-1])
    counts = np.where(continuations > 0, continuations, plain)
    counts[START] = 0
    return counts


def discounts(counts: Longs) -> Doubles:
    """What modified Kneser-Ney takes off each count."""
    seen = np.bincount(np.minimum(counts, 5), minlength=5)[1:5]
    amounts = FALLBACK_DISCOUNTS
    if seen.all():
        ranks = np.arange(1, 4)
        estimated = ranks - (ranks + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
        if (estimated > 0).all():
            amounts = np.concatenate(([0.0], estimated))
    return amounts[np.minimum(counts, 3)]


def _interpolate(counts: Longs, parents: Ints, suffixes: Ints, bounds: list[int]) -> tuple[Shorts, Shorts]:
    # The extra last slot is ROOT's: the uniform distribution below the unigrams.
    probabilities = np.full(len(counts) + 1, 1 / (bounds[1] - 1))
    backoffs = np.ones(len(counts) + 1)
    for n in range(len(bounds) - 1):
        level = slice(bounds[n], bounds[n + 1])
        taken = discounts(counts[level])
        contexts, which = np.unique(parents[level], return_inverse=True)
        totals = np.bincount(which, counts[level])
        backoffs[contexts] = np.where(totals > 0, np.bincount(which, taken) / np.maximum(totals, 1), 1)
        own = (counts[level] - taken) / np.maximum(totals, 1)[which]
        probabilities[level] = own + backoffs[parents[level]] * probabilities[suffixes[level]]
    return _in_units(probabilities[:-1]), _in_units(backoffs[: bounds[-2]])


def _in_units(probabilities: Doubles) -> Shorts:
    units: Shorts = np.rint(np.maximum(np.log(probabilities) / UNIT, np.iinfo(np.int16).min)).astype(np.int16)
    return units
