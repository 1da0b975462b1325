"""Which language's songs, which artist and which subject a request means."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.core.errors import Unanswerable
from bot.core.reply import Known
from bot.library.lyrics import ENGINE, Songbook, songbooks
from bot.turn import Turn
from engines.lyrics.indexing import reads_as_indexed
from engines.lyrics.phrases import Phrase
from engines.lyrics.subjects import Subject, find_subjects
from engines.text.analyser import analyse
from engines.text.script import has_japanese
from storage.rows import Work

LEAST_SHARE = 0.1  # a few stray songs in the member's language do not stand for the catalogue


@dataclass(frozen=True)
class Scope:
    book: Songbook
    artist: int | None = None
    subject: Subject | None = None

    @property
    def about(self) -> Known | None:
        """The subject as a button carries it."""
        return Known(self.subject.key) if self.subject else None

    @property
    def resolved(self) -> dict[str, str]:
        """The subject as the log keeps it."""
        if self.subject is None:
            return {}
        topic = self.subject.topic
        return {"about": self.subject.key} | (
            {} if topic is None else {"topic": self.book.model.topic_id(topic)}
        )

    def subject_name(self, lang: str) -> str:
        assert self.subject is not None
        if self.subject.topic is not None and not self.subject.weights:
            return self.book.model.topic_name(self.subject.topic, lang)
        theme = self.subject.theme
        return theme.names[lang] if theme and self.subject.key in theme.names.values() else self.subject.key


def books_for(turn: Turn, about: str = "") -> list[Songbook]:
    """The member's language first, or Japanese where the subject is written in it."""
    books = songbooks(turn.library, turn.model(ENGINE))
    if not books:
        raise Unanswerable("unavailable", "unavailable.untrained", engine=ENGINE.name)
    wanted = "ja" if has_japanese(about) else turn.lang
    return sorted(
        books, key=lambda book: book.model.lang != wanted or book.size < LEAST_SHARE * books[0].size
    )


def artist_entries(turn: Turn, name: str) -> list[tuple[Songbook, int]]:
    """The artist in each language that they sing in, the main one first."""
    numbered = [(book, book.model.songs.artist_numbers.get(name)) for book in books_for(turn)]
    found = [(book, artist) for book, artist in numbered if artist is not None and book.artist_sizes[artist]]
    if not found:
        raise Unanswerable("unavailable", "lyrics.artist_not_learnt", artist=name)
    return sorted(found, key=lambda entry: -entry[0].artist_sizes[entry[1]])


def scopes(turn: Turn, artist: str | None, about: str | None) -> Iterator[Scope]:
    """Every reading of the request, the best first."""
    entries: Sequence[tuple[Songbook, int | None]] = (
        artist_entries(turn, artist) if artist else [(book, None) for book in books_for(turn, about or "")]
    )
    if not about:
        yield from (Scope(book, number) for book, number in entries)
        return
    by_lang = {book.model.lang: (book, number) for book, number in entries}
    for model, subject in find_subjects([book.model for book, _ in entries], about):
        yield Scope(*by_lang[model.lang], subject)


class Quote(NamedTuple):
    phrase: Phrase
    work: Work
    text: str  # empty where the song has been edited since training


def quote(turn: Turn, scope: Scope, phrases: Sequence[Phrase]) -> list[Quote]:
    ids = [int(scope.book.model.songs.ids[phrase.song]) for phrase in phrases]
    works = turn.library.catalogue.works_by_id(ids)
    quotes = []
    for phrase, work in zip(phrases, map(works.get, ids), strict=True):
        if work:
            lines = work.text.split("\n") if is_as_learnt(turn, scope.book, phrase.song, work) else []
            quotes.append(Quote(phrase, work, "".join(lines[phrase.line : phrase.line + 1]).strip()))
    return quotes


def is_as_learnt(turn: Turn, book: Songbook, song: int, work: Work) -> bool:
    """The model knows lines by their numbers, which mean nothing once a song is edited."""
    if turn.models.load(ENGINE).manifest.revisions["songs"] == turn.library.catalogue.revisions()["songs"]:
        return True
    return reads_as_indexed(book.model.index, song, analyse(work.text, work.lang))
