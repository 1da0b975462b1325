"""What a message's layout says of where slots begin and end, before any word is understood."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from engines.intents import Mark, Unit
from engines.intents.network import Floats
from engines.intents.units import JAPANESE, LATIN, WORDLIKE

# In nats.
_NEW_SPAN = -1.0
_CUT_WORD = -6.0
_CUT_KANA = -2.5
_IN_A_RUN = -4.0
_FRAMING_WORD = 0.2
_TELLING_WORD = 2.6
_QUOTED = 4.0
_WHOLE_LINES = 7.0
_SET_APART = 3.0
_TEXT_WORD = 1.5
_AFTER_A_TEXT = ("LANGUAGE", "POLARITY", "TRANSLATE", "SOURCE", "SIMILAR")  # cues
_POINTERS = (":", "→", "⇒", ">")


def layout_gains(units: Sequence[Unit], cued: set[int], frames: list[bool], slots: list[str]) -> Floats:
    """Starts by ends by slots: what a span gains or loses. `frames` tells the words that frame requests."""
    cuts = np.array([0, *(_cut(*pair) for pair in itertools.pairwise(units)), 0], np.float32)
    gains: Floats = np.repeat((cuts[:-1, None] + cuts + _NEW_SPAN)[:, :, None], len(slots), 2)
    glued = _IN_A_RUN * np.array([is_glued(units, place, cued) for place in range(len(units) + 1)])
    for slot in ("person", "title", "query", "about", "exclude"):
        gains[:, :, slots.index(slot)] += glued[:-1, None] + glued
    gains[:, :, slots.index("person")] += glued[:-1, None] + glued  # twice, or 朔太郎子 passes for 朔太郎
    words = np.array([unit.begins_word and unit.has_meaning for unit in units])
    # A search suffers more from a word of the need that is dropped than from a stray one that is kept.
    kept = _totals(words * np.where(frames, _FRAMING_WORD, _TELLING_WORD))
    gains += kept[:, :, None]
    gains[:, :, slots.index("query")] += kept  # nothing can be answered without it
    for start, end in _quotations(units):
        gains[start, end] += _QUOTED
    for (start, end), gain in dict(_texts(units)).items():
        if start < end:
            gains[start, end, slots.index("text")] += gain + _TEXT_WORD * words[start:end].sum()
    return gains


def _totals(values: NDArray[np.floating]) -> NDArray[np.floating]:
    """Starts by ends: the sum of the values between."""
    before = np.concatenate([[0], values.cumsum()])
    totals: NDArray[np.floating] = before - before[:-1, None]
    return totals


def _cut(before: Unit, after: Unit) -> float:
    if "-" in (before.key, after.key) and not after.spaced and LATIN[0] in (before.kind, after.kind):
        return _CUT_KANA
    # The analyser cuts a run of hiragana almost at random.
    return 0 if after.begins_word else _CUT_KANA if before.kind == after.kind == "hiragana" else _CUT_WORD


def is_glued(units: Sequence[Unit], place: int, cued: set[int]) -> bool:
    """Whether a name with an edge here would cut a run of kanji, katakana or capitalised words.

    So 青春の歌 never passes for 春の歌. `cued` holds the places at which a cue begins or ends.
    """
    if not 0 < place < len(units) or place in cued or units[place - 1].kind != units[place].kind:
        return False
    if units[place].kind == "capital":  # any sentence opens with one
        return place > 1 and "grammar" not in (units[place - 1].pos, units[place].pos)
    return units[place].kind in ("kanji", "katakana") and not units[place].spaced


def whole_text(units: Sequence[Unit], cues: Sequence[Mark], start: int, end: int) -> tuple[int, int]:
    """A pasted text, widened to the request's colon or line. Losing a part of it would change the answer."""
    breaks = [place for place, unit in enumerate(units) if unit.kind == "break"]
    if not breaks:
        pointer = next((place for place in range(1, start) if units[place].key in _POINTERS), None)
        if pointer is None or units[start - 1].kind == "quote":
            return start, end
        asks_more = any(cue.start >= end and cue.label in _AFTER_A_TEXT for cue in cues)
        return pointer + 1, end if asks_more else len(units)
    asks_first = any(cue.end <= min(start, breaks[0]) for cue in cues)
    if breaks[0] and units[breaks[0] - 1].key == ":" and any(cue.end <= breaks[0] for cue in cues):
        start, end = breaks[0] + 1, max(end, breaks[0] + 2)
        asks_first, asks_last = True, units[-1].key == "?" and end <= breaks[-1]
    else:
        asks_last = any(cue.start >= max(end, breaks[-1]) for cue in cues)
    if not asks_first:
        return (0, max(end, breaks[-1])) if asks_last else (start, end)
    # A second line that ends as a question is still the request.
    asked = [
        at for at in breaks[1:2] if at < start and units[at - 1].key in "?:" and units[at - 2].key != "?"
    ]
    opens_apart = units[start].spaced and units[breaks[0] - 1].kind != "mark"
    is_pointed_at = units[start - 1].key in _POINTERS or units[start - 1].kind == "quote"
    if start > breaks[0] or (not (opens_apart or is_pointed_at) and end > breaks[0]):
        start = (asked or breaks)[0] + 1
    if asks_last and end <= breaks[-1] and start < breaks[-1]:
        return start, breaks[-1]
    return start, len(units) - (units[start - 1].kind == units[-1].kind == "quote")


def _quotations(units: Sequence[Unit]) -> set[tuple[int, int]]:
    marks = [place for place, unit in enumerate(units) if unit.kind == "quote"]
    pairs = [*zip(marks[::2], marks[1::2], strict=False), *zip(marks[:1], marks[-1:], strict=True)]
    return {(opening + 1, closing) for opening, closing in pairs if opening + 1 < closing}


def _texts(units: Sequence[Unit]) -> Iterator[tuple[tuple[int, int], float]]:
    """A pasted text is a run in the other script, or all after a colon, or every line but the request's."""
    words = [place for place, unit in enumerate(units) if unit.kind in (*LATIN, *JAPANESE)]
    runs = [list(run) for _, run in itertools.groupby(words, lambda place: units[place].kind in LATIN)]
    if 1 < len(runs) <= 3:
        yield from (((run[0], run[-1] + 1), _SET_APART) for run in runs)
    breaks = [place for place, unit in enumerate(units) if unit.kind == "break"]
    pointers = [place + 1 for place, unit in enumerate(units[:-1]) if unit.key in _POINTERS][:1]
    if not breaks:
        yield from (((start, len(units)), _SET_APART) for start in pointers)
        return
    starts = [0, *(place + 1 for place in breaks[:2]), *(at for at in pointers if units[at].kind in WORDLIKE)]
    yield from (((start, end), _WHOLE_LINES) for start in starts for end in (breaks[-1], len(units)))
