"""The list of topics, the artists for one, and flagging a wrong one."""

from bot.core.reply import Item, Line, Reply
from bot.features.lyrics.lookup import Scope, books_for, scopes
from bot.features.lyrics.replies import (
    button,
    nothing_about,
    stand_in_note,
    subject_lines,
    topic_item,
    within_limit,
)
from bot.turn import Turn
from engines.lyrics import scale
from engines.lyrics.artists import Standing, rank_for_topic, rank_for_words
from engines.lyrics.subjects import Subject, nearest_topics
from storage.rows import Work

LEAST_LISTED_SHARE = 0.01  # a stray song or two in another language make no topics worth listing


def topics(turn: Turn) -> Reply:
    books = books_for(turn)
    books = [book for book in books if book.size >= LEAST_LISTED_SHARE * books[0].size]
    page = turn.page([(book, topic) for book in books for topic in book.topic_sizes], scale.TOPICS)
    items = []
    for book, topic in page.entries:
        detail = turn.say("lyrics.songs", count=book.topic_sizes[topic])
        if len(books) > 1:
            detail = turn.listed([detail, turn.say_or(f"choices.{book.model.lang}", book.model.lang)])
        items.append(topic_item(turn, book, topic, detail, "topic_artists"))
    return Reply(
        title=turn.say("lyrics.topics"),
        items=within_limit(items),
        start=page.start,
        buttons=(*page.buttons, button(turn, "phrase")),
    )


def topic_artists(turn: Turn, about: str) -> Reply:
    for scope in scopes(turn, None, about):
        assert scope.subject is not None
        model, alive, topic = scope.book.model, scope.book.alive, scope.subject.topic
        ranked = (
            rank_for_words(model, scope.subject, alive)
            if topic is None
            else rank_for_topic(model, topic, alive)
        )
        if ranked:
            return _ranking(turn, scope, scope.subject, ranked)
    return nothing_about(turn, None, about)


def _ranking(turn: Turn, scope: Scope, subject: Subject, ranked: list[Standing]) -> Reply:
    model, page = scope.book.model, turn.page(ranked)
    title = turn.say("lyrics.topic_artists", subject=scope.subject_name(turn.lang))
    note = stand_in_note(turn, scope) if subject.topic is not None else ()
    if subject.topic is None:
        near = nearest_topics(model, subject, scope.book.alive)[: 2 if len(page.entries) <= 10 else 0]
    else:
        # The ranking is the topic's, so its words are shown and its songs follow.
        scope, near = Scope(scope.book, subject=Subject(model.topic_id(subject.topic), subject.topic)), []
    related = [
        button(
            turn,
            "topic_artists",
            turn.say("lyrics.topic", name=model.topic_name(k, turn.lang)),
            about=model.topic_id(k),
        )
        for k in near
    ]
    return Reply(
        title=title,
        lines=(*note, *subject_lines(turn, scope)),
        items=within_limit(_standing(turn, scope, standing) for standing in page.entries),
        start=page.start,
        buttons=(*page.buttons, button(turn, "phrase", about=subject.key), *related, button(turn, "topics")),
        resolved=scope.resolved | {"about": subject.key},
    )


def _standing(turn: Turn, scope: Scope, standing: Standing) -> Item:
    name = scope.book.model.songs.artist_names[standing.artist]
    key = "lyrics.mentions" if standing.place is None else "lyrics.standing"
    total = scope.book.artist_sizes[standing.artist]
    why = turn.say(key, songs=standing.songs, count=total, place=standing.place)
    return Item(
        "artist", name, name, why, button=button(turn, "artist_songs", name, artist=name, about=scope.about)
    )


def flag_topic(turn: Turn, song: Work, topic: str, better: str = "") -> Reply:
    """The log row is the flag; `meguri topics list` shows it to the operator."""
    if turn.opted_out:
        return Reply(lines=(Line(turn.say("lyrics.flag_not_kept")),), status="refused", private=True)
    offered = [
        button(
            turn, "flag_topic", book.model.topic_name(k, turn.lang), song=song.id, topic=topic, better=other
        )
        for book in books_for(turn)
        for k in book.topic_sizes
        if not better and book.model.lang == song.lang and (other := book.model.topic_id(k)) != topic
    ]
    thanks = turn.say("lyrics.flagged_which" if offered else "lyrics.flagged", song=song.title)
    return Reply(lines=(Line(thanks),), buttons=tuple(offered), private=True, resolved={"work": song.id})
