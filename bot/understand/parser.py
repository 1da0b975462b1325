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
from bot.understand.layout import whole_text
from bot.understand.marks import indexes, name_marks, outermost, theme_marks
from bot.understand.priors import Priors
from engines.intents import (
    Cues,
    IntentModel,
    Mark,
    Meanings,
    Reading,
    Span,
    Unit,
    by_meaning,
    describe,
    read,
    split_units,
)
from engines.intents.features import size_of
from engines.intents.units import JAPANESE, LATIN
from engines.text.legible import legible
from storage.models import ModelFiles

MODEL_FILES, MODEL_NAME = ModelFiles(Path(__file__).parent), "parser"
_NEGATION = re.compile(
    r"\b(?:don['’]?t|do not|never|not|won['’]?t)\b(?:\W+\w+){0,5}?\W+(?:forg|delet|eras|wip|remov|clear|purg)"
    r"|ないで|んといて|んとって|なくて|たくない|(?:れ|し|り)ません(?!か|でしょう)|ちゃ(?:だめ|ダメ)|(?:す|る|ん)な[!！。よ]*$"
)
_VERB_ENDING = re.compile("[てで](?:い?る|いた|しまった|くれる)?|たい|[ただ]|ない|ます|ました")
_SURE = 0.9  # the probability below which the encoder is asked
_SECOND_OPINION = 0.4  # its weight beside the network's
_STAND_INS = {"person": "X", "title": "X", "query": "X", "text": "…"}
_LONGEST_GIST = 300  # characters
_DOUBTFUL_TITLE = 0.3  # the odds left to a reading whose title is neither in the catalogue nor set off as one
_LONGEST_GAP = 3  # words
_NEGATION_REACH = 400  # characters at the end of a message


@dataclass(frozen=True)
class Parser:
    """What ships in `parser.npz`."""

    cues: Cues
    network: IntentModel
    meanings: Meanings
    encoder: str  # the fingerprint of the one whose vectors `meanings` reads


@dataclass(frozen=True)
class Parse:
    intent: str
    probability: float = 1.0
    slots: dict[str, list[str]] = field(default_factory=dict, repr=False)
    rest: str = field(default="", repr=False)  # the message with a bar in place of each slot
    unnamed: str = field(default="", repr=False)  # likewise, but what it is about stays in
    cues: frozenset[str] = frozenset()  # those found outside the slots
    leftovers: tuple[str, ...] = field(default=(), repr=False)  # unusual words that no slot holds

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
    themes = theme_marks(units)
    features = describe(units, cues + themes, outermost(names))
    frames = parser.network.frames(features)
    priors = Priors(message, units, cues, names, themes)
    layout = priors.of_spans(frames, parser.network.slots)

    def favoured(intent: str) -> dict[Span, float]:
        return priors.of_names(kinds_of(intent))

    readings = _doubting(units, names, read(parser.network, features, layout, favoured, expected))
    encoder = library.encoder if readings[0].probability < _SURE else None
    if encoder and encoder.fingerprint == parser.encoder:
        pieces = _pieces(message, units, readings[0].spans)
        logs = by_meaning(parser.meanings, encoder.encode([gist(pieces)])[0])
        advised = {intent: expected.get(intent, 0) + _SECOND_OPINION * log for intent, log in logs.items()}
        readings = _doubting(units, names, read(parser.network, features, layout, favoured, advised))
    parses = (_worded(message, units, cues, frames, reading) for reading in readings)
    return [each for each in parses if each.intent != "forget_me" or _may_erase(each)] or [Parse(UNKNOWN)]


def gist(pieces: Iterable[tuple[str, str]]) -> str:
    """What the encoder is given of a message's texts and their slots: the request, but not what it names."""
    return legible("".join(_STAND_INS.get(slot, text) for text, slot in pieces)[:_LONGEST_GIST])


def _pieces(message: str, units: Sequence[Unit], spans: Iterable[Span]) -> Iterator[tuple[str, str]]:
    """The whole message in pieces, each with its slot or none."""
    reached = 0
    for start, end, slot in spans:
        yield message[reached : units[start].start], ""
        reached = units[end - 1].end
        ends_in_verb = slot == "about" and units[end - 1].pos == "verb"
        if ends_in_verb and (ending := _VERB_ENDING.match(message, reached)):
            reached = ending.end()
        elif end - start > 1 and message.startswith("って", reached - 1):  # the analyser's 恋空っ|て
            reached -= 1
        yield message[units[start].start : reached], slot
    yield message[reached:], ""


def _doubting(units: Sequence[Unit], names: list[Mark], readings: list[Reading]) -> list[Reading]:
    """Words that nothing shows to be a title are likelier a description."""
    known = {(name.start, name.end) for name in names}

    def odds(reading: Reading) -> float:
        titles = [span for span in reading.spans if span.slot == "title" and span[:2] not in known]
        is_plain = any(
            units[span.end - 1].kind != "capital" and units[span.start - 1].kind != "quote" for span in titles
        )
        return reading.probability * (_DOUBTFUL_TITLE if is_plain else 1)

    total = sum(map(odds, readings)) + 1 - sum(reading.probability for reading in readings)
    weighed = (reading._replace(probability=odds(reading) / total) for reading in readings)
    return sorted(weighed, key=lambda reading: -reading.probability)


def _may_erase(parsed: Parse) -> bool:
    """Whatever the model says, a deletion needs a word for erasing, and one that is not negated."""
    return "ERASE" in parsed.cues and not _NEGATION.search(parsed.rest[-_NEGATION_REACH:].lower())


def _worded(
    message: str, units: Sequence[Unit], cues: list[Mark], frames: list[bool], reading: Reading
) -> Parse:
    spans = _mended(units, cues, reading.spans)
    pieces = list(_pieces(message, units, spans))
    slots: dict[str, list[str]] = {}
    for text, slot in pieces:
        if slot:
            slots.setdefault(slot, []).append(text)
    rest, unnamed = (
        "".join(text if slot in kept else "|" for text, slot in pieces) for kept in ([""], ["", "about"])
    )
    outside = frozenset(cue.label.split()[0] for cue in cues if _is_outside(cue, spans))
    taken = {place for start, end, _ in (*spans, *cues) for place in range(start, end)}
    is_left = [
        u.has_meaning and u.kind != "digit" and not frames[at] and at not in taken
        for at, u in enumerate(units)
    ]
    runs = ([*run] for left, run in itertools.groupby(range(len(units)), is_left.__getitem__) if left)
    leftovers = tuple(
        message[units[run[0]].start : units[run[-1]].end]
        for run in runs
        if size_of([units[at] for at in run])
    )
    return Parse(reading.intent, reading.probability, slots, rest, unnamed, outside, leftovers)


def _mended(units: Sequence[Unit], cues: list[Mark], spans: Sequence[Span]) -> list[Span]:
    """A message has one text and one query, and a description runs on over a word or two inside it."""
    for slot in ("text", "query"):
        if parts := [span for span in spans if span.slot == slot]:
            edges = parts[0].start, parts[-1].end
            whole = Span(*(whole_text(units, cues, *edges) if slot == "text" else edges), slot)
            spans = sorted(
                [whole, *(span for span in spans if span.slot != slot and _is_outside(span, [whole]))]
            )
    asking = {cue.start for cue in cues if units[cue.start].has_meaning}
    mended = list(spans[:1])
    for span in spans[1:]:
        gap = range(mended[-1].end, span.start)
        is_close = sum(units[place].begins_word for place in gap) <= _LONGEST_GAP and all(
            units[place].kind in (*LATIN, *JAPANESE) and place not in asking for place in gap
        )
        if span.slot == mended[-1].slot == "about" and is_close:
            span = span._replace(start=mended.pop().start)
        mended.append(span)
    return mended


def _is_outside(mark: Mark | Span, spans: Iterable[Span]) -> bool:
    return all(mark.end <= span.start or span.end <= mark.start for span in spans)
