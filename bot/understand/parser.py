"""One message, without its conversation, as an intent and the words that fill its slots."""

import functools
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bot.core.query import UNKNOWN
from bot.library import codec
from bot.library.library import Library
from bot.understand.layout import cuts_a_run, span_prior
from bot.understand.marks import indexes, name_marks, outermost
from engines.intents import (
    Cues,
    IntentModel,
    Lexicon,
    Mark,
    Reading,
    Span,
    Unit,
    describe,
    read,
    size_of,
    split_units,
)
from storage.models import ModelFiles

MODEL_FILES, MODEL_NAME = ModelFiles(Path(__file__).parent), "parser"
_NAME_GAINS = (0.0, 1.0, 2.5, 5.0, 8.0, 10.0)  # nats, by how unlikely the match is to be an accident
_AVERSIONS = ("EXCLUDE", "NOT", "LESS", "SUITABLE", "HARM", "BUT", "MOOD")  # cues
_UNCUED_EXCLUSION = 7.0  # nats: to leave out what was asked for is the worst error
_NEGATION = re.compile(
    r"\b(?:don['’]?t|do not|never|not|won['’]?t)\b(?:\W+\w+){0,5}?\W+(?:forg|delet|eras|wip|remov|clear|purg)"
    r"|ないで|んといて|んとって|なくて|たくない|(?:れ|し|り)ません(?!か|でしょう)|ちゃ(?:だめ|ダメ)|(?:す|る|ん)な[!！。よ]*$"
)
_NEGATION_REACH = 400  # characters at the end of a message
_VERB_ENDING = re.compile(
    "(?:[てで](?:い|しまっ|くれ)?|ちゃっ|ら?れ)?(?:ない|たい|ます|ません|ました|[るただ])?"
)


@dataclass(frozen=True)
class Parser:
    """What ships in `parser.npz`."""

    cues: Cues
    lexicon: Lexicon
    network: IntentModel


@dataclass(frozen=True)
class Parse:
    intent: str
    probability: float = 1.0
    slots: dict[str, list[str]] = field(default_factory=dict, repr=False)
    rest: str = field(default="", repr=False)  # the message with a bar in place of each slot but a number
    unnamed: str = field(default="", repr=False)  # likewise, but what it is about stays in
    cues: frozenset[str] = frozenset()  # those found outside the slots

    def first(self, slot: str) -> str:
        return self.slots.get(slot, [""])[0]


@functools.cache
def shipped() -> Parser:
    _, structure, arrays = MODEL_FILES.read(MODEL_NAME)
    parser: Parser = codec.decode(Parser, structure, arrays)
    return parser


def parse(
    message: str,
    library: Library,
    kinds_of: Callable[[str], Collection[str]],
    expected: Mapping[str, float],
) -> list[Parse]:
    """One reading or more, likeliest first.

    `kinds_of` gives the kinds of name that an intent can use, and `expected` its nats from the conversation.
    """
    if not (units := split_units(message)):
        return [Parse(UNKNOWN)]
    parser = shipped()
    cues, names = parser.cues.marks(units), name_marks(units, indexes(library))
    cue_edges = {place for cue in cues if size_of(units[cue.start : cue.end]) for place in cue[:2]}
    whole_names = [name for name in names if not any(cuts_a_run(units, at, cue_edges) for at in name[:2])]
    prior = span_prior(units, cue_edges, parser.network.slots)
    if not any(cue.label.startswith(_AVERSIONS) for cue in cues):
        prior[:, :, parser.network.slots.index("exclude")] -= _UNCUED_EXCLUSION
    readings = read(
        parser.network,
        describe(units, cues, outermost(names), parser.lexicon),
        prior,
        lambda intent: _name_gains(units, whole_names, kinds_of(intent)),
        expected,
    )
    parses = (_worded(message, units, cues, reading) for reading in readings)
    return [each for each in parses if each.intent != "forget_me" or _may_erase(each)] or [Parse(UNKNOWN)]


def cues_in(words: str) -> set[str]:
    return {cue.label for cue in shipped().cues.marks(split_units(words))}


def _name_gains(units: Sequence[Unit], names: list[Mark], kinds: Collection[str]) -> dict[Span, float]:
    """What the spans that are names of these kinds gain."""
    gains = {}
    for start, end, label in names:
        slot, kind, _ = label.split()
        if kind in kinds:
            gains[Span(start, end, slot)] = _NAME_GAINS[size_of(units[start:end])]
    return gains


def _may_erase(parsed: Parse) -> bool:
    """Whatever the model says, a deletion needs a word for erasing, and one that is not negated."""
    return "ERASE" in parsed.cues and not _NEGATION.search(parsed.rest[-_NEGATION_REACH:].lower())


def _worded(message: str, units: Sequence[Unit], cues: list[Mark], reading: Reading) -> Parse:
    pieces = list(_pieces(message, units, reading.spans))
    slots: dict[str, list[str]] = {}
    for text, slot in pieces:
        if slot:
            slots.setdefault(slot, []).append(text)
    rest = "".join(text if slot in ("", "age", "count") else "|" for text, slot in pieces)
    unnamed = "".join(text if slot in ("", "age", "count", "about") else "|" for text, slot in pieces)
    taken = {place for start, end, _ in reading.spans for place in range(start, end)}
    outside = frozenset(cue.label.split()[0] for cue in cues if taken.isdisjoint(range(cue.start, cue.end)))
    return Parse(reading.intent, reading.probability, slots, rest, unnamed, outside)


def _pieces(message: str, units: Sequence[Unit], spans: Iterable[Span]) -> Iterator[tuple[str, str]]:
    """The whole message in pieces, each with its slot or none."""
    reached = 0
    for start, end, slot in spans:
        opening = max(reached, units[start].start)
        yield message[reached:opening], ""
        reached = units[end - 1].end
        if (
            slot == "about"
            and units[end - 1].pos == "verb"
            and (ending := _VERB_ENDING.match(message, reached))
        ):
            reached = ending.end()
        elif end - start > 1 and message.startswith("って", reached - 1):  # the analyser's 恋空っ|て
            reached -= 1
        yield message[opening:reached], slot
    yield message[reached:], ""
