"""Every word that the bot says. A language's TOML files form one table of dotted keys."""

import functools
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

LANGUAGES = ("ja", "en")


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


@functools.cache
def wording(lang: str) -> dict[str, Any]:
    files = sorted((Path(__file__).parent / "locales" / lang).glob("*.toml"))
    return dict(entry for file in files for entry in _flatten(tomllib.loads(file.read_text("utf-8"))))


def say(lang: str, key: str, /, **values: object) -> str:
    """`<key>_one`, where a language has it, serves `count=1`."""
    table = wording(lang)
    template: str = table[f"{key}_one"] if values.get("count") == 1 and f"{key}_one" in table else table[key]
    return template.format(**values)


def listed(lang: str, words: Iterable[str]) -> str:
    return say(lang, "separator").join(words)


def language_of(locale: str) -> str | None:
    """The bot's language for a platform's locale, such as `ja-JP`."""
    if not locale:
        return None
    return "ja" if locale.lower().startswith("ja") else "en"
