"""PUSH!: one whole thought after another."""

import math
import secrets
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from bot.core.reply import Item, Line, Reply
from bot.features.lyrics.lookup import Scope, scopes
from bot.features.lyrics.quotes import Quote, quotes
from bot.features.lyrics.replies import button, credit, echo, nothing_about, subject_lines
from bot.features.lyrics.searched import for_phrases
from bot.turn import Turn
from engines import lyrics
from engines.lyrics import Subject

MOST_PHRASES = 10  # at once: a channel sees short excerpts only
_SAMPLED_SONGS = 150  # where no subject says which to read


def phrase(
    turn: Turn,
    about: str | None = None,
    artist: str | None = None,
    exclude: Sequence[str] = (),
    lang: str | None = None,
    method: str = "default",
    topic: str | None = None,
    seed: int | None = None,
) -> Reply:
    """The seed fixes the pool's order and the page is the place in it, so PUSH! needs no other memory."""
    if turn.request.via == "schedule":
        # Each day takes the next phrase of one pool, so that a channel does not get the best one daily.
        seed, turn = 0, turn.with_args(page=datetime.now(turn.settings.timezone).toordinal())
    seed = secrets.randbelow(2**31) if seed is None else seed
    for scope in scopes(turn, artist, about, topic, lang, exclude):
        if pool := _pool(turn, scope, method, seed):
            return _push(turn, scope, pool, artist, seed)
    return nothing_about(turn, artist, about)


def _pool(turn: Turn, scope: Scope, method: str, seed: int) -> list[Quote]:
    book, subject = scope.book, scope.subject
    if subject is None or not scope.about:
        songs = np.flatnonzero(book.alive) if scope.artist is None else book.songs_of(scope.artist)
        songs = subject.songs if subject else songs  # those that `exclude` leaves
        sample = np.random.default_rng(seed).choice(songs, min(len(songs), _SAMPLED_SONGS), replace=False)
        subject = Subject(sample)
    if method == "paper":
        pool = lyrics.push_pool(book.model, subject.songs[: lyrics.POOL], subject.topic, seed)
        return quotes(turn, book, pool)
    if scope.about and scope.found:
        if scope.found.verdict == "none" or not subject.facets:
            return []
        subject = for_phrases(book, scope.found, subject)
    quoted = quotes(turn, book, lyrics.phrase_pool(book.model, subject, seed))
    return [quote for quote in quoted if quote.is_whole] or quoted


def _push(turn: Turn, scope: Scope, pool: Sequence[Quote], artist: str | None, seed: int) -> Reply:
    size = min(turn.args.get("limit", 1), MOST_PHRASES)
    pages = math.ceil(len(pool) / size)
    first = (turn.args.get("page", 1) - 1) % pages
    for page in (*range(first, pages), *range(first)):
        dealt = pool[page * size : (page + 1) * size]
        if shown := [(quote, words) for quote in dealt if (words := quote.words(turn))]:
            break
    else:
        return Reply(lines=(Line(turn.say("lyrics.quoted_enough")),), status="not_found")
    is_last = page + 1 == pages
    # With no subject the pool is a sample of the songs, and the next seed draws another.
    draws_again = is_last and not scope.about and artist is None
    notes = []
    if page < first:
        notes.append(turn.say("lyrics.started_again"))
    elif is_last and not draws_again:
        notes.append(turn.say("lyrics.pool_spent", count=len(pool)))
    elif turn.request.via != "button":
        notes.append(turn.say("lyrics.push_for_more"))
    onward = scope.args | {"seed": seed + draws_again, "page": (page + 1) % pages + 1}
    buttons = [turn.again(turn.say("lyrics.buttons.push"), replace=True, more=True, **onward)]
    if singer := shown[0][0].work.creator:
        label = turn.say("lyrics.about_artist", artist=singer)
        buttons.append(button(turn, "artist_topics", label, artist=singer))
    key = "lyrics.phrase" + ("_by" if artist else "") + ("_about" if scope.about else "")
    return Reply(
        title=turn.say(key, artist=artist, subject=echo(scope.about)),
        lines=subject_lines(turn, scope) if scope.found else (),
        items=tuple(_item(turn, scope, quote, line) for quote, line in shown),
        start=page * size + 1,
        notes=() if turn.request.via == "schedule" else tuple(map(Line, notes)),
        buttons=tuple(buttons),
        resolved=scope.resolved,
    )


def _item(turn: Turn, scope: Scope, quote: Quote, words: str) -> Item:
    work = quote.work
    return Item(
        "line",
        f"{work.public_id}:{quote.phrase.line + 1}",
        words,
        why=work.credit,
        detail=credit(turn, work),
        work=work.id,
        button=button(turn, "lyrics", work.title, song=work.id, **scope.args),
    )
