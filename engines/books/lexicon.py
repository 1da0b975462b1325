"""The model-written patterns in `cues/`, compiled for folded text."""

import functools
import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from string import Template
from typing import Any, NamedTuple

from engines.text.folding import fold

NOTES = ("death", "violence", "fright")
LANGUAGES = ("ja", "en")

# What may stand between a word of doubt and its cue: two words, or a clause's worth of Japanese.
_DOUBT_GAP = {"en": r"(?: \w+){0,2} \Z", "ja": r"[^\n。]{0,12}\Z"}
_DOUBT_REACH = 40  # characters
_APOSTROPHES = str.maketrans("’‘´`", "''''")
# Letters that seldom end the word before a noun or verb: all but the particles and a few endings.
_MID_WORD = "あうおかきけ-ぞちつぬねばぱひ-ぷべ-めゆよりれろわんぎぐー一-鿿"


class Cue(NamedTuple):
    weight: float
    pattern: re.Pattern[str]
    near: re.Pattern[str] | None
    foretold: bool


@dataclass(frozen=True)
class Lexicon:
    cues: dict[str, list[Cue]]
    wishes: dict[str, dict[str, re.Pattern[str]]]  # what members say, by section and name
    doubt_before: re.Pattern[str]
    doubt_after: re.Pattern[str]
    sleep: re.Pattern[str]
    waking: re.Pattern[str]
    mourning: re.Pattern[str]

    def doubts(self, text: str, cue: re.Match[str]) -> bool:
        before = self.doubt_before.search(text, max(cue.start() - _DOUBT_REACH, 0), cue.start())
        return bool(before or self.doubt_after.match(text, cue.end()))


def table(name: str) -> dict[str, Any]:
    return tomllib.loads(files("engines.books").joinpath("cues", f"{name}.toml").read_text("utf-8"))


@functools.cache
def lexicon_of(lang: str) -> Lexicon:
    entries = table(lang)
    words = {name: _alternatives(lines) for name, lines in entries["words"].items()}

    def source(lines: str) -> str:
        pattern = fold(Template(_alternatives(lines)).substitute(words))
        if lang != "ja":
            return rf"\b(?:{pattern})\b"
        pattern = pattern.replace(" ?", " ").replace(" ", " ?")
        # With the look behind after the first letter, the matcher can skip to the letters that begin a cue.
        return "(?:" + re.sub(r"\\b(.)", rf"\1(?<![{_MID_WORD}]\1)", pattern) + ")"

    def cue(weight: float, pattern: str, near: str = "", foretold: bool = False) -> Cue:
        return Cue(weight, re.compile(source(pattern)), re.compile(source(near)) if near else None, foretold)

    return Lexicon(
        cues={note: [cue(**entry) for entry in entries[note]] for note in NOTES},
        wishes={
            section: {name: re.compile(source(lines)) for name, lines in patterns.items()}
            for section, patterns in entries["wishes"].items()
        },
        doubt_before=re.compile(source(entries["doubt_before"]) + _DOUBT_GAP[lang]),
        doubt_after=re.compile(" ?" + source(entries["doubt_after"])),
        sleep=re.compile(source(entries["sleep"])),
        waking=re.compile(source(entries["waking"])),
        mourning=re.compile(source(entries["mourning"])),
    )


def folded(text: str) -> str:
    """As the patterns expect it."""
    return " ".join(fold(text.translate(_APOSTROPHES)).split())


def _alternatives(lines: str) -> str:
    return "|".join(lines.splitlines())
