"""PUSH!: one line after another."""

import secrets

from bot.core.reply import Item, Line, Reply
from bot.features.lyrics.lookup import Quote, Scope, quote, scopes
from bot.features.lyrics.replies import button, credit, excerpt, nothing_about, stand_in_note, topic_label
from bot.turn import Turn
from engines.lyrics.phrases import Phrase, phrase_pool

MOST_PHRASES = 10  # at once: a channel sees short excerpts only
MOST_OF_A_SONG = 2  # lines in one reply


def phrase(turn: Turn, about: str | None = None, artist: str | None = None, seed: int | None = None) -> Reply:
    """The seed fixes the pool's order and the page is the place in it, so PUSH! needs no other memory."""
    seed = secrets.randbelow(2**31) if seed is None else seed
    for scope in scopes(turn, artist, about):
        pool = phrase_pool(scope.book.model, scope.subject, scope.artist, scope.book.alive, seed)
        if reply := _push(turn, scope, pool, artist, seed):
            return reply
    return nothing_about(turn, artist, about)


def _push(turn: Turn, scope: Scope, pool: list[Phrase], artist: str | None, seed: int) -> Reply | None:
    size = min(turn.args.get("limit", 1), MOST_PHRASES)
    dealt = _deal(pool, size)
    pages = len(dealt)
    for skipped in range(pages):
        page = (turn.args.get("page", 1) - 1 + skipped) % pages
        if quotes := [one for one in quote(turn, scope, dealt[page]) if one.text]:
            break
    else:
        return None
    spent = page + 1 == pages
    # With neither artist nor subject the pool is a sample of the catalogue, and the next seed draws another.
    draws_again = spent and scope.subject is None and artist is None
    onward = {"about": scope.about, "seed": seed + draws_again, "page": (page + 1) % pages + 1}
    buttons = [turn.again(turn.say("lyrics.buttons.push"), replace=True, more=True, **onward)]
    if singer := quotes[0].work.creator:
        buttons.append(
            button(turn, "artist_topics", turn.say("lyrics.about_artist", artist=singer), artist=singer)
        )
    key = "lyrics.phrase" + ("_by" if artist else "") + ("_about" if scope.subject else "")
    return Reply(
        title=turn.say(key, artist=artist, subject=scope.subject and scope.subject_name(turn.lang)),
        lines=stand_in_note(turn, scope),
        items=tuple(_item(turn, scope, one) for one in quotes),
        start=sum(map(len, dealt[:page])) + 1,
        notes=(Line(turn.say("lyrics.pool_spent", count=len(pool))),) if spent and not draws_again else (),
        buttons=tuple(buttons),
        resolved=scope.resolved,
    )


def _deal(pool: list[Phrase], size: int) -> list[list[Phrase]]:
    """The pool as pages. A line waits for a later page where this one has enough of its song."""
    pages: list[list[Phrase]] = []
    unfilled: list[list[Phrase]] = []
    for line in pool:
        open_to_it = (
            page for page in unfilled if sum(one.song == line.song for one in page) < MOST_OF_A_SONG
        )
        if not (page := next(open_to_it, [])):
            pages.append(page)
            unfilled.append(page)
        page.append(line)
        if len(page) == size:
            unfilled.remove(page)
    return pages


def _item(turn: Turn, scope: Scope, quoted: Quote) -> Item:
    work = quoted.work
    return Item(
        "line",
        f"{work.public_id}:{quoted.phrase.line + 1}",
        excerpt(quoted.text, work),
        why="\n".join(filter(None, [topic_label(turn, scope, quoted.phrase.song), work.credit])),
        detail=credit(turn, work),
        work=work.id,
        button=button(turn, "lyrics", song=work.id, about=scope.about),
    )
