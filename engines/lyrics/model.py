"""One language's trained model. Songs, artists, words and topics are numbered from 0 within it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engines.arrays import Floats, Ints
from engines.lyrics.anthology import Anthology
from engines.lyrics.bags import NO_TOPIC, cross_count, shares
from engines.lyrics.features import Features
from engines.lyrics.index import Index, Songs
from engines.lyrics.likeness import Likeness
from engines.text.folding import name_key
from engines.themes import TopicName


@dataclass(frozen=True)
class Clustering:
    """A topic for every song, and what it takes to place one more."""

    of_song: Ints  # NO_TOPIC for a song without a modelled word
    features: Features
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
class Readings:
    """What fitting finds in each song, so that a query need not read its lines."""

    relevance: Floats  # s_rel, for its topic
    themes: Ints  # songs × a few of THEMES, NO_TOPIC where fewer; finer than topics, and in any language
    lines: Ints  # songs × its topic and those themes: where the thought that best shows each starts
    scores: Floats  # of those thoughts


@dataclass(frozen=True)
class LyricModel:
    index: Index
    polish: Floats  # how well the thought that starts on each line reads, whatever its subject
    clustering: Clustering  # by subject: the topics that members see
    paper_clustering: Clustering  # by every noun, as in the paper
    topics: list[Topic]
    readings: Readings
    anthology: Anthology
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
        order = np.argsort(-self.readings.relevance, kind="stable")
        topics = self.clustering.of_song[order]
        return [order[topics == topic] for topic in range(len(self.topics))]

    def topic_id(self, topic: int) -> str:
        return f"{self.lang}{topic + 1}"

    def topic_name(self, topic: int, lang: str) -> str:
        name = self.topics[topic].name
        return self.given_names.get(topic, {}).get(lang) or (name.ja if lang == "ja" else name.en)

    @cached_property
    def _topics_by_label(self) -> dict[str, int]:
        return {
            name_key(label): topic
            for topic in reversed(range(len(self.topics)))
            for label in (self.topic_id(topic), self.topic_name(topic, "ja"), self.topic_name(topic, "en"))
        }

    def find_topic(self, text: str) -> int | None:
        """By id, or by name in either language."""
        return self._topics_by_label.get(name_key(text))

    def topic_words(self, topic: int, count: int = 4) -> list[str]:
        return self.index.spell(self.topics[topic].telling_words)[:count]
