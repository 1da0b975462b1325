"""The EDICT and Ding dictionaries, as pairs of a word and one translation."""

import re
from collections.abc import Iterator
from itertools import islice, product

from storage.readers.files import Document
from storage.readers.records import Record, Remark, Skipped

_EDICT = re.compile(r"(\S+) (?:\[(\S+)\] )?/(.*)")
_EDICT_TITLE = "　？？？"
_DING = " :: "
_INNERMOST_ASIDE = re.compile(r"\([^()]*\)|\{[^{}]*\}|\[[^\[\]]*\]|<[^<>]*>|(?<!\S)/[^/\s][^/]*/(?![^\s;])")
_DEEPEST_ASIDE = 8
_PLACEHOLDERS = re.compile(r"(?<!\S)(?:(?:etw|jdn|jdm|jds|jd|sth|sb)\.(?:’s|'s)?/?)+(?!\S)")


def is_word_list(document: Document) -> bool:
    lines = [line.strip() for line in islice(document.lines(), 100) if line.strip() and line[0] != "#"]
    return sum(_DING in line or bool(_EDICT.fullmatch(line)) for line in lines) > len(lines) / 2


def read_word_list(document: Document) -> Iterator[Record | Remark]:
    for number, line in enumerate(document.lines(), 1):
        if not line.strip() or line.startswith(("#", _EDICT_TITLE)):
            continue
        place = f"{document.label}, line {number}"
        pairs = list(_ding(line) if _DING in line else _edict(line.strip()))
        if not pairs:
            yield Skipped(place, "no word with a translation", line.strip()[:40])
        yield from (Record(place, pair) for pair in pairs)


def _bare(text: str) -> str:
    """Without the notes on grammar and usage."""
    for _ in range(_DEEPEST_ASIDE):
        text, count = _INNERMOST_ASIDE.subn("", text)
        if not count:
            break
    return text


def _terms(text: str, separator: str) -> list[str]:
    terms = (" ".join(term.split()).removeprefix("to ") for term in text.split(separator))
    return list(dict.fromkeys(filter(None, terms)))


def _edict(line: str) -> Iterator[dict[str, str]]:
    if entry := _EDICT.fullmatch(line):
        words = _terms(_bare(entry[1]), ";")
        if entry[2] and "(uk)" in entry[3]:  # usually written in kana
            words += _terms(_bare(entry[2]), ";")
        glosses = _terms(_bare(re.sub(r"EntL\d+X?/", "", entry[3].replace(" /", "/"))), "/")
        yield from ({"ja": word, "en": gloss} for word, gloss in product(words, glosses))


def _ding(line: str) -> Iterator[dict[str, str]]:
    """`|` sets apart forms that answer each other in order, and `;` synonyms."""
    german, english = (_PLACEHOLDERS.sub("", _bare(side)).split("|") for side in line.split(_DING, 1))
    if len(german) == len(english):
        for left, right in zip(german, english, strict=True):
            yield from ({"de": de, "en": en} for de, en in product(_terms(left, ";"), _terms(right, ";")))
