"""Training one language's model from its analysed songs."""

import hashlib
from dataclasses import replace

import numpy as np

from engines.lyrics import scale
from engines.lyrics.bags import NO_TOPIC, Bags, Floats, Ints, membership, presence
from engines.lyrics.corrections import Corrections, topics_by_song
from engines.lyrics.fit import Fit, fit
from engines.lyrics.indexing import SONGS_AT_ONCE, Counted, noun_bags
from engines.lyrics.likeness import find_likeness
from engines.lyrics.model import RANKED_WORDS, Index, LyricModel, Songs, Topics, topic_shares, word_relevance
from engines.lyrics.names import describe_topics
from engines.lyrics.relevance import score_by_topics


def train(
    songs: Songs,
    counted: Counted,
    lang: str,
    seed: int = 0,
    previous: LyricModel | None = None,
    corrections: Corrections | None = None,
) -> LyricModel:
    """Needs a noun. Topics go on from `previous` if that had the same seed, and otherwise start afresh."""
    corrections = (corrections or Corrections()).valid_for(songs)
    previous = previous if previous and previous.topics.seed == seed else None
    digest = _digest(songs, counted)
    if previous and previous.topics.data_digest == digest:
        topics = previous.topics
    else:
        topics = replace(find_topics(songs, counted, lang, seed, previous, corrections), data_digest=digest)
    likeness = find_likeness(songs, counted, topic_shares(songs, topics))
    return LyricModel(
        lang, songs, counted.index, topics, likeness, _song_relevance(counted.index, topics), {}
    )


def _digest(songs: Songs, counted: Counted) -> str:
    digest = hashlib.blake2b("\n".join(counted.index.words).encode(), digest_size=8)
    for array in (songs.ids, songs.artists, counted.index.song_starts, counted.index.line_words):
        digest.update(array.data)
    return digest.hexdigest()


def find_topics(
    songs: Songs,
    counted: Counted,
    lang: str,
    seed: int,
    previous: LyricModel | None,
    corrections: Corrections,
) -> Topics:
    bags = noun_bags(songs, counted)
    assigned = topics_by_song(songs, corrections.assignments)
    known = np.where(assigned != NO_TOPIC, assigned, _known_topics(songs, previous, corrections))
    shaping = (bags.lengths > 0) & (songs.established[songs.artists] | (assigned != NO_TOPIC))
    rows = np.flatnonzero(shaping if shaping.any() else bags.lengths > 0)
    n_topics = max(
        scale.topic_count(len(rows)),
        previous.n_topics if previous else 0,
        *(k + 1 for k in corrections.anchors),
    )
    fitted = fit(bags.select(rows), n_topics, seed, known[rows], assigned[rows] != NO_TOPIC)
    of_song = _place_every_song(bags, rows, fitted)
    # Which nouns a topic's songs have is steadier ground for a name than a sample of the switches.
    uses = (membership(of_song % (n_topics + 1), n_topics + 1) @ presence(bags.counts)).toarray()[:n_topics]
    given = [name for names in corrections.names.values() for name in names.values()]
    names, telling = describe_topics(uses, counted, lang, previous, given)
    ranked = [counted.nouns[words].tolist() for words in _likeliest(fitted.estimate.topic_words, uses)]
    return Topics(of_song, ranked, telling, names, seed, "", fitted.trace, fitted.converged)


def _known_topics(songs: Songs, previous: LyricModel | None, corrections: Corrections) -> Ints:
    if previous is None:
        return topics_by_song(songs, {song: k for k, ids in corrections.anchors.items() for song in ids})
    before = previous.songs.find(songs.ids)
    return np.where(before >= 0, previous.topics.of_song[before], NO_TOPIC)


def _place_every_song(bags: Bags, rows: Ints, fitted: Fit) -> Ints:
    """Songs of artists too small to shape the topics are placed by their words alone."""
    of_song = np.full(bags.n_songs, NO_TOPIC, np.int16)
    of_song[rows] = fitted.topics
    rest = np.flatnonzero((of_song == NO_TOPIC) & (bags.lengths > 0))
    of_song[rest] = fitted.estimate.word_scores(bags.counts[rest]).argmax(axis=1)
    return of_song


def _likeliest(topic_words: Floats, uses: Floats) -> list[Ints]:
    """In a small catalogue a topic has fewer than 100 words, and the prior must not supply the rest."""
    orders = np.argsort(-topic_words, axis=1, kind="stable")
    return [order[row[order] > 0][:RANKED_WORDS] for order, row in zip(orders, uses, strict=True)]


def _song_relevance(index: Index, topics: Topics) -> Floats:
    table = word_relevance(topics, len(index.words))
    songs = np.arange(len(topics.of_song))
    parts = np.array_split(songs, len(songs) // SONGS_AT_ONCE + 1)
    means = [score_by_topics(index, table, part, topics.of_song[part]).song_means(index) for part in parts]
    return np.concatenate(means).astype(np.float32)
