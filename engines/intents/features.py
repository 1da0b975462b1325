"""What the parser's model sees of a message."""

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engines.intents.units import LATIN, WORDLIKE, Unit

_LONGEST_CUE = 12
_LONGEST_GRAM = 4
_FARTHEST_PAIR = 14
LENGTH_STEPS = (1, 2, 3, 4, 6, 9, 14, 22, 40)


class Mark(NamedTuple):
    """Units `start` up to `end` are something known: a cue, or a name in the catalogue."""

    start: int
    end: int
    label: str


@dataclass(frozen=True)
class Cues:
    """Words that mean the same thing to the parser, so that one of them teaches it the rest."""

    labels: Mapping[str, Sequence[str]]  # by the units' keys, joined

    @functools.cached_property
    def _prefixes(self) -> frozenset[str]:
        return frozenset(cue[:length] for cue in self.labels for length in range(1, len(cue) + 1))

    @functools.cached_property
    def _long_words(self) -> list[str]:
        return [cue for cue in self.labels if len(cue) >= 4]

    def marks(self, units: Sequence[Unit]) -> list[Mark]:
        found = []
        for start, first in enumerate(units):
            text = ""
            for end, unit in enumerate(units[start : start + _LONGEST_CUE], start + 1):
                if (text := text + unit.key.replace("'", "")) not in self._prefixes:
                    break
                # One or two kana inside a word are an accident.
                if first.begins_word or len(text) > 2 or first.kind == "kanji":
                    found += [Mark(start, end, label) for label in self.labels.get(text, ())]
            if first.kind in LATIN and not first.pos and first.key not in self.labels:
                found += [Mark(start, start + 1, label) for label in self._mistyped(first.key)]
        for is_katakana, run in itertools.groupby(range(len(units)), lambda at: units[at].kind == "katakana"):
            places = list(run)
            word = "".join(units[place].key for place in places) if is_katakana else ""
            if word and not any(places[0] <= cue.start <= places[-1] for cue in found):
                found += [Mark(places[0], places[-1] + 1, label) for label in self._mistyped(word)]
        return found

    def _mistyped(self, word: str) -> Sequence[str]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        if not 4 <= len(word) <= 20:
            return ()
        close = process.extractOne(
            word, self._long_words, scorer=OSA.distance, score_cutoff=1 + (len(word) > 8)
        )
        # In a short word, only a swap or a dropped letter is likelier a slip than another word.
        if (
            close is None
            or (len(word) < 6 and word.isascii() and not set(word) <= set(close[0]))
            or close[0][0] != word[0]
        ):
            return ()
        return self.labels[close[0]]


@dataclass(frozen=True)
class Features:
    """`outside` count unless a slot overlaps them; the rest count for a slot that they describe."""

    size: int
    outside: list[Mark]
    opening: list[tuple[int, str]]  # of a slot that starts at this unit
    closing: list[tuple[int, str]]  # of one that ends before this unit
    inside: list[tuple[int, str]]
    exact: list[Mark]  # of a slot that is just these units


def features_of(units: Sequence[Unit], cues: list[Mark], names: Sequence[Mark]) -> Features:
    cued = {place for cue in cues for place in range(cue.start, cue.end)}
    shapes = [f"{unit.kind} {'cue' if place in cued else unit.pos}" for place, unit in enumerate(units)]
    sized = [Mark(m.start, m.end, f"{m.label} {_size(units[m.start : m.end])}") for m in names]
    quoted = list(_quotations(units))
    outside = [*_grams(units), *cues, *_cue_patterns(units, cues), *sized, *quoted]
    outside += [Mark(place, place + 1, shape) for place, shape in enumerate(shapes)]
    inside = [(place, f"in {shape}") for place, shape in enumerate(shapes)]
    inside += [(cue.start, f"in {cue.label}") for cue in cues]
    inside += [(place, f"in {u.key}") for place, u in enumerate(units) if u.pos in ("grammar", "function")]
    exact = [Mark(m.start, m.end, f"is {m.label}") for m in (*names, *sized, *quoted)]
    opening = list(_edges(units, shapes, cues, "<"))
    size = len(units)
    mirrored = [Mark(size - cue.end, size - cue.start, cue.label) for cue in cues]
    closing = [(size - place, name) for place, name in _edges(units[::-1], shapes[::-1], mirrored, ">")]
    for place, unit in enumerate(units):
        cut = f"cut {unit.begins_word} {unit.spaced}"
        opening.append((place, f"<{cut}"))
        closing.append((place, f">{cut}"))
    return Features(size, outside, opening, closing, inside, exact)


def _size(units: Sequence[Unit]) -> int:
    """Roughly how unlikely it is that these units match a name by accident."""
    weight = sum({"kanji": 2, "latin": 3, "capital": 4}.get(unit.kind, 1) for unit in units)
    return sum(weight > step for step in (2, 4, 6, 9, 13))


def _grams(units: Sequence[Unit]) -> Iterator[Mark]:
    keys = ["0" if unit.kind == "digit" else unit.key for unit in units]
    for start, unit in enumerate(units):
        longest = 2 if unit.kind in LATIN else _LONGEST_GRAM
        for end in range(start + 1, min(start + longest, len(units)) + 1):
            yield Mark(start, end, "g " + " ".join(keys[start:end]))
        if unit.kind in LATIN and len(unit.key) > 4:
            yield Mark(start, start + 1, f"stem {unit.key[:5]}")
    if units:
        yield Mark(0, 1, f"first {keys[0]}")
    words = [place for place, unit in enumerate(units) if unit.kind in WORDLIKE]
    for reach in range(1, min(_LONGEST_GRAM, len(words) + 1)):
        yield Mark(words[-reach], words[-1] + 1, "last " + " ".join(keys[place] for place in words[-reach:]))


def _cue_patterns(units: Sequence[Unit], cues: list[Mark]) -> Iterator[Mark]:
    """Where each cue stands, and among what."""
    words = [place for place, unit in enumerate(units) if unit.kind in WORDLIKE] or [0]
    for cue in cues:
        if cue.start <= words[0]:
            yield cue._replace(label=f"opens {cue.label}")
        if cue.end > words[-1]:
            yield cue._replace(label=f"closes {cue.label}")
        if cue.start:
            yield Mark(cue.start - 1, cue.end, f"{units[cue.start - 1].key} before {cue.label}")
        if cue.end < len(units):
            following = units[cue.end]
            yield Mark(cue.start, cue.end + 1, f"{cue.label} before {following.key}")
            yield Mark(cue.start, cue.end + 1, f"{cue.label} before a {following.kind} {following.pos}")
        for label in sorted(
            {earlier.label for earlier in cues if 0 <= cue.start - earlier.end < _FARTHEST_PAIR}
        ):
            yield cue._replace(label=f"{label} with {cue.label}")
        for later in cues:
            if 0 <= later.start - cue.end <= 1:
                yield Mark(cue.start, later.end, f"{cue.label} then {later.label}")


def _quotations(units: Sequence[Unit]) -> Iterator[Mark]:
    marks = [place for place, unit in enumerate(units) if unit.kind == "quote"]
    pairs = {*zip(marks[::2], marks[1::2], strict=False), *zip(marks[:1], marks[-1:], strict=True)}
    return (
        Mark(opening + 1, closing, "quoted") for opening, closing in sorted(pairs) if closing > opening + 1
    )


def _edges(
    units: Sequence[Unit], shapes: list[str], cues: list[Mark], side: str
) -> Iterator[tuple[int, str]]:
    """What stands before each place, quotation marks aside, and what stands at it."""
    ending: dict[int, list[str]] = {}
    for cue in cues:
        ending.setdefault(cue.end, []).append(cue.label)
        yield cue.start, f"{side}at {cue.label}"
    before, shape_before, last = ("^", "^", "^"), "^", 0
    for place, unit in enumerate(units):
        yield place, side
        for reach in (1, 2, 3):
            yield place, side + " ".join(before[-reach:])
        yield place, f"{side}after {shape_before}"
        yield place, f"{side}at {shapes[place]}"
        yield place, f"{side}between {units[place - 1].kind if place else '^'} {unit.kind}"
        if unit.pos in ("grammar", "function") or unit.kind == "mark":
            yield place, f"{side}at {unit.key}"
        for label in ending.get(last, ()):
            yield place, f"{side}after {label}"
        for label in ending.get(last - 1, ()):
            yield (
                place,
                f"{side}near {label} {before[-1] if units[last - 1].pos in ('grammar', 'function') else ''}",
            )
        if unit.kind != "quote":
            before, shape_before, last = (*before[1:], unit.key), shapes[place], place + 1
