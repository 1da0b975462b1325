"""One message, without its conversation, as an intent and the words that fill its slots."""

import functools
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bot.core.query import UNKNOWN
from bot.library import codec
from bot.library.names import Names
from bot.understand.layout import is_glued, layout_gains
from bot.understand.marks import name_marks, outermost, theme_marks
from engines.intents import Cues, IntentModel, Mark, Reading, Span, Unit, describe, read, split_units
from engines.intents.features import size_of
from storage.models import ModelFiles

MODEL_FILES, MODEL_NAME = ModelFiles(Path(__file__).parent), "parser"
# The nats that a span gains by being a name in the catalogue, by how unlikely that is to be an accident.
_NAME_BONUS = (0.0, 1.0, 2.5, 5.0, 8.0, 10.0)
_NEGATION = re.compile(
    r"\b(?:don['’]?t|do not|never|not|won['’]?t)\b(?:\W+\w+){0,5}?\W+(?:forg|delet|eras|wip|remov|clear|purg)"
    r"|ないで|んといて|んとって|なくて|たくない|(?:れ|し|り)ません(?!か|でしょう)|ちゃ(?:だめ|ダメ)|(?:す|る|ん)な[!！。よ]*$"
)
_LONGEST_GAP = 2  # units
_NEGATION_REACH = 400  # characters at the end of a message


@dataclass(frozen=True)
class Parser:
    """What ships in `parser.npz`."""

    cues: Cues
    network: IntentModel


@dataclass(frozen=True)
class Parse:
    intent: str
    probability: float = 1.0
    slots: dict[str, list[str]] = field(default_factory=dict, repr=False)
    rest: str = field(default="", repr=False)  # the message with a bar in place of each slot
    unnamed: str = field(default="", repr=False)  # likewise, but what it is about stays in
    cues: frozenset[str] = frozenset()  # those found outside the slots

    def first(self, slot: str) -> str:
        return self.slots.get(slot, [""])[0]


@functools.cache
def shipped() -> Parser:
    _, structure, arrays = MODEL_FILES.read(MODEL_NAME)
    parser: Parser = codec.decode(Parser, structure, arrays)
    return parser


def parse(message: str, known: dict[str, Names], kinds_of: Callable[[str], Collection[str]]) -> list[Parse]:
    """One reading or more, likeliest first. `kinds_of` gives the kinds of name that an intent can use."""
    if not (units := split_units(message)):
        return [Parse(UNKNOWN)]
    network = shipped().network
    cues, names = shipped().cues.marks(units), name_marks(units, known)
    cued = {edge for cue in cues if size_of(units[cue.start : cue.end]) for edge in (cue.start, cue.end)}
    whole = [
        mark for mark in names if not any(is_glued(units, edge, cued) for edge in (mark.start, mark.end))
    ]

    def favoured(intent: str) -> dict[Span, float]:
        kinds = kinds_of(intent)
        return {
            Span(start, end, label.split()[0]): _NAME_BONUS[size_of(units[start:end])]
            for start, end, label in whole
            if label.split()[1] in kinds
        }

    features = describe(units, cues + theme_marks(units), outermost(names))
    readings = read(network, features, layout_gains(units, cued, network.slots), favoured)
    parses = (_worded(message, units, cues, reading) for reading in readings)
    return [each for each in parses if each.intent != "forget_me" or _may_erase(each)] or [Parse(UNKNOWN)]


def _may_erase(parsed: Parse) -> bool:
    """Whatever the model says, a deletion needs a word for erasing, and one that is not negated."""
    return "ERASE" in parsed.cues and not _NEGATION.search(parsed.rest[-_NEGATION_REACH:].lower())


def _worded(message: str, units: Sequence[Unit], cues: list[Mark], reading: Reading) -> Parse:
    spans = _mended(units, reading.spans)
    slots: dict[str, list[str]] = {}
    for start, end, slot in spans:
        slots.setdefault(slot, []).append(message[units[start].start : units[end - 1].end])

    def without(hidden: Iterable[Span]) -> str:
        edges = [0, *(at for s in hidden for at in (units[s.start].start, units[s.end - 1].end)), None]
        return "|".join(message[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))

    unnamed = without(span for span in spans if span.slot != "about")
    outside = frozenset(cue.label.split()[0] for cue in cues if _is_outside(cue, spans))
    return Parse(reading.intent, reading.probability, slots, without(spans), unnamed, outside)


def _mended(units: Sequence[Unit], spans: Sequence[Span]) -> list[Span]:
    """A message has one text and one query, and a description runs on over the grammar inside it."""
    for slot in ("text", "query"):
        if parts := [span for span in spans if span.slot == slot]:
            whole = Span(parts[0].start, parts[-1].end, slot)
            spans = sorted([whole, *(span for span in spans if _is_outside(span, [whole]))])
    mended = list(spans[:1])
    for span in spans[1:]:
        gap = units[mended[-1].end : span.start]
        is_close = len(gap) <= _LONGEST_GAP and all(unit.pos in ("grammar", "function") for unit in gap)
        if span.slot == mended[-1].slot == "about" and is_close:
            span = span._replace(start=mended.pop().start)
        mended.append(span)
    return mended


def _is_outside(mark: Mark | Span, spans: Iterable[Span]) -> bool:
    return all(mark.end <= span.start or span.end <= mark.start for span in spans)
