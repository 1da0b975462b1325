"""Artists for a topic or a theme, and artists like an artist."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engines.lyrics.bags import NO_TOPIC, Floats, Ints, Mask, cross_count
from engines.lyrics.model import LyricModel
from engines.lyrics.subjects import Subject, songs_about

MOST_ARTISTS = 100
SHOWN, LESSER_KNOWN = 10, 2
PRIOR_SONGS = 10  # so that one song of one does not outrank thirty of fifty
MOST_PERIODS = 10


class Standing(NamedTuple):
    artist: int
    songs: int  # on the subject
    place: int | None  # of the topic among the artist's own, from 1


class Neighbour(NamedTuple):
    artist: int
    score: float


@dataclass(frozen=True)
class Timeline:
    periods: list[tuple[int, int]]  # first and last year
    songs: Floats  # periods × topics


def song_counts(model: LyricModel, songs: Ints | Mask) -> Ints:
    """How many of these songs each named artist has."""
    return np.bincount(model.songs.artists[songs], minlength=len(model.songs.counts)) * model.songs.credited


def rank_for_topic(model: LyricModel, topic: int, alive: Mask) -> list[Standing]:
    """By the topic's place in θ, then by songs. Artists below the paper's threshold come last."""
    songs = model.ranked_songs[topic]
    counts = song_counts(model, songs[alive[songs]])
    artists = np.flatnonzero(counts)
    shares = model.artist_topics[artists]
    places = 1 + (shares > shares[:, [topic]]).sum(axis=1)
    order = np.lexsort((-counts[artists], places, ~model.songs.established[artists]))[:MOST_ARTISTS]
    return [Standing(int(artists[row]), int(counts[artists[row]]), int(places[row])) for row in order]


def rank_for_words(model: LyricModel, subject: Subject, alive: Mask) -> list[Standing]:
    counts = song_counts(model, songs_about(model, subject, alive))
    artists = np.flatnonzero(counts)
    shares = counts[artists] / (model.songs.counts[artists] + PRIOR_SONGS)
    best = artists[np.argsort(-shares, kind="stable")[:MOST_ARTISTS]]
    return [Standing(int(artist), int(counts[artist]), None) for artist in best]


def top_topics(model: LyricModel, songs: Ints, count: int) -> list[tuple[int, int]]:
    """The commonest topics of these songs, each with its number of songs: for an artist, θ's order."""
    topics = model.topics.of_song[songs]
    sizes = np.bincount(topics[topics != NO_TOPIC])
    return [(int(k), int(sizes[k])) for k in np.argsort(-sizes, kind="stable")[:count] if sizes[k]]


def timeline(model: LyricModel, songs: Ints) -> Timeline | None:
    """None unless the songs span two years or more."""
    songs = songs[(model.songs.years[songs] != 0) & (model.topics.of_song[songs] != NO_TOPIC)]
    years = model.songs.years[songs].astype(np.int64)
    if not len(years) or years.min() == years.max():
        return None
    first, last = int(years.min()), int(years.max())
    width = (last - first) // MOST_PERIODS + 1
    periods = [(year, min(last, year + width - 1)) for year in range(first, last + 1, width)]
    shape = (len(periods), model.n_topics)
    return Timeline(periods, cross_count((years - first) // width, model.topics.of_song[songs], shape))


def jensen_shannon(one: Floats, others: Floats) -> Floats:
    middle = (one + others) / 2
    return np.asarray((one * np.log2(one / middle) + others * np.log2(others / middle)).sum(axis=-1) / 2)


def similar(model: LyricModel, artist: int, present: Mask) -> list[Neighbour]:
    """The first ten hold at least two lesser-known artists, where there are any."""
    artists, scores = model.likeness.neighbours[artist], model.likeness.scores[artist]
    order = _usable(model, artist, artists, present)
    lesser = order[~model.songs.popular[artists[order]]][:LESSER_KNOWN]
    return _front(artists, scores, order, lesser)


def similar_by_paper(model: LyricModel, artist: int, present: Mask) -> list[Neighbour]:
    """Eight popular and two lesser-known artists by Jensen-Shannon divergence, scored as 1 − divergence."""
    scores = 1 - jensen_shannon(model.artist_topics[artist], model.artist_topics)
    artists = np.argsort(-scores, kind="stable")
    order = _usable(model, artist, artists, present)
    popular = model.songs.popular[artists[order]]
    quota = np.concatenate([order[popular][: SHOWN - LESSER_KNOWN], order[~popular][:LESSER_KNOWN]])
    return _front(artists, scores[artists], order, quota)


def _usable(model: LyricModel, artist: int, ranked: Ints, present: Mask) -> Ints:
    """The places in a ranking that can be recommended, those of established artists first."""
    places = np.flatnonzero(present[ranked] & (ranked != artist))
    return places[np.argsort(~model.songs.established[ranked[places]], kind="stable")]


def _front(artists: Ints, scores: Floats, order: Ints, quota: Ints) -> list[Neighbour]:
    places = list(dict.fromkeys([*quota.tolist(), *order[:MOST_ARTISTS].tolist()]))[:MOST_ARTISTS]
    places[:SHOWN] = sorted(places[:SHOWN])
    return list(map(Neighbour, artists[places].tolist(), scores[places].tolist()))


def shared_topics(model: LyricModel, one: int, other: int, count: int = 2) -> list[int]:
    songs = model.artist_topic_songs[[one, other]]
    common = model.artist_topics[[one, other]].min(axis=0) * (songs.min(axis=0) > 0)
    return [int(topic) for topic in np.argsort(-common, kind="stable")[:count] if common[topic]]


def shared_words(model: LyricModel, one: int, other: int, count: int = 5) -> list[str]:
    """The nouns that both use more than the catalogue does."""
    matrix = model.likeness.artist_words
    first, second = (slice(*matrix.indptr[artist : artist + 2]) for artist in (one, other))
    weights = np.zeros(matrix.shape[1], np.float32)
    weights[matrix.indices[first]] = matrix.data[first]
    common = np.minimum(weights[matrix.indices[second]], matrix.data[second])
    places = np.flatnonzero(common)
    best = places[np.argsort(-common[places], kind="stable")[: 2 * count]]
    return model.as_evidence(matrix.indices[second][best].tolist())[:count]
