"""A song's lyrics, each line emphasised by its relevance."""

from dataclasses import replace
from urllib.parse import urlencode

from bot.charts.lyrics import graded_lyrics
from bot.core.reply import Button, Item, Line, Reply
from bot.features.lyrics.lookup import Scope, searched_scope, topic_asked, topic_scope
from bot.features.lyrics.replies import button, credit, echo, topic_button, topic_label
from bot.library.lyrics import ENGINE, songbooks
from bot.turn import Turn
from engines.lyrics import emphasis
from storage.rows import Work

LINES_A_PAGE = 60


def lyrics(
    turn: Turn, song: Work, artist: str | None = None, about: str = "", topic: str | None = None
) -> Reply:
    """`artist` has already narrowed the song. Lyrics need no model, only their emphasis does."""
    lines = song.text.split("\n")
    scope, number = _place(turn, song, about, topic) or (None, 0)
    weights = emphasis(scope.book.model, number, scope.subject).tolist() if scope else [0.0] * len(lines)
    page = turn.page([place for place, line in enumerate(lines) if line.strip()], LINES_A_PAGE)
    items = tuple(
        Item(
            "line",
            f"{song.public_id}:{place + 1}",
            lines[place].strip(),
            work=song.id,
            emphasis=round(weights[place], 3),
            starts_stanza=place != page.entries[0] and not lines[place - 1].strip(),
        )
        for place in page.entries
    )
    title = credit(turn, song)
    colour = (scope.book.topic_of(number) if scope else None) or 0
    return Reply(
        title=title,
        lines=_heading(turn, scope, number),
        items=items,
        layout="verse",
        start=page.start,
        chart=graded_lyrics(title, items, colour) if any(item.emphasis for item in items) else None,
        notes=_sources(turn, song),
        # A page with a picture is not turned in place.
        buttons=(
            *(replace(paging, replace=False) for paging in page.buttons),
            *_onward(turn, song, scope, number),
        ),
        resolved=scope.resolved if scope else {},
    )


def _place(turn: Turn, song: Work, about: str, topic_id: str | None) -> tuple[Scope, int] | None:
    """None for a song that was imported or rewritten since training."""
    for book in songbooks(turn.library, turn.models.load(ENGINE)) if turn.model_or_none(ENGINE) else []:
        if (number := book.song_number(song)) is None:
            continue
        if not about:
            return Scope(book), number
        topic = topic_asked(book.model, about, topic_id)
        return searched_scope(turn, book, about) if topic is None else topic_scope(turn, book, topic), number
    return None


def _heading(turn: Turn, scope: Scope | None, number: int) -> tuple[Line, ...]:
    if scope is None:
        return (Line(turn.say("lyrics.song_not_learnt")),)
    rows = [topic_label(turn, scope.book, number)]
    if scope.found:
        rows.append(turn.say("lyrics.emphasised", subject=echo(scope.about)))
    return tuple(map(Line, filter(None, rows)))


def _sources(turn: Turn, song: Work) -> tuple[Line, ...]:
    query = urlencode({"search_query": f"{song.creator} {song.title}".strip()[:100]})
    search = Line(turn.say("lyrics.youtube"), url=f"https://www.youtube.com/results?{query}")
    rights = " / ".join(filter(None, [song.credit, song.license]))
    return (
        (search, Line(rights or turn.say("lyrics.source"), url=song.url)) if rights or song.url else (search,)
    )


def _onward(turn: Turn, song: Work, scope: Scope | None, number: int) -> list[Button]:
    buttons = [button(turn, command, song=song.id) for command in ("similar_songs", "storyline")]
    if song.creator:
        buttons.append(button(turn, "artist_topics", artist=song.creator))
    if scope and (topic := scope.book.topic_of(number)) is not None:
        topic_id = scope.book.model.topic_id(topic)
        on_topic = topic_button(turn, scope.book, topic, "phrase", turn.say("lyrics.buttons.phrase"))
        buttons.append(button(turn, "phrase", **scope.args) if scope.about else on_topic)
        buttons.append(button(turn, "flag_topic", song=song.id, topic=topic_id))
    return buttons
