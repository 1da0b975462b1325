"""A ranking, and the arithmetic that joins several scores into one."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from engines.search import settings
from engines.search.model import Floats, Index, Weighted
from engines.search.needs import Need
from engines.themes import Theme

STRONG = 3.0  # standard deviations; beyond this a score grows slowly, so that a caller's prior still counts
_SHORT_ENOUGH = -1.5  # standard deviations of length


@dataclass(frozen=True)
class Ranking:
    """One score and one closeness for each row of the index."""

    scores: Floats  # in standard deviations: 0 for an average work, 3 or more for a strong match
    closeness: Floats  # from 0 to 1, and comparable between queries: see GOOD and WEAK
    cues: tuple[Weighted, ...] = field(default=(), repr=False)  # the words that show each thing asked for
    direction: Floats | None = field(default=None, repr=False)  # what was asked, among the word vectors
    theme: Theme | None = None  # the one that a description clearly has
    absent: tuple[str, ...] = field(default=(), repr=False)  # its words that no work has, in any form
    unfit: Weighted | None = field(default=None, repr=False)  # words that do not suit what was asked
    needs: tuple[Need, ...] = field(default=(), repr=False)


def standardised(scores: Floats) -> Floats:
    """Along the last axis."""
    centred = (scores - scores.mean(axis=-1, keepdims=True)).astype(np.float32, copy=False)
    centred /= np.sqrt(np.square(centred).mean(axis=-1, keepdims=True)) + 1e-6
    return np.asarray(centred)


def mixed(weights: Sequence[float], channels: Sequence[Floats]) -> Floats:
    total = sum(weight * standardised(channel) for weight, channel in zip(weights, channels, strict=True))
    return standardised(np.asarray(total, np.float32))


def tempered(scores: Floats) -> Floats:
    return np.asarray(np.minimum(scores, STRONG) + 2 * np.log1p(np.maximum(scores - STRONG, 0) / 2))


def brevity(index: Index) -> Floats:
    """What to add to each row's score where something short is wanted."""
    lengths = standardised(np.log(index.lengths + settings.SHORTEST_LENGTH))
    return np.asarray(-settings.BREVITY * lengths.clip(_SHORT_ENOUGH))
