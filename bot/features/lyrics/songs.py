"""An artist's songs, ranked for a subject."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bot import searching
from bot.core.reply import Item, Line, Reply
from bot.features.lyrics.lookup import Scope, scopes
from bot.features.lyrics.quotes import quotes
from bot.features.lyrics.replies import button, echo, nothing_about, subject_lines, topic_label, within_limit
from bot.features.lyrics.searched import looser_songs, matching
from bot.turn import Turn
from engines import lyrics
from engines.arrays import Ints
from engines.lyrics import Phrase

_SHORT_SHARE = 0.4  # of the songs found, which come first where short ones are wanted


def artist_songs(
    turn: Turn,
    artist: str,
    about: str | None = None,
    exclude: Sequence[str] = (),
    shorter: bool = False,
    topic: str | None = None,
) -> Reply:
    found = list(scopes(turn, artist, about, topic, exclude=exclude))
    entries = [(place, song) for place, scope in enumerate(found) for song in _ranked(scope, shorter)]
    if not entries:
        return nothing_about(turn, artist, about)
    scope, page = found[entries[0][0]], turn.page(entries)
    items = (
        item
        for place, group in itertools.groupby(page.entries, lambda entry: entry[0])
        for item in _items(turn, found[place], np.array([song for _, song in group]))
    )
    key = "lyrics.artist_songs_about" if about else "lyrics.artist_songs"
    return Reply(
        title=turn.say(key, artist=artist, subject=echo(scope.about)),
        lines=subject_lines(turn, scope) or _how_often(turn, scope),
        items=within_limit(items),
        start=page.start,
        buttons=(
            *page.buttons,
            button(turn, "phrase", artist=artist, **scope.args),
            button(turn, "artist_topics", artist=artist),
        ),
        status=searching.status(scope.found) if scope.found else "ok",
        resolved=scope.resolved,
    )


def _ranked(scope: Scope, shorter: bool) -> list[int]:
    """With no subject, each song is scored for its own topic."""
    model = scope.book.model
    if scope.subject:
        songs = scope.subject.songs
        if scope.found and scope.about:
            songs = np.append(songs, looser_songs(scope.book, scope.found))
    else:
        assert scope.artist is not None
        songs = scope.book.songs_of(scope.artist)
        songs = songs[np.argsort(-model.readings.relevance[songs], kind="stable")]
    if shorter and len(songs):
        lengths = np.diff(model.index.lines.song_starts)[songs]
        songs = songs[np.argsort(lengths > np.quantile(lengths, _SHORT_SHARE), kind="stable")]
    return list((lyrics.without_reprints(model.index.lines, songs) if scope.found else songs).tolist())


def _how_often(turn: Turn, scope: Scope) -> tuple[Line, ...]:
    if not (scope.found and scope.about and scope.subject) or scope.artist is None:
        return ()
    matches, usual = len(scope.subject.songs), matching(scope.found).mean()
    total = scope.book.artist_sizes[scope.artist]
    return (
        Line(turn.say("lyrics.how_often", songs=matches, total=total, share=matches / total, usual=usual)),
    )


def _items(turn: Turn, scope: Scope, songs: Ints) -> Iterator[Item]:
    book, subject = scope.book, scope.subject
    if subject and subject.topic is None and scope.about:
        phrases = lyrics.best_phrases(book.model, replace(subject, songs=songs))
    else:
        phrases = lyrics.topic_phrases(book.model, songs)
    by_song = {song: Phrase(song, 0, 0) for song in songs.tolist()} | {one.song: one for one in phrases}
    for quote in quotes(turn, book, list(by_song.values())):
        work = quote.work
        # Where the title names the subject, a song's topic would only repeat or contradict it.
        details = ["" if scope.about else topic_label(turn, book, quote.phrase.song), str(work.year or "")]
        if subject and quote.phrase.song not in subject.songs:
            details.append(turn.say("search.looser"))
        leads_to = button(turn, "lyrics", work.title, song=work.id, **scope.args)
        detail = turn.listed(filter(None, details))
        yield Item(
            "song", work.public_id, work.title, quote.shown(turn), detail, work=work.id, button=leads_to
        )
