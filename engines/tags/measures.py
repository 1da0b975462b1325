"""How well lists of suggested tags meet the three demands: fit, no repeats, narrowing."""

import itertools
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from engines.tags.index import TagIndex
from engines.tags.selection import HANDFUL

_NAME_PART = re.compile(r"[^\W_]+")


class Quality(NamedTuple):
    right: float  # suggested tags that the novel bears, a novel
    near_duplicates: float  # pairs, a novel
    narrowing: float  # the share of pairs that leave from one novel to a handful
    empty: float  # the share of pairs that leave none


def are_near_duplicates(index: TagIndex, one: str, other: str) -> bool:
    """Half of their novels are shared (Jaccard), or one name's words are all in the other."""
    shared = len(index.search([one, other]))
    either = len(index.bearers(one)) + len(index.bearers(other)) - shared
    first, second = (set(_NAME_PART.findall(tag.casefold())) for tag in (one, other))
    return 2 * shared >= either or first <= second or second <= first


def quality(
    index: TagIndex, suggested: Sequence[Sequence[str]], truths: Sequence[Collection[str]]
) -> Quality:
    pairs = [pair for tags in suggested for pair in itertools.combinations(sorted(tags), 2)]
    judged = {pair: (len(index.search(pair)), are_near_duplicates(index, *pair)) for pair in set(pairs)}
    sizes, repeats = np.array([judged[pair] for pair in pairs]).reshape(-1, 2).T
    return Quality(
        right=float(np.mean(right_counts(suggested, truths))),
        near_duplicates=float(repeats.sum() / len(suggested)),
        narrowing=float(((sizes > 0) & (sizes <= HANDFUL)).sum() / max(len(pairs), 1)),
        empty=float((sizes == 0).sum() / max(len(pairs), 1)),
    )


def right_counts(suggested: Sequence[Sequence[str]], truths: Sequence[Collection[str]]) -> list[int]:
    return [sum(tag in truth for tag in tags) for tags, truth in zip(suggested, truths, strict=True)]
