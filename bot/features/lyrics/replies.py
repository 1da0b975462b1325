"""The buttons that join the lyric commands, and the parts that their replies share."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from bot.core.excerpts import clipped
from bot.core.reply import Button, Item, Known, Line, Reply
from bot.features.lyrics.lookup import Scope
from bot.library.lyrics import Songbook
from bot.turn import Turn
from storage.rows import Work

MOST_ITEM_BUTTONS = 20
LONGEST_EXCERPT = 140
SHORT_LINE = {"ja": 40, "en": 80}  # characters


def button(turn: Turn, command: str, label: str = "", **args: Any) -> Button:
    """Its words all come from the catalogue or the model."""
    given = {name: Known(v) if isinstance(v, str) else v for name, v in args.items() if v is not None}
    return Button(label or turn.say(f"lyrics.buttons.{command}"), command, given)


def within_limit(items: Iterable[Item]) -> tuple[Item, ...]:
    """A long page keeps room for the reply's own buttons."""
    return tuple(
        item if n < MOST_ITEM_BUTTONS else replace(item, button=None) for n, item in enumerate(items)
    )


def topic_item(turn: Turn, book: Songbook, topic: int, detail: str, command: str, **args: Any) -> Item:
    model = book.model
    topic_id, name = model.topic_id(topic), model.topic_name(topic, turn.lang)
    leads_to = button(turn, command, name, about=topic_id, **args)
    return Item("topic", topic_id, name, turn.listed(model.topic_words(topic)), detail, button=leads_to)


def subject_lines(turn: Turn, scope: Scope) -> tuple[Line, ...]:
    """Says which words were looked for, where they are not simply the ones asked."""
    subject, model = scope.subject, scope.book.model
    if subject is None or (subject.weights and not subject.theme):
        return ()
    if subject.topic is not None and not subject.weights:
        return (Line(turn.say("lyrics.topic_words", words=turn.listed(model.topic_words(subject.topic)))),)
    words = model.spell(sorted(subject.weights, key=lambda word: -subject.weights[word]))[:5]
    return (*stand_in_note(turn, scope), Line(turn.say("lyrics.theme_words", words=turn.listed(words))))


def stand_in_note(turn: Turn, scope: Scope) -> tuple[Line, ...]:
    approximate = scope.subject is not None and scope.subject.approximate
    return (Line(turn.say("lyrics.nearest_theme")),) if approximate else ()


def nothing_about(turn: Turn, artist: str | None, about: str | None) -> Reply:
    """Offers what there is instead."""
    if not about:
        return Reply(lines=(Line(turn.say("lyrics.no_lines")),), status="not_found")
    if artist:
        text = turn.say("lyrics.artist_has_nothing", artist=artist)
        anyone = Button(turn.say("lyrics.buttons.anyone"), "topic_artists", {"about": about})
        buttons = [button(turn, "artist_topics", artist=artist), anyone]
    else:
        text, buttons = turn.say("lyrics.nothing_about", about=about[:60]), [button(turn, "topics")]
    return Reply(lines=(Line(text),), buttons=tuple(buttons), status="not_found")


def excerpt(line: str, song: Work) -> str:
    """Lyrics imported without line breaks are one long line, which must not be quoted whole."""
    short = SHORT_LINE.get(song.lang, SHORT_LINE["en"])
    return clipped(line, min(LONGEST_EXCERPT, max(short, len(song.text) // 4)))


def topic_label(turn: Turn, scope: Scope, song: int) -> str:
    topic = scope.book.topic_of(song)
    return (
        "" if topic is None else turn.say("lyrics.topic", name=scope.book.model.topic_name(topic, turn.lang))
    )


def credit(turn: Turn, work: Work) -> str:
    return turn.say("lyrics.credit", song=work.title, artist=work.creator) if work.creator else work.title
