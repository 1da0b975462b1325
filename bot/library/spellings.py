"""The keys of every name in the catalogue. Working them out is slow, so they are cached on disk."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bot.library.name_index import Tier
from engines.text import analyser
from engines.text.folding import name_key, sound_key
from engines.text.script import has_japanese
from storage.errors import DamagedModel
from storage.models import ModelFiles

VERSION = f"5.{analyser.VERSION}"
_ASIDE = re.compile(r"[(（\[].*?[)）\]]")
_ARTICLE = re.compile(r"^(?:the|an?) ", re.IGNORECASE)
_ADDITION = re.compile(r",? (?:Jr|Sr|Sir|Mrs|Baron|Baroness)\b\.?| '[^']+'$")  # a rank or a nickname
_SUBTITLE = re.compile(r"[:;　―—]|, or[, ]| - ")
_BY_SCRIPT = re.compile("([㐀-鿿々]{2,3})([㐀-鿿]{2})|([㐀-鿿々]{2,3})([ぁ-ん]{2,}|[ァ-ー]{2,})")
_SHORTENABLE = re.compile("|".join(part.pattern for part in (_ASIDE, _ARTICLE, _SUBTITLE)), re.IGNORECASE)


class Keys(NamedTuple):
    """Columns, a place for each name. They are joined by line breaks on disk, which is quickest to read."""

    names: list[str]
    spellings: list[str]
    readings: list[str]  # as the analyser guesses them
    sounds: list[str]


def keys_of(names: list[str], cache: Path, label: str) -> Keys:
    files, file = ModelFiles(cache), f"spellings-{label}-{VERSION}"
    cached = Keys([], [], [], [])
    with contextlib.suppress(DamagedModel):
        known, *columns = files.read(file)[1]
        cached = Keys(known, *(column.split("\n")[: len(known)] for column in columns))
    if cached.names == names:
        return cached._replace(names=names)
    rows = {name: row for name, *row in zip(*cached, strict=True)}
    missing = [name for name in names if name not in rows]
    readings = _readings([name for name in missing if has_japanese(name)])
    for name in missing:
        reading = readings.get(name, "")
        rows[name] = [name_key(name), name_key(reading), sound_key(reading)]
    keys = Keys(names, *([rows[name][column] for name in names] for column in range(3)))
    with contextlib.suppress(OSError):  # a full disk costs only time
        files.write(file, {}, [names, *map("\n".join, keys[1:])], {})
    return keys


def reading_of(text: str) -> str:
    return (
        "".join(token.reading for token in analyser.analyse(text, "ja")[:-1]) if has_japanese(text) else text
    )


def _readings(names: list[str]) -> dict[str, str]:
    corpus = analyser.analyse_corpus(names, "ja")
    readings = [token.reading for token in corpus.types]
    return {name: "".join([readings[t] for t in corpus.row(row).tolist()]) for row, name in enumerate(names)}


def may_be_shortened(title: str) -> bool:
    return _SHORTENABLE.search(title) is not None


def short_titles(title: str) -> Iterator[str]:
    """Without its article, its subtitle or an aside in brackets."""
    for short in (_ARTICLE.sub("", title), _SUBTITLE.split(title)[0], _ASIDE.sub("", title)):
        if short != title and len(short) > 2:
            yield short


def people_in(credit: str) -> list[str]:
    """The authors in a credit. "London, Jack" is one, written family name first."""
    people = credit.split(", ")
    return people if has_japanese(credit) or all(" " in person for person in people) else [credit]


def _words_of(name: str) -> list[str]:
    """A person's name without asides, and with the family name last if a comma shows which it is."""
    family, _, given = _ADDITION.sub("", _ASIDE.sub("", name)).partition(",")
    return re.split(r"[\s・,]+", _ARTICLE.sub("", f"{given} {family}".strip()))


def other_orders(name: str) -> Iterator[str]:
    """A person's name with or without middle names, and with the family name at either end."""
    words = _words_of(name)
    yield " ".join(words)
    if len(words) > 1:
        *given, family = words
        yield from (f"{given[0]} {family}", f"{family} {given[0]}")
        yield from (
            f"{spelt} {family}" for aside in _ASIDE.findall(name) for spelt in (aside, aside.split()[0])
        )
        if len(given) > 1:  # Conan Doyle, R. L. Stevenson
            yield from (" ".join(words[1:]), " ".join([*(word[0] for word in given), family]))


def name_parts(name: str) -> Iterator[tuple[str, Tier]]:
    """The family and given names by which a person may be called, with their readings."""
    words = _words_of(name)
    if len(words) > 1 or _ARTICLE.match(name):
        is_western = not has_japanese(name)
        yield from ((words[-1], Tier.PART), (words[0], Tier.FIRST_NAME if is_western else Tier.PART))
    else:
        yield from ((part, Tier.PART) for part in _japanese_parts(name))


def _japanese_parts(name: str) -> Iterator[str]:
    if has_japanese(name):
        tokens = analyser.analyse(name, "ja")[:-1]
        # The family name ends where the analyser starts a given name, or ends its first name.
        given = [place for place, token in enumerate(tokens) if place and token.detail.endswith("人名-名")]
        cuts = given[-1:] or [1] * (len(tokens) > 1 and "固有名詞" in tokens[0].detail)
        for family in (tokens[:cut] for cut in cuts):
            surface = "".join(token.surface for token in family)
            yield from (surface, "".join(token.reading for token in family), name.removeprefix(surface))
        if by_script := _BY_SCRIPT.fullmatch(name):
            yield from filter(None, by_script.groups())
