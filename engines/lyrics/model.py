"""One language's trained model. Songs, artists, words and topics are numbered from 0 within it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from engines.lyrics.bags import NO_TOPIC, Floats, Ints, cross_count, shares
from engines.lyrics.index import Index, Songs
from engines.themes import TopicName

_HUB_NEIGHBOURS = 10


@dataclass(frozen=True)
class Clustering:
    """A topic for every song, and what it takes to place one more."""

    of_song: Ints  # NO_TOPIC for a song without a modelled word
    features: csr_array  # words × features: a song's bag is its words times this
    log_rates: Floats  # features × topics
    trace: tuple[float, ...]  # log P(D, Z, X) a word, at each check
    converged: bool

    @property
    def n_topics(self) -> int:
        return int(self.log_rates.shape[1])

    def artist_songs(self, songs: Songs) -> Floats:
        """R_ak, artists × topics."""
        placed = self.of_song != NO_TOPIC
        return cross_count(songs.artists[placed], self.of_song[placed], (len(songs.counts), self.n_topics))

    def artist_shares(self, songs: Songs) -> Floats:
        """θ, artists × topics."""
        return shares(self.artist_songs(songs), 1 / self.n_topics)


@dataclass(frozen=True)
class Topic:
    name: TopicName
    ranked_words: list[int]  # its likeliest nouns under φ
    telling_words: list[int]  # those that set it apart, led by the ones that earned its name


@dataclass(frozen=True)
class SongThemes:
    """The lexicon's themes that each song dwells on. They are finer than topics, and cross languages."""

    ids: list[str]  # of the themes
    of_song: Ints  # songs × a few, NO_TOPIC where there are fewer
    base_rates: Floats  # each theme's share of the catalogue's themed words


@dataclass(frozen=True)
class Likeness:
    neighbours: Ints  # artists × candidates, in no order
    similarities: Floats  # to each of them
    artist_words: csr_array  # artists × words: how much each favours each noun

    @cached_property
    def crowding(self) -> Floats:
        """Each artist's mean similarity to their nearest others."""
        others = np.where(self.neighbours == np.arange(len(self.neighbours))[:, None], 0, self.similarities)
        return np.asarray(np.sort(others, axis=1)[:, -_HUB_NEIGHBOURS:].clip(min=0).mean(axis=1))


@dataclass(frozen=True)
class LyricModel:
    index: Index
    frequencies: Ints  # the songs that have each word
    vividness: Floats  # how central each word is to any theme of the lexicon, from 0 to 1
    clustering: Clustering  # by subject: the topics that members see
    paper_clustering: Clustering  # by every noun, as in the paper
    topics: list[Topic]
    song_relevance: Floats  # s_rel of each song for its own topic
    themes: SongThemes
    likeness: Likeness
    given_names: dict[int, dict[str, str]]  # an operator's, by topic and language

    @property
    def lang(self) -> str:
        return self.index.lang

    @property
    def songs(self) -> Songs:
        return self.index.songs

    @cached_property
    def artist_topics(self) -> Floats:
        return self.clustering.artist_shares(self.songs)

    @cached_property
    def paper_artist_topics(self) -> Floats:
        return self.paper_clustering.artist_shares(self.songs)

    @cached_property
    def ranked_songs(self) -> list[Ints]:
        """Each topic's songs, the most relevant first."""
        order = np.argsort(-self.song_relevance, kind="stable")
        topics = self.clustering.of_song[order]
        return [order[topics == topic] for topic in range(len(self.topics))]

    def topic_id(self, topic: int) -> str:
        return f"{self.lang}{topic + 1}"

    def topic_name(self, topic: int, lang: str) -> str:
        name = self.topics[topic].name
        return self.given_names.get(topic, {}).get(lang) or (name.ja if lang == "ja" else name.en)

    def topic_words(self, topic: int, count: int = 4) -> list[str]:
        return self.index.spell(self.topics[topic].telling_words)[:count]
