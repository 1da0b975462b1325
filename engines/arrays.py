"""Arrays of runs, such as the lines of many songs, and the types that the lyric engines share."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engines.text.tokens import offsets_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Sparse: TypeAlias = "csr_array"


def sparse(parts: Any, shape: tuple[int, int]) -> Sparse:
    """A `csr_array`. SciPy is slow to load, and few requests need it."""
    from scipy.sparse import csr_array

    return csr_array(parts, shape=shape)


def owners(offsets: Ints) -> NDArray[np.intp]:
    """The run that each element belongs to. Run i is from `offsets[i]` up to `offsets[i + 1]`."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def spanned(starts: Ints, ends: Ints) -> tuple[Ints, NDArray[np.int64]]:
    """The places in each of these spans, span after span; and where each span starts among them."""
    offsets = offsets_of(ends - starts)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], ends - starts), offsets


def gather(offsets: Ints, runs: Ints) -> tuple[Ints, NDArray[np.int64]]:
    """`spanned` for the chosen runs."""
    return spanned(offsets[runs], offsets[runs + 1])


def span_sums(values: NDArray[Any], starts: Ints, ends: Ints) -> Floats:
    sums = np.append(0, np.cumsum(values, dtype=np.float64))
    return np.asarray(sums[ends] - sums[starts])
