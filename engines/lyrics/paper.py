"""The formulas of section 4.2.2 in Tsukuda, Ishida and Goto, "Lyric Jumper"."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engines.arrays import Floats, Ints
from engines.lyrics import settings
from engines.lyrics.index import Lines
from engines.lyrics.model import LyricModel, Topic

POOL = 100


class Phrase(NamedTuple):
    song: int
    line: int  # the first, within the song's text
    span: int = 1  # lines
    score: float = 0.0


class Standing(NamedTuple):
    artist: int
    songs: int  # on the subject
    place: int | None  # of the topic among the artist's own, from 1


def line_relevance(lines: Lines, topics: Sequence[Topic], song_topics: Ints, n_words: int) -> Floats:
    """L_rel of every line, for the topic given for its song."""
    word_relevance = np.zeros((len(topics) + 1, n_words), np.uint8)  # the last row serves NO_TOPIC
    for number, topic in enumerate(topics):
        ranks = np.arange(len(topic.ranked_words))
        word_relevance[number, topic.ranked_words] = settings.RANKED_WORDS - ranks
    weights = word_relevance[song_topics[lines.line_songs][lines.word_lines], lines.words]
    return np.bincount(lines.word_lines, weights, len(lines.spans)).astype(np.float64)


def topic_artists(model: LyricModel, topic: int, songs: Ints) -> list[Standing]:
    """By the topic's place in θ, then by these songs of it. Artists below the paper's threshold come last."""
    counts = model.songs.by_artist(songs)
    artists = np.flatnonzero(counts)
    shares = model.artist_topics[artists]
    places = 1 + (shares > shares[:, [topic]]).sum(axis=1)
    order = np.lexsort((-counts[artists], places, ~model.songs.established[artists]))[: settings.MOST_ARTISTS]
    return [Standing(int(artists[row]), int(counts[artists[row]]), int(places[row])) for row in order]


def jensen_shannon(one: Floats, others: Floats) -> Floats:
    middle = (one + others) / 2
    return np.asarray((one * np.log2(one / middle) + others * np.log2(others / middle)).sum(axis=-1) / 2)


def push_pool(model: LyricModel, songs: Ints, topic: int | None, seed: int) -> list[Phrase]:
    """Every song's best line, then every song's second best, up to POOL different lines, shuffled.

    With no topic, each song is read for its own.
    """
    lines = model.index.lines.select(songs)
    topics = model.clustering.of_song[songs] if topic is None else np.full(len(songs), topic)
    scores = line_relevance(lines, model.topics, topics, len(model.index.vocabulary))
    places = np.flatnonzero(scores)
    places = places[np.lexsort((-scores[places], lines.line_songs[places]))]
    places = places[np.sort(np.unique(lines.keys[places], return_index=True)[1])]
    owners = lines.line_songs[places]
    rounds = np.arange(len(places)) - np.searchsorted(owners, owners)
    pool = np.random.default_rng(seed).permutation(places[np.argsort(rounds, kind="stable")[:POOL]])
    owners = lines.line_songs[pool]
    return list(map(Phrase, songs[owners].tolist(), (pool - lines.song_starts[owners]).tolist()))
