"""What in a stanza hints at its place in the song: how it opens and closes, its grammar, what it repeats."""

import functools
import zlib

import numpy as np
from numpy.typing import NDArray

from engines.arrays import Floats, Ints, Mask, Sparse, owners, sparse
from engines.storylines.stanzas import Stanzas
from engines.text.tokens import Pos, Token

Hashes = NDArray[np.uint64]

BUCKET_BITS = 20  # a cue's number is its family, then this many bits of hash
_CLOSED_CLASSES = {Pos.FUNCTION, Pos.PRONOUN, Pos.SYMBOL}
# A stanza has one cue of each "edge" family and many of each "run" family, so they weigh more and less.
_EDGE, _WORD, _RUN = 2.0, 1.0, 0.5
FAMILY_WEIGHTS = np.array([_EDGE] * 6 + [_WORD] * 14 + [_RUN] * 3)


class Cues:
    def __init__(self, stanzas: Stanzas) -> None:
        corpus = stanzas.corpus
        self._stanzas = stanzas
        self._stanza = owners(corpus.offsets)
        self._place = np.arange(len(corpus.ids)) - corpus.offsets[self._stanza]
        table = np.array([_describe(token) for token in corpus.types], np.uint64)
        self._written, self._word, self._lemma, self._shape = table[:, :4].T[:, corpus.ids]
        self._is_break, self._is_content = table[:, 4:].astype(bool).T[:, corpus.ids]
        self._echoes = self._in_other_stanzas(self._lemma)

    def counts(self) -> Sparse:
        """Stanzas by cue numbers."""
        families = self._families()
        rows = np.concatenate([self._stanza[mask] for _, mask in families], dtype=np.int32)
        hashes = [(_mix(values[mask], np.uint64(1)) >> (64 - BUCKET_BITS)) for values, mask in families]
        cues = np.concatenate([h.astype(np.int32) | (n << BUCKET_BITS) for n, h in enumerate(hashes)])
        shape = (len(self._stanzas.corpus), len(families) << BUCKET_BITS)
        return sparse((np.ones(len(rows), np.float32), (rows, cues)), shape)

    def measures(self) -> Floats:
        """Each stanza's size, and how much of it comes again elsewhere in the song."""
        total = functools.partial(np.bincount, self._stanza)
        tokens = total()
        runs = _mix(self._word, np.roll(self._word, -1))
        repeated_runs = self._in_other_stanzas(runs) & ~self._is_break
        return np.column_stack(
            [
                np.log(total(self._is_break)),
                np.log(tokens),
                total(self._echoes & self._is_content) / (total(self._is_content) + 1),
                total(repeated_runs) / tokens,
            ]
        )

    def fingerprints(self) -> Hashes:
        """Equal for stanzas that are equal."""
        hashes = _mix(self._written, self._place.astype(np.uint64))
        return np.add.reduceat(hashes, self._stanzas.corpus.offsets[:-1])

    def _families(self) -> list[tuple[Hashes, Mask]]:
        """Each family's hash at every token, and the tokens where it counts, in FAMILY_WEIGHTS' order."""
        word, lemma, shape, place = self._word, self._lemma, self._shape, self._place
        offsets = self._stanzas.corpus.offsets
        left = np.diff(offsets)[self._stanza] - 1 - place
        line = np.cumsum(self._is_break) - self._is_break
        first_line = line == line[offsets[self._stanza]]
        last_line = line == line[offsets[self._stanza + 1] - 1]
        word_pair, shape_pair = _mix(word, np.roll(word, -1)), _mix(shape, np.roll(shape, -1))
        echoed = self._echoes & self._is_content
        everywhere = left >= 0
        return [
            (self._written, place == 0),
            (word_pair, place == 0),
            (shape_pair, place == 0),
            (_mix(shape, place.astype(np.uint64)), place < 3),
            (word, left == 1),
            (word_pair, left == 2),
            (word, everywhere),
            (lemma, everywhere),
            (shape, everywhere),
            (lemma, ~self._echoes),
            (word, place < 4),
            (word, left < 5),
            (_mix(shape, left.astype(np.uint64)), left < 4),
            (word, np.roll(self._is_break, 1)),
            (word, np.roll(self._is_break, -1) & (left > 0)),
            (lemma, first_line),
            (lemma, last_line),
            (shape, first_line),
            # "A rose" comes before "the rose", and 花が before 花は.
            (shape, np.roll(echoed, -1) & (left > 0)),
            (shape, np.roll(echoed, 1)),
            (word_pair, left > 0),
            (shape_pair, left > 0),
            (_mix(shape_pair, np.roll(shape, -2)), left > 1),
        ]

    def _in_other_stanzas(self, values: Hashes) -> Mask:
        """Whether each token's value occurs in another stanza of its song."""
        keys = _mix(values, self._stanzas.song_of[self._stanza].astype(np.uint64))
        _, firsts, group = np.unique(keys, return_index=True, return_inverse=True)
        elsewhere = self._stanza != self._stanza[firsts][group]
        return np.asarray(np.bincount(group, elsewhere)[group] > 0)


@functools.lru_cache(maxsize=20_000)
def _describe(token: Token) -> tuple[int, ...]:
    spellings = (token.surface, token.surface.lower(), token.lemma, _shape(token))
    return *(zlib.crc32(text.encode()) for text in spellings), token.pos is Pos.BREAK, token.is_content


def _shape(token: Token) -> str:
    """A function word itself; of any other word, its part of speech and inflection."""
    if token.pos in _CLOSED_CLASSES:
        return token.surface.lower()
    inflects = token.pos in (Pos.VERB, Pos.ADJECTIVE)
    return token.detail + (token.reading[-2 if token.surface.isascii() else -1 :] if inflects else "")


def _mix(first: Hashes, second: Hashes | np.uint64) -> Hashes:
    mixed = (first * np.uint64(0x9E3779B97F4A7C15) + second) * np.uint64(0xBF58476D1CE4E5B9)
    return np.asarray(mixed ^ (mixed >> np.uint64(29)))


def centred(values: Floats, songs: Ints) -> Floats:
    """Each stanza's values less the mean of its song. No song may be empty."""
    lengths = np.diff(songs)
    means = (np.add.reduceat(values, songs[:-1]).T / lengths).T
    return np.asarray(values - np.repeat(means, lengths, axis=0))
