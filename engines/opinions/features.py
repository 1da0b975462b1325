"""What the default classifier sees in a review, as hashed keys: no n-gram is ever built as a string."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engines.arrays import owners
from engines.opinions.remarks import NEGATED_VERB
from engines.text.tokens import Corpus, Pos, Token

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Keys = NDArray[np.uint64]
Places = NDArray[np.intp]


class Family(IntEnum):
    WORD = 0
    PHRASE = 1  # two or three words
    PAIR = 2  # two nearby words, function words aside
    HEADLINE = 3  # one or two words at the start of the first line
    THIRD = 4  # a word, with the third of the review that it is in
    LETTERS = 5


_FAMILY_WEIGHTS = np.array([1.4, 1.0, 0.7, 1.4, 0.6, 0.55], np.float32)
_NEGATIONS = {
    "ja": {"ない", "ず", "無い"},
    "en": {"not", "no", "never", "nothing", "without", "hardly", "nor"},
    "de": {"nicht", "kein", "keine", "keinen", "keinem", "keiner", "nie", "nichts", "nix", "ohne", "kaum"},
}
_CONTRASTS = {"but", "although", "aber", "sondern", "けれど"}
_NEGATION_REACH = 6
_PAIR_REACH = 3
_HEADLINE_LENGTH = 14
_MIX = np.uint64(0x9E3779B97F4A7C15)
# From the top: 41 bits of hash, 3 of family, and 20 left free for a review's row while sorting.
_ROW_BITS, _FAMILY_BITS = 20, 3
_ROW_MASK = np.uint64(2**_ROW_BITS - 1)


@dataclass(frozen=True)
class Features:
    """Every token of some reviews (under a million of them), as parallel arrays."""

    corpus: Corpus
    lang: str

    @cached_property
    def rows(self) -> Places:
        return owners(self.corpus.offsets)

    @cached_property
    def negated(self) -> NDArray[np.bool_]:
        """Whether a negation governs each token: it follows its target in Japanese, and leads elsewhere."""
        order = slice(None, None, -1 if self.lang == "ja" else 1)
        ends = self._each(lambda token: token.pos in (Pos.SYMBOL, Pos.BREAK) or token.lemma in _CONTRASTS)
        negation, end = _latest(self._each(self._negates)[order]), _latest(ends[order])
        in_reach = (negation > end) & (np.arange(len(end)) - negation <= _NEGATION_REACH)
        return in_reach[order]

    def presence(self) -> tuple[Keys, csr_array]:
        """The sorted keys that occur, and which reviews have each: reviews × keys."""
        from scipy.sparse import csr_array

        packed = np.concatenate(
            [_keys(family, hashes) | rows.astype(np.uint64) for family, hashes, rows in self._features()]
        )
        packed.sort()
        packed = packed[_run_starts(packed)]
        keys, rows = packed & ~_ROW_MASK, (packed & _ROW_MASK).astype(np.int32)
        starts = _run_starts(keys)
        bounds = np.append(starts, len(keys)).astype(np.int32)
        by_key = csr_array((np.ones(len(rows), np.float32), rows, bounds), (len(starts), len(self.corpus)))
        return keys[starts], by_key.T.tocsr()

    def _features(self) -> Iterator[tuple[Family, Keys, Places]]:
        lemmas = self._each(lambda token: _hash(token.lemma), np.uint64)
        words, rows, offsets = _marked(lemmas, self.negated), self.rows, self.corpus.offsets
        places = np.arange(len(rows)) - offsets[rows]
        yield Family.WORD, words, rows
        yield Family.THIRD, words * _MIX + (3 * places // np.diff(offsets)[rows]).astype(np.uint64), rows
        for size in (2, 3):
            yield Family.PHRASE, *_grams(words, rows, size)
        full = self._each(lambda token: token.pos not in (Pos.FUNCTION, Pos.PRONOUN) or self._negates(token))
        for gap in range(1, _PAIR_REACH + 1):
            yield Family.PAIR, *_grams(lemmas[full], rows[full], 2, gap)
        line_ends = _latest(self._each(lambda token: token.pos is Pos.BREAK))
        headline = (line_ends < offsets[rows]) & (places < _HEADLINE_LENGTH)
        for size in (1, 2):
            yield Family.HEADLINE, *_grams(words[headline], rows[headline], size)
        letters = self._letters()
        for size in (1, 2, 3) if self.lang == "ja" else (5,):
            yield Family.LETTERS, *_grams(*letters, size)

    def _letters(self) -> tuple[Keys, Places]:
        space = "" if self.lang == "ja" else " "
        spellings = self._each(lambda token: space + token.surface.lower(), object)
        lengths = np.fromiter(map(len, spellings), np.intp, len(spellings))
        letters = np.frombuffer("".join(spellings).encode("utf-32-le"), np.uint32)
        return letters.astype(np.uint64), np.repeat(self.rows, lengths)

    def _negates(self, token: Token) -> bool:
        return token.lemma in _NEGATIONS[self.lang] or bool(NEGATED_VERB.fullmatch(token.surface.lower()))

    def _each(self, value: Callable[[Token], object], dtype: type = bool) -> NDArray[Any]:
        return np.array([value(token) for token in self.corpus.types], dtype)[self.corpus.ids]


def word_keys(lemmas: Sequence[str]) -> Keys:
    return _keys(Family.WORD, _marked(np.array([*map(_hash, lemmas)], np.uint64), False))


def family_weights(keys: Keys) -> NDArray[np.float32]:
    weights: NDArray[np.float32] = _FAMILY_WEIGHTS[(keys >> _ROW_BITS) % 2**_FAMILY_BITS]
    return weights


def _hash(lemma: str) -> int:
    return zlib.crc32(lemma.encode())


def _marked(lemmas: Keys, negated: ArrayLike) -> Keys:
    marked: Keys = lemmas * np.uint64(2) + np.asarray(negated, np.uint64)
    return marked


def _keys(family: Family, hashes: Keys) -> Keys:
    free = np.uint64(_ROW_BITS + _FAMILY_BITS)
    keys: Keys = (hashes * _MIX >> free << free) | np.uint64(family << _ROW_BITS)
    return keys


def _grams(hashes: Keys, rows: Places, size: int, gap: int = 1) -> tuple[Keys, Places]:
    """The hash and row of each run of `size` items, `gap` apart, that stays inside one review."""
    grams = hashes
    for step in range(1, size):
        grams = grams[:-gap] * _MIX + hashes[step * gap :]
    first_rows = rows[: len(grams)]
    inside = first_rows == rows[(size - 1) * gap :]
    return grams[inside], first_rows[inside]


def _latest(marked: NDArray[np.bool_]) -> Places:
    """The last marked place up to each place, or -1."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), -1))


def _run_starts(values: Keys) -> Places:
    return np.flatnonzero(np.concatenate([np.ones(min(len(values), 1), bool), values[1:] != values[:-1]]))
