"""Corrections to the spans that the model chose, where cutting one short would give a wrong answer."""

import itertools

from bot.core.command import WORK_ARGS
from engines.intents.features import Mark
from engines.intents.model import Span
from engines.intents.units import WORDLIKE, Unit

_AFTER_TEXT = ("LANGUAGE", "POLARITY", "TRANSLATE")
_JAPANESE = ("hiragana", "katakana", "kanji")
_GRAMMAR = ("function", "grammar")
_CONTENT = ("noun", "proper", "adjective", "adjectival_noun", "adverb")


def whole_text(units: list[Unit], span: Span, cues: list[Mark]) -> Span:
    """Widens pasted text over every line but the request, which is the first or the last."""
    start, end = span
    breaks = [place for place, unit in enumerate(units) if unit.kind == "break"]
    if not breaks:
        follows_a_colon = start > 0 and units[start - 1].key == ":"
        asks_more = any(cue.start >= end and cue.label in _AFTER_TEXT for cue in cues)
        return (start, len(units)) if follows_a_colon and not asks_more else span
    asks_first = start > 0 and any(cue.end <= min(start, breaks[0]) for cue in cues)
    asks_last = any(cue.start >= max(end, breaks[-1]) for cue in cues)
    if asks_first and (end > breaks[-1] or not asks_last):
        quoted = units[start - 1].kind == units[-1].kind == "quote"
        return min(start, breaks[0] + 1), len(units) - quoted
    return (start, max(end, breaks[-1])) if asks_first else (0, max(end, breaks[-1])) if asks_last else span


def whole_name(units: list[Unit], span: Span, slot: str, cues: list[Mark], names: list[Mark]) -> Span:
    """So that 青春の歌 never passes for 春の歌, nor ごん狐 for 狐."""
    own = [(mark.start, mark.end) for mark in names if mark.label.startswith(slot)]
    makers = [mark for mark in names if mark.label.startswith(("maker", "artist exact"))]
    is_known = span in own
    around = [(start, end) for start, end in own if start <= span[0] and span[1] <= end]
    around = [wider for wider in around if _may_grow(units, span, wider, cues, is_known)]
    # "X's Y" and "XのY", where the model took the maker for part of the title.
    after_maker = [(maker.end + 1, span[1]) for maker in makers if maker.start == span[0]]
    around = around or [found for found in after_maker if found in own]
    start, end = max(around, key=lambda found: found[1] - found[0], default=span)
    explained = [*(cue for cue in cues if units[cue.start].begins_word or cue.end - cue.start > 1), *makers]
    asking = {units[cue.start].kind for cue in cues if cue.end <= start or end <= cue.start}
    in_english = bool(asking) and asking.isdisjoint(_JAPANESE)
    # A full name of some length stands on its own, as in 最近宮沢賢治ばかり.
    stands_alone = end - start > 3 and Mark(start, end, "artist exact") in names
    while start and not stands_alone and not any(mark.start < start <= mark.end < end for mark in explained):
        before = units[start - 1]
        modifies = slot in WORK_ARGS and before.pos in _CONTENT and not units[start].spaced
        # Any sentence opens with a capital.
        is_ordinary = before.pos == "grammar" or (start == 1 and before.kind == "capital")
        if not modifies and (is_ordinary or not _joined(before, units[start], in_english)):
            break
        start -= 1
    while end < len(units) and not any(start < mark.start <= end < mark.end for mark in explained):
        if not _joined(units[end - 1], units[end], in_english) or units[end].pos == "grammar":
            break
        end += 1
    return _whole_tag_list(units, (start, end), cues, own) if slot == "tags" else (start, end)


def _whole_tag_list(units: list[Unit], span: Span, cues: list[Mark], known: list[Span]) -> Span:
    """Takes in a further tag that the catalogue lacks, so that it is reported and not dropped."""
    start, end = span
    cued = {cue.start for cue in cues}
    while end + 1 < len(units) and units[end].key in ("と", "and") and end + 1 not in cued:
        further = itertools.takewhile(
            lambda unit: unit.kind in WORDLIKE and unit.pos not in _GRAMMAR, units[end + 1 :]
        )
        if not (length := len(list(further))):
            break
        end += 1 + length
    # In 伝奇小説が読みたい the last word is the request's, where no other word is.
    nouns = [cue for cue in cues if cue.label in ("NOVEL", "TAG")]
    is_swallowed = (
        len(nouns) == 1 and start < nouns[0].start < nouns[0].end == end and (start, end) not in known
    )
    return (start, nouns[0].start) if is_swallowed else (start, end)


def _joined(first: Unit, second: Unit, in_english: bool) -> bool:
    """Within one run of kanji, of katakana or of capitalised words; amid English, of any Japanese."""
    if in_english and first.kind in _JAPANESE and second.kind in _JAPANESE:
        return not second.spaced
    if first.kind != second.kind:
        return False
    return first.kind == "capital" or (first.kind in ("kanji", "katakana") and not second.spaced)


def _may_grow(units: list[Unit], span: Span, wider: Span, cues: list[Mark], is_known: bool) -> bool:
    """Not from a known name by a mere particle, not through a cue, and not over the whole request."""
    start, end = wider
    added = [*units[start : span[0]], *units[span[1] : end]]
    if is_known and added and all(unit.pos in _GRAMMAR for unit in added):
        return False
    cut = any(cue.start < edge < cue.end for cue in cues for edge in wider if edge not in span)
    return not cut and (not cues or any(cue.end <= start or end <= cue.start for cue in cues))
