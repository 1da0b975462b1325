"""Whole thoughts from songs, the ones most worth quoting on a subject first."""

from collections.abc import Iterator, Sequence

import numpy as np

from engines.arrays import Floats, Ints
from engines.lyrics.index import Lines
from engines.lyrics.model import LyricModel
from engines.lyrics.paper import POOL, Phrase
from engines.lyrics.query import Subject, relevance
from engines.text.verse import DOUBTFUL, LIKELY

_ABOUT_IT = 0.5  # the weight of a word that makes a thought speak of its subject
_EVIDENCE = 1.3  # gained by such a thought: a broken line on the subject shows more than a whole one off it
_MOST_SONGS_READ = 300
_SONG_RANK = 0.12  # lost each time that a song's rank for the subject is e times lower
_SAME_SONG = 0.5  # lost for each better thought from the same song
_SAME_ARTIST = 0.08  # lost each time that the better thoughts by the same artist are e times more
_MEANING = 0.6  # the weight of a thought's nearness to the subject, as the encoder reads it
_USUAL_NEARNESS = 1.5  # of a thought that has a word of the subject, for those that were not encoded
_MEANS_IT = 3.5  # the nearness from which a thought needs no such word
_CHANCE = 0.06  # the spread of the noise that makes each seed's order its own


def showing_scores(lines: Lines, polish: Floats, weights: Sequence[Floats]) -> Floats:
    """How well the thought on each line shows a subject, given each facet's weights of `lines.words`."""
    greatest, scores = relevance(weights, *lines.thoughts)
    return np.asarray(polish + scores + _EVIDENCE * (greatest >= _ABOUT_IT))


def best_in_each_song(lines: Lines, scores: Floats) -> tuple[Ints, Floats]:
    """The first line of the highest score, counted within its song, and that score."""
    best = np.maximum.reduceat(scores, lines.song_starts[:-1])
    places = np.flatnonzero(scores == best[lines.line_songs])
    return places[np.searchsorted(places, lines.song_starts[:-1])] - lines.song_starts[:-1], best


def best_phrases(model: LyricModel, subject: Subject) -> list[Phrase]:
    """Each song's thought that best shows the subject, in the songs' order. A song of no verse has none."""
    if not len(subject.songs):
        return []
    lines = model.index.lines.select(subject.songs)
    merits = _merits(model, subject.songs, lines)
    scores = showing_scores(lines, merits, [facet[lines.words] for facet in subject.facets])
    return list(_phrases(model, subject.songs, *best_in_each_song(lines, scores)))


def topic_phrases(model: LyricModel, songs: Ints) -> list[Phrase]:
    """`best_phrases` for each song's own topic, as fitting found them."""
    return list(_phrases(model, songs, model.readings.lines[songs, 0], model.readings.scores[songs, 0]))


def theme_phrases(model: LyricModel, theme: int, among: Ints) -> Iterator[Phrase]:
    """The same for one of THEMES, in those of the songs that have it; the best first."""
    rows, places = np.nonzero(model.readings.themes[among] == theme)
    scores = model.readings.scores[among[rows], places + 1] - _SONG_RANK * places
    order = np.argsort(-scores, kind="stable")
    songs = among[rows[order]]
    return _phrases(model, songs, model.readings.lines[songs, places[order] + 1], scores[order])


def _phrases(model: LyricModel, songs: Ints, lines: Ints, scores: Floats) -> Iterator[Phrase]:
    spans = model.index.lines.spans[model.index.lines.song_starts[songs] + lines]
    phrases = map(Phrase, songs.tolist(), lines.tolist(), spans.tolist(), scores.tolist())
    return (phrase for phrase in phrases if phrase.span)


def _merits(model: LyricModel, songs: Ints, lines: Lines) -> Floats:
    """Each thought's polish, less for its song's rank. `lines` are those of the songs."""
    polish = model.polish[model.index.lines.of_songs(songs)]
    return np.asarray(polish - _SONG_RANK * np.log1p(lines.line_songs))


def phrase_pool(model: LyricModel, subject: Subject, seed: int = 0) -> list[Phrase]:
    """Up to POOL thoughts that share no line, the best first; the seed reorders those that are close.

    Given `subject.facets`, each speaks of the subject. Broken ones are offered only where no other is.
    """
    songs = subject.songs[:_MOST_SONGS_READ]
    lines = model.index.lines.select(songs)
    greatest, scores = relevance([facet[lines.words] for facet in subject.facets], *lines.thoughts)
    nearness = _nearness(model, songs, lines, subject)
    scores += _merits(model, songs, lines) + _MEANING * nearness
    fitting = (lines.spans > 0) & ((greatest >= _ABOUT_IT) | (nearness >= _MEANS_IT) | (not subject.facets))
    choices = (fitting & (lines.wholeness >= least) for least in (LIKELY, DOUBTFUL))
    places = np.flatnonzero(next((choice for choice in choices if choice.any()), fitting))
    scores = scores[places] + np.random.default_rng(seed).normal(0, _CHANCE, len(places))
    owners = lines.line_songs[places]
    scores -= _SAME_SONG * _ranks_within(owners, scores)
    scores -= _SAME_ARTIST * np.log1p(_ranks_within(model.songs.artists[songs[owners]], scores))
    order = np.argsort(-scores, kind="stable")
    kept = order[_without_repeats(lines, places[order])]
    first_lines = places[kept] - lines.song_starts[owners[kept]]
    return list(_phrases(model, songs[owners[kept]], first_lines, scores[kept]))


def _nearness(model: LyricModel, songs: Ints, lines: Lines, subject: Subject) -> Floats:
    nearness, anthology = np.full(len(lines.spans), _USUAL_NEARNESS), model.anthology
    if subject.nearness is not None:
        first_lines = np.full(len(model.songs.ids), -1, np.int32)
        first_lines[songs] = lines.song_starts[:-1]
        here = first_lines[anthology.songs] >= 0
        nearness[first_lines[anthology.songs[here]] + anthology.lines[here]] = subject.nearness[here]
    return nearness


def _ranks_within(groups: Ints, scores: Floats) -> Ints:
    """For each score, how many of its group are higher."""
    order = np.lexsort((-scores, groups))
    ranks = np.empty(len(order), int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


def _without_repeats(lines: Lines, places: Ints) -> list[int]:
    """The ranks of the first POOL of these thoughts that share no line with an earlier one."""
    seen, kept = set[int](), list[int]()
    for rank, place in enumerate(places.tolist()):
        keys = lines.keys[place : place + int(lines.spans[place])].tolist()
        if seen.isdisjoint(keys):
            seen.update(keys)
            kept.append(rank)
        if len(kept) == POOL:
            break
    return kept
