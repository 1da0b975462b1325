"""The likeliest readings of a message."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from engines.intents import network
from engines.intents.features import Message
from engines.intents.model import IntentModel, Reading, Span
from engines.intents.network import Floats

_MOST_READINGS = 3
_FARTHEST_BEHIND = 4.0  # nats, beyond which no spans can make up for an intent's score
# The two models err differently: the network in plain cases, the linear one where order matters.
_NETWORK_SHARE, _LINEAR_SHARE = 0.65, 0.45
_SUREST_TAG = 8.0  # nats: on unfamiliar words the network is surer than it is right
_SPANS_SHARE = 0.3  # how much the spans' score counts in choosing among intents


def read(
    model: IntentModel,
    message: Message,
    prior: Floats | float = 0.0,
    favoured: Callable[[str], Mapping[Span, float]] = lambda intent: {},
    expected: Mapping[str, float] | None = None,
) -> list[Reading]:
    """Up to three intents with their best spans, likeliest first. The message has one unit or more.

    `prior` (starts by ends by slots, in nats) helps to place the spans. `favoured` gives, for an intent,
    the nats that certain spans gain, which count for the intent too. `expected` gives the nats that some
    intents gain whatever the words.
    """
    weights, (embedded, votes) = model.weights, model.look_up(message)
    states = network.encode(weights, embedded[:, None]).states
    logs = _NETWORK_SHARE * network.intent_scores(weights, states.max(0))[0] + _LINEAR_SHARE * votes
    logs += [(expected or {}).get(intent, 0) for intent in model.intents]
    intents = np.argsort(-logs)[:_MOST_READINGS]
    intents = intents[logs[intents] > logs.max() - _FARTHEST_BEHIND]
    tags = network.log_softmax(network.tagging_states(weights, states, intents) @ weights.tag)
    tags = np.maximum(tags, -_SUREST_TAG)
    found = []
    for place, intent in enumerate(intents):
        gains = span_gains(tags[:, place])
        for (start, end, slot), bonus in favoured(model.intents[intent]).items():
            gains[start, end, model.slots.index(slot)] += bonus
        spans = _permitted_spans(gains + prior, model.most_spans[intent])
        found.append(tuple(Span(start, end, model.slots[slot]) for start, end, slot in spans))
        gain = sum(gains[span] for span in spans) - (tags[:, place].max(1) - tags[:, place, 0]).sum()
        logs[intent] += _SPANS_SHARE * max(gain, -_SUREST_TAG)
    chances = np.exp(network.log_softmax(logs))
    readings = (Reading(model.intents[i], s, float(chances[i])) for i, s in zip(intents, found, strict=True))
    return sorted(readings, key=lambda reading: -reading.probability)


def _permitted_spans(gains: Floats, most_spans: NDArray[np.int8]) -> list[tuple[int, int, int]]:
    """The best spans, with none in a slot that the intent lacks and one in a slot that takes but one."""
    gains[:, :, most_spans == 0] = -np.inf
    while True:
        spans = best_spans(gains)
        slots = [slot for _, _, slot in spans]
        crowded = next((slot for slot in slots if most_spans[slot] == 1 and slots.count(slot) > 1), None)
        if crowded is None:
            return spans
        candidates = gains[:, :, crowded]
        candidates.flat[np.arange(candidates.size) != candidates.argmax()] = -np.inf


def span_gains(tags: Floats) -> Floats:
    """Starts by ends by slots: how much likelier those units are to fill the slot than to fill none."""
    beginning, going_on = tags[:, 1::2] - tags[:, :1], tags[:, 2::2] - tags[:, :1]
    totals = np.concatenate([np.zeros_like(going_on[:1]), going_on.cumsum(0)])
    gains: Floats = (beginning - totals[1:])[:, None] + totals[None]
    gains[np.tri(len(tags), len(tags) + 1, dtype=np.bool_)] = -np.inf
    return gains


def best_spans(gains: Floats) -> list[tuple[int, int, int]]:
    """The starts, ends and slots that gain most without overlapping."""
    length = len(gains)
    highest = gains.max(2, initial=-np.inf)
    best, starts = np.zeros(length + 1), {}
    for end in range(1, length + 1):
        reached = best[:end] + highest[:end, end]
        start = int(reached.argmax())
        best[end] = max(reached[start], best[end - 1])
        if reached[start] > best[end - 1]:
            starts[end] = start
    spans, end = [], length
    while end:
        if end in starts:
            spans.append((starts[end], end, int(gains[starts[end], end].argmax())))
        end = starts.get(end, end - 1)
    return spans[::-1]
