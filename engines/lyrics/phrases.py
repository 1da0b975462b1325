"""Ranking songs for a subject, and drawing a pool of their lines."""

from typing import NamedTuple

import numpy as np

from engines.lyrics.bags import Ints, Mask
from engines.lyrics.model import LyricModel
from engines.lyrics.relevance import ScoredLines, score_lines
from engines.lyrics.subjects import ENOUGH, Subject, song_weights

POOL = 100
MOST_SONGS_READ = 150
# Letters in a line that reads as a phrase: neither a heading nor a paragraph.
_WIDTHS = {"ja": (7, 50), "en": (15, 100)}


class Phrase(NamedTuple):
    song: int
    line: int  # within the song's text


def rank_songs(model: LyricModel, artist: int, subject: Subject | None, alive: Mask) -> Ints:
    """An artist's songs in the subject's topic by s_rel, then those that have its words."""
    songs = model.songs.of_artist(artist)
    songs = songs[alive[songs]]
    songs = songs[np.argsort(-model.song_relevance[songs], kind="stable")]
    if subject is None:
        return songs
    in_topic = model.topics.of_song[songs] == subject.topic
    if not subject.weights or not len(songs):
        return np.asarray(songs[in_topic])
    scored = score_lines(model, songs, subject)
    has_a_line = np.bincount(scored.owners, scored.scores >= ENOUGH) > 0
    means = scored.song_means(model.index)
    order = np.lexsort((-means, ~has_a_line, ~in_topic))
    return np.asarray(songs[order[(has_a_line | in_topic & (means > 0))[order]]])


def best_lines(model: LyricModel, songs: Ints, subject: Subject | None) -> list[Phrase]:
    """Each song's most relevant line."""
    scored = score_lines(model, songs, subject)
    order = np.lexsort((model.index.line_widths[scored.lines] == 0, -scored.scores, scored.owners))
    return _phrases(model, songs, scored, order[np.searchsorted(scored.owners, np.arange(len(songs)))])


def phrase_pool(
    model: LyricModel, subject: Subject | None, artist: int | None, alive: Mask, seed: int
) -> list[Phrase]:
    """Up to 100 different lines, in an order that the seed fixes. Those that stand alone come early."""
    rng = np.random.default_rng(seed)
    songs = _songs_to_read(model, subject, artist, alive, rng)
    scored = score_lines(model, songs, subject)
    places = _round_robin(model, scored, subject)
    places = rng.permutation(places)
    places = places[np.argsort(model.index.line_runs_on[scored.lines[places]], kind="stable")]
    if subject and subject.weights:
        places = places[np.argsort(scored.scores[places] < subject.full_weight, kind="stable")]
    return _phrases(model, songs, scored, places)


def _phrases(model: LyricModel, songs: Ints, scored: ScoredLines, places: Ints) -> list[Phrase]:
    owners = songs[scored.owners[places]]
    return list(
        map(Phrase, owners.tolist(), (scored.lines[places] - model.index.song_starts[owners]).tolist())
    )


def _songs_to_read(
    model: LyricModel, subject: Subject | None, artist: int | None, alive: Mask, rng: np.random.Generator
) -> Ints:
    """The most relevant first."""
    if artist is not None:
        return rank_songs(model, artist, subject, alive)[:MOST_SONGS_READ]
    if subject is None:
        remaining = np.flatnonzero(alive)
        return rng.choice(remaining, min(len(remaining), POOL), replace=False)
    if subject.topic is not None and not subject.weights:
        ranked = model.ranked_songs[subject.topic]
        return ranked[alive[ranked]][:MOST_SONGS_READ]
    weights = song_weights(model, subject)
    songs = np.flatnonzero((weights >= np.float32(ENOUGH)) & alive)
    # A long song has more of any theme's words by chance.
    keys = -weights[songs] / np.log(model.index.song_sizes[songs] + 10)
    best = (
        np.argpartition(keys, MOST_SONGS_READ)[:MOST_SONGS_READ]
        if len(songs) > MOST_SONGS_READ
        else slice(None)
    )
    return songs[best][np.argsort(keys[best], kind="stable")]


def _round_robin(model: LyricModel, scored: ScoredLines, subject: Subject | None) -> Ints:
    """Every song's best line, then every song's second best, until the pool is full."""
    places = _eligible(model, scored, subject)
    places = places[np.lexsort((-scored.scores[places], scored.owners[places]))]
    places = places[np.sort(np.unique(model.index.line_keys[scored.lines[places]], return_index=True)[1])]
    owners = scored.owners[places]
    rounds = np.arange(len(places)) - np.searchsorted(owners, owners)
    return places[np.argsort(rounds, kind="stable")[:POOL]]


def _eligible(model: LyricModel, scored: ScoredLines, subject: Subject | None) -> Ints:
    widths = model.index.line_widths[scored.lines]
    shortest, longest = _WIDTHS.get(model.lang, _WIDTHS["en"])
    relevant = scored.scores >= ENOUGH
    for wanted in (relevant & (widths >= shortest) & (widths <= longest), relevant):
        if wanted.any():
            return np.flatnonzero(wanted)
    return np.flatnonzero((widths > 0) & (subject is None))
