"""An artist's songs, ranked for a subject."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bot.core.reply import Item, Reply
from bot.features.lyrics.lookup import Scope, scopes
from bot.features.lyrics.quotes import quotes
from bot.features.lyrics.replies import button, echo, nothing_about, subject_lines, topic_label, within_limit
from bot.turn import Turn
from engines import lyrics
from engines.lyrics import Phrase, Subject

_SHORT_SHARE = 0.4  # of the songs found, which come first where short ones are wanted


def artist_songs(
    turn: Turn,
    artist: str,
    about: str | None = None,
    exclude: Sequence[str] = (),
    shorter: bool = False,
    topic: str | None = None,
) -> Reply:
    entries = [
        (scope, song)
        for scope in scopes(turn, artist, about, topic, exclude=exclude)
        for song in _ranked(scope, shorter)
    ]
    if not entries:
        return nothing_about(turn, artist, about)
    scope, page = entries[0][0], turn.page(entries)
    key = "lyrics.artist_songs_about" if about else "lyrics.artist_songs"
    return Reply(
        title=turn.say(key, artist=artist, subject=echo(scope.about), count=len(entries)),
        lines=subject_lines(turn, scope),
        items=within_limit(item for entry in page.entries for item in _song_item(turn, *entry)),
        start=page.start,
        buttons=(
            *page.buttons,
            button(turn, "phrase", artist=artist, **scope.args),
            button(turn, "artist_topics", artist=artist),
        ),
        resolved=scope.resolved,
    )


def _ranked(scope: Scope, shorter: bool) -> list[int]:
    """Real matches, then looser ones. With no subject, each song is scored for its own topic."""
    if subject := scope.with_looser_songs():
        songs = subject.songs
    else:
        assert scope.artist is not None
        songs = scope.book.songs_of(scope.artist)
        songs = songs[np.argsort(-scope.book.model.song_relevance[songs], kind="stable")]
    if shorter and len(songs):
        lengths = np.diff(scope.book.model.index.lines.song_starts)[songs]
        songs = songs[np.argsort(lengths > np.quantile(lengths, _SHORT_SHARE), kind="stable")]
    return list((lyrics.without_reprints(scope.book.model, songs) if scope.found else songs).tolist())


def _song_item(turn: Turn, scope: Scope, song: int) -> list[Item]:
    """Empty for a song that has just been removed."""
    book, alone = scope.book, np.array([song])
    subject = replace(scope.subject, songs=alone) if scope.subject else Subject(alone)
    best = lyrics.best_phrases(book.model, subject)
    items = []
    for quote in quotes(turn, book, best or [Phrase(song, 0)]):
        work = quote.work
        # Where the title names the subject, a song's topic would only repeat or contradict it.
        details = ["" if scope.about else topic_label(turn, book, song), str(work.year or "")]
        if scope.subject and song not in scope.subject.songs:
            details.append(turn.say("search.looser"))
        leads_to = button(turn, "lyrics", work.title, song=work.id, **scope.args)
        why, detail = quote.shown(turn) if best else "", turn.listed(filter(None, details))
        items.append(Item("song", work.public_id, work.title, why, detail, work=work.id, button=leads_to))
    return items
