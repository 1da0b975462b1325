"""Whole thoughts from songs, the ones most worth quoting on a subject first."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engines.lyrics.bags import Floats, Ints, Mask
from engines.lyrics.index import Lines, members
from engines.lyrics.model import LyricModel
from engines.lyrics.paper import POOL, Phrase
from engines.lyrics.query import Subject, distinct, word_relevance
from engines.text.verse import DOUBTFUL, LIKELY

_ABOUT_IT = 0.5  # the weight of a word that makes a thought speak of its subject
_EVIDENCE = 1.3  # gained by such a thought, where one is chosen to show a song
_MOST_SONGS_READ = 300
_WHOLENESS = np.array([-1.5, -1.1, -0.65, 0.0])  # what a thought loses, from BROKEN to SURE
_AMPLE_WORDS = 5  # a thought with fewer different content words says little
_THINNESS = 0.1  # lost for each word short of that
_LENGTH = 0.02  # lost for each word beyond it
_RARE_SHARE = 0.0006  # of the songs; a rarer word is mostly a name, dialect or a misreading
_OBSCURITY = 0.8  # lost by a thought of nothing but such words
_VIVIDNESS = 0.4  # gained by a thought of nothing but themes' central words
_TONE = 0.8  # the weight of all its words' nearness to the subject
_ECHO = 0.8  # lost by one that is all repeats
_SONG_RANK = 0.12  # lost each time that a song's rank for the subject is e times lower
_SAME_SONG = 0.5  # lost for each better thought from the same song
_SAME_ARTIST = 0.08  # lost each time that the better thoughts by the same artist are e times more
_CHANCE = 0.06  # the spread of the noise that makes each seed's order its own


class _Thoughts(NamedTuple):
    """The best thought that starts on each line of some songs."""

    lines: Lines
    on_subject: Mask
    scores: Floats

    def phrase(self, songs: Ints, place: int, score: float) -> Phrase:
        owner = self.lines.line_songs[place]
        line = int(place - self.lines.song_starts[owner])
        return Phrase(int(songs[owner]), line, int(self.lines.spans[place]), score)


def _read(model: LyricModel, songs: Ints, subject: Subject) -> _Thoughts:
    lines, n_words = model.index.lines.select(songs), len(model.index.vocabulary)
    starts = np.arange(len(lines.keys))
    # Thoughts × words. A word counts once: "falling, falling" says no more than "falling".
    ends = lines.word_starts[starts + lines.spans]
    uses = ends - lines.word_starts[:-1]
    places = members(np.column_stack([lines.word_starts[:-1], ends]).ravel(), 2 * starts)
    thoughts, words = distinct(np.repeat(starts, uses), lines.words[places], n_words)

    def total(values: Floats | Mask | None) -> Floats:
        return np.bincount(thoughts, values, len(starts)).astype(np.float64)

    greatest, relevance = word_relevance(thoughts, words, subject.facets, len(starts), n_words)
    sizes = total(None)
    is_rare = model.frequencies[words] <= _RARE_SHARE * len(model.songs.ids)
    scores = (
        relevance
        + _WHOLENESS[lines.wholeness]
        + _VIVIDNESS * total(model.vividness[words]) / np.maximum(sizes, _AMPLE_WORDS)
        - _THINNESS * (_AMPLE_WORDS - sizes).clip(min=0)
        - _LENGTH * (sizes - _AMPLE_WORDS).clip(min=0)
        - _ECHO * (uses - sizes) / np.maximum(uses, 1)
        - _OBSCURITY * total(is_rare | model.index.is_name[words]) / np.maximum(sizes, 1)
        - _SONG_RANK * np.log1p(lines.line_songs)
    )
    if subject.tone is not None:
        scores += _TONE * total(subject.tone[words]) / np.sqrt(np.maximum(sizes, _AMPLE_WORDS))
    return _Thoughts(lines, greatest >= _ABOUT_IT, np.where(lines.widths > 0, scores, -np.inf))


def best_phrases(model: LyricModel, subject: Subject) -> list[Phrase]:
    """Each song's thought that best shows the subject, in the songs' order. A song of no verse has none."""
    thoughts = _read(model, subject.songs, subject)
    # Evidence comes before polish: a broken line on the subject is better than a whole one off it.
    keys = thoughts.scores + _EVIDENCE * thoughts.on_subject
    best = np.lexsort((-keys, thoughts.lines.line_songs))[thoughts.lines.song_starts[:-1]]
    return [thoughts.phrase(subject.songs, at, float(keys[at])) for at in best if np.isfinite(keys[at])]


def phrase_pool(model: LyricModel, subject: Subject, seed: int = 0) -> list[Phrase]:
    """Up to POOL thoughts that share no line, the best first; the seed reorders those that are close.

    Given `subject.facets`, each speaks of the subject. Broken ones are offered only where no other is.
    """
    songs = subject.songs[:_MOST_SONGS_READ]
    thoughts = _read(model, songs, subject)
    lines = thoughts.lines
    fitting = (lines.widths > 0) & (thoughts.on_subject | (not subject.facets))
    choices = (fitting & (lines.wholeness >= least) for least in (LIKELY, DOUBTFUL))
    places = np.flatnonzero(next((choice for choice in choices if choice.any()), fitting))
    scores = thoughts.scores[places] + np.random.default_rng(seed).normal(0, _CHANCE, len(places))
    owners = lines.line_songs[places]
    scores -= _SAME_SONG * _ranks_within(owners, scores)
    scores -= _SAME_ARTIST * np.log1p(_ranks_within(model.songs.artists[songs[owners]], scores))
    order = np.argsort(-scores, kind="stable")
    kept = zip(range(POOL), _without_repeats(lines, places[order], scores[order]), strict=False)
    return [thoughts.phrase(songs, place, score) for _, (place, score) in kept]


def _ranks_within(groups: Ints, scores: Floats) -> Ints:
    """For each score, how many of its group are higher."""
    order = np.lexsort((-scores, groups))
    ranks = np.empty(len(order), int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


def _without_repeats(lines: Lines, places: Ints, scores: Floats) -> Iterator[tuple[int, float]]:
    seen: set[int] = set()
    for place, score in zip(places.tolist(), scores.tolist(), strict=True):
        keys = lines.keys[place : place + int(lines.spans[place])].tolist()
        if seen.isdisjoint(keys):
            seen.update(keys)
            yield place, score
