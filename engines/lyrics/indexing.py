"""From analysed songs to the index of their lines, and to the counts that training needs."""

import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from engines.lyrics import scale
from engines.lyrics.bags import Bags, Ints, Mask
from engines.lyrics.model import Index, Songs
from engines.text.tokens import Corpus, Pos, Token, offsets_of
from engines.themes.showing import whole_spellings

SONGS_AT_ONCE = 8000  # bounds the memory of temporary arrays
OLD_SHARE = 0.0003  # of token types with ゐ or ゑ, above which the songs are in old spelling
_NOUNS = (Pos.NOUN, Pos.PROPER)
_SHORT_KANA = re.compile("[ぁ-ゟ]{1,2}")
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


def reads_as_indexed(index: Index, song: int, tokens: Sequence[Token]) -> bool:
    """Whether these tokens make the lines that the song had at training."""
    keys, key = [], 0
    for token in tokens:
        key += zlib.crc32(_letters(token).encode())
        if token.pos is Pos.BREAK:
            keys.append(key % 2**32)
            key = 0
    return keys == list(index.line_keys[index.song_starts[song] : index.song_starts[song + 1]])


def _letters(token: Token) -> str:
    return "" if token.pos in (Pos.SYMBOL, Pos.BREAK) else token.surface.casefold()


def _count_songs(corpus: Corpus, order: Ints, lang: str) -> Counted:
    """The texts of `corpus`, taken in the given order."""
    words, mapping = corpus.vocabulary(_word_key(corpus.types))
    spellings = whole_spellings(corpus, mapping, len(words))
    read_lines = _line_reader(corpus.types, mapping)
    pieces, matrices, uses = [], [], np.zeros(len(corpus.types), np.int64)
    for first in range(0, len(order), SONGS_AT_ONCE):
        part = corpus.select(order[first : first + SONGS_AT_ONCE].tolist())
        pieces.append(read_lines(part))
        matrices.append(part.counts(mapping, len(words)).copy())
        uses += np.bincount(part.ids, minlength=len(uses))
    line_words, line_sizes, song_sizes, keys, widths, runs_on = map(np.concatenate, zip(*pieces, strict=True))
    counts = vstack(matrices, format="csr")
    del pieces, matrices
    starts = offsets_of(line_sizes).astype(np.int32), offsets_of(song_sizes)
    index = Index(words, spellings, line_words, *starts, keys, widths, runs_on, counts.astype(bool).T.tocsr())
    whole = np.array([not _SCRAP.get(lang, _SCRAP["en"]).fullmatch(word) for word in spellings], bool)
    nouns = _mostly_nouns(corpus.types, uses, mapping, len(words)) & whole
    common = nouns & (np.diff(index.word_songs.indptr) >= scale.least_documents(len(order)))
    return Counted(index, counts, np.flatnonzero(common if common.any() else nouns))


def _word_key(types: list[Token]) -> Callable[[Token], str | None]:
    """In old spelling a short kana noun is usually a piece of another word, as ほし is of 見とほし."""
    old_spelling = sum("ゐ" in token.surface or "ゑ" in token.surface for token in types) > OLD_SHARE * len(
        types
    )

    def key(token: Token) -> str | None:
        doubtful = old_spelling and token.pos in _NOUNS and _SHORT_KANA.fullmatch(token.surface)
        return token.lemma if token.is_content and not doubtful else None

    return key


def _line_reader(
    types: list[Token], mapping: NDArray[np.int32]
) -> Callable[[Corpus], tuple[NDArray[Any], ...]]:
    """Gives the lines' words, their number, songs' numbers of lines, and lines' keys, widths and run-ons."""
    letters = list(map(_letters, types))
    keys = np.array([zlib.crc32(text.encode()) for text in letters], np.uint32)
    widths = np.array([len(text) for text in letters], np.int32)
    commas = np.array([token.surface in ("、", ",") for token in types])

    def read(part: Corpus) -> tuple[NDArray[Any], ...]:
        lines, first_lines = part.by_line()
        words, starts = lines.encode(mapping)
        return (
            words,
            np.diff(starts).astype(np.int32),
            np.diff(first_lines),
            np.add.reduceat(keys[lines.ids], lines.offsets[:-1], dtype=np.uint32),
            np.add.reduceat(widths[lines.ids], lines.offsets[:-1]).clip(max=255).astype(np.uint8),
            commas[lines.ids[lines.offsets[1:] - 2]],
        )

    return read


def _mostly_nouns(types: list[Token], uses: Ints, mapping: Ints, n_words: int) -> Mask:
    votes = uses * np.array([1 if token.pos in _NOUNS else -1 for token in types])
    return np.bincount(mapping[mapping >= 0], votes[mapping >= 0], n_words) > 0
