"""One text, read as stanzas."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engines.storylines.stanzas import Stanzas
from engines.text.analyser import analyse
from engines.text.script import normalise
from engines.text.tokens import Corpus, Pos, Token

GAP = "???"


@dataclass(frozen=True)
class Lyrics:
    lines: list[list[str]]  # of each stanza, as written
    stanzas: Stanzas
    cut: bool  # no blank line set the stanzas apart, so they were cut by length

    @property
    def gaps(self) -> list[int]:
        return [place for place, lines in enumerate(self.lines) if all(map(is_gap, lines))]


def is_gap(line: str) -> bool:
    return normalise(line).strip() == GAP


def read_lyrics(text: str, lang: str, *, cut_unbroken: bool = True) -> Lyrics:
    """A gap mark is a stanza of its own, with or without blank lines round it."""
    lines = "\n".join(f"\n{line}\n" if is_gap(line) else line for line in text.split("\n")).split("\n")
    tokens = analyse("\n".join(lines), lang)
    stanzas = song_of_tokens(tokens, cut_unbroken=cut_unbroken)
    is_break = np.array([token.pos is Pos.BREAK for token in tokens])
    written = np.flatnonzero(np.diff(np.flatnonzero(is_break), prepend=-1) > 1).tolist()
    bounds = stanzas.corpus.by_line()[1].tolist()
    blocks = [[lines[n].strip() for n in written[start:end]] for start, end in itertools.pairwise(bounds)]
    return Lyrics(blocks, stanzas, cut=len(blocks) > 1 and written[-1] - written[0] == len(written) - 1)


def song_of_tokens(tokens: Sequence[Token], *, cut_unbroken: bool = True) -> Stanzas:
    index: dict[Token, int] = {}
    ids = np.array([index.setdefault(token, len(index)) for token in tokens], np.int32)
    return Stanzas.of_songs(Corpus.of_rows(list(index), [ids]), cut_unbroken=cut_unbroken)
