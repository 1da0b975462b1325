"""The model-written patterns in `cues/`, each compiled at its first use, for folded text."""

import functools
import re
import tomllib
from importlib.resources import files
from string import Template
from typing import Any

from engines.text.folding import fold

NOTES = ("death", "violence", "fright")
LANGUAGES = ("ja", "en")

_APOSTROPHES = str.maketrans("’‘´`", "''''")
# Letters that seldom end the word before a noun or verb: all but the particles and a few endings.
_MID_WORD = "あうおかきけ-ぞちつぬねばぱひ-ぷべ-めゆよりれろわんぎぐー一-鿿"


@functools.cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads(files("engines.books").joinpath("cues", f"{name}.toml").read_text("utf-8"))


@functools.cache
def compiled(lang: str, lines: str, before: str = "", after: str = "") -> re.Pattern[str]:
    """A pattern as the cue files write it, between two plain regular expressions."""
    source = fold(Template(lines).substitute(table(lang)["words"])).replace("\n", "|")
    if lang != "ja":
        return re.compile(rf"{before}\b(?:{source})\b{after}")
    source = source.replace(" ", " ?")
    # With the look behind after the first letter, the matcher can skip to the letters that begin a cue.
    source = re.sub(r"\\b(.)", rf"\1(?<![{_MID_WORD}]\1)", source)
    return re.compile(f"{before}(?:{source}){after}")


def pattern(lang: str, name: str) -> re.Pattern[str]:
    return compiled(lang, table(lang)[name])


def folded(text: str) -> str:
    """As the patterns expect it."""
    return " ".join(fold(text.translate(_APOSTROPHES)).split())
