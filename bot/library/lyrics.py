"""The lyric models, one a language, and how they stand after removals and corrections."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bot.core.errors import OperatorError
from bot.library.engine import Engine, Training
from bot.library.library import Library
from engines.lyrics.artists import song_counts
from engines.lyrics.bags import NO_TOPIC, Ints, Mask
from engines.lyrics.corrections import Corrections, corrected
from engines.lyrics.indexing import Counted, Song, gather
from engines.lyrics.model import LyricModel, Songs
from engines.lyrics.subjects import find_subjects
from engines.text.tokens import Corpus
from storage import corrections
from storage.catalogue import Catalogue
from storage.rows import Work

Models = dict[str, LyricModel]

_SONGS_IN_MEMORY = 40_000  # as text, beside the analyser's workers


@dataclass(frozen=True)
class Songbook:
    """One language's model with the operator's corrections, and which of its songs remain."""

    model: LyricModel
    alive: Mask

    @cached_property
    def artist_sizes(self) -> Ints:
        return song_counts(self.model, self.alive)

    @cached_property
    def size(self) -> int:
        return int(self.alive.sum())

    @cached_property
    def topic_sizes(self) -> dict[int, int]:
        """Of the topics that have songs."""
        sizes = (int(self.alive[songs].sum()) for songs in self.model.ranked_songs)
        return {topic: size for topic, size in enumerate(sizes) if size}

    def songs_of(self, artist: int) -> Ints:
        songs = self.model.songs.of_artist(artist)
        return songs[self.alive[songs]]

    def song_number(self, work: Work) -> int | None:
        song = int(self.model.songs.find(np.array([work.id]))[0])
        return song if song >= 0 else None

    def topic_of(self, song: int) -> int | None:
        topic = int(self.model.topics.of_song[song])
        return None if topic == NO_TOPIC else topic


def songbooks(library: Library, models: Models) -> list[Songbook]:
    """The largest first."""
    latest: list[tuple[Models, list[Songbook]]] = library.derived(
        "lyrics", ["songs", corrections.REVISION], list
    )
    for source, books in latest:
        if source is models:
            return books
    books = [
        Songbook(
            corrected(model, read_corrections(library.catalogue, lang)),
            library.alive("songs", model.songs.ids),
        )
        for lang, model in models.items()
    ]
    books = sorted((book for book in books if book.size), key=lambda book: -book.size)
    latest[:] = [(models, books)]
    return books


def read_corrections(catalogue: Catalogue, lang: str) -> Corrections:
    def number(topic_id: str) -> int:
        return int(topic_id.removeprefix(lang)) - 1

    anchors, names = corrections.read(catalogue, "topic_songs"), corrections.read(catalogue, "topic_name")
    assigned = corrections.read(catalogue, "song_topic")
    return Corrections(
        {number(topic): songs for topic, songs in anchors.items() if topic.startswith(lang)},
        {number(topic): given for topic, given in names.items() if topic.startswith(lang)},
        {int(song): number(topic) for song, topic in assigned.items() if topic.startswith(lang)},
    )


def read_songs(
    catalogue: Catalogue, analyse: Callable[[Sequence[str], str], Corpus], lang: str
) -> tuple[Songs, Counted]:
    works, rows, parts = catalogue.works("songs", lang), [], []
    while batch := list(itertools.islice(works, _SONGS_IN_MEMORY)):
        rows += [Song(work.id, work.creator, work.year) for work in batch]
        parts.append(analyse([work.text for work in batch], lang))
    corpus = Corpus.join(parts)
    parts.clear()
    return gather(rows, corpus, lang)


def _train(training: Training[Models]) -> Models:
    previous, models = training.previous() or {}, {}
    for lang in training.catalogue.languages("songs"):
        training.step(f"analysing songs ({lang})")
        songs, counted = read_songs(training.catalogue, training.corpus, lang)
        if len(counted.nouns):
            # Imported late, to keep its libraries out of memory while the analysis needs it most.
            from engines.lyrics.training import train

            training.step(f"finding topics ({lang})")
            corrected_by = read_corrections(training.catalogue, lang)
            models[lang] = train(songs, counted, lang, training.seed, previous.get(lang), corrected_by)
    if not models:
        raise OperatorError("The songs have no nouns to learn topics from. Import songs with their lyrics.")
    return models


def _warm(models: Models) -> None:
    for lang, model in models.items():
        list(find_subjects([model], "雨の歌" if lang == "ja" else "songs of rain"))
        _ = model.word_relevance, model.index.song_sizes, model.songs.established, model.songs.popular


ENGINE = Engine("lyrics", Models, _train, needs=("songs",), warm=_warm)
