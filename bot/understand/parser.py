"""One message, without its conversation, as an intent and the words that fill its slots."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bot.library import codec
from bot.library.names import Names
from bot.understand.marks import name_marks
from engines.intents.features import Cues, Mark, features_of
from engines.intents.model import IntentModel, Span, encode
from engines.intents.units import Unit, split_units
from storage.models import ModelFiles

UNKNOWN = "unknown"
MODEL_FILES, MODEL_NAME = ModelFiles(Path(__file__).parent), "parser"


@dataclass(frozen=True)
class Parse:
    intent: str
    slots: dict[str, str]
    rest: str  # the message with a space in place of each slot
    cues: frozenset[str]  # those found outside the slots


@functools.cache
def _model() -> tuple[Cues, IntentModel]:
    _, structure, arrays = MODEL_FILES.read(MODEL_NAME)
    cues, model = codec.decode(structure, arrays)
    return cues, model


def parse(message: str, indexes: Sequence[Names]) -> Parse:
    cues, model = _model()
    units = split_units(message)
    if not units:
        return Parse(UNKNOWN, {}, "", frozenset())
    found, names = cues.marks(units), name_marks(units, indexes)
    features = features_of(units, found, names)
    reading = model.best(*model.scores(encode(features, model.outside_rows, model.slot_rows)))
    frame = model.frames[reading.frame]
    slots, rest = {}, message
    for (start, end), slot in sorted(zip(reading.spans, frame.slots, strict=True), reverse=True):
        name = model.slots[slot][1]
        if name != "text":
            start, end = _whole_name(units, (start, end), name, found, names)
        slots[name] = message[units[start].start : units[end - 1].end]
        rest = f"{rest[: units[start].start]} {rest[units[end - 1].end :]}"
    outside = (
        cue for cue in found if all(cue.end <= start or end <= cue.start for start, end in reading.spans)
    )
    return Parse(model.intents[frame.intent], slots, rest, frozenset(cue.label for cue in outside))


def _whole_name(units: list[Unit], span: Span, slot: str, cues: list[Mark], names: list[Mark]) -> Span:
    """Widens a name over the rest of its run of kanji, katakana or capitalised words, so that 青春の歌 never
    passes for 春の歌; and widens a piece of a catalogued name to that name."""
    start, end = span
    explained = [*cues, *(mark for mark in names if mark.label.startswith(("maker", "artist exact")))]

    def joined(left: int) -> bool:
        first, second = units[left], units[left + 1]
        if first.kind == second.kind == "capital":
            return left > 0 and not units[left if left < start else left + 1].pos
        return first.kind == second.kind and first.kind in ("kanji", "katakana") and not second.spaced

    while start > 0 and joined(start - 1) and not any(m.start < start <= m.end < end for m in explained):
        start -= 1
    while end < len(units) and joined(end - 1) and not any(start < m.start <= end < m.end for m in explained):
        end += 1
    around = [
        (m.start, m.end) for m in names if m.label.startswith(slot) and m.start <= start and end <= m.end
    ]
    return min(around, key=lambda found: found[1] - found[0], default=(start, end))
