"""Needs that members put in words which the works never use: who "just got dumped" wants no poem on dumps."""

import functools
import tomllib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from typing import Any

from engines.text.analyser import analyse
from engines.text.kana import respell
from engines.text.legible import spelling
from engines.text.script import fold_kana, has_japanese
from engines.text.tokens import Token
from engines.themes import BY_ID, Theme

_LONGEST_PHRASE = 8  # tokens
_NOT = frozenset("not no nothing without".split())
_PARTICLES = frozenset("が を に は の も と た だ て で てる いる ます です ちゃう しまう 御".split())


@dataclass(frozen=True, eq=False)
class Tone:
    """An entry of tones.toml."""

    id: str
    says: str
    words: str


@dataclass(frozen=True, eq=False)
class Need:
    """An entry of needs.toml, which says what each field is."""

    id: str
    phrases: tuple[str, ...]
    examples: tuple[str, ...]
    theme: Theme | None
    says: str
    words: tuple[str, ...]
    wants: tuple[Tone, ...]
    avoids: tuple[Tone, ...]
    occasion: bool
    every_group: bool

    @property
    def is_mood(self) -> bool:
        return not self.words


@functools.cache
def tones() -> dict[str, Tone]:
    return {name: Tone(name, **entry) for name, entry in _read("tones.toml").items()}


@functools.cache
def needs() -> list[Need]:
    def need(name: str, entry: dict[str, Any]) -> Need:
        wants, avoids = (
            tuple(tones()[tone] for tone in entry.get(key, "").split()) for key in ("wants", "avoids")
        )
        phrases, examples = _listed(entry["phrases"]), _listed(entry.get("examples", ""))
        theme = BY_ID[entry["theme"]] if "theme" in entry else None
        says, words = entry.get("says") or wants[0].says, tuple(entry.get("words", ()))
        occasion, every_group = entry.get("occasion", False), entry.get("every_group", False)
        return Need(name, phrases, examples, theme, says, words, wants, avoids, occasion, every_group)

    return [need(name, entry) for name, entry in _read("needs.toml").items() if name != "plain"]


def plain_subjects() -> tuple[str, ...]:
    return _listed(_read("needs.toml")["plain"])


def checksum() -> int:
    """Changes with the needs and tones, whose vectors an index holds."""
    folder = resources.files("engines.search")
    return zlib.crc32((folder / "needs.toml").read_bytes() + (folder / "tones.toml").read_bytes())


@functools.cache
def lemmas(words: str, lang: str) -> tuple[str, ...]:
    """Those of a tone's or a need's words that are in this language, as an index spells them."""
    listed = [word for word in words.split() if has_japanese(word) == (lang == "ja")]
    if lang != "ja":
        return tuple(listed)
    return tuple(
        dict.fromkeys(next(filter(None, map(spelling, analyse(word, lang))), word) for word in listed)
    )


def named_needs(tokens: Sequence[Token], lang: str) -> tuple[list[Need], list[Token]]:
    """The needs of which the tokens contain a phrase, the longest at each place, and the tokens left over."""
    phrases = _phrases(lang)
    found, rest, start = [], [], 0
    while start < len(tokens):
        ends = range(min(start + _LONGEST_PHRASE, len(tokens)), start, -1)
        matches = ((end, key) for end in ends for key in _keys(tokens[start:end], lang) if key in phrases)
        end, key = next(matches, (start + 1, None))
        if key is None:
            rest.append(tokens[start])
        elif not (phrases[key].is_mood and _is_negated(tokens, start, end)):
            found.append(phrases[key])
        start = end
    return found, rest


def words_of(text: str, lang: str) -> list[Token]:
    return [token for token in analyse(respell(text), lang) if token.surface[0].isalnum()]


def _is_negated(tokens: Sequence[Token], start: int, end: int) -> bool:
    before, after = tokens[max(start - 2, 0) : start], tokens[end : end + 1]
    return any(one.lemma in _NOT for one in before) or any(one.base == "ない" for one in after)


def _keys(tokens: Sequence[Token], lang: str) -> tuple[str, str]:
    """As written, and without inflections or particles."""
    if lang != "ja":
        return " ".join(token.surface.lower() for token in tokens), " ".join(token.lemma for token in tokens)
    stems = (token.base for token in tokens if token.lemma not in _PARTICLES and token.base not in _PARTICLES)
    return fold_kana("".join(token.surface for token in tokens)), fold_kana("".join(stems))


@functools.cache
def _phrases(lang: str) -> dict[str, Need]:
    phrases = {}
    for phrase, need in [(phrase, one) for one in needs() for phrase in one.phrases]:
        if has_japanese(phrase) == (lang == "ja") or phrase.isupper():
            tokens = words_of(phrase, lang)
            written, stems = _keys(tokens, lang)
            phrases[written] = need
            if len(tokens) > 1 and stems:  # "darker" is a mood, but "dark" may be the night
                phrases.setdefault(stems, need)
    return phrases


def _listed(text: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in text.split("|") if phrase)


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((resources.files("engines.search") / name).read_text("utf-8"))
