"""Genres, from a lexicon: many catalogues have no tag for them, and a pasted text has no tags at all."""

import functools
import math
import re
import tomllib
from collections.abc import Sequence
from importlib import resources
from typing import NamedTuple

import numpy as np

from engines.tags import settings
from engines.tags.words import Encode, Floats
from engines.text.cues import CueFinder
from engines.text.tokens import Token
from engines.vectors import top_k, unit

FOR_CHILDREN = "for_children"

_NOTHING = "(?!)"


class Genre(NamedTuple):
    """genres.toml explains the fields."""

    id: str
    names: dict[str, str]  # by language, as are the cues
    called: re.Pattern[str]
    titled: re.Pattern[str]
    told: list[str]
    cues: dict[str, list[str]]


class Shown(NamedTuple):
    """What one text shows of each genre."""

    probabilities: Floats
    cues: list[list[str]]  # the most used first


@functools.cache
def genres() -> list[Genre]:
    entries = tomllib.loads((resources.files(__package__) / "genres.toml").read_text("utf-8"))
    return [
        Genre(
            name,
            entry["names"],
            re.compile(entry["called"], re.I),
            re.compile(entry.get("titled", _NOTHING), re.I),
            entry["told"],
            {lang: cues.split() for lang, cues in entry.get("cues", {}).items()},
        )
        for name, entry in entries.items()
    ]


def genres_named(text: str) -> list[int]:
    """The numbers of the genres that a tag or a request names."""
    return [number for number, genre in enumerate(genres()) if genre.called.search(text)]


def likely_genres(probabilities: Floats) -> list[int]:
    """The numbers of the one or two that are worth naming."""
    best: list[int] = top_k(probabilities, settings.MOST_GENRES).tolist()
    return [number for number in best if probabilities[number] >= settings.LIKELY_GENRE]


def embed_genres(encode: Encode) -> Floats:
    """(genres, dimensions): the mean of each genre's example sentences."""
    return unit(np.array([encode(genre.told).mean(axis=0) for genre in genres()]))


def genres_shown(tokens: Sequence[Token], lang: str, embedded: Floats, meaning: Floats | None) -> Shown:
    """By its cues and, for a text that the encoder has read whole, by its `meaning`."""
    finder = CueFinder(tokens, lang)
    uses = [finder.count(genre.cues.get(lang, ())) for genre in genres()]
    dilution = max(len(tokens) / settings.GENRE_WORDS, 1) ** settings.GENRE_DILUTION
    strengths = np.array([sum(map(math.sqrt, some.values())) for some in uses]) / dilution
    if meaning is None:
        odds, no_genre = np.exp(settings.CUES_ALONE * strengths), settings.NO_GENRE_ODDS
    else:
        cosines = embedded @ meaning
        odds, no_genre = np.exp(settings.GENRE_COSINE * cosines + settings.GENRE_CUE * strengths), 0
    probabilities = odds / (odds.sum() + no_genre)
    # A love story at school is both: a genre with cues of its own need not compete with the first.
    others = np.delete(odds, odds.argmax()).sum() + no_genre
    beside = settings.SECOND_GENRE * np.minimum(odds / others, 1) * (strengths > 0)
    cues = [sorted(some, key=some.__getitem__, reverse=True)[: settings.TELLING_WORDS] for some in uses]
    return Shown(np.maximum(probabilities, beside), cues)
