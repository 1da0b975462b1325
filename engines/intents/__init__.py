"""Which intent a message has and which of its words fill which slots: a small recurrent network.

A message is split into units, each described by its spelling, its word and the marks over it.
`fit` learns from described messages, and `read` gives the likeliest readings of a new one.
"""

from engines.intents.features import Cues, Mark, describe
from engines.intents.fitting import fit, fit_meanings
from engines.intents.model import Example, IntentModel, Meanings, Reading, Span
from engines.intents.query import by_meaning, read
from engines.intents.units import Unit, split_units

__all__ = [
    "Cues",
    "Example",
    "IntentModel",
    "Mark",
    "Meanings",
    "Reading",
    "Span",
    "Unit",
    "by_meaning",
    "describe",
    "fit",
    "fit_meanings",
    "read",
    "split_units",
]
