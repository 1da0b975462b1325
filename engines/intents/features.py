"""What the network sees of each unit of a message."""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.intents.lexicon import Lexicon
from engines.intents.units import JAPANESE, LATIN, Unit

# A feature's first character says what it tells of.
SPELLING, SHAPE, CUE, NAME = "w", "s", "c", "n"

_LONGEST_CUE = 12  # units
_MISTYPED_LENGTHS = range(4, 21)
_LONG_WORD = 7  # letters
_SIZE_STEPS = (2, 4, 6, 9, 13)
_SURE_NAME = 4  # the size from which the words inside a name say nothing of the request
_UNIT_SIZES = {"kanji": 2, "latin": 3, "capital": 4}


class Mark(NamedTuple):
    """Units `start` up to `end` are something known: a cue, or a name. A label is one word or several."""

    start: int
    end: int
    label: str


class Message(NamedTuple):
    """All that the network is told, unit by unit."""

    features: list[list[str]]
    vectors: NDArray[np.int8]  # from the lexicon
    words: list[int]  # the unit at which its word begins; -1 for grammar and punctuation


@dataclass(frozen=True)
class Cues:
    """Words that mean the same thing to the parser, so that one of them teaches it the rest."""

    labels: Mapping[str, Sequence[str]]  # by the units' keys, joined

    def marks(self, units: Sequence[Unit]) -> list[Mark]:
        """Every cue among the units, also where a Latin or katakana word is mistyped."""
        found = []
        for start, first in enumerate(units):
            text = ""
            for end, unit in enumerate(units[start : start + _LONGEST_CUE], start + 1):
                if (text := text + unit.key.replace("'", "")) not in self._prefixes:
                    break
                # One or two kana inside a word are an accident.
                is_whole = first.begins_word and (end == len(units) or units[end].begins_word)
                if is_whole or len(text) > 2 or first.kind == "kanji":
                    found += [Mark(start, end, label) for label in self.labels.get(text, ())]
        cued = {place for cue in found for place in range(cue.start, cue.end)}
        for start, end, word in _spelt_words(units):
            if cued.isdisjoint(range(start, end)):
                found += [Mark(start, end, f"{label} mistyped") for label in self._mistyped(word)]
        return found

    @functools.cached_property
    def _prefixes(self) -> frozenset[str]:
        return frozenset(cue[:length] for cue in self.labels for length in range(1, len(cue) + 1))

    @functools.cached_property
    def _mistyped(self) -> Callable[[str], Sequence[str]]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        long_cues = sorted(cue for cue in self.labels if len(cue) in _MISTYPED_LENGTHS)
        by_initial = {initial: list(cues) for initial, cues in itertools.groupby(long_cues, lambda c: c[0])}

        def labels_of(word: str) -> Sequence[str]:
            slips = 2 if len(word) > 8 else 1
            close = process.extractOne(
                word, by_initial.get(word[0], []), scorer=OSA.distance, score_cutoff=slips
            )
            # In a short word, only a swap or a dropped letter is likelier a slip than another word.
            if close is None or (len(word) < 6 and word.isascii() and not set(word) <= set(close[0])):
                return ()
            return self.labels[close[0]]

        return labels_of


def _spelt_words(units: Sequence[Unit]) -> Iterator[tuple[int, int, str]]:
    """The Latin words and runs of katakana that are long enough for a slip to be told."""
    for kind, run in itertools.groupby(range(len(units)), lambda place: units[place].kind):
        places = list(run)
        words = [places] if kind == "katakana" else [[place] for place in places if kind in LATIN]
        for word in words:
            text = "".join(units[place].key for place in word)
            if len(text) in _MISTYPED_LENGTHS and units[word[0]].pos != "grammar":
                yield word[0], word[-1] + 1, text


def size_of(units: Sequence[Unit]) -> int:
    """From 0 to 5, roughly how unlikely it is that these units match a name by accident."""
    weight = sum(_UNIT_SIZES.get(unit.kind, 1) + (2 if len(unit.key) >= _LONG_WORD else 0) for unit in units)
    return sum(weight > step for step in _SIZE_STEPS)


def describe(units: Sequence[Unit], cues: Sequence[Mark], names: Sequence[Mark], lexicon: Lexicon) -> Message:
    """A name's label is its family, its kind and how surely it matched."""
    rows = [_own_features(unit) for unit in units]
    for row, unit, following in zip(rows, units, units[1:], strict=False):
        if unit.kind in JAPANESE and following.kind in JAPANESE:
            row.append(f"{SPELLING}2{unit.key}{following.key}")
    long_names = (name for name in names if size_of(units[name.start : name.end]) >= _SURE_NAME)
    named = {place for name in long_names for place in range(name.start, name.end)}
    for place in named:
        rows[place] = [feature for feature in rows[place] if feature[0] != SPELLING]
    for cue in cues:
        for place in set(range(cue.start, cue.end)) - named:
            rows[place] += [CUE + label for label in cue.label.split()]
    for name in names:
        family, kind, sureness = name.label.split()
        size = size_of(units[name.start : name.end])
        rows[name.start].append(f"{NAME}{family} starts {size // 2}")
        rows[name.end - 1].append(f"{NAME}{family} ends {size // 2}")
        for place in range(name.start, name.end):
            rows[place] += [f"{NAME}{kind} {size // 2}", f"{NAME}{family} {sureness} {size}"]
    quotes = [place for place, unit in enumerate(units) if unit.kind == "quote"]
    for opening, closing in zip(quotes[::2], quotes[1::2], strict=False):
        for place in range(opening + 1, closing):
            rows[place].append(f"{SHAPE}quoted")
    rows[0].append(f"{SHAPE}first")
    rows[-1].append(f"{SHAPE}last")
    return Message([list(dict.fromkeys(row)) for row in rows], lexicon.vectors_of(units), _words(units))


def _own_features(unit: Unit) -> list[str]:
    key, kind = unit.key, unit.kind
    if kind in JAPANESE:
        shape = [f"{SHAPE}{kind} {unit.spaced}", f"{SHAPE}{unit.pos} {unit.begins_word}"]
        return [*shape, f"{SPELLING}1{key}", f"{SPELLING}={unit.word}"]
    shape = [f"{SHAPE}{kind} {unit.pos}"]
    if kind == "digit":
        return [*shape, f"{SHAPE}digits {min(len(key), 5)}", f"{SPELLING}={key[:3]}"]
    if kind in LATIN and len(key) > 3:
        # Its letters in order of the alphabet survive a swap or a doubling.
        letters = "".join(sorted(set(key)))
        shape += [f"{SPELLING}<{key[:4]}", f"{SPELLING}~{letters}", f"{SHAPE}>{key[-2:]}"]
    return [*shape, f"{SPELLING}=" + key.replace("'", "")]


def _words(units: Sequence[Unit]) -> list[int]:
    words, start = [], 0
    for place, unit in enumerate(units):
        start = place if unit.begins_word else start
        words.append(start if unit.has_meaning else -1)
    return words
