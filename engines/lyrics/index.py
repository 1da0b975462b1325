"""Who sang each song, and the words and thoughts of its lines."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engines.arrays import Ints, Mask, Sparse, gather, owners, sparse
from engines.lyrics import settings
from engines.text.folding import modern_kanji
from engines.text.legible import spelling
from engines.text.tokens import Corpus, Pos, Token, offsets_of
from engines.text.verse import read_verse
from engines.text.vocabulary import Vocabulary
from engines.themes import whole_spellings

_OLD_SHARE = 0.0003  # of token types with ゐ or ゑ, above which the songs are in old spelling
_SHORT_KANA = re.compile("[ぁ-ゟ]{1,2}")
# Scraps of dialect and old spelling reach the analyser as short words, which it takes for nouns.
_SCRAP = {"ja": re.compile("[ぁ-ゟ]{1,2}|[゠-ヿ]|[ -~]+"), "en": re.compile(".{1,2}")}


class Song(NamedTuple):
    id: int
    artist: str  # empty where nobody is credited
    year: int | None = None


@dataclass(frozen=True)
class Songs:
    """One value for each song."""

    ids: Ints  # the caller's
    artists: Ints
    years: Ints  # 0 where unknown
    artist_names: list[str]  # "" gathers the songs that credit nobody

    @cached_property
    def artist_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.artist_names) if name}

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.artists, minlength=len(self.artist_names))

    @cached_property
    def credited(self) -> Mask:
        return np.array([bool(name) for name in self.artist_names])

    @cached_property
    def established(self) -> Mask:
        return self.counts >= settings.least_songs(self.counts)

    @cached_property
    def popular(self) -> Mask:
        return self.counts >= settings.popular_songs(self.counts)

    @cached_property
    def _by_id(self) -> Ints:
        return np.argsort(self.ids)

    def find(self, ids: Ints) -> Ints:
        """The number of each id's song, or -1."""
        songs = self._by_id.take(np.searchsorted(self.ids, ids, sorter=self._by_id), mode="clip")
        return np.where(self.ids[songs] == ids, songs, -1)

    @cached_property
    def _by_artist(self) -> list[Ints]:
        return np.split(np.argsort(self.artists, kind="stable"), np.cumsum(self.counts))

    def of_artist(self, artist: int) -> Ints:
        return self._by_artist[artist]

    def by_artist(self, songs: Ints | Mask) -> Ints:
        """How many of these songs each named artist has."""
        return np.bincount(self.artists[songs], minlength=len(self.artist_names)) * self.credited

    def select(self, songs: Ints) -> "Songs":
        return Songs(self.ids[songs], self.artists[songs], self.years[songs], self.artist_names)


@dataclass(frozen=True)
class Lines:
    """Line i of a song is line i of its text, blank ones included. Only verse has words."""

    words: Ints
    word_starts: Ints  # each line's first place in `words`
    song_starts: Ints  # each song's first line
    spans: Ints  # as in `Verse`, but 0 for a line that is not verse
    wholeness: Ints

    @classmethod
    def join(cls, parts: Sequence["Lines"]) -> "Lines":
        return cls(
            np.concatenate([part.words for part in parts]),
            _narrow(offsets_of(np.concatenate([np.diff(part.word_starts) for part in parts]))),
            _narrow(offsets_of(np.concatenate([np.diff(part.song_starts) for part in parts]))),
            np.concatenate([part.spans for part in parts]),
            np.concatenate([part.wholeness for part in parts]),
        )

    def of_songs(self, songs: Ints) -> Ints:
        return gather(self.song_starts, songs)[0]

    def select(self, songs: Ints) -> "Lines":
        lines, song_starts = gather(self.song_starts, songs)
        places, word_starts = gather(self.word_starts, lines)
        words, spans, wholeness = self.words[places], self.spans[lines], self.wholeness[lines]
        return Lines(words, _narrow(word_starts), _narrow(song_starts), spans, wholeness)

    @cached_property
    def line_songs(self) -> Ints:
        return owners(self.song_starts)

    @cached_property
    def word_lines(self) -> Ints:
        return owners(self.word_starts)

    @cached_property
    def thoughts(self) -> tuple[Ints, Ints]:
        """Where in `words` the thought that starts on each line starts, and where it ends."""
        return self.word_starts[:-1], self.word_starts[np.arange(len(self.spans)) + self.spans]

    @cached_property
    def keys(self) -> Ints:
        """Equal for lines that have the same words, and 0 for one that has none."""
        mixed = (self.words.astype(np.uint32) + 1) * np.uint32(0x9E3779B1)
        sums = np.append(np.uint32(0), np.cumsum((mixed ^ (mixed >> 15)) * mixed, dtype=np.uint32))
        return np.diff(sums[self.word_starts])

    def counts(self, n_words: int) -> Sparse:
        """Songs × words."""
        parts = (
            np.ones(len(self.words), np.float32),
            self.words.astype(np.int32),
            self.word_starts[self.song_starts],
        )
        counts = sparse(parts, (len(self.song_starts) - 1, n_words))
        counts.sum_duplicates()
        return counts.copy()  # lets go of the room that the duplicates took


@dataclass(frozen=True)
class Index:
    lang: str
    songs: Songs
    lines: Lines
    vocabulary: Vocabulary  # content words, by lemma
    spellings: list[str]  # how to show each
    is_noun: Mask
    is_name: Mask
    old_spelling: bool

    def counts(self) -> Sparse:
        return self.lines.counts(len(self.vocabulary))

    def select(self, songs: Ints) -> "Index":
        return replace(self, songs=self.songs.select(songs), lines=self.lines.select(songs))

    def spell(self, words: Sequence[int]) -> list[str]:
        return list(dict.fromkeys(self.spellings[word] for word in words))


def _narrow(offsets: Ints) -> Ints:
    return offsets.astype(np.int32)


def index_songs(songs: Sequence[Song], corpus: Corpus, lang: str) -> Index:
    """Text i of the corpus is song i's. Songs are put in an order that their ids and order do not affect."""
    old_types = sum("ゐ" in token.surface or "ゑ" in token.surface for token in corpus.types)
    nothing, no_flags, start = np.zeros(0, np.uint8), np.zeros(0, bool), np.zeros(1, np.int32)
    no_lines = Lines(nothing, start, start, nothing, nothing)
    old_spelling = old_types > _OLD_SHARE * len(corpus.types)
    no_songs = Songs(nothing, nothing, nothing, [])
    empty = Index(lang, no_songs, no_lines, Vocabulary([]), [], no_flags, no_flags, old_spelling)
    index = with_songs(empty, songs, corpus)
    texts = np.add.reduceat(index.lines.keys, index.lines.song_starts[:-1], dtype=np.uint64)
    return index.select(np.lexsort((index.songs.years, texts, index.songs.artists)))


def with_songs(index: Index, songs: Sequence[Song], corpus: Corpus) -> Index:
    """With these songs after its own. Its words and artists keep their numbers."""
    words, mapping = corpus.vocabulary(_word_key(index.old_spelling))
    spellings = whole_spellings(corpus, mapping, len(words))
    new = [number for number, word in enumerate(words) if word not in index.vocabulary.numbers]
    vocabulary = Vocabulary([*index.vocabulary.words, *(words[number] for number in new)])
    numbers = np.append(vocabulary.encode(words), np.int32(-1))[mapping]
    pieces, uses = [index.lines], np.zeros(len(corpus.types), np.int64)
    for first in range(0, len(corpus), settings.SONGS_AT_ONCE):
        part = corpus.select(range(first, min(len(corpus), first + settings.SONGS_AT_ONCE)))
        pieces.append(_read_lines(part, numbers, index.lang))
        uses += np.bincount(part.ids, minlength=len(uses))

    def mostly(*parts_of_speech: Pos) -> Mask:
        votes = uses * np.array([1 if token.pos in parts_of_speech else -1 for token in corpus.types])
        return np.bincount(mapping[mapping >= 0], votes[mapping >= 0], len(words))[new] > 0

    scrap = _SCRAP.get(index.lang, _SCRAP["en"])
    whole = np.array([not scrap.fullmatch(spellings[number]) for number in new], bool)
    return replace(
        index,
        songs=_with_credits(index.songs, songs),
        lines=Lines.join(pieces),
        vocabulary=vocabulary,
        spellings=[*index.spellings, *(modern_kanji(spellings[number]) for number in new)],
        is_noun=np.append(index.is_noun, mostly(Pos.NOUN, Pos.PROPER) & whole),
        is_name=np.append(index.is_name, mostly(Pos.PROPER)),
    )


def _with_credits(known: Songs, songs: Sequence[Song]) -> Songs:
    newcomers = sorted({song.artist for song in songs}.difference(known.artist_names))
    names = Vocabulary([*known.artist_names, *newcomers])
    return Songs(
        np.append(known.ids, np.array([song.id for song in songs], np.int64)),
        np.append(known.artists, names.encode(song.artist for song in songs)),
        np.append(known.years, np.array([song.year or 0 for song in songs], np.int32)),
        names.words,
    )


def _word_key(old_spelling: bool) -> Callable[[Token], str | None]:
    def key(token: Token) -> str | None:
        # In old spelling a short kana noun is usually a piece of another word, as ほし is of 見とほし.
        if old_spelling and token.pos in (Pos.NOUN, Pos.PROPER) and _SHORT_KANA.fullmatch(token.surface):
            return None
        # The analyser leaves 聲 and 顏 as they are, which would make a topic of one poet's spelling.
        word = spelling(token)
        return word and modern_kanji(word)

    return key


def _read_lines(songs: Corpus, mapping: Ints, lang: str) -> Lines:
    lines, first_lines = songs.by_line()
    verse = read_verse(songs, lang)
    words, starts = lines.encode(mapping.astype(np.int32))
    is_verse, sizes = verse.widths > 0, np.diff(starts)
    words = words[np.repeat(is_verse, sizes)].astype(np.min_scalar_type(words.max(initial=0)))
    return Lines(
        words, _narrow(offsets_of(sizes * is_verse)), first_lines, verse.spans * is_verse, verse.wholeness
    )
