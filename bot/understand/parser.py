"""One message, without its conversation, as an intent and the words that fill its slots."""

import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bot.library import codec
from bot.library.names import Names
from bot.understand.marks import name_marks
from bot.understand.spans import whole_name, whole_text
from engines.intents.features import Cues, Mark, features_of
from engines.intents.model import IntentModel, Span, encode
from engines.intents.units import split_units
from storage.models import ModelFiles

UNKNOWN = "unknown"
MODEL_FILES, MODEL_NAME = ModelFiles(Path(__file__).parent), "parser"
_NEGATION = re.compile(
    r"\b(?:don['’]?t|do not|never|not|won['’]?t)\b(?:\W+\w+){0,5}?\W+(?:forg|delet|eras|wip|remov|clear|purg)"
    r"|ないで|んといて|んとって|なくて|たくない|(?:れ|し|り)ません(?!か|でしょう)|ちゃ(?:だめ|ダメ)|(?:す|る|ん)な[!！。よ]*$"
)


@dataclass(frozen=True)
class Parse:
    intent: str
    slots: dict[str, str]
    rest: str  # the message with a space in place of each slot
    cues: frozenset[str]  # those found outside the slots


@functools.cache
def _model() -> tuple[Cues, IntentModel]:
    _, structure, arrays = MODEL_FILES.read(MODEL_NAME)
    cues, model = codec.decode(tuple[Cues, IntentModel], structure, arrays)
    return cues, model


def parse(message: str, indexes: Sequence[Names]) -> Parse:
    cues, model = _model()
    units = split_units(message)
    if not units:
        return Parse(UNKNOWN, {}, "", frozenset())
    found, names = cues.marks(units), name_marks(units, indexes)
    features = features_of(units, found, names)
    bases, gains = model.scores(encode(features, model.outside_rows, model.slot_rows))
    reading = model.best(bases, gains)
    if model.intents[model.frames[reading.frame].intent] == "forget_me" and not _may_erase(
        message, len(units), found, names
    ):
        # What is left is a request about a title, or nothing.
        ruled_out = [model.intents[frame.intent] != UNKNOWN and not frame.slots for frame in model.frames]
        reading = model.best(np.where(ruled_out, -np.inf, bases), gains)
    frame = model.frames[reading.frame]
    spans = {model.slots[slot][1]: span for slot, span in zip(frame.slots, reading.spans, strict=True)}
    for name, span in spans.items():
        others = [other for slot, other in spans.items() if slot != name]
        taken = [Mark(*other, "maker") for other in others]
        free = [mark for mark in names if _is_outside(mark, others)] + taken
        spans[name] = (
            whole_text(units, span, found) if name == "text" else whole_name(units, span, name, found, free)
        )
    slots, rest = {}, message
    for name, (start, end) in sorted(spans.items(), key=lambda slot: slot[1], reverse=True):
        slots[name] = message[units[start].start : units[end - 1].end]
        rest = f"{rest[: units[start].start]} {rest[units[end - 1].end :]}"
    outside = frozenset(cue.label for cue in found if _is_outside(cue, spans.values()))
    return Parse(model.intents[frame.intent], slots, rest, outside)


def _may_erase(message: str, size: int, cues: list[Mark], names: list[Mark]) -> bool:
    """Whatever the model says, a deletion needs a word for erasing that is neither negated nor in a title."""
    titles = [(m.start, m.end) for m in names if m.label.endswith("exact") and 4 < m.end - m.start < size]
    erasing = (cue for cue in cues if cue.label == "ERASE" and _is_outside(cue, titles))
    return any(erasing) and not _NEGATION.search(message[-400:].lower())


def _is_outside(mark: Mark, spans: Iterable[Span]) -> bool:
    return all(mark.end <= start or end <= mark.start for start, end in spans)
