"""An artist's songs, ranked for a subject."""

from collections.abc import Sequence

import numpy as np

from bot.core.reply import Item, Reply
from bot.features.lyrics.lookup import Scope, quote, scopes
from bot.features.lyrics.replies import (
    button,
    excerpt,
    nothing_about,
    subject_lines,
    topic_label,
    within_limit,
)
from bot.turn import Turn
from engines.lyrics.phrases import best_lines, rank_songs


def artist_songs(turn: Turn, artist: str, about: str | None = None) -> Reply:
    ranked: dict[str, list[tuple[Scope, int]]] = {}
    for scope in scopes(turn, artist, about):
        model = scope.book.model
        if scope.artist is not None and not ranked.get(model.lang):
            songs = rank_songs(model, scope.artist, scope.subject, scope.book.alive)
            ranked[model.lang] = [(scope, song) for song in songs.tolist()]
    entries = [entry for entries in ranked.values() for entry in entries]
    if not entries:
        return nothing_about(turn, artist, about)
    scope, page = entries[0][0], turn.page(entries)
    key = "lyrics.artist_songs_about" if about else "lyrics.artist_songs"
    return Reply(
        title=turn.say(key, artist=artist, subject=about and scope.subject_name(turn.lang)),
        lines=subject_lines(turn, scope),
        items=within_limit(_song_items(turn, page.entries)),
        start=page.start,
        buttons=(
            *page.buttons,
            button(turn, "phrase", artist=artist, about=scope.about),
            button(turn, "artist_topics", artist=artist),
        ),
        resolved=scope.resolved,
    )


def _song_items(turn: Turn, entries: Sequence[tuple[Scope, int]]) -> list[Item]:
    items = []
    for scope in {id(scope): scope for scope, _ in entries}.values():
        songs = np.array([song for owner, song in entries if owner is scope])
        for (song, _), work, line in quote(turn, scope, best_lines(scope.book.model, songs, scope.subject)):
            details = [topic_label(turn, scope, song), str(work.year or "")]
            why = turn.say("lyrics.quoted", line=excerpt(line, work)) if line else ""
            leads_to = button(turn, "lyrics", work.title, song=work.id, about=scope.about)
            detail = turn.listed(filter(None, details))
            items.append(Item("song", work.public_id, work.title, why, detail, work=work.id, button=leads_to))
    return items
