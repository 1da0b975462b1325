"""Which language's songs, which artist and which subject a request means."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bot import searching
from bot.core.errors import Unanswerable
from bot.core.reply import Known
from bot.library.lyrics import ENGINE, Songbook, songbooks
from bot.turn import Turn
from engines import lyrics
from engines.lyrics import LyricModel, Subject
from engines.lyrics.bags import Floats, Ints, Mask
from engines.text.script import has_japanese
from engines.themes import BY_ID, Theme, centralities, theme_named
from engines.vectors import top_k

LEAST_SHARE = 0.1  # a few stray songs in the member's language do not stand for the catalogue
_MOST_SONGS = 20_000  # on one subject
_THEME_WORDS = 0.85  # the weight of a theme's most central word, beside the very word asked for
_EACH_FURTHER_WORD = 0.85  # the longer a description, the less any one word of it shows


@dataclass(frozen=True)
class Scope:
    """One language's songs, narrowed to an artist and a subject where the request has them."""

    book: Songbook
    artist: int | None = None
    subject: Subject | None = None  # its songs are the artist's, and are still in the catalogue
    about: str | None = None  # the subject, as a title shows it and a button carries it
    found: searching.Found | None = None  # unless the subject is a topic
    theme: Theme | None = None  # that the description clearly has
    resolved: dict[str, Any] = field(default_factory=dict)  # the subject, as the log keeps it

    @property
    def args(self) -> dict[str, Any]:
        """What a button needs to find this subject again."""
        topic = self.subject and self.subject.topic
        return {"about": self.about, "topic": None if topic is None else self.book.model.topic_id(topic)}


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


def artist_entries(turn: Turn, name: str, lang: str | None = None) -> list[tuple[Songbook, int]]:
    """The artist in each language that they sing in, the main one first. `lang` narrows it where it can."""
    numbered = [(book, book.model.songs.artist_numbers.get(name)) for book in books_for(turn)]
    found = [(book, artist) for book, artist in numbered if artist is not None and book.artist_sizes[artist]]
    if not found:
        raise Unanswerable("unavailable", "lyrics.artist_not_learnt", artist=name)
    found = [entry for entry in found if entry[0].model.lang == lang] or found
    return sorted(found, key=lambda entry: -entry[0].artist_sizes[entry[1]])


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
    topic = lyrics.find_topic(model, about)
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
    """The songs that really match, or the loose matches where there is none."""
    model = book.model
    author = None if artist is None else model.songs.artist_names[artist]
    found = searching.search(turn, "songs", about=about, exclude=exclude, lang=model.lang, author=author)
    least = searching.GOOD if found.verdict == "good" else searching.WEAK
    songs = ranked_songs(book, found, found.closeness >= least)
    resolved = searching.resolved(found)
    theme = BY_ID.get(resolved.get("theme", ""))
    if about and (named := theme_named(about)):
        theme, about = named[0], Known(named[1])
        resolved["about"] = about
    subject = Subject(songs, _subject_words(model, found, theme), tone=_tone(book, found))
    return Scope(book, artist, subject, about, found, theme, resolved)


def ranked_songs(book: Songbook, found: searching.Found, wanted: Mask) -> Ints:
    """The model's songs among those of the search that are allowed and `wanted`, the best first."""
    places = np.flatnonzero(found.allowed & wanted)
    songs = book.model.songs.find(found.ids[places[top_k(found.scores[places], _MOST_SONGS)]])
    return songs[(songs >= 0) & book.alive[songs]]


def _subject_words(model: LyricModel, found: searching.Found, theme: Theme | None) -> dict[int, float]:
    """The words that the search went by, and those of the themes that were asked for."""
    asked = found.description.words if found.description else ()
    themes = {theme: 1.0} if theme else {}
    # In "heartbreak at night", the night counts only as much as that word does for the search.
    for word in asked if len(asked) > 1 else ():
        if named := theme_named(word):
            themes[named[0]] = found.expansion.get(word, 1.0)
    damping = _EACH_FURTHER_WORD ** (len(asked) - 1) if themes else 1
    lemmas = {lemma: weight * damping for lemma, weight in found.expansion.items()}
    for each, weight in themes.items():
        for lemma, centrality in centralities(each, model.lang).items():
            lemmas[lemma] = max(lemmas.get(lemma, 0), _THEME_WORDS * weight * centrality)
    return lyrics.word_weights(model, lemmas)


def _tone(book: Songbook, found: searching.Found) -> Floats | None:
    """Each word's cosine with the description, by the search's word vectors."""
    index, ranking = found.rankings[0]
    if index.meaning is None or ranking.direction is None:
        return None
    cosines = np.append(index.meaning.words @ ranking.direction, 0)
    return np.asarray(cosines.take(book.numbers_in(index.vocabulary), mode="clip"))
