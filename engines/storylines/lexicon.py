"""What the theme lexicon lacks for songwriting: how each theme sounds, and where a song may go from it."""

import functools
import tomllib
from importlib import resources
from typing import Any, NamedTuple

from engines.themes import THEMES

THEME_NUMBERS = {theme.id: number for number, theme in enumerate(THEMES)}


class Sound(NamedTuple):
    lines: list[str]  # in both languages, which the encoder reads alike
    cues: dict[str, list[str]]  # by language
    addressed: bool


class Turning(NamedTuple):
    theme: int
    advice: dict[str, str]  # by language, as are the words
    words: dict[str, list[str]]


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((resources.files(__package__) / name).read_text("utf-8"))


@functools.cache
def sounds() -> dict[int, Sound]:
    return {
        THEME_NUMBERS[theme]: Sound(
            [line for lines in entry["lines"].values() for line in lines],
            {lang: cues.split(", ") for lang, cues in entry["cues"].items()},
            entry.get("addressed", False),
        )
        for theme, entry in _read("sounds.toml").items()
    }


@functools.cache
def turnings() -> dict[int | None, list[Turning]]:
    """By the theme that they follow; under None, those that follow any."""

    def turning(theme: str, by_language: dict[str, list[str]]) -> Turning:
        advice = {lang: sentence for lang, (sentence, _) in by_language.items()}
        words = {lang: listed.split() for lang, (_, listed) in by_language.items()}
        return Turning(THEME_NUMBERS[theme], advice, words)

    return {
        after: [turning(*target) for target in entry["to"].items()]
        for entry in _read("turns.toml")["turns"]
        for after in [THEME_NUMBERS.get(theme) for theme in entry["after"]] or [None]
    }
