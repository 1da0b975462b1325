"""From analysed songs to the index of their lines, and to the counts that training needs."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from engines.lyrics import scale
from engines.lyrics.bags import Bags, Ints, Mask
from engines.lyrics.model import Index, Songs
from engines.text.tokens import Corpus, Pos, Token, offsets_of

SONGS_AT_ONCE = 8000  # bounds the memory of temporary arrays
# Scraps of dialect and old spelling reach the analyser as short words, which it takes for nouns.
_SCRAP = {"ja": re.compile("[ぁ-ゟ]{1,2}|[゠-ヿ]|[ -~]+"), "en": re.compile(".{1,2}")}


@dataclass(frozen=True)
class Counted:
    index: Index
    counts: csr_array  # songs × words
    nouns: Ints  # the words that the topic model sees


class Song(NamedTuple):
    id: int
    artist: str
    year: int | None = None


def gather(rows: Sequence[Song], corpus: Corpus, lang: str) -> tuple[Songs, Counted]:
    """Text i of the corpus belongs to row i."""
    names = sorted({row.artist for row in rows})
    numbers = {name: number for number, name in enumerate(names)}
    table = np.array([(row.id, numbers[row.artist], row.year or 0) for row in rows], np.int64)
    order = np.lexsort((table[:, 0], table[:, 1]))
    ids, artists, years = table[order].T.copy()
    return Songs(ids, artists, years, names), _count_songs(corpus, order, lang)


def noun_bags(songs: Songs, counted: Counted) -> Bags:
    return Bags(counted.counts[:, counted.nouns], songs.artists)


def _count_songs(corpus: Corpus, order: Ints, lang: str) -> Counted:
    """The texts of `corpus`, taken in the given order."""
    words, mapping = corpus.vocabulary(lambda token: token.lemma if token.is_content else None)
    spellings = corpus.spellings(mapping, len(words))
    letters = [_letters(token) for token in corpus.types]
    keys = np.array([zlib.crc32(text.encode()) for text in letters], np.uint32)
    widths = np.array([len(text) for text in letters], np.int32)
    pieces, matrices, uses = [], [], np.zeros(len(corpus.types), np.int64)
    for first in range(0, len(order), SONGS_AT_ONCE):
        part = corpus.select(order[first : first + SONGS_AT_ONCE].tolist())
        pieces.append(_lines(part, mapping, keys, widths))
        matrices.append(part.counts(mapping, len(words)).copy())
        uses += np.bincount(part.ids, minlength=len(uses))
    line_words, line_sizes, song_sizes, line_keys, line_widths = map(
        np.concatenate, zip(*pieces, strict=True)
    )
    counts = vstack(matrices, format="csr")
    del pieces, matrices
    starts = offsets_of(line_sizes).astype(np.int32), offsets_of(song_sizes)
    index = Index(
        words, spellings, line_words, *starts, line_keys, line_widths, counts.astype(bool).T.tocsr()
    )
    presentable = np.array([not _SCRAP.get(lang, _SCRAP["en"]).fullmatch(word) for word in spellings], bool)
    nouns = _mostly_nouns(corpus.types, uses, mapping, len(words)) & presentable
    documents = np.diff(index.word_songs.indptr)
    common = nouns & (documents >= scale.least_documents(len(order)))
    return Counted(index, counts, np.flatnonzero(common if common.any() else nouns))


def _letters(token: Token) -> str:
    return "" if token.pos in (Pos.SYMBOL, Pos.BREAK) else token.surface.casefold()


def _lines(part: Corpus, mapping: Ints, keys: Ints, widths: Ints) -> tuple[Ints, ...]:
    lines, first_lines = part.by_line()
    words, starts = lines.encode(np.asarray(mapping, np.int32))
    line_keys = np.add.reduceat(keys[lines.ids], lines.offsets[:-1], dtype=np.uint32)
    line_widths = np.add.reduceat(widths[lines.ids], lines.offsets[:-1]).clip(max=255).astype(np.uint8)
    return words, np.diff(starts).astype(np.int32), np.diff(first_lines), line_keys, line_widths


def _mostly_nouns(types: list[Token], uses: Ints, mapping: Ints, n_words: int) -> Mask:
    votes = uses * np.array([1 if token.pos in (Pos.NOUN, Pos.PROPER) else -1 for token in types])
    return np.bincount(mapping[mapping >= 0], votes[mapping >= 0], n_words) > 0
