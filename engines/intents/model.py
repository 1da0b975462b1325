"""A linear model that chooses a message's intent and the spans of its slots together.

A reading's score is the weight, under its intent, of every feature that no slot overlaps, plus each
slot's weights for its edges, its contents and its length.
"""

import functools
import itertools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.intents.features import LENGTH_STEPS, Features

Scores = NDArray[np.float32]
Span = tuple[int, int]


class Frame(NamedTuple):
    """An intent with one combination of its slots."""

    intent: int
    slots: tuple[int, ...]


class Reading(NamedTuple):
    frame: int
    spans: tuple[Span, ...]
    score: float = 0.0


class Encoded(NamedTuple):
    """Features as rows of numbers, each ending in the feature's row of weights."""

    size: int
    outside: NDArray[np.intp]
    opening: NDArray[np.intp]
    closing: NDArray[np.intp]
    inside: NDArray[np.intp]
    exact: NDArray[np.intp]


def encode(features: Features, outside_rows: dict[str, int], slot_rows: dict[str, int]) -> Encoded:
    def numbered(found: list[Any], rows: dict[str, int], width: int) -> NDArray[np.intp]:
        known = [(*feature[:-1], rows[feature[-1]]) for feature in found if feature[-1] in rows]
        return np.array(known, np.intp).reshape(-1, width)

    edges = (numbered(found, slot_rows, 2) for found in (features.opening, features.closing, features.inside))
    outside, exact = numbered(features.outside, outside_rows, 3), numbered(features.exact, slot_rows, 3)
    opening, closing, inside = edges
    return Encoded(features.size, outside, opening, closing, inside, exact)


@functools.cache
def length_classes(size: int) -> NDArray[np.intp]:
    """For each start and end, the class of the span's length; the last class is for no span at all."""
    lengths = np.arange(size + 1) - np.arange(size + 1)[:, None]
    return np.where(lengths > 0, np.searchsorted(LENGTH_STEPS, lengths), len(LENGTH_STEPS) + 1)


@dataclass(frozen=True)
class IntentModel:
    intents: list[str]
    slots: list[tuple[int, str]]  # an intent and the name of one of its arguments
    frames: list[Frame]
    outside_features: list[str]
    slot_features: list[str]
    outside_weights: Scores  # features by intents
    slot_weights: Scores  # features by slots
    length_weights: Scores  # length classes by slots
    frame_weights: Scores

    @functools.cached_property
    def outside_rows(self) -> dict[str, int]:
        return {feature: row for row, feature in enumerate(self.outside_features)}

    @functools.cached_property
    def slot_rows(self) -> dict[str, int]:
        return {feature: row for row, feature in enumerate(self.slot_features)}

    def scores(self, message: Encoded) -> tuple[Scores, Scores]:
        """Each frame's score before its slots, and what each slot gains at each start and end."""
        size = message.size
        weights = self.outside_weights[message.outside[:, 2]]
        ended = _summed(message.outside[:, 1], weights, size).cumsum(0)
        unstarted = _summed(message.outside[:, 0], weights, size)[::-1].cumsum(0)[::-1]
        total, owners = ended[-1], [intent for intent, _ in self.slots]
        opening, closing, inside = (
            _summed(found[:, 0], self.slot_weights[found[:, 1]], size)
            for found in (message.opening, message.closing, message.inside)
        )
        before = inside.cumsum(0) - inside
        starts = opening - before + (ended - total)[:, owners]
        ends = closing + before + unstarted[:, owners]
        lengths = np.vstack([self.length_weights, np.full((1, len(owners)), -np.inf, np.float32)])
        gains = starts.T[:, :, None] + ends.T[:, None, :] + lengths.T[:, length_classes(size)]
        for start, end, row in message.exact.tolist():
            gains[:, start, end] += self.slot_weights[row]
        return total[[frame.intent for frame in self.frames]] + self.frame_weights, gains

    def best(self, bases: Scores, gains: Scores) -> Reading:
        highest = gains.max((1, 2)).tolist()
        bounds = [
            base + sum(highest[slot] for slot in frame.slots)
            for base, frame in zip(bases.tolist(), self.frames, strict=True)
        ]
        best = Reading(0, (), -np.inf)
        for frame in sorted(range(len(bounds)), key=bounds.__getitem__, reverse=True):
            if bounds[frame] <= best.score:
                break
            spans, gain = _best_spans([gains[slot] for slot in self.frames[frame].slots])
            if bases[frame] + gain > best.score:
                best = Reading(frame, spans, float(bases[frame] + gain))
        return best


def _summed(places: NDArray[np.intp], weights: Scores, size: int) -> Scores:
    summed: Scores = (np.arange(size + 1)[:, None] == places).astype(np.float32) @ weights
    return summed


def _best_spans(gains: list[Scores]) -> tuple[tuple[Span, ...], float]:
    """The best spans, side by side, for no slot, one or two."""
    if len(gains) < 2:
        spans = tuple(_argmax(gain) for gain in gains)
        return spans, sum(float(gain[span]) for gain, span in zip(gains, spans, strict=True))
    options = []
    for first, second in itertools.permutations(range(2)):
        up_to = np.maximum.accumulate(gains[first].max(0))
        onward = np.maximum.accumulate(gains[second].max(1)[::-1])[::-1]
        cut = int((up_to + onward).argmax())
        start, end = _argmax(gains[second][cut:])
        found = {first: _argmax(gains[first][:, : cut + 1]), second: (start + cut, end)}
        options.append(((found[0], found[1]), float(up_to[cut] + onward[cut])))
    return max(options, key=lambda option: option[1])


def _argmax(gain: Scores) -> Span:
    return divmod(int(gain.argmax()), int(gain.shape[1]))
