"""Reading every song once, at fitting: how well each thought reads, and which best shows each subject."""

from collections.abc import Iterator, Sequence

import numpy as np

from engines.arrays import Floats, Ints, Mask, owners, spanned
from engines.lyrics import settings
from engines.lyrics.features import lexicon_of
from engines.lyrics.index import Index, Lines
from engines.lyrics.model import Readings, Topic
from engines.lyrics.paper import line_relevance
from engines.lyrics.phrases import best_in_each_song, showing_scores
from engines.lyrics.query import topic_facet

_WHOLENESS = np.array([-1.5, -1.1, -0.65, 0.0])  # what a thought loses, from BROKEN to SURE
_AMPLE_WORDS = 5  # a thought with fewer different content words says little
_THINNESS = 0.1  # lost for each word short of that
_LENGTH = 0.02  # lost for each word beyond it
_RARE_SHARE = 0.0006  # of the songs; a rarer word is mostly a name, dialect or a misreading
_OBSCURITY = 0.8  # lost by a thought of nothing but such words
_VIVIDNESS = 0.4  # gained by a thought of nothing but themes' central words
_ECHO = 0.8  # lost by one that is all repeats


def find_polish(index: Index, song_shares: Floats) -> Floats:
    """For each line, as in `LyricModel`. `song_shares` is the share of the catalogue that has each word."""
    vividness = lexicon_of(index).max(axis=1).toarray().ravel()
    is_obscure = (song_shares <= _RARE_SHARE) | index.is_name
    return np.concatenate([_polish(lines, vividness, is_obscure) for _, lines in _in_parts(index)])


def _polish(lines: Lines, vividness: Floats, is_obscure: Mask) -> Floats:
    starts, ends = lines.thoughts
    (places, offsets), uses = spanned(starts, ends), ends - starts
    # A word counts once: "falling, falling" says no more than "falling".
    pairs = np.sort(owners(offsets) * len(vividness) + lines.words[places])
    thoughts, words = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(vividness))
    sizes = np.bincount(thoughts, minlength=len(starts))
    scores = (
        _WHOLENESS[lines.wholeness]
        + _VIVIDNESS * np.bincount(thoughts, vividness[words], len(starts)) / sizes.clip(_AMPLE_WORDS)
        - _THINNESS * (_AMPLE_WORDS - sizes).clip(min=0)
        - _LENGTH * (sizes - _AMPLE_WORDS).clip(min=0)
        - _ECHO * (uses - sizes) / uses.clip(min=1)
        - _OBSCURITY * np.bincount(thoughts, is_obscure[words], len(starts)) / sizes.clip(min=1)
    )
    return np.where(lines.spans > 0, scores, -np.inf).astype(np.float16)


def read_songs(
    index: Index, polish: Floats, topics: Sequence[Topic], of_song: Ints, themes: Ints
) -> Readings:
    """`of_song` gives each song's topic, and `themes` is as in `Readings`."""
    n_words = len(index.vocabulary)
    # The last row of each serves NO_TOPIC.
    by_topic = np.array([*(topic_facet(index, topic) for topic in topics), np.zeros(n_words)], np.float32)
    by_theme = np.pad(lexicon_of(index).T.toarray(), ((0, 1), (0, 0)))
    subjects = [(by_topic, of_song), *((by_theme, column) for column in themes.T)]
    relevance, shape = np.zeros(len(of_song), np.float32), (len(of_song), len(subjects))
    best, scores = np.zeros(shape, np.int32), np.zeros(shape, np.float16)
    for songs, lines in _in_parts(index):
        totals = np.bincount(lines.line_songs, line_relevance(lines, topics, of_song[songs], n_words))
        relevance[songs] = totals / np.bincount(lines.line_songs, lines.spans > 0).clip(min=1)
        sung_in, its_polish = songs[lines.line_songs[lines.word_lines]], polish[index.lines.of_songs(songs)]
        for place, (facets, subject) in enumerate(subjects):
            showing = showing_scores(lines, its_polish, [facets[subject[sung_in], lines.words]])
            best[songs, place], scores[songs, place] = best_in_each_song(lines, showing)
    return Readings(relevance, themes, best, scores)


def _in_parts(index: Index) -> Iterator[tuple[Ints, Lines]]:
    for first in range(0, len(index.songs.ids), settings.SONGS_AT_ONCE):
        songs = np.arange(first, min(first + settings.SONGS_AT_ONCE, len(index.songs.ids)))
        yield songs, index.lines.select(songs)
