"""A few tags that fit, do not repeat one another, and narrow the catalogue when combined."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from engines.tags.index import Rows, columns_of
from engines.tags.settings import HANDFUL, NARROWING_BONUS, SAME_TAG, UNRELATED_TAGS
from engines.tags.words import Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array
_MOST_OVERLAP = 0.99  # repeats still keep their order once nothing else is left


@dataclass(frozen=True)
class Relations:
    """Both are tags by tags."""

    overlap: csr_array  # from 0 to 1: how far two tags say the same
    narrows: csr_array  # the novels that two tags leave together, where that is a handful at most


def relate(labels: csr_array, name_words: Sequence[set[str]]) -> Relations:
    """`labels` are novels by tags, and `name_words` the words of each tag's name."""
    from scipy.sparse import csr_array
    from sklearn.feature_extraction.text import TfidfVectorizer

    together = (labels.T @ labels).tocsr()
    scale = together.diagonal() ** -0.5
    overlap = csr_array(together * scale * scale[:, None])
    if any(name_words):
        names = csr_array(TfidfVectorizer(analyzer=sorted).fit_transform(name_words))
        overlap = overlap.maximum(names @ names.T)
    overlap.data = np.clip((overlap.data - UNRELATED_TAGS) / (SAME_TAG - UNRELATED_TAGS), 0, _MOST_OVERLAP)
    overlap.eliminate_zeros()
    together.data[together.data > HANDFUL] = 0
    together.eliminate_zeros()
    return Relations(overlap.astype(np.float32), together)


def select(fit: Floats, relations: Relations, count: int, own: Sequence[int] = ()) -> list[int]:
    """Greedy, so asking for more never changes the first ones. `own` are the tags of the novel itself."""
    novelty, partners = np.ones(len(fit)), np.zeros(len(fit))
    is_own = np.zeros(len(fit), bool)
    is_own[list(own)] = True
    chosen: list[int] = []
    for _ in range(min(count, len(fit))):
        gain = fit * novelty * (1 + NARROWING_BONUS * partners / max(len(chosen), 1))
        gain[chosen] = -1
        chosen.append(tag := int(gain.argmax()))
        others, overlaps = _row(relations.overlap, tag)
        novelty[others] *= 1 - overlaps
        others, novels = _row(relations.narrows, tag)
        partners[others] += novels > (is_own[others] & is_own[tag])
    return chosen


def _row(matrix: csr_array, row: int) -> tuple[Rows, Floats]:
    return columns_of(matrix, row), matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
