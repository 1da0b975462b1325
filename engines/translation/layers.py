"""What the two small networks share. Arrays are [word, sentence, unit]; a slope is a backward pass."""

from collections.abc import Sequence

import numpy as np

from engines.translation.sentences import Floats, Ints, Longs

_RUNNING_SCALE = np.float32(0.3)


def random_weights(random: np.random.Generator, rows: int, columns: int, scale: float = 0) -> Floats:
    return random.normal(0, scale or rows**-0.5, (rows, columns)).astype(np.float32)


def dense(inputs: Floats, weights: Floats) -> Floats:
    """`inputs @ weights` as one matrix product, which numpy does not make of a stack."""
    return (inputs.reshape(-1, len(weights)) @ weights).reshape(*inputs.shape[:-1], -1)


def weights_slope(inputs: Floats, slopes: Floats) -> Floats:
    return inputs.reshape(-1, inputs.shape[-1]).T @ slopes.reshape(-1, slopes.shape[-1])


def running(values: Floats) -> Floats:
    """The scaled sum of the words so far."""
    sums: Floats = _RUNNING_SCALE * values.cumsum(axis=0)
    return sums


def running_slope(slopes: Floats) -> Floats:
    return running(slopes[::-1])[::-1]


def shifted(values: Floats, shift: int) -> Floats:
    """Each word's neighbour `shift` places on, and zero beyond the sentence."""
    moved, kept = np.zeros_like(values), max(len(values) - abs(shift), 0)
    if shift < 0:
        moved[-shift:] = values[:kept]
    else:
        moved[:kept] = values[shift:]
    return moved


def contexts(embedded: Floats, window: Sequence[int]) -> Floats:
    """Each word's neighbours at these distances, and all the words so far."""
    return np.concatenate([*(shifted(embedded, shift) for shift in window), running(embedded)], axis=2)


def contexts_slope(slopes: Floats, window: Sequence[int]) -> Floats:
    *near, so_far = np.split(slopes, len(window) + 1, axis=2)
    return sum(
        (shifted(part, -shift) for part, shift in zip(near, window, strict=True)), running_slope(so_far)
    )


def softmax(scores: Floats) -> Floats:
    shares: Floats = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares /= shares.sum(axis=-1, keepdims=True)
    return shares


def sum_into(groups: Ints | Longs, rows: Floats, size: int) -> Floats:
    """Add each row to every group that it names."""
    from scipy.sparse import csc_array

    bounds = np.arange(0, groups.size + 1, groups.shape[1])
    members = csc_array((np.ones(groups.size, rows.dtype), groups.ravel(), bounds), shape=(size, len(rows)))
    sums: Floats = members @ rows
    return sums


class Adam:
    """Kingma and Ba's optimiser. It changes the parameters in place."""

    def __init__(self, parameters: Sequence[Floats]) -> None:
        self._states = [(values, np.zeros_like(values), np.zeros_like(values)) for values in parameters]
        self._steps = 0

    def descend(self, slopes: Sequence[Floats], rate: float) -> None:
        self._steps += 1
        rate *= (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for (values, mean, square), slope in zip(self._states, slopes, strict=True):
            slope += 1e-12  # keeps the moments of unused words out of slow denormal numbers
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            values -= rate * mean / (np.sqrt(square) + 1e-3)
