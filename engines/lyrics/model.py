"""One language's trained model. Songs, artists, words and topics are numbered from 0 within it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from engines.lyrics import scale
from engines.lyrics.bags import NO_TOPIC, Floats, Ints, Mask, cross_count, shares
from engines.themes.naming import TopicName
from engines.themes.showing import says_something

RANKED_WORDS = 100


@dataclass(frozen=True)
class Songs:
    """Each artist's songs are consecutive."""

    ids: Ints  # the catalogue's
    artists: Ints
    years: Ints  # 0 where unknown
    artist_names: list[str]  # "" gathers the songs that credit nobody

    @cached_property
    def artist_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.artist_names) if name}

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.artists)

    @cached_property
    def credited(self) -> Mask:
        return np.array([bool(name) for name in self.artist_names])

    @cached_property
    def established(self) -> Mask:
        return self.counts >= scale.least_songs(self.counts)

    @cached_property
    def popular(self) -> Mask:
        return self.counts >= scale.popular_songs(self.counts)

    @cached_property
    def _by_id(self) -> Ints:
        return np.argsort(self.ids)

    def find(self, ids: Ints) -> Ints:
        """The number of each catalogue id, or -1."""
        songs = self._by_id.take(np.searchsorted(self.ids, ids, sorter=self._by_id), mode="clip")
        return np.where(self.ids[songs] == ids, songs, -1)

    def of_artist(self, artist: int) -> Ints:
        return np.arange(*np.searchsorted(self.artists, np.array([artist, artist + 1], self.artists.dtype)))


@dataclass(frozen=True)
class Index:
    """The content words of every line. Line i of a song is line i of its text, blank ones included."""

    words: list[str]
    spellings: list[str]
    line_words: Ints
    line_starts: Ints  # into `line_words`
    song_starts: Ints  # each song's first line
    line_keys: Ints  # equal for lines that read the same
    line_widths: Ints  # letters, up to 255; 0 for a blank line
    line_runs_on: Mask  # it ends in a comma
    word_songs: csr_array  # words × songs, true where the song has the word

    @cached_property
    def numbers(self) -> dict[str, int]:
        """By lemma."""
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def numbers_by_spelling(self) -> dict[str, int]:
        """Where words share a spelling, the commonest."""
        rarest_first = np.argsort(np.diff(self.word_songs.indptr), kind="stable").tolist()
        return {self.spellings[number].casefold(): number for number in rarest_first}

    @cached_property
    def song_sizes(self) -> Ints:
        return np.diff(self.line_starts[self.song_starts])

    def songs_with(self, word: int) -> Ints:
        starts = self.word_songs.indptr
        return np.asarray(self.word_songs.indices[starts[word] : starts[word + 1]])


@dataclass(frozen=True)
class Topics:
    of_song: Ints  # NO_TOPIC for a song without a modelled noun
    ranked_words: list[list[int]]  # each topic's likeliest words under φ
    telling_words: list[list[int]]  # those that set it apart
    names: list[TopicName]
    seed: int
    data_digest: str
    trace: tuple[float, ...]
    converged: bool


@dataclass(frozen=True)
class Likeness:
    neighbours: Ints  # artists × candidates, the most similar first
    scores: Floats
    artist_words: csr_array  # how much each artist favours each noun


@dataclass(frozen=True)
class LyricModel:
    lang: str
    songs: Songs
    index: Index
    topics: Topics
    likeness: Likeness
    song_relevance: Floats  # s_rel of each song for its own topic
    given_names: dict[int, dict[str, str]]  # an operator's, by topic and language

    @property
    def n_topics(self) -> int:
        return len(self.topics.names)

    @cached_property
    def artist_topic_songs(self) -> Floats:
        return topic_songs(self.songs, self.topics)

    @cached_property
    def artist_topics(self) -> Floats:
        return topic_shares(self.songs, self.topics)

    @cached_property
    def word_relevance(self) -> Ints:
        return word_relevance(self.topics, len(self.index.words))

    @cached_property
    def ranked_songs(self) -> list[Ints]:
        """Each topic's songs, the most relevant first."""
        order = np.argsort(-self.song_relevance, kind="stable")
        topics = self.topics.of_song[order]
        return [order[topics == topic] for topic in range(self.n_topics)]

    def topic_id(self, topic: int) -> str:
        return f"{self.lang}{topic + 1}"

    def topic_name(self, topic: int, lang: str) -> str:
        name = self.topics.names[topic]
        return self.given_names.get(topic, {}).get(lang) or (name.ja if lang == "ja" else name.en)

    def topic_words(self, topic: int, count: int = 4) -> list[str]:
        return self.as_evidence(self.topics.telling_words[topic])[:count]

    def as_evidence(self, words: list[int]) -> list[str]:
        return self.spell([word for word in words if says_something(self.index.words[word])])

    def spell(self, words: list[int]) -> list[str]:
        return list(dict.fromkeys(self.index.spellings[word] for word in words))


def topic_songs(songs: Songs, topics: Topics) -> Floats:
    """R_ak."""
    placed = topics.of_song != NO_TOPIC
    shape = (len(songs.artist_names), len(topics.names))
    return cross_count(songs.artists[placed], topics.of_song[placed], shape)


def topic_shares(songs: Songs, topics: Topics) -> Floats:
    """θ."""
    return shares(topic_songs(songs, topics), 1 / len(topics.names))


def word_relevance(topics: Topics, n_words: int) -> Ints:
    """w_rel, topics × words. A last row of zeros serves NO_TOPIC."""
    table = np.zeros((len(topics.names) + 1, n_words), np.uint8)
    for topic, words in enumerate(topics.ranked_words):
        table[topic, words] = RANKED_WORDS - np.arange(len(words))
    return table
