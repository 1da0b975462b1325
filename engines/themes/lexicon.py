"""The bilingual theme lexicon, and finding a theme by what a member calls it."""

import functools
import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from typing import Any, Literal

import numpy as np

from engines.arrays import Sparse, sparse
from engines.text.script import fold_kana, normalise

_ARTICLE = re.compile(r"^(?:the|an?)\s+")
_PUNCTUATION = re.compile(r"[\W_]+")
_HALF_CENTRAL_RANK = 6  # a theme's seventh word counts half as much as its first

Kind = Literal["situation", "mood", "scenery", "manner"]


@dataclass(frozen=True, eq=False)
class Theme:
    """Names and words are keyed by language. Words come most central first."""

    id: str
    kind: Kind
    description: str  # one English sentence, for the sentence encoder
    names: dict[str, str]
    other_names: dict[str, tuple[str, ...]]
    words: dict[str, tuple[str, ...]]  # the analyser's lemmas
    spellings: dict[str, tuple[str, ...]]  # the same words as people write them
    subtle: bool = False  # its words have other uses, so it takes more of them to show it
    opposites: tuple[str, ...] = ()  # ids of the moods that belie it


def _theme(theme_id: str, kind: Kind, entry: dict[str, Any]) -> Theme:
    pairs = {lang: [word.split("/") for word in words.split()] for lang, words in entry["words"].items()}
    return Theme(
        theme_id,
        kind,
        entry["description"],
        names={lang: names[0] for lang, names in entry["names"].items()},
        other_names={lang: tuple(names[1:]) for lang, names in entry["names"].items()},
        words={lang: tuple(pair[-1] for pair in words) for lang, words in pairs.items()},
        spellings={lang: tuple(pair[0] for pair in words) for lang, words in pairs.items()},
        subtle=entry.get("subtle", False),
        opposites=tuple(entry.get("opposites", "").split()),
    )


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((resources.files("engines.themes") / name).read_text("utf-8"))


def _themes(name: str, kind: Kind) -> tuple[Theme, ...]:
    return tuple(_theme(theme_id, kind, entry) for theme_id, entry in _read(name).items())


THEMES = (
    *_themes("situations.toml", "situation"),
    *_themes("moods.toml", "mood"),
    *_themes("scenery.toml", "scenery"),
)
MANNERS = _themes("manners.toml", "manner")  # not subjects, so they only ever name a topic
BY_ID = {theme.id: theme for theme in (*THEMES, *MANNERS)}


def centralities(theme: Theme, lang: str) -> dict[str, float]:
    """How central each lemma is to the theme, from 1 down."""
    return {word: 1 / (1 + rank / _HALF_CENTRAL_RANK) for rank, word in enumerate(theme.words.get(lang, ()))}


def theme_matrix(lemmas: Sequence[str], lang: str) -> Sparse:
    """Lemmas × THEMES: how central each is to each."""
    themes = memberships(lang)
    cells = [(row, *member) for row, lemma in enumerate(lemmas) for member in themes.get(lemma, ())]
    *places, weights = np.array(cells, np.float32).reshape(-1, 3).T
    return sparse((weights, np.array(places, np.int32)), (len(lemmas), len(THEMES)))


@functools.cache
def memberships(lang: str) -> dict[str, list[tuple[int, float]]]:
    """Each lemma's themes, by their place in THEMES, with how central it is to them."""
    found = defaultdict(list)
    for number, theme in enumerate(THEMES):
        for word, centrality in centralities(theme, lang).items():
            found[word].append((number, centrality))
    return dict(found)


def find_theme(text: str) -> Theme | None:
    """The theme of that name in either language, else the one that the word is most central to."""
    keys = _singulars(_key(text))
    named = theme_named(text)
    return named[0] if named else next((_by_word()[key] for key in keys if key in _by_word()), None)


def theme_named(text: str) -> tuple[Theme, str] | None:
    """The theme of which the text is a name, and that name as the lexicon spells it."""
    return next((_by_name()[key] for key in _singulars(_key(text)) if key in _by_name()), None)


def _key(text: str) -> str:
    return _PUNCTUATION.sub("", _ARTICLE.sub("", fold_kana(normalise(text).casefold().strip())))


def _singulars(key: str) -> list[str]:
    """The key, then what it would be without an English plural ending."""
    endings = (("s$", ""), ("(?<=[hosxz])es$", ""), ("ies$", "y"), ("ves$", "f"))
    return [key, *(re.sub(plural, singular, key) for plural, singular in endings)]


@functools.cache
def _by_name() -> dict[str, tuple[Theme, str]]:
    shown = {_key(name): (theme, name) for theme in THEMES for name in theme.names.values()}
    others = {
        _key(name): (theme, name)
        for theme in THEMES
        for names in theme.other_names.values()
        for name in names
    }
    return others | shown


@functools.cache
def _by_word() -> dict[str, Theme]:
    members = [
        (rank, word, theme)
        for theme in THEMES
        for words in (*theme.spellings.values(), *theme.words.values())
        for rank, word in enumerate(words)
    ]
    index: dict[str, Theme] = {}
    for _, word, theme in sorted(members, key=lambda member: member[0]):
        index.setdefault(_key(word), theme)
    return index
