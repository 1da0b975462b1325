"""Needs that members put in words which the works never use: who "just got dumped" wants no poem on dumps."""

import functools
import re
import tomllib
from dataclasses import dataclass, replace
from importlib import resources

from engines.text.analyser import analyse
from engines.text.legible import spelling
from engines.text.script import fold_kana, has_japanese, normalise
from engines.themes import BY_ID, Theme

_SORROWS = (BY_ID["death"], BY_ID["sorrow"])  # a comforting poem for a funeral is still about a death


@dataclass(frozen=True)
class Need:
    """An entry of needs.toml, which says what each field is."""

    id: str
    cue: re.Pattern[str]
    says: str
    spelt_aspects: tuple[str, ...]
    theme: Theme | None
    avoid: tuple[Theme, ...]
    backstory: bool
    genre: bool
    occasion: bool

    @functools.cached_property
    def aspects(self) -> tuple[tuple[str, ...], ...]:
        """As an index spells the words."""
        return tuple(tuple(dict.fromkeys(map(_indexed, aspect.split()))) for aspect in self.spelt_aspects)


def need_in(text: str) -> Need | None:
    """The first that fits, which also avoids what any other that fits does."""
    found = [need for need in needs() if need.cue.search(_folded(text))]
    if len(found) < 2:
        return next(iter(found), None)
    first = found[0]
    avoided = dict.fromkeys(theme for need in found for theme in need.avoid if theme not in _SORROWS)
    return replace(first, avoid=tuple(dict.fromkeys([*first.avoid, *avoided])))


def around_cues(text: str) -> tuple[str, str]:
    """What stands before the last cue of any need and what follows it, without the cues."""
    plain, folded = list(normalise(text)), _folded(text)
    spans = [cue.span() for need in needs() for cue in need.cue.finditer(folded)]
    for start, end in spans:
        plain[start:end] = " " * (end - start)
    last = max((end for _, end in spans), default=0)
    return "".join(plain[:last]), "".join(plain[last:])


def need_for(theme: Theme) -> Need | None:
    return next((need for need in needs() if need.theme is theme), None)


@functools.cache
def needs() -> list[Need]:
    table = tomllib.loads((resources.files("engines.search") / "needs.toml").read_text("utf-8"))
    return [
        Need(
            name,
            re.compile(
                rf"\b(?:{entry['cues']['en']})\b|(?<![a-z])(?:{entry['cues']['ja']})(?![a-z])", re.ASCII
            ),
            entry["says"],
            tuple(entry["aspects"]),
            BY_ID[entry["theme"]] if "theme" in entry else None,
            tuple(BY_ID[avoided] for avoided in entry.get("avoid", "").split()),
            *(entry.get(flag, False) for flag in ("backstory", "genre", "occasion")),
        )
        for name, entry in table.items()
    ]


def _folded(text: str) -> str:
    return fold_kana(normalise(text).replace("’", "'").lower())


def _indexed(word: str) -> str:
    tokens = analyse(word, "ja") if has_japanese(word) else []
    return next(filter(None, map(spelling, tokens)), word)
