"""Songs cut into stanzas, held as arrays."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engines.arrays import Ints, Mask, gather, owners
from engines.text.analyser import analyse
from engines.text.script import normalise
from engines.text.tokens import Corpus, Pos, Token, offsets_of

VERSE = 4  # lines in each piece of lyrics that have no blank line
GAP = "???"

_SECTION = re.compile(
    r"\W{0,3}((pre-?)?chorus|verse|bridge|intro|outro|hook|refrain|[a-d]メロ|大?サビ|間奏|\d番)[\W\d]{0,6}",
    re.I,
)
_INLINE_BREAK = re.compile(" / |／")


class TooFewSongs(ValueError):
    """There is too little to learn from."""


@dataclass(frozen=True)
class Stanzas:
    """Stanza i is row i of `corpus`, and song j is stanzas `songs[j]` up to `songs[j + 1]`."""

    corpus: Corpus
    songs: Ints

    @classmethod
    def of_songs(cls, corpus: Corpus, *, cut_unbroken: bool = True) -> Stanzas:
        """Cut each text at its blank lines, and a long text without any into verses."""
        lines, first_lines = corpus.by_line()
        is_written = np.diff(lines.offsets) > 1
        written = np.flatnonzero(is_written)
        song = owners(first_lines)[written]
        opens = (np.diff(written, prepend=-2) > 1) | (np.diff(song, prepend=-1) > 0)
        if cut_unbroken:
            opens |= _verse_openings(song, opens, len(corpus))
        ids = corpus.ids[np.repeat(is_written, np.diff(lines.offsets))]
        offsets = offsets_of(np.diff(lines.offsets)[written])[np.append(opens, True)]
        return cls(
            Corpus(corpus.types, ids, offsets), offsets_of(np.bincount(song[opens], None, len(corpus)))
        )

    def __len__(self) -> int:
        return len(self.songs) - 1

    @functools.cached_property
    def lengths(self) -> Ints:
        """How many stanzas each song has."""
        return np.diff(self.songs)

    @functools.cached_property
    def song_of(self) -> Ints:
        return owners(self.songs)

    @functools.cached_property
    def places(self) -> Ints:
        """Each stanza's place in its song, from 0."""
        return np.arange(len(self.corpus)) - self.songs[self.song_of]

    def select(self, songs: ArrayLike) -> Stanzas:
        rows, offsets = gather(self.songs, np.asarray(songs, np.int64))
        return self.of_rows(rows, offsets)

    def of_rows(self, rows: Ints, songs: Ints) -> Stanzas:
        """Other songs, made of the given stanzas."""
        places, offsets = gather(self.corpus.offsets, rows)
        return Stanzas(Corpus(self.corpus.types, self.corpus.ids[places], offsets), songs)

    def in_text_order(self) -> tuple[Stanzas, Ints]:
        """One song's stanzas sorted by their text, so that the order given cannot leak; and their places."""
        given = np.array(sorted(range(len(self.corpus)), key=self.corpus.tokens), np.int64)
        return self.of_rows(given, self.songs), given

    def sample(self, eligible: Mask, tokens: int, rng: np.random.Generator) -> Stanzas:
        """Eligible songs at random, up to so many tokens."""
        sizes = np.diff(self.corpus.offsets[self.songs])
        return self.select(draw(np.flatnonzero(eligible), sizes, tokens, rng))

    def by_length(self) -> Iterator[tuple[Ints, Ints]]:
        """The songs of each length, with their stanzas as a songs-by-places matrix."""
        for length in np.unique(self.lengths[self.lengths > 0]):
            songs = np.flatnonzero(self.lengths == length)
            yield songs, self.songs[songs, None] + np.arange(length)


def _verse_openings(song: Ints, opens: Mask, n_songs: int) -> Mask:
    """Every fourth line of an unbroken song, unless it would stand alone at the end."""
    n_lines = np.bincount(song, minlength=n_songs)
    line = np.arange(len(song)) - offsets_of(n_lines)[song]
    unbroken = np.bincount(song[opens], minlength=n_songs) == 1
    return np.asarray(unbroken[song] & (line % VERSE == 0) & (line + 1 < n_lines[song]))


def draw(candidates: Ints, sizes: Ints, budget: int, rng: np.random.Generator) -> Ints:
    """Random candidates, in order, until their sizes pass the budget."""
    shuffled = rng.permutation(candidates)
    return np.sort(shuffled[offsets_of(sizes[shuffled])[:-1] < budget])


def texts_of(corpus: Corpus) -> list[list[Token]]:
    return list(map(corpus.tokens, range(len(corpus))))


@dataclass(frozen=True)
class Lyrics:
    """One text, read as stanzas."""

    lines: list[list[str]]  # of each stanza, as written
    stanzas: Stanzas
    cut: bool  # no blank line set the stanzas apart, so they were cut by length

    @property
    def gaps(self) -> list[int]:
        return [place for place, lines in enumerate(self.lines) if all(map(is_gap, lines))]


def is_gap(line: str) -> bool:
    return normalise(line).strip() == GAP


def as_sung(draft: str) -> str:
    """With " / " as a line break, and a blank line for each label such as [Chorus]."""
    lines = _INLINE_BREAK.sub("\n", draft).split("\n")
    return "\n".join("" if _SECTION.fullmatch(normalise(line).strip()) else line for line in lines)


def read_lyrics(text: str, lang: str, *, cut_unbroken: bool = True) -> Lyrics:
    """One text as stanzas. A gap mark is a stanza of its own, with or without blank lines round it."""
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
