"""The sentences that the parser learns from: a small grammar in each language's `phrasings` folder.

Under `== name`, each line is a phrasing of that command or other intent. Under `== <name>`, each is one
way to expand `<name>`. Under `== around a b`, each wraps a `<request>` of those intents (`*` for all).
In a line, `(a|b)` is a choice, `{slot}` or `{slot:sort}` a name or text to be filled in (`{slot!}` where
the catalogue must have it), `[words]` what is asked about, `[-words]` what is to be left out, and
`[+words]` a pointer to the last request.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bot.core import locale
from bot.core.query import UNKNOWN

_HEADING = re.compile(r"^== (.+)$", re.MULTILINE)
_SYNTAX = re.compile(r"([()|]|<\w+>)")
_SHORTHANDS = {"{about}": "[<subject>]"}

Choice = list[list["Choice | str"]]  # alternatives, each a run of parts


def files(lang: str) -> list[Path]:
    return sorted((Path(locale.__file__).parent / "locales" / lang / "phrasings").glob("*.txt"))


class Grammar:
    """One language's phrasings."""

    def __init__(self, lang: str) -> None:
        self.intents: defaultdict[str, list[Choice]] = defaultdict(list)
        self.wrappers: defaultdict[str, list[Choice]] = defaultdict(list)
        self._fragments: defaultdict[str, list[Choice]] = defaultdict(list)
        for file in files(lang):
            sections = _HEADING.split(file.read_text("utf-8"))
            for heading, body in zip(sections[1::2], sections[2::2], strict=True):
                lines = [_parsed(line) for line in body.splitlines() if line]
                if heading.startswith("around "):
                    for intent in heading.split()[1:]:
                        self.wrappers[intent] += lines
                else:
                    (self._fragments if heading.startswith("<") else self.intents)[heading] += lines
        # Small talk may stand beside any request.
        self._fragments["<small_talk>"] = [line for line in self.intents[UNKNOWN] if "{" not in str(line)]

    def expand(self, line: Choice, chance: random.Random, request: str = "") -> str:
        """One of the line's wordings, with its slots and brackets still in it."""
        return "".join(self._expanded(line, chance, request))

    def draw(self, fragment: str, chance: random.Random) -> str:
        return self.expand([[f"<{fragment}>"]], chance)

    def variety(self, line: Choice) -> int:
        """How many choices the line makes itself or leaves to fragments."""
        parts = [part for run in line for part in run]
        nested = sum(self.variety(part) for part in parts if isinstance(part, list))
        return len(line) - 1 + nested + 3 * sum(isinstance(part, str) and part[0] == "<" for part in parts)

    def _expanded(self, line: Choice, chance: random.Random, request: str) -> Iterator[str]:
        for part in chance.choice(line):
            if isinstance(part, list):
                yield from self._expanded(part, chance, request)
            elif part == "<request>":
                yield request
            elif part[0] == "<":
                yield from self._expanded(chance.choice(self._fragments[part]), chance, request)
            else:
                yield part


def _parsed(line: str) -> Choice:
    for short, spelt in _SHORTHANDS.items():
        line = line.replace(short, spelt)
    open_choices: list[Choice] = [[[]]]
    for part in filter(None, _SYNTAX.split(line.replace("\\n", "\n"))):
        if part == "(":
            open_choices.append([[]])
        elif part == ")":
            closed = open_choices.pop()
            open_choices[-1][-1].append(closed)
        elif part == "|":
            open_choices[-1].append([])
        else:
            open_choices[-1][-1].append(part)
    (whole,) = open_choices
    return whole
