"""Which intent a message has and which of its words fill which slots: a small recurrent network.

A message is split into units, each described by its spelling, its word's vector and the marks over it.
`fit` learns from described messages, and `read` gives the likeliest readings of a new one.
"""

from engines.intents.features import Cues, Mark, describe, size_of
from engines.intents.fitting import fit
from engines.intents.lexicon import Lexicon
from engines.intents.model import Example, IntentModel, Reading, Span
from engines.intents.query import read
from engines.intents.units import Unit, split_units

__all__ = [
    "Cues",
    "Example",
    "IntentModel",
    "Lexicon",
    "Mark",
    "Reading",
    "Span",
    "Unit",
    "describe",
    "fit",
    "read",
    "size_of",
    "split_units",
]
