"""The trained network, what it learns from and what it answers."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.intents.features import Message
from engines.intents.network import Floats, Weights

VOTE = 0.125  # nats
VECTOR_STEP = np.float32(0.02)  # brings the lexicon's vectors to the size of the embeddings


class Span(NamedTuple):
    """Units `start` up to `end` fill a slot."""

    start: int
    end: int
    slot: str


class Example(NamedTuple):
    """A message with its answer."""

    message: Message
    intent: str
    spans: list[Span]


class Reading(NamedTuple):
    """One way to understand a message."""

    intent: str
    spans: tuple[Span, ...]
    probability: float


@dataclass(frozen=True)
class IntentModel:
    """Tag 0 is for a unit outside every slot; slot `s` begins with tag `1 + 2s` and goes on with the next."""

    features: list[str]  # the first stands for any that is not among them
    intents: list[str]
    slots: list[str]
    most_spans: NDArray[np.int8]  # intents by slots: the most that one example had
    embeddings: NDArray[np.int8]  # features by width, in steps of `step`
    step: float
    votes: NDArray[np.int8]  # features by intents, in steps of `VOTE`: a linear model that knows no order
    layers: dict[str, NDArray[np.float16]]  # the fields of `Weights`

    @functools.cached_property
    def weights(self) -> Weights:
        return Weights(**{name: layer.astype(np.float32) for name, layer in self.layers.items()})

    @functools.cached_property
    def _rows(self) -> dict[str, int]:
        return {feature: row for row, feature in enumerate(self.features)}

    def look_up(self, message: Message) -> tuple[Floats, Floats]:
        """The network's input (units by width), and the linear model's score for each intent."""
        rows = [self._rows.get(name, 0) for unit in message.features for name in unit]
        starts = np.cumsum([0, *map(len, message.features[:-1])])
        summed = np.add.reduceat(self.embeddings[rows] * np.float32(self.step), starts)
        votes = self.votes[list(set(rows))].sum(0, np.float32) * np.float32(VOTE)
        return np.hstack([summed, message.vectors * VECTOR_STEP]), votes
