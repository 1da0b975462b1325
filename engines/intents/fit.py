"""Trains the intent model as an averaged perceptron with a margin, dropping features at random."""

import functools
import itertools
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.intents.features import LENGTH_STEPS, Features
from engines.intents.model import Encoded, Frame, IntentModel, Reading, encode, length_classes

_MARGIN = 30.0
_DROPOUT = 0.3
_SNAPSHOT_EVERY = 2000
_LEAST_WEIGHT = 2.0
_LEAST_USES = 14

Rows = NDArray[np.intp]
Spans = dict[str, tuple[int, int]]  # by slot name


class Example(NamedTuple):
    features: Features
    intent: str
    spans: Spans


def fit(examples: Iterable[Example], refusal: str, epochs: int, seed: int = 0) -> IntentModel:
    """`refusal` is the intent of messages that ask for nothing, which shares no weights with the rest."""
    outside_rows: dict[str, int] = {}
    slot_rows: dict[str, int] = {}
    messages, answers = [], []
    for features, intent, spans in examples:
        for mark in features.outside:
            outside_rows.setdefault(mark.label, len(outside_rows))
        for *_, feature in (*features.opening, *features.closing, *features.inside, *features.exact):
            slot_rows.setdefault(str(feature), len(slot_rows))
        messages.append(encode(features, outside_rows, slot_rows))
        answers.append((intent, spans))
    outside_features, outside = _frequent(list(outside_rows), [[m.outside] for m in messages])
    slot_features, of_slots = _frequent(list(slot_rows), [list(m[2:]) for m in messages])
    model = _blank(answers, outside_features, slot_features)
    learner = _Learner(model, refusal)
    cases = [
        (Encoded(message.size, *first, *rest), _gold(model, *answer))
        for message, first, rest, answer in zip(messages, outside, of_slots, answers, strict=True)
    ]
    chance = np.random.default_rng(seed)
    sums, snapshots = [np.zeros_like(weights) for weights in learner.weights], 0
    order = np.concatenate([chance.permutation(len(cases)) for _ in range(epochs)])
    for step, case in enumerate(order.tolist(), 1):
        learner.learn(_thinned(cases[case][0], chance), cases[case][1])
        if step == len(order) or (step % _SNAPSHOT_EVERY == 0 and step > len(order) // 5):
            snapshots += 1
            for total, weights in zip(sums, learner.weights, strict=True):
                total += weights
    return _pruned(model, [total / np.float32(snapshots) for total in sums])


def _frequent(features: list[str], found: list[list[Rows]]) -> tuple[list[str], list[list[Rows]]]:
    """The features seen often enough to be more than a filler's accident, and their uses renumbered."""
    uses = np.zeros(len(features), np.intp)
    for rows in itertools.chain.from_iterable(found):
        uses[rows[:, -1]] += 1
    kept = uses >= _LEAST_USES
    numbers = np.cumsum(kept) - 1

    def renumbered(rows: Rows) -> Rows:
        rows = rows[kept[rows[:, -1]]]
        rows[:, -1] = numbers[rows[:, -1]]
        return rows

    return list(itertools.compress(features, kept)), [[renumbered(rows) for rows in each] for each in found]


def _blank(
    answers: list[tuple[str, Spans]], outside_features: list[str], slot_features: list[str]
) -> IntentModel:
    intents = sorted({intent for intent, _ in answers})
    combinations = sorted({(intents.index(intent), tuple(sorted(spans))) for intent, spans in answers})
    slots = sorted({(intent, name) for intent, names in combinations for name in names})
    frames = [Frame(intent, tuple(slots.index((intent, n)) for n in names)) for intent, names in combinations]
    shapes = (
        (len(outside_features), len(intents)),
        (len(slot_features), len(slots)),
        (len(LENGTH_STEPS) + 1, len(slots)),
        (len(frames),),
    )
    zeros = (np.zeros(shape, np.float32) for shape in shapes)
    return IntentModel(intents, slots, frames, outside_features, slot_features, *zeros)


def _gold(model: IntentModel, intent_name: str, spans: Spans) -> Reading:
    intent, names = model.intents.index(intent_name), sorted(spans)
    frame = Frame(intent, tuple(model.slots.index((intent, name)) for name in names))
    return Reading(model.frames.index(frame), tuple(spans[name] for name in names))


def _thinned(message: Encoded, chance: np.random.Generator) -> Encoded:
    """Members use words that no phrasing has, so no one feature may carry a decision."""
    rate = chance.random() * 2 * _DROPOUT
    kept = chance.random(64) > rate
    outside, opening, closing = (
        found[kept[(found[:, -1] * int(chance.integers(1, 1 << 20)) >> 6) % 64]]
        for found in (message.outside, message.opening, message.closing)
    )
    return message._replace(outside=outside, opening=opening, closing=closing)


class _Learner:
    def __init__(self, model: IntentModel, refusal: str) -> None:
        self._model = model
        self.weights = (model.outside_weights, model.slot_weights, model.length_weights, model.frame_weights)
        # An update to one intent or slot spreads to its relatives, so that they learn from each other.
        asks = np.array([intent != refusal for intent in model.intents], np.float32)
        self._intent_spread = np.eye(len(asks), dtype=np.float32) + 0.5 * np.outer(asks, asks)
        names = np.array([name for _, name in model.slots])
        self._slot_spread = (0.5 * np.eye(len(names)) + 0.5 * (names == names[:, None]) + 0.3).astype(
            np.float32
        )

    def learn(self, message: Encoded, gold: Reading) -> None:
        model = self._model
        bases, gains = model.scores(message)
        # The right reading must win by a margin, for its frame and for each of its spans.
        bases[gold.frame] -= _MARGIN
        for slot, span in zip(model.frames[gold.frame].slots, gold.spans, strict=True):
            gains[(slot, *span)] -= _MARGIN / 2
        guess = model.best(bases, gains)
        if guess[:2] != gold[:2]:
            self._move(message, gold, 1.0)
            self._move(message, guess, -1.0)

    def _move(self, message: Encoded, reading: Reading, step: float) -> None:
        model, frame = self._model, self._model.frames[reading.frame]
        counts = np.ones(len(message.outside), np.float32)
        for slot, (start, end) in zip(frame.slots, reading.spans, strict=True):
            counts -= (message.outside[:, 0] < end) & (message.outside[:, 1] > start)
            spread = step * self._slot_spread[slot]
            places = message.inside[:, 0]
            inside = message.inside[(places >= start) & (places < end), 1]
            is_exact = (message.exact[:, 0] == start) & (message.exact[:, 1] == end)
            edges = (
                message.opening[message.opening[:, 0] == start],
                message.closing[message.closing[:, 0] == end],
            )
            np.add.at(model.slot_weights, np.concatenate([edge[:, 1] for edge in edges]), spread)
            np.add.at(model.slot_weights, inside, spread * 0.3)
            # A match in the catalogue is one feature among dozens, and the most telling.
            np.add.at(model.slot_weights, message.exact[is_exact, 2], spread * 3)
            model.length_weights[length_classes(message.size)[start, end]] += spread
        moves = step * counts[:, None] * self._intent_spread[frame.intent]
        np.add.at(
            model.outside_weights, message.outside[:, 2], moves * self._rates[message.outside[:, 2], None]
        )
        model.frame_weights[reading.frame] += step * 2

    @functools.cached_property
    def _rates(self) -> NDArray[np.float32]:
        """Cues learn faster than spellings, because they also stand for words that no example has."""
        return np.array([3.0 if name.isupper() else 1.0 for name in self._model.outside_features], np.float32)


def _pruned(model: IntentModel, averaged: list[NDArray[np.float32]]) -> IntentModel:
    outside, of_slots, lengths, frames = (np.round(weights) for weights in averaged)
    kept_outside, kept_slots = (np.abs(weights).max(1) > _LEAST_WEIGHT for weights in (outside, of_slots))
    return replace(
        model,
        outside_features=np.array(model.outside_features, object)[kept_outside].tolist(),
        slot_features=np.array(model.slot_features, object)[kept_slots].tolist(),
        outside_weights=outside[kept_outside],
        slot_weights=of_slots[kept_slots],
        length_weights=lengths,
        frame_weights=frames,
    )
