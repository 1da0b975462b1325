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
    rf"https?://[!-~]+|[nNｎＮ]\d{{4}}[{_LETTERS}]{{1,3}}|(?<=[{_LETTERS}])['’]s\b|[{_LETTERS}]+(?:['’](?!s\b)[{_LETTERS}]+)*"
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
_HEAD, _TAIL = 60, 36  # what a member asks for stands at one end of a long message

LATIN = ("latin", "capital")
WORDLIKE = frozenset({"capital", "latin", "digit", "hiragana", "katakana", "kanji", "address"})


class Unit(NamedTuple):
    start: int
    end: int
    key: str
    kind: str
    spaced: bool  # a space or the message's start is before it
    begins_word: bool = True
    pos: str = ""


@functools.lru_cache(maxsize=8192)
def _describe(text: str) -> tuple[str, str, str]:
    plain = "\n" if text[0] == "\n" else normalise(text).replace("’", "'").strip() or "?"
    found = _KIND.match(plain)
    kind = found.lastgroup or "" if found else "symbol"
    return plain, '"' if kind == "quote" else fold(plain), kind


def split_units(message: str) -> list[Unit]:
    """The middle of a long message becomes one unit of kind `elided`."""
    reach = 30 * (_HEAD + _TAIL)
    found = list(_UNIT.finditer(message, 0, reach))
    if len(message) > reach:
        found += _UNIT.finditer(message, max(reach, len(message) - reach))
    if len(found) <= _HEAD + _TAIL:
        return _units(message, found)
    gap = Unit(found[_HEAD].start(), found[-_TAIL - 1].end(), "…", "elided", True)
    return [*_units(message, found[:_HEAD]), gap, *_units(message, found[-_TAIL:])]


def _units(message: str, found: list[re.Match[str]]) -> list[Unit]:
    described = [_describe(match[0]) for match in found]
    spaced = [match.start() == 0 or message[match.start() - 1].isspace() for match in found]
    plain = "".join(" " * space + text for space, (text, _, _) in zip(spaced, described, strict=True))
    words = _word_starts(plain) if has_japanese(plain) else {}
    units, place, pos = [], 0, ""
    for match, space, (text, key, kind) in zip(found, spaced, described, strict=True):
        pos = words.get(place, pos)
        if kind in ("hiragana", "katakana", "kanji"):
            units.append(Unit(match.start(), match.end(), key, kind, space, place in words, pos))
        else:
            units.append(
                Unit(match.start(), match.end(), key, kind, space, True, "grammar" * (key in _GRAMMAR))
            )
        place += len(text.strip())
    return units


def _word_starts(plain: str) -> dict[int, str]:
    """Each word's part of speech, by how many visible characters stand before it."""
    starts, place = {}, 0
    for token in analyse(plain, "ja"):
        starts[place] = token.pos.value
        place += len(token.surface.strip())
    return starts
