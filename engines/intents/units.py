"""A message as units: a Latin word, a number, or one character of anything else.

Japanese is left in characters because the analyser shreds unusual names; its cuts are only a hint.
"""

import functools
import re
from typing import NamedTuple

from engines.text.analyser import analyse
from engines.text.folding import fold
from engines.text.script import has_japanese, normalise
from engines.text.wordlists import FUNCTION_WORDS, PRONOUNS

_LETTERS = "A-Za-zÀ-ÖØ-öø-ɏＡ-Ｚａ-ｚ\u0300-\u036f"
_UNIT = re.compile(
    rf"https?://[!-~]+|[nNｎＮ]\d{{4}}[{_LETTERS}]{{1,3}}|(?<=[{_LETTERS}])['’]s\b"
    rf"|[{_LETTERS}]+(?:(?:['’](?!s\b)|\.(?=[a-z]))[{_LETTERS}]+)*"
    r"|\d+|\n\s*|\S[\u3099\u309a\uff9e\uff9f\ufe0f]*"
)
_KINDS = {
    "break": r"\n",
    "address": r"https?:|n\d{4}",
    "quote": "[\"'“”„‘’「」『』《》〈〉【】«»`〝〟]$",
    "digit": r"\d",
    "capital": "[A-ZÀ-Þ]",
    "latin": f"['’]?[{_LETTERS}]",
    "hiragana": "[ぁ-ゟ]",
    "katakana": "[ァ-ヺー-ヿ]",
    "kanji": "[㐀-鿿々〆\U00020000-\U0002ffff]",
    "mark": r"[!-~、。・〜\u2010-\u2026〔〕]",
}
_KIND = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))
_GRAMMAR = FUNCTION_WORDS["en"] | PRONOUNS["en"]
# What a member asks for stands at one end of a long message.
_HEAD, _TAIL = 100, 60  # units
_END_LINES = 2

LATIN = ("latin", "capital")
JAPANESE = ("hiragana", "katakana", "kanji")
WORDLIKE = frozenset({"capital", "latin", "digit", "hiragana", "katakana", "kanji", "address"})


class Unit(NamedTuple):
    """Characters `start` up to `end` of a message."""

    start: int
    end: int
    key: str
    kind: str
    spaced: bool  # a space or the message's start is before it
    begins_word: bool = True
    pos: str = ""
    word: str = ""  # the dictionary form of the Japanese word that it is part of

    @property
    def has_meaning(self) -> bool:
        """Unlike grammar and punctuation."""
        return self.kind in WORDLIKE and self.pos not in ("function", "grammar")


@functools.lru_cache(maxsize=8192)
def _describe(text: str) -> tuple[str, str, str]:
    plain = "\n" if text[0] == "\n" else normalise(text).replace("’", "'").strip() or "?"
    found = _KIND.match(plain)
    kind = found.lastgroup or "" if found else "symbol"
    return plain, '"' if kind == "quote" else fold(plain), kind


def split_units(message: str) -> list[Unit]:
    """The message's units, in order. The middle of a long message becomes one unit of kind `elided`."""
    reach = 30 * (_HEAD + _TAIL)
    found = list(_UNIT.finditer(message, 0, reach))
    if len(message) > reach:
        found += _UNIT.finditer(message, max(reach, len(message) - reach))
    head, tail = _HEAD, _TAIL
    breaks = [place for place, match in enumerate(found) if match[0][0] == "\n"]
    if len(breaks) >= 2 * _END_LINES:
        head, tail = min(head, breaks[_END_LINES - 1] + 1), min(tail, len(found) - breaks[-_END_LINES])
    if len(found) <= head + tail:
        return _units(message, found)
    gap = Unit(found[head].start(), found[-tail - 1].end(), "…", "elided", True)
    return [*_units(message, found[:head]), gap, *_units(message, found[-tail:])]


def _units(message: str, found: list[re.Match[str]]) -> list[Unit]:
    described = [_describe(match[0]) for match in found]
    spaced = [match.start() == 0 or message[match.start() - 1].isspace() for match in found]
    plain = "".join(" " * space + text for space, (text, _, _) in zip(spaced, described, strict=True))
    words = _word_starts(plain) if has_japanese(plain) else {}
    units, place, word = [], 0, ("", "")
    for match, space, (text, key, kind) in zip(found, spaced, described, strict=True):
        word = words.get(place, word)
        if kind in JAPANESE:
            units.append(Unit(*match.span(), key, kind, space, place in words, *word))
        else:
            units.append(Unit(*match.span(), key, kind, space, True, "grammar" if key in _GRAMMAR else ""))
        place += len(text.strip())
    return units


def _word_starts(plain: str) -> dict[int, tuple[str, str]]:
    """Each word's part of speech and lemma, by how many visible characters stand before it."""
    starts, place = {}, 0
    for token in analyse(plain, "ja"):
        starts[place] = token.pos.value, token.lemma
        place += len(token.surface.strip())
    return starts
