"""What songwriting adds to the theme lexicon: how each theme sounds and feels, and where a song may go."""

import functools
import tomllib
from importlib import resources
from typing import Any, Literal, NamedTuple

from engines.themes import THEMES

THEME_NUMBERS = {theme.id: number for number, theme in enumerate(THEMES)}

Mood = Literal["bright", "dark", "neutral"]


class Example(NamedTuple):
    theme: int
    lang: str
    text: str


class Turning(NamedTuple):
    theme: int
    advice: dict[str, str]  # by language, as are the words
    words: dict[str, list[str]]


class Advice(NamedTuple):
    """For a draft on one theme."""

    turnings: list[Turning]  # in the order that a song would take them
    image: dict[str, str]  # by language, with a place for a thing that the draft names


def examples(lang: str) -> list[Example]:
    """None for a language other than Japanese and English."""
    found, theme, file = [], 0, resources.files(__package__) / "examples" / f"{lang}.txt"
    for line in file.read_text("utf-8").splitlines() if file.is_file() else ():
        if line.startswith("["):
            theme = THEME_NUMBERS[line.strip("[]")]
        elif line and not line.startswith("#"):
            found.append(Example(theme, lang, line))
    return found


@functools.cache
def _turns() -> dict[str, Any]:
    return tomllib.loads((resources.files(__package__) / "turns.toml").read_text("utf-8"))


def _numbered(ids: str) -> list[int]:
    return [THEME_NUMBERS[theme] for theme in ids.split()]


def grim_themes() -> list[int]:
    return _numbered(_turns()["moods"]["grim"])


def mood_of(theme: int) -> Mood:
    if theme in _numbered(_turns()["moods"]["bright"]):
        return "bright"
    return "dark" if theme in _numbered(_turns()["moods"]["dark"]) + grim_themes() else "neutral"


@functools.cache
def stories() -> list[list[int]]:
    """Sets of themes that one song tends to pass through."""
    return list(map(_numbered, _turns()["stories"].values()))


@functools.cache
def advice() -> dict[int | None, Advice]:
    """By the theme that it follows; under None, what may follow any."""

    def turning(theme: str, by_language: dict[str, list[str]]) -> Turning:
        sentences = {lang: sentence for lang, (sentence, _) in by_language.items()}
        words = {lang: listed.split() for lang, (_, listed) in by_language.items()}
        return Turning(THEME_NUMBERS[theme], sentences, words)

    tables = _turns()["turns"]
    return {
        after: Advice([turning(*way) for way in table["to"].items()], table.get("image", tables[0]["image"]))
        for table in tables
        for after in [THEME_NUMBERS.get(theme) for theme in table["after"]] or [None]
    }
