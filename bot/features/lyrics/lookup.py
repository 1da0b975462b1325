"""Which language's songs, which artist and which subject a request means."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bot import searching
from bot.core.errors import Unanswerable
from bot.core.reply import Known
from bot.features.lyrics.quotes import best_first
from bot.features.lyrics.searched import subject_of
from bot.library.lyrics import ENGINE, Songbook, songbooks
from bot.turn import Turn
from engines import lyrics
from engines.arrays import Floats, Ints
from engines.lyrics import LyricModel, Phrase, Subject
from engines.text.script import has_japanese
from engines.themes import THEMES, theme_named

LEAST_SHARE = 0.1  # a few stray songs in the member's language do not stand for the catalogue
_GUEST_SONGS = 5  # that are named
_SONGS_READ = 8  # for one line that shows a subject
_FAR_MORE_OFTEN = 2


class Artist(NamedTuple):
    """An artist's songs in one language."""

    book: Songbook
    number: int

    @property
    def name(self) -> str:
        return self.book.model.songs.artist_names[self.number]

    @property
    def songs(self) -> Ints:
        return self.book.songs_of(self.number)

    @property
    def theme_shares(self) -> Floats:
        shares: Floats = self.book.theme_profiles.shares[self.number]
        return shares

    @property
    def favourite_words(self) -> dict[int, float]:
        return lyrics.favourite_words(self.book.model, self.number)

    def theme_phrases(self, theme: int) -> Iterable[Phrase]:
        return lyrics.theme_phrases(self.book.model, theme, self.songs)


@dataclass(frozen=True)
class Scope:
    """One language's songs, narrowed to an artist and a subject where the request has them."""

    book: Songbook
    artist: int | None = None
    subject: Subject | None = None  # its songs are the artist's, and are still in the catalogue
    about: str | None = None  # the subject, as a title shows it and a button carries it
    found: searching.Found | None = None  # unless the subject is a topic
    resolved: dict[str, Any] = field(default_factory=dict)  # the subject, as the log keeps it

    @property
    def args(self) -> dict[str, Any]:
        """What a button needs to find this subject again."""
        topic = self.subject.topic if self.subject else None
        return {"about": self.about, "topic": None if topic is None else self.book.model.topic_id(topic)}

    @property
    def has_matches(self) -> bool:
        return self.subject is not None and len(self.subject.songs) > 0

    @cached_property
    def artist_shares(self) -> Floats:
        """The share of each artist's songs that are about the subject."""
        assert self.subject
        return np.asarray(
            self.book.model.songs.by_artist(self.subject.songs) / self.book.artist_sizes.clip(min=1)
        )

    def best_phrases(self, songs: Ints) -> list[Phrase]:
        """The thoughts that show the subject in the first few of these songs, the best first."""
        assert self.subject
        model, songs = self.book.model, songs[:_SONGS_READ]
        if self.subject.topic is not None:
            return best_first(lyrics.topic_phrases(model, songs))
        return best_first(lyrics.best_phrases(model, replace(self.subject, songs=songs)))

    def leading_themes(self) -> Ints:
        """Those that the subject's songs have far more often than is usual."""
        assert self.subject
        themes = self.book.model.readings.themes[self.subject.songs].ravel()
        shares = np.bincount(themes[themes >= 0], minlength=len(THEMES)) / max(1, len(self.subject.songs))
        return np.flatnonzero(shares > _FAR_MORE_OFTEN * self.book.theme_profiles.usual())


def books_for(turn: Turn, about: str = "", lang: str | None = None) -> list[Songbook]:
    """The member's language first, or Japanese where the subject is written in it. `lang` allows no other."""
    books = songbooks(turn.library, turn.models.load(ENGINE))
    if not books:
        raise Unanswerable("unavailable", "unavailable.untrained", engine=ENGINE.name)
    if lang:
        if books := [book for book in books if book.model.lang == lang]:
            return books
        raise Unanswerable("not_found", "lyrics.none_in_language")
    wanted = "ja" if has_japanese(about) else turn.lang
    return sorted(
        books, key=lambda book: book.model.lang != wanted or book.size < LEAST_SHARE * books[0].size
    )


def artist_entries(turn: Turn, name: str, lang: str | None = None) -> list[Artist]:
    """The artist in each language that they sing in, the main one first. `lang` narrows it where it can."""
    numbered = [(book, book.model.songs.artist_numbers.get(name)) for book in books_for(turn)]
    found = [
        Artist(book, artist) for book, artist in numbered if artist is not None and book.artist_sizes[artist]
    ]
    if not found:
        raise _absence(turn, name)
    found = [entry for entry in found if entry.book.model.lang == lang] or found
    return sorted(found, key=lambda entry: -entry.book.artist_sizes[entry.number])


def _absence(turn: Turn, name: str) -> Unanswerable:
    catalogue = turn.library.catalogue
    if name in catalogue.creators("songs"):
        return Unanswerable("unavailable", "lyrics.artist_not_learnt", artist=name)
    songs = catalogue.works_by_id(
        work for work, guest in catalogue.detail("songs", "featured") if guest == name
    )
    titles = [turn.say("lyrics.credit", song=song.title, artist=song.creator) for song in songs.values()]
    return Unanswerable(
        "not_found", "lyrics.guest_only", artist=name, songs=turn.listed(titles[:_GUEST_SONGS])
    )


def scopes(
    turn: Turn,
    artist: str | None,
    about: str | None,
    topic: str | None = None,
    lang: str | None = None,
    exclude: Sequence[str] = (),
) -> Iterator[Scope]:
    """The request in each language that could answer it, the best first."""
    entries: Sequence[tuple[Songbook, int | None]]
    if artist:
        entries = artist_entries(turn, artist, lang)
    else:
        entries = [(book, None) for book in books_for(turn, about or "", lang)]
    if not about and not exclude:
        yield from (Scope(book, number) for book, number in entries)
        return
    asked = [(book, number, topic_asked(book.model, about or "", topic)) for book, number in entries]
    # A button names its topic's language too, and both languages may have a topic of that name.
    topics = [(book, number, k) for book, number, k in asked if k is not None]
    for book, number, k in sorted(topics, key=lambda entry: entry[0].model.topic_id(entry[2]) != topic):
        yield topic_scope(turn, book, k, number, exclude)
    for place, (book, number) in enumerate(() if topics else entries):
        scope = searched_scope(turn, book, about, number, exclude)
        # Only a real match is worth a song in another language.
        if not place or (scope.found and scope.found.verdict == "good"):
            yield scope


def topic_asked(model: LyricModel, about: str, topic_id: str | None) -> int | None:
    """The topic that `about` names. A theme's name typed by a member means the theme, which is searched for.

    A button carries a topic's name as well as its id, since retraining may give the id to another topic.
    """
    topic = model.find_topic(about)
    if topic is None or about in model.given_names.get(topic, {}).values() or not theme_named(about):
        return topic
    return topic if topic_id and topic_id.startswith(model.lang) else None


def topic_scope(
    turn: Turn, book: Songbook, topic: int, artist: int | None = None, exclude: Sequence[str] = ()
) -> Scope:
    model = book.model
    kept = book.alive if artist is None else book.alive & (model.songs.artists == artist)
    if exclude:
        kept = kept & ~np.isin(model.songs.ids, searching.mentioning(turn, "songs", exclude, model.lang))
    name, topic_id = Known(model.topic_name(topic, turn.lang)), model.topic_id(topic)
    subject = lyrics.topic_subject(model, topic).within(kept)
    return Scope(book, artist, subject, name, resolved={"about": topic_id, "topic": topic_id})


def searched_scope(
    turn: Turn, book: Songbook, about: str | None, artist: int | None = None, exclude: Sequence[str] = ()
) -> Scope:
    """The songs that the search finds, the closest first."""
    model = book.model
    author = None if artist is None else model.songs.artist_names[artist]
    if named := theme_named(about or ""):
        about = Known(named[1])
    found = searching.search(turn, "songs", about=about, exclude=exclude, lang=model.lang, author=author)
    if named and artist is not None:  # so that a button for one of their themes finds those songs
        songs = book.songs_of(artist)
        songs = songs[(model.readings.themes[songs] == THEMES.index(named[0])).any(axis=1)]
        least = np.isin(found.ids, model.songs.ids[songs]) * np.float32(searching.GOOD)
        found = replace(found, closeness=np.maximum(found.closeness, least))
    resolved = searching.resolved(found) | ({"about": about} if named else {})
    return Scope(book, artist, subject_of(book, found), about, found, resolved)
