"""An operator's corrections, and a trained model with them applied."""

import copy
from dataclasses import dataclass, field, replace

import numpy as np

from engines.arrays import Ints
from engines.lyrics.bags import NO_TOPIC
from engines.lyrics.index import Songs
from engines.lyrics.model import LyricModel
from engines.lyrics.reading import read_songs


@dataclass(frozen=True)
class Corrections:
    """Songs are ids. A corrected topic has anchors: songs that say which topic was meant, in any model."""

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

    def held_topics(self, songs: Songs) -> Ints:
        """Each song's topic where it is moved or an anchor, and otherwise NO_TOPIC."""
        anchored = {song: topic for topic, ids in sorted(self.anchors.items()) for song in ids}
        return _topics_by_song(songs, anchored | self.assignments)


def _topics_by_song(songs: Songs, topics_by_id: dict[int, int]) -> Ints:
    topics = np.full(len(songs.ids), NO_TOPIC)
    found = songs.find(np.array(list(topics_by_id), int))
    topics[found[found >= 0]] = np.array(list(topics_by_id.values()), int)[found >= 0]
    return topics


def corrected(model: LyricModel, corrections: Corrections) -> LyricModel:
    """With the operator's names and moved songs, whether or not it was fitted with them."""
    corrections = corrections.valid_for(model.songs)
    assigned = _topics_by_song(model.songs, corrections.assignments)
    moved = np.flatnonzero((assigned != NO_TOPIC) & (assigned < len(model.topics)))
    if not len(moved):
        return replace(model, given_names=corrections.names)
    of_song, readings = model.clustering.of_song.copy(), copy.deepcopy(model.readings)
    of_song[moved] = assigned[moved]
    polish = model.polish[model.index.lines.of_songs(moved)]
    again = read_songs(
        model.index.select(moved), polish, model.topics, of_song[moved], readings.themes[moved]
    )
    for name, values in vars(again).items():
        getattr(readings, name)[moved] = values
    clustering = replace(model.clustering, of_song=of_song)
    return replace(model, clustering=clustering, readings=readings, given_names=corrections.names)
