"""The lyric models, one a language, and how they stand after removals and corrections."""

import itertools
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bot.core.errors import OperatorError
from bot.library.engine import Engine, Training
from bot.library.library import Library, Loaded
from bot.library.vectors import cached_encoding
from engines import lyrics
from engines.arrays import Floats, Ints, Mask
from engines.lyrics import NO_TOPIC, Corrections, Index, LyricModel, Profiles, Song
from engines.lyrics.anthology import Encode
from engines.text.legible import legible
from engines.text.tokens import Corpus
from engines.themes import BY_ID
from storage import corrections
from storage.catalogue import Catalogue
from storage.rows import Work

Models = dict[str, LyricModel]

_SONGS_IN_MEMORY = 40_000  # as text, beside the analyser's workers


@dataclass(frozen=True)
class Songbook:
    """One language's model with the operator's corrections, and which of its songs remain unedited."""

    model: LyricModel
    alive: Mask

    @cached_property
    def artist_sizes(self) -> Ints:
        return self.model.songs.by_artist(self.alive)

    @cached_property
    def size(self) -> int:
        return int(self.alive.sum())

    @cached_property
    def topic_sizes(self) -> dict[int, int]:
        """Of the topics that have songs."""
        sizes = (int(self.alive[songs].sum()) for songs in self.model.ranked_songs)
        return {topic: size for topic, size in enumerate(sizes) if size}

    @cached_property
    def topic_profiles(self) -> Profiles:
        return lyrics.topic_profiles(self.model, self.alive)

    @cached_property
    def theme_profiles(self) -> Profiles:
        return lyrics.theme_profiles(self.model, self.alive)

    def songs_of(self, artist: int) -> Ints:
        songs = self.model.songs.of_artist(artist)
        return songs[self.alive[songs]]

    def song_number(self, work: Work) -> int | None:
        """None for a song that was imported or edited since the model was made."""
        song = int(self.model.songs.find(np.array([work.id]))[0])
        return song if song >= 0 and self.alive[song] else None

    def topic_of(self, song: int) -> int | None:
        topic = int(self.model.clustering.of_song[song])
        return None if topic == NO_TOPIC else topic


def songbooks(library: Library, loaded: Loaded[Models]) -> list[Songbook]:
    """The largest first."""
    models = loaded.model
    latest: list[tuple[Models, list[Songbook]]] = library.derived(
        "lyrics", ["songs", corrections.REVISION], list
    )
    for source, books in latest:
        if source is models:
            return books
    books = [
        Songbook(
            lyrics.corrected(model, read_corrections(library.catalogue, lang)),
            library.alive("songs", model.songs.ids, loaded.manifest.clock),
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


def read_index(library: Library, lang: str) -> Index:
    works, parts = library.catalogue.works("songs", lang), []
    songs: list[Song] = []
    while batch := list(itertools.islice(works, _SONGS_IN_MEMORY)):
        songs += map(_song, batch)
        parts.append(library.corpus([work.text for work in batch], lang))
    corpus = Corpus.join(parts)
    parts.clear()
    return lyrics.index_songs(songs, corpus, lang)


def _song(work: Work) -> Song:
    return Song(work.id, work.creator, work.year)


def _thought_encoder(training: Training) -> Encode | None:
    if (encode := cached_encoding(training.library)) is None:
        return None

    def encode_thoughts(thoughts: Sequence[tuple[int, int, int]]) -> Floats:
        songs = training.catalogue.works_by_id({song for song, _, _ in thoughts})
        lines = {number: song.text.split("\n") for number, song in songs.items()}
        return encode(
            [legible(" ".join(lines.get(song, ())[first:][:span])) for song, first, span in thoughts]
        )

    return encode_thoughts


def _fit(training: Training, lang: str) -> Models:
    """That language's model, unless its songs have no nouns."""
    training.step(f"analysing songs ({lang})")
    index = read_index(training.library, lang)
    training.step(f"finding topics ({lang})")
    corrected, encode = read_corrections(training.catalogue, lang), _thought_encoder(training)
    try:
        return {lang: lyrics.fit_index(index, training.seed, corrected, encode)}
    except lyrics.NoNouns:
        return {}


def _train(training: Training) -> Models:
    models: Models = {}
    for lang in sorted(training.catalogue.languages("songs")):
        models |= _fit(training, lang)
    if not models:
        raise OperatorError("The songs have no nouns to learn topics from. Import songs with their lyrics.")
    return models


def _fold(training: Training, models: Models, works: Sequence[Work]) -> Models:
    folded, changed = dict(models), [work.id for work in works]
    for lang in sorted({work.lang for work in works} | set(models)):
        own = [work for work in works if work.lang == lang]
        model = models.get(lang)
        # A song whose language was changed has to leave one model for another.
        left = model and np.isin(model.songs.ids, np.setdiff1d(changed, [work.id for work in own])).any()
        if model is None or left:
            folded.pop(lang, None)
            folded |= _fit(training, lang)
        elif own:
            corpus = training.corpus([work.text for work in own], lang)
            folded[lang] = lyrics.fold(model, list(map(_song, own)), corpus)
    return folded


def _warm(models: Models) -> None:
    for model in models.values():
        _ = (
            model.index.vocabulary.numbers,
            model.songs.popular,
            model.likeness.crowding,
            model.songs.of_artist(0),
        )


ENGINE = Engine(
    "lyrics",
    Models,
    _train,
    needs=("songs",),
    builds_on=("search",),
    version=zlib.crc32(" ".join(BY_ID).encode()),  # a model numbers the lexicon's themes
    uses_encoder=True,
    warm=_warm,
    fold=_fold,
)
