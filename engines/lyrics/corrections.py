"""An operator's corrections, applied to a trained model."""

from dataclasses import dataclass, field, replace

import numpy as np

from engines.lyrics.bags import NO_TOPIC, Ints
from engines.lyrics.model import LyricModel, Songs
from engines.lyrics.relevance import score_by_topics


@dataclass(frozen=True)
class Corrections:
    """Songs are catalogue ids. A corrected topic has anchors: songs that say which topic was meant."""

    anchors: dict[int, list[int]] = field(default_factory=dict)  # by topic
    names: dict[int, dict[str, str]] = field(default_factory=dict)  # by topic and language
    assignments: dict[int, int] = field(default_factory=dict)  # topics by song

    def valid_for(self, songs: Songs) -> "Corrections":
        """Without those about topics whose songs have all left the catalogue."""
        anchors = {k: ids for k, ids in self.anchors.items() if (songs.find(np.array(ids, int)) >= 0).any()}
        return Corrections(
            anchors,
            {topic: names for topic, names in self.names.items() if topic in anchors},
            {song: topic for song, topic in self.assignments.items() if topic in anchors},
        )


def topics_by_song(songs: Songs, topics_by_id: dict[int, int]) -> Ints:
    topics = np.full(len(songs.ids), NO_TOPIC)
    found = songs.find(np.array(list(topics_by_id), int))
    topics[found[found >= 0]] = np.array(list(topics_by_id.values()), int)[found >= 0]
    return topics


def corrected(model: LyricModel, corrections: Corrections) -> LyricModel:
    corrections = corrections.valid_for(model.songs)
    assigned = topics_by_song(model.songs, corrections.assignments)
    moved = np.flatnonzero(assigned != NO_TOPIC)
    of_song, relevance = model.topics.of_song.copy(), model.song_relevance.copy()
    of_song[moved] = assigned[moved]
    scored = score_by_topics(model.index, model.word_relevance, moved, of_song[moved])
    relevance[moved] = scored.song_means(model.index)
    topics = replace(model.topics, of_song=of_song)
    return replace(model, topics=topics, song_relevance=relevance, given_names=corrections.names)
