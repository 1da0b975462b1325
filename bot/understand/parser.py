"""One message, without its conversation, as an intent and the words that fill its slots."""

import functools
import itertools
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
from engines.intents.units import JAPANESE
from storage.models import ModelFiles

MODEL_FILES, MODEL_NAME = ModelFiles(Path(__file__).parent), "parser"
_NAME_GAINS = (1.5, 2.0, 3.0, 5.0, 8.0, 10.0)  # nats, by how unlikely the match is to be an accident
_LONGEST_GAP = 2  # units
_ORDINARY_SIZE = 2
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
    readings = read(
        parser.network,
        describe(units, cues, outermost(names), parser.lexicon),
        span_prior(units, cues, cue_edges, parser.network.slots),
        lambda intent: _name_gains(units, whole_names, kinds_of(intent)),
        expected,
    )
    parses = (_worded(message, units, cues, reading) for reading in readings)
    return [each for each in parses if each.intent != "forget_me" or _may_erase(each)] or [Parse(UNKNOWN)]


def is_distinctive(words: str) -> bool:
    """Whether words that match a title are likelier that title than a subject, as 雨 or "spring" is."""
    return size_of(split_units(words)) > _ORDINARY_SIZE


def uncued_words(read: Parse) -> list[str]:
    """The runs of meaningful words that neither a slot nor a cue accounts for."""
    units = split_units(read.rest)
    cued = {place for cue in shipped().cues.marks(units) for place in range(cue.start, cue.end)}
    runs = itertools.groupby(enumerate(units), lambda each: each[1].has_meaning and each[0] not in cued)
    words = ([unit for _, unit in run] for is_left, run in runs if is_left)
    return [read.rest[run[0].start : run[-1].end] for run in words if size_of(run)]


def cues_in(words: str) -> set[str]:
    return {cue.label for cue in shipped().cues.marks(split_units(words))}


def _name_gains(units: Sequence[Unit], names: list[Mark], kinds: Collection[str]) -> dict[Span, float]:
    """What the spans that are names of these kinds gain."""
    gains = {}
    for start, end, label in names:
        slot, kind, _ = label.split()
        gain = _NAME_GAINS[size_of(units[start:end])]
        if kind in kinds:
            gains[Span(start, end, slot)] = gain
        if slot == "person":  # or the gain would turn "not by Poe" into "by Poe"
            gains[Span(start, end, "exclude")] = gain
    return gains


def _may_erase(parsed: Parse) -> bool:
    """Whatever the model says, a deletion needs a word for erasing, and one that is not negated."""
    return "ERASE" in parsed.cues and not _NEGATION.search(parsed.rest[-_NEGATION_REACH:].lower())


def _worded(message: str, units: Sequence[Unit], cues: list[Mark], reading: Reading) -> Parse:
    spans = _mended(units, reading.spans)
    pieces = list(_pieces(message, units, spans))
    slots: dict[str, list[str]] = {}
    for text, slot in pieces:
        if slot:
            slots.setdefault(slot, []).append(text)
    rest = "".join(text if slot in ("", "age", "count") else "|" for text, slot in pieces)
    unnamed = "".join(text if slot in ("", "age", "count", "about") else "|" for text, slot in pieces)
    taken = {place for start, end, _ in spans for place in range(start, end)}
    outside = frozenset(cue.label.split()[0] for cue in cues if taken.isdisjoint(range(cue.start, cue.end)))
    return Parse(reading.intent, reading.probability, slots, rest, unnamed, outside)


def _mended(units: Sequence[Unit], spans: Iterable[Span]) -> list[Span]:
    """A description runs on over "or" or とか, and neither it nor an exclusion is small words alone."""
    mended: list[Span] = []
    for span in spans:
        words = units[span.start : span.end]
        if span.slot in ("about", "exclude") and not any(u.has_meaning or u.kind in JAPANESE for u in words):
            continue
        if mended and span.slot == mended[-1].slot == "about":
            gap = units[min(mended[-1].end, span.start - 1) : span.start]  # or else the first one's last unit
            if len(gap) <= _LONGEST_GAP and all(unit.pos in ("grammar", "function") for unit in gap):
                span = span._replace(start=mended.pop().start)
        mended.append(span)
    return mended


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
