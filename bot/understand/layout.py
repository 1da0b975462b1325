"""What a message's layout says of where its slots begin and end, before any word is understood."""

import itertools
from collections.abc import Sequence

import numpy as np

from engines.intents import Unit
from engines.intents.network import Floats
from engines.intents.units import JAPANESE, LATIN

# In nats.
_CUT_WORD = -6.0
_CUT_HIRAGANA = -2.5  # the analyser cuts a run of it almost at random
_CUT_RUN = -4.0  # of kanji, katakana or capitalised words: 青春の歌 is not 春の歌
_CUT_SENTENCE, _CUT_LINE = -3.0, -8.0  # of a pasted text, in a message of one line and of several
_QUOTED = 4.0
_KEPT_WORD = 2.0  # an answer suffers more from a word that is dropped than from a stray one that is kept
_NUMBERS = ("count", "age")  # these may end inside a word: 二人
_NAMES = ("person", "tags")  # a part of one of these is another name: 朔太郎子 is not 朔太郎


def span_prior(units: Sequence[Unit], cue_edges: set[int], slots: list[str]) -> Floats:
    """Starts by ends by slots: what a span gains or loses. A run may be cut at `cue_edges`."""
    cuts = np.zeros((len(units) + 1, len(slots)), np.float32)
    for place, (before, after) in enumerate(itertools.pairwise(units), 1):
        cuts[place] = _cut(before, after) + _CUT_RUN * cuts_a_run(units, place, cue_edges)
    cuts[:, [slots.index(slot) for slot in _NUMBERS]] = 0
    cuts[:, [slots.index(slot) for slot in _NAMES]] *= 3
    has_lines = any(unit.kind == "break" for unit in units)
    runs_on = np.array([not _may_bound_text(*pair, has_lines) for pair in itertools.pairwise(units)], bool)
    cuts[1:-1, slots.index("text")] += runs_on * (_CUT_LINE if has_lines else _CUT_SENTENCE)
    kept = _KEPT_WORD * np.cumsum([0, *(unit.begins_word and unit.has_meaning for unit in units)])[:, None]
    prior: Floats = np.add((cuts - kept)[:-1, None], cuts + kept, dtype=np.float32)
    quotes = [place for place, unit in enumerate(units) if unit.kind == "quote"]
    for opening, closing in zip(quotes[::2], quotes[1::2], strict=False):
        prior[opening + 1, closing] += _QUOTED
    return prior


def cuts_a_run(units: Sequence[Unit], place: int, cue_edges: set[int]) -> bool:
    if not 0 < place < len(units) or place in cue_edges or units[place - 1].kind != units[place].kind:
        return False
    if units[place].kind == "capital":  # any sentence opens with one
        return place > 1 and "grammar" not in (units[place - 1].pos, units[place].pos)
    return units[place].kind in ("kanji", "katakana") and not units[place].spaced


def _cut(before: Unit, after: Unit) -> float:
    is_hyphenated = "-" in (before.key, after.key) and not after.spaced
    if is_hyphenated and (before.kind in LATIN or after.kind in LATIN):
        return _CUT_HIRAGANA
    if after.begins_word:
        return 0
    return _CUT_HIRAGANA if before.kind == after.kind == "hiragana" else _CUT_WORD


def _may_bound_text(before: Unit, after: Unit, has_lines: bool) -> bool:
    """A text is set off by a line break or punctuation, and within a Japanese line by a space."""
    kinds = {before.kind, after.kind}
    if kinds & {"break", "quote", "symbol"} or before.key in ":?>":
        return True
    return not has_lines and (before.kind == "mark" or (after.spaced and bool(kinds & {*JAPANESE})))
