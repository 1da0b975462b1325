"""Tokens, and many texts of them held as arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engines.text.wordlists import STOP_WORDS

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Pos(StrEnum):
    NOUN = "noun"
    PROPER = "proper"
    PRONOUN = "pronoun"
    NUMBER = "number"
    VERB = "verb"
    ADJECTIVE = "adjective"
    ADJECTIVAL_NOUN = "adjectival_noun"
    ADVERB = "adverb"
    FUNCTION = "function"
    SYMBOL = "symbol"
    BREAK = "break"


_CONTENT = frozenset({Pos.NOUN, Pos.PROPER, Pos.VERB, Pos.ADJECTIVE, Pos.ADJECTIVAL_NOUN})


class Token(NamedTuple):
    surface: str
    lemma: str  # the key to count by
    base: str  # the dictionary form as people spell it
    reading: str
    base_reading: str
    pos: Pos
    detail: str

    @property
    def is_content(self) -> bool:
        return self.pos in _CONTENT and self.lemma not in STOP_WORDS


LINE_BREAK = Token("\n", "\n", "\n", "\n", "\n", Pos.BREAK, "break")


def offsets_of(lengths: ArrayLike) -> NDArray[np.int64]:
    """Where each of several consecutive runs starts, and where the last one ends."""
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(np.asarray(lengths), dtype=np.int64)])


@dataclass(frozen=True)
class Corpus:
    """Text i is `ids[offsets[i]:offsets[i + 1]]`, which index `types`. The order of types is arbitrary."""

    types: list[Token]
    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]

    @classmethod
    def of_rows(cls, types: list[Token], rows: Sequence[NDArray[np.int32]]) -> Corpus:
        ids = np.concatenate([np.empty(0, np.int32), *rows])
        return cls(types, ids, offsets_of([len(row) for row in rows]))

    @classmethod
    def join(cls, parts: Iterable[Corpus]) -> Corpus:
        index: dict[Token, int] = {}
        ids, lengths = [np.empty(0, np.int32)], [np.empty(0, np.int64)]
        for part in parts:
            renumbered = np.array([index.setdefault(token, len(index)) for token in part.types], np.int32)
            ids.append(renumbered[part.ids])
            lengths.append(np.diff(part.offsets))
        return cls(list(index), np.concatenate(ids), offsets_of(np.concatenate(lengths)))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def row(self, text: int) -> NDArray[np.int32]:
        return self.ids[self.offsets[text] : self.offsets[text + 1]]

    def tokens(self, text: int) -> list[Token]:
        return [self.types[type_id] for type_id in self.row(text).tolist()]

    def select(self, rows: Iterable[int]) -> Corpus:
        return Corpus.of_rows(self.types, [self.row(text) for text in rows])

    def by_line(self) -> tuple[Corpus, NDArray[np.int64]]:
        """A corpus with a row for each line, and the first line of each text."""
        is_break = np.array([token.pos is Pos.BREAK for token in self.types], bool)
        starts = np.concatenate([np.zeros(1, np.int64), np.flatnonzero(is_break[self.ids]) + 1])
        return Corpus(self.types, self.ids, starts), np.searchsorted(starts, self.offsets)

    def vocabulary(
        self, key: Callable[[Token], str | None], min_documents: int = 1
    ) -> tuple[list[str], NDArray[np.int32]]:
        """The sorted words that `key` gives in enough texts, and each type's word (-1 for none)."""
        keys = [key(token) for token in self.types]
        words = sorted({word for word in keys if word})
        index: dict[str | None, int] = {word: number for number, word in enumerate(words)}
        mapping = np.array([index.get(word, -1) for word in keys], np.int32)
        if min_documents > 1:
            kept = (
                np.bincount(self.counts(mapping, len(words)).indices, minlength=len(words)) >= min_documents
            )
        else:
            kept = np.zeros(len(words), bool)
            kept[mapping[(self._frequencies() > 0) & (mapping >= 0)]] = True
        renumbered = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1).astype(np.int32)
        return [word for word, keep in zip(words, kept, strict=True) if keep], renumbered[mapping]

    def encode(self, mapping: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The word of every token that has one, and where each text's words start."""
        places = np.flatnonzero((mapping >= 0)[self.ids])
        return mapping[self.ids[places]], np.searchsorted(places, self.offsets)

    def counts(self, mapping: NDArray[np.int32], n_words: int) -> csr_array:
        from scipy.sparse import csr_array

        words, offsets = self.encode(mapping)
        matrix = csr_array(
            (np.ones(len(words), np.float32), words, offsets.astype(np.int32)), shape=(len(self), n_words)
        )
        matrix.sum_duplicates()
        return matrix

    def spellings(self, mapping: NDArray[np.int32], n_words: int) -> list[str]:
        """How these texts most often spell each word."""
        frequencies = self._frequencies()
        uses: dict[tuple[int, str], int] = {}
        for type_id in np.flatnonzero((mapping >= 0) & (frequencies > 0)).tolist():
            spelling = (int(mapping[type_id]), self.types[type_id].base)
            uses[spelling] = uses.get(spelling, 0) + int(frequencies[type_id])
        spellings = [""] * n_words
        for word, base in sorted(uses, key=lambda spelling: (uses[spelling], spelling[1])):
            spellings[word] = base
        return spellings

    def _frequencies(self) -> NDArray[np.int64]:
        frequencies = np.zeros(len(self.types), np.int64)
        # bincount widens its input to 64 bits, so a large corpus goes in pieces.
        for piece in np.array_split(self.ids, len(self.ids) // 4_000_000 + 1):
            frequencies += np.bincount(piece, minlength=len(self.types))
        return frequencies
