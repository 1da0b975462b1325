"""Japanese through MeCab and UniDic."""

import csv
import functools
import os
import re
import threading
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.text.script import fold_kana
from engines.text.tokens import LINE_BREAK, Pos, Token

_LONGEST_CALL = 2000  # MeCab crashes on very long input
_PIECE = re.compile(f".{{1,{_LONGEST_CALL - 1}}}[。!? ]|.{{1,{_LONGEST_CALL}}}")
_FEATURES = r"%m\\t%H\\n"
# Surface, connection ids and cost fix the entry that MeCab chose, in a fifth of the bytes.
_IDENTITY = r"%m\\t%phl\\t%phr\\t%pw\\n"
_END_OF_LINE = "\x01"
_LEMMA_READING, _LEMMA, _BASE, _READING = 6, 7, 10, 17

_PARTS_OF_SPEECH = {
    "名詞": Pos.NOUN,
    "固有名詞": Pos.PROPER,
    "数詞": Pos.NUMBER,
    "助動詞語幹": Pos.FUNCTION,
    "代名詞": Pos.PRONOUN,
    "動詞": Pos.VERB,
    "形容詞": Pos.ADJECTIVE,
    "形状詞": Pos.ADJECTIVAL_NOUN,
    "副詞": Pos.ADVERB,
    "記号": Pos.SYMBOL,
    "補助記号": Pos.SYMBOL,
    "空白": Pos.SYMBOL,
}
_lock = threading.Lock()


@functools.cache
def _tagger(node_format: str) -> Any:
    import fugashi
    import unidic_lite

    return fugashi.GenericTagger(
        f'-r "{os.devnull}" -d "{unidic_lite.DICDIR}" -O "" -F {node_format} -U {node_format} -E \\\\n'
    )


def _parse(lines: Sequence[str], node_format: str) -> list[str]:
    """Each line's tokens, one to a row of text."""
    with _lock:
        parse = _tagger(node_format).parse
        # A chorus is parsed once, and like lines together, which keeps the dictionary in the cache.
        parsed = {
            line: parse(line) if len(line) <= _LONGEST_CALL else "\n".join(map(parse, _PIECE.findall(line)))
            for line in sorted(set(lines))
        }
    return [parsed[line] for line in lines]


@functools.lru_cache(maxsize=30_000)
def _token(row: str) -> Token:
    surface, features = row.split("\t", 1)
    fields = next(csv.reader([features]))
    pos = _PARTS_OF_SPEECH.get(fields[1]) or _PARTS_OF_SPEECH.get(fields[0], Pos.FUNCTION)
    detail = "-".join(field for field in fields[:4] if field != "*")
    if not any(map(str.isalnum, surface)):
        pos = Pos.SYMBOL
    if len(fields) <= _READING or pos is Pos.SYMBOL:
        folded = fold_kana(surface.lower())
        return Token(surface, surface.lower(), surface, folded, folded, pos, detail)
    base = fields[_BASE]
    # UniDic files names under their readings, and glosses some lemmas after a hyphen.
    lemma = base if pos is Pos.PROPER else fields[_LEMMA].partition("-")[0] or base
    reading = fold_kana(fields[_READING].strip("*") or surface)
    return Token(surface, lemma, base, reading, fold_kana(fields[_LEMMA_READING]) or reading, pos, detail)


@functools.lru_cache(maxsize=4096)
def source_of(loanword: str) -> str:
    """The foreign word that UniDic gives for a word in katakana, if any: `dance` for ダンス."""
    rows = _parse([loanword], _FEATURES)[0].split()
    fields = next(csv.reader([rows[1]])) if len(rows) == 2 else []
    source = fields[_LEMMA].partition("-")[2] if len(fields) > _READING else ""
    return source if source.isascii() else ""


def analyse_lines(lines: Sequence[str]) -> list[Token]:
    tokens: list[Token] = []
    for parsed in _parse(lines, _FEATURES):
        tokens.extend(map(_token, filter(None, parsed.split("\n"))))
        tokens.append(LINE_BREAK)
    return tokens


class Numberer:
    """Numbers the tokens of many lines, asking MeCab for features only when a token is new."""

    def __init__(self) -> None:
        self.types = [LINE_BREAK]
        self._numbers: defaultdict[str, int] = defaultdict()
        self._numbers.default_factory = self._numbers.__len__
        self._numbers[_END_OF_LINE] = 0

    def number(self, lines: Sequence[str]) -> NDArray[np.int32]:
        rows = f"\n{_END_OF_LINE}\n".join([*_parse(lines, _IDENTITY), ""]).split("\n")
        ids = np.fromiter(map(self._numbers.__getitem__, filter(None, rows)), np.int32)
        self._learn(lines, ids)
        return ids

    def _learn(self, lines: Sequence[str], ids: NDArray[np.int32]) -> None:
        # Numbers are handed out in order, so a new one raises the running maximum.
        highest = np.maximum.accumulate(np.concatenate([[len(self.types) - 1], ids]))
        firsts = np.flatnonzero(np.diff(highest))
        ends = np.flatnonzero(ids == 0)
        line_numbers = np.searchsorted(ends, firsts)
        places = firsts - np.concatenate([[0], ends + 1])[line_numbers]
        wanted = np.unique(line_numbers).tolist()
        parsed = _parse([lines[number] for number in wanted], _FEATURES)
        rows = {n: list(filter(None, line.split("\n"))) for n, line in zip(wanted, parsed, strict=True)}
        for number, place in zip(line_numbers.tolist(), places.tolist(), strict=True):
            self.types.append(_token(rows[number][place]))
