"""The buttons that join the lyric commands, and the parts that their replies share."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from bot import searching
from bot.core.excerpts import clipped
from bot.core.reply import Button, Item, Known, Line, Reply
from bot.features.lyrics.lookup import Artist, Scope
from bot.library.lyrics import Songbook
from bot.turn import Turn
from storage.rows import Work

MOST_ITEM_BUTTONS = 20
_FEW_SONGS = 15  # say little of an artist
HARDLY_ANY = 0.005  # a share that would be shown as 0%
_LONGEST_ECHO = 60  # characters of a description that a title repeats


def button(turn: Turn, command: str, label: str = "", **args: Any) -> Button:
    """Its words are taken for the catalogue's or the model's, except for `about`, which says so itself."""
    given = {
        name: Known(value) if isinstance(value, str) and name != "about" else value
        for name, value in args.items()
        if value is not None
    }
    return Button(label or turn.say(f"lyrics.buttons.{command}"), command, given)


def topic_button(
    turn: Turn, book: Songbook, topic: int, command: str, label: str = "", **args: Any
) -> Button:
    name = Known(book.model.topic_name(topic, turn.lang))
    return button(turn, command, label or name, about=name, topic=book.model.topic_id(topic), **args)


def within_limit(items: Iterable[Item]) -> tuple[Item, ...]:
    """A long page keeps room for the reply's own buttons."""
    return tuple(
        item if n < MOST_ITEM_BUTTONS else replace(item, button=None) for n, item in enumerate(items)
    )


def rows(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def echo(about: str | None) -> str:
    return clipped(about or "", _LONGEST_ECHO)


def subject_lines(turn: Turn, scope: Scope) -> tuple[Line, ...]:
    """A topic's telling words, or a warning where a search found only loose matches."""
    if scope.found:
        return searching.caveat(turn, scope.found)
    if scope.subject is None or scope.subject.topic is None:
        return ()
    words = turn.listed(scope.book.model.topic_words(scope.subject.topic))
    return (Line(turn.say("lyrics.topic_words", words=words)),)


def few_songs(turn: Turn, *artists: Artist) -> tuple[Line, ...]:
    few = (artist for artist in artists if len(artist.songs) < _FEW_SONGS)
    return tuple(Line(turn.say("lyrics.compare.few_songs", artist=a.name, count=len(a.songs))) for a in few)


def nothing_about(turn: Turn, artist: str | None, about: str | None) -> Reply:
    """Offers what there is instead."""
    if not about:
        return Reply(lines=(Line(turn.say("lyrics.no_lines")),), status="not_found")
    if artist:
        text = turn.say("lyrics.artist_has_nothing", artist=artist, about=echo(about))
        anyone = button(turn, "topic_artists", turn.say("lyrics.buttons.anyone"), about=about)
        buttons = [button(turn, "artist_topics", artist=artist), anyone]
    else:
        text, buttons = turn.say("lyrics.nothing_about", about=echo(about)), [button(turn, "topics")]
    return Reply(lines=(Line(text),), buttons=tuple(buttons), status="not_found", resolved={"match": "none"})


def topic_label(turn: Turn, book: Songbook, song: int) -> str:
    topic = book.topic_of(song)
    return "" if topic is None else turn.say("lyrics.topic", name=book.model.topic_name(topic, turn.lang))


def credit(turn: Turn, work: Work) -> str:
    return turn.say("lyrics.credit", song=work.title, artist=work.creator) if work.creator else work.title
