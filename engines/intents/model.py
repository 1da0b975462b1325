"""The trained network, what it learns from and what it answers."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.intents.features import word_of
from engines.intents.network import Floats, Weights

VOTE = 0.125  # nats


class Span(NamedTuple):
    """Units `start` up to `end` fill a slot."""

    start: int
    end: int
    slot: str


class Example(NamedTuple):
    """A message with its answer."""

    features: list[list[str]]  # of each unit, from `describe`
    words: list[int]  # for each unit, the unit at which its word begins; -1 for grammar and punctuation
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

    features: list[str]
    intents: list[str]
    slots: list[str]
    takes: NDArray[np.bool_]  # intents by slots
    framing: NDArray[np.bool_]  # by feature: it is common, and nearly always outside the slots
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

    def frames(self, features: list[list[str]]) -> list[bool]:
        """Whether each unit is of a word that requests are framed in, rather than made of."""
        words = (self._rows.get(word_of(unit)) for unit in features)
        return [row is not None and bool(self.framing[row]) for row in words]

    def vote(self, features: list[list[str]]) -> Floats:
        """The linear model's score for each intent."""
        rows = {self._rows[name] for unit in features for name in unit if name in self._rows}
        total: Floats = self.votes[list(rows)].sum(0, np.float32)
        return total * np.float32(VOTE)

    def embed(self, features: list[list[str]]) -> Floats:
        """Units by width: the sum of each unit's known features."""
        rows = ([self._rows[name] for name in unit if name in self._rows] for unit in features)
        summed: Floats = np.array([self.embeddings[row].sum(0) for row in rows], np.float32)
        return summed * np.float32(self.step)


@dataclass(frozen=True)
class Meanings:
    """A second opinion on the intent, from a sentence encoder's vector of the message."""

    intents: list[str]
    weights: NDArray[np.float16]  # dimensions by intents
    bias: Floats
