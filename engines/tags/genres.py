"""A text's genre, from a lexicon: it needs no catalogue, and many catalogues have no tag for it."""

import functools
import math
import re
import tomllib
from collections.abc import Sequence
from importlib import resources
from typing import NamedTuple

from engines.tags.settings import GENRE_CUES, GENRE_DILUTION, GENRE_WORDS, SECOND_GENRE, TELLING_WORDS
from engines.text.cues import CueFinder
from engines.text.tokens import Token


class Genre(NamedTuple):
    names: dict[str, str]  # by language, as are the cues
    tags: re.Pattern[str]
    cues: dict[str, list[str]]


class Shown(NamedTuple):
    genre: Genre
    strength: float  # 1 where it is just clear
    cues: list[str]


@functools.cache
def genres() -> list[Genre]:
    entries = tomllib.loads((resources.files(__package__) / "genres.toml").read_text("utf-8")).values()
    return [
        Genre(
            entry["names"],
            re.compile(entry["tags"], re.I),
            {lang: cues.split(", ") for lang, cues in entry["cues"].items()},
        )
        for entry in entries
    ]


def genres_shown(tokens: Sequence[Token], lang: str) -> list[Shown]:
    """The one or two genres whose cues the text has clearly more of than its length explains."""
    finder = CueFinder(tokens, lang)
    needed = GENRE_CUES * max(len(tokens) / GENRE_WORDS, 1) ** GENRE_DILUTION
    shown = []
    for genre in genres():
        uses = finder.count(genre.cues.get(lang, ()))
        strength = sum(map(math.sqrt, uses.values())) / needed
        if len(uses) > 1 and strength >= 1:
            shown.append(Shown(genre, strength, sorted(uses, key=lambda cue: -uses[cue])[:TELLING_WORDS]))
    shown.sort(key=lambda one: -one.strength)
    return [one for one in shown[:2] if one.strength >= SECOND_GENRE * shown[0].strength]
