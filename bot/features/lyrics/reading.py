"""A song's lyrics, each line emphasised by its relevance."""

from dataclasses import replace
from urllib.parse import urlencode

from bot.charts.lyrics import graded_lyrics
from bot.core.reply import Button, Item, Line, Reply
from bot.features.lyrics.lookup import Scope, is_as_learnt
from bot.features.lyrics.replies import button, credit, topic_label
from bot.library.lyrics import ENGINE, songbooks
from bot.turn import Turn
from engines.lyrics.relevance import emphasis
from engines.lyrics.subjects import find_subjects
from storage.rows import Work

LINES_A_PAGE = 60


def lyrics(turn: Turn, song: Work, artist: str | None = None, about: str = "") -> Reply:
    """`artist` has already narrowed the song. Lyrics need no model, only their emphasis does."""
    lines = song.text.split("\n")
    scope, number = _place(turn, song, about) or (None, 0)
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


def _place(turn: Turn, song: Work, about: str) -> tuple[Scope, int] | None:
    """None for a song that was imported or rewritten since training."""
    for book in songbooks(turn.library, turn.model_or_none(ENGINE) or {}):
        number = book.song_number(song)
        if number is not None and is_as_learnt(turn, book, number, song):
            subjects = [subject for _, subject in find_subjects([book.model], about)] if about else []
            return Scope(book, subject=next(iter(subjects), None)), number
    return None


def _heading(turn: Turn, scope: Scope | None, number: int) -> tuple[Line, ...]:
    if scope is None:
        return (Line(turn.say("lyrics.song_not_learnt")),)
    rows = [topic_label(turn, scope, number)]
    if scope.subject and scope.subject.weights:
        rows.append(turn.say("lyrics.emphasised", subject=scope.subject_name(turn.lang)))
    return tuple(map(Line, filter(None, rows)))


def _sources(turn: Turn, song: Work) -> tuple[Line, ...]:
    query = urlencode({"search_query": f"{song.creator} {song.title}".strip()[:100]})
    search = Line(turn.say("lyrics.youtube"), url=f"https://www.youtube.com/results?{query}")
    rights = " / ".join(filter(None, [song.credit, song.license]))
    return (
        (search, Line(rights or turn.say("lyrics.source"), url=song.url)) if rights or song.url else (search,)
    )


def _onward(turn: Turn, song: Work, scope: Scope | None, number: int) -> list[Button]:
    buttons = [button(turn, "storyline", song=song.id)]
    if song.creator:
        buttons.append(button(turn, "artist_topics", artist=song.creator))
    if scope and (topic := scope.book.topic_of(number)) is not None:
        topic_id = scope.book.model.topic_id(topic)
        buttons.append(button(turn, "phrase", about=scope.about or topic_id))
        buttons.append(button(turn, "flag_topic", song=song.id, topic=topic_id))
    return buttons
