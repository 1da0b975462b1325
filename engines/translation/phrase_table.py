"""The phrase pairs of one direction, with their scores packed into bytes."""

from dataclasses import dataclass

import numpy as np

from engines.translation.sentences import Bytes, Doubles, Floats, Ints, Longs, ranges

LONGEST_PHRASE = 5  # a phrase is a node of the 5-gram model's trie
STEPS_PER_NAT = 10
# The columns of `PhraseTable.costs`.
PROBABILITIES = ("phrase_direct", "phrase_inverse", "lexical_direct", "lexical_inverse")
MONOTONE, SWAP, DISCONTINUOUS = range(3)


@dataclass(frozen=True)
class PhraseTable:
    """A row a phrase pair, sorted by source phrase and then from the likeliest translation down."""

    sources: Ints
    targets: Ints
    costs: Bytes
    counts: Bytes  # the times seen, and the content words that it drops and adds
    orientation_costs: Bytes  # towards the previous phrase, then towards the next
    ends: Bytes  # the offsets of the source words that the translation says first and last

    def rows(self, nodes: Ints) -> tuple[Longs, Longs]:
        """The rows of these source phrases, and how many each has."""
        first = self.sources.searchsorted(nodes)
        sizes = self.sources.searchsorted(nodes, side="right") - first
        return ranges(first, sizes), sizes


def pack(log_probabilities: Doubles | Floats) -> Bytes:
    packed: Bytes = np.rint(np.clip(log_probabilities * -STEPS_PER_NAT, 0, 255)).astype(np.uint8)
    return packed


def unpack(costs: Bytes) -> Floats:
    return costs.astype(np.float32) / np.float32(-STEPS_PER_NAT)
