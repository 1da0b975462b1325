"""Needs that members put in words which the works never use: who "just got dumped" wants no poem on dumps."""

import functools
import re
import tomllib
from dataclasses import dataclass
from importlib import resources

from engines.text.analyser import analyse
from engines.text.legible import spelling
from engines.text.script import fold_kana, has_japanese, normalise
from engines.themes import BY_ID, Theme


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

    @functools.cached_property
    def aspects(self) -> tuple[tuple[str, ...], ...]:
        """As an index spells the words."""
        return tuple(tuple(dict.fromkeys(map(_indexed, aspect.split()))) for aspect in self.spelt_aspects)

    def without_cues(self, text: str) -> str:
        plain = normalise(text).replace("’", "'")
        for cue in reversed(list(self.cue.finditer(_folded(plain)))):
            plain = f"{plain[: cue.start()]} {plain[cue.end() :]}"
        return plain


def need_in(text: str) -> Need | None:
    folded = _folded(normalise(text).replace("’", "'"))
    return next((need for need in needs() if need.cue.search(folded)), None)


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
            entry.get("backstory", False),
        )
        for name, entry in table.items()
    ]


def _folded(text: str) -> str:
    return fold_kana(text.lower())


def _indexed(word: str) -> str:
    tokens = analyse(word, "ja") if has_japanese(word) else []
    return next(filter(None, map(spelling, tokens)), word)
