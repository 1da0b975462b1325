"""What a message's layout says of where its slots begin and end, before any word is understood."""

from collections.abc import Sequence

import numpy as np

from engines.intents import Mark, Unit
from engines.intents.network import Floats
from engines.intents.units import JAPANESE, LATIN

# In nats.
_CUT_WORD = -6.0
_CUT_LOOSELY_JOINED = -3.0  # sci-fi, 40 years, and hiragana, which the analyser cuts at random
_CUT_RUN = -4.0  # of kanji, katakana or capitalised words: 青春の歌 is not 春の歌
_CUT_SENTENCE, _CUT_LINE = -3.0, -8.0  # of a pasted text, in a message of one line and of several
_RULED_OUT = -100.0
_QUOTED = 4.0
_AFTER_COLON = 25.0  # for a text that starts there, however little it reads like one
# A dropped word harms a search more than a stray one does, unless that is taken for a name or an exclusion.
_KEPT_WORD = {"about": 2.0, "tags": 2.0, "query": 3.0, "text": 2.0, "title": 1.5, "exclude": 0.5}
_KEPT_TEXT = 1.5  # each unit of a pasted text, whose small words count too
# A number may end inside a word (二人), whereas a part of a name is another name: 朔太郎子 is not 朔太郎.
_CUT_WEIGHTS = {"count": 0, "age": 0, "person": 3, "tags": 3}
_ASKING_OF_A_TEXT = ("LANGUAGE", "FOREIGN", "POLARITY", "TRANSLATE", "SOURCE")  # cues


def span_prior(units: Sequence[Unit], cues: Sequence[Mark], cue_edges: set[int], slots: list[str]) -> Floats:
    """Starts by ends by slots: what a span gains or loses. A run may be cut at `cue_edges`."""
    inner, text = range(1, len(units)), slots.index("text")
    costs = [
        0,
        *(_cut(units[at - 1], units[at]) + _CUT_RUN * cuts_a_run(units, at, cue_edges) for at in inner),
        0,
    ]
    cuts = np.outer(costs, [_CUT_WEIGHTS.get(slot, 1) for slot in slots]).astype(np.float32)
    has_lines = any(unit.kind == "break" for unit in units)
    runs_on = np.array([not _may_bound_text(units[at - 1], units[at], has_lines) for at in inner], bool)
    cuts[1:-1, text] += runs_on * (_CUT_LINE if has_lines else _CUT_SENTENCE)
    asking = {cue.start for cue in cues if cue.label in _ASKING_OF_A_TEXT}
    colon = next((at for at in inner if units[at - 1].key == ":" and units[at].kind != "digit"), len(units))
    for at in range(colon + 1, len(units)):  # what a colon opens is pasted, up to where the request goes on
        if runs_on[at - 1] and asking.isdisjoint((at, at + 1)):
            cuts[at, text] = _RULED_OUT
    words = np.cumsum([0, *(unit.begins_word and unit.has_meaning for unit in units)])
    kept = np.outer(words, [_KEPT_WORD.get(slot, 0) for slot in slots]).astype(np.float32)
    kept[:, text] += _KEPT_TEXT * np.arange(len(kept))
    prior: Floats = (cuts - kept)[:-1, None] + (cuts + kept)
    quotes = [place for place, unit in enumerate(units) if unit.kind == "quote"]
    for opening, closing in zip(quotes[::2], quotes[1::2], strict=False):
        prior[opening + 1, closing] += _QUOTED
    if min(asking, default=colon) < colon < len(units) and not has_lines and not quotes:
        prior[colon, :, text] += _AFTER_COLON
    return prior


def cuts_a_run(units: Sequence[Unit], place: int, cue_edges: set[int]) -> bool:
    if not 0 < place < len(units) or place in cue_edges or units[place - 1].kind != units[place].kind:
        return False
    if units[place].kind == "capital":  # any sentence opens with one
        return place > 1 and "grammar" not in (units[place - 1].pos, units[place].pos)
    return units[place].kind in ("kanji", "katakana") and not units[place].spaced


def _cut(before: Unit, after: Unit) -> float:
    is_hyphenated = (
        "-" in (before.key, after.key) and not after.spaced and {before.kind, after.kind} & {*LATIN}
    )
    if is_hyphenated or (before.kind == "digit" and after.has_meaning):
        return _CUT_LOOSELY_JOINED
    if after.begins_word:
        return 0
    return _CUT_LOOSELY_JOINED if before.kind == after.kind == "hiragana" else _CUT_WORD


def _may_bound_text(before: Unit, after: Unit, has_lines: bool) -> bool:
    """A text is set off by a line break or punctuation, and within a Japanese line by a space."""
    kinds = {before.kind, after.kind}
    if kinds & {"break", "quote", "symbol"} or before.key in ":?>" or (after.key == "-" and after.spaced):
        return True
    return not has_lines and (before.key in ".!。" or (after.spaced and bool(kinds & {*JAPANESE})))
