"""The list of topics, the artists for a topic or any subject, and flagging a wrong topic."""

from collections import Counter
from collections.abc import Sequence

from bot.core.reply import Item, Line, Reply
from bot.features.lyrics.lookup import Scope, books_for, scopes
from bot.features.lyrics.quotes import Examples
from bot.features.lyrics.replies import (
    button,
    echo,
    nothing_about,
    rows,
    subject_lines,
    topic_button,
    within_limit,
)
from bot.features.lyrics.searched import ranked_songs
from bot.turn import Turn
from engines import lyrics
from engines.lyrics import Standing
from engines.lyrics.settings import TOPICS
from storage.rows import Work

LEAST_LISTED_SHARE = 0.01  # a stray song or two in another language make no topics worth listing


def topics(turn: Turn, lang: str | None = None) -> Reply:
    books = books_for(turn, lang=lang)
    books = [book for book in books if book.size >= LEAST_LISTED_SHARE * books[0].size]
    largest_first = [(book, topic) for book in books for topic, _ in Counter(book.topic_sizes).most_common()]
    page = turn.page(largest_first, TOPICS)
    items = []
    for book, topic in page.entries:
        model, count = book.model, book.topic_sizes[topic]
        detail = turn.say("lyrics.songs", count=count)
        if len(books) > 1:
            detail = turn.listed([detail, turn.say_or(f"choices.{model.lang}", model.lang)])
        leads_to, words = topic_button(turn, book, topic, "topic_artists"), model.topic_words(topic)
        items.append(
            Item("topic", model.topic_id(topic), leads_to.label, turn.listed(words), detail, button=leads_to)
        )
    return Reply(
        title=turn.say("lyrics.topics"),
        items=within_limit(items),
        start=page.start,
        buttons=(*page.buttons, button(turn, "phrase"), button(turn, "artists")),
    )


def topic_artists(
    turn: Turn, about: str, exclude: Sequence[str] = (), lang: str | None = None, topic: str | None = None
) -> Reply:
    for scope in scopes(turn, None, about, topic, lang, exclude):
        if scope.subject and (ranked := lyrics.subject_artists(scope.book.model, scope.subject)):
            ranked = _given_to_it_last(scope, ranked)
            page, examples = turn.page(ranked), Examples(turn)
            return Reply(
                title=turn.say("lyrics.topic_artists", subject=echo(scope.about)),
                lines=subject_lines(turn, scope),
                items=within_limit(_standing(turn, scope, one, examples) for one in page.entries),
                start=page.start,
                buttons=(
                    *page.buttons,
                    button(turn, "phrase", lang=lang, **scope.args),
                    button(turn, "topics"),
                ),
                resolved=scope.resolved,
            )
    return nothing_about(turn, None, about)


def _given_to_it_last(scope: Scope, ranked: Sequence[Standing]) -> list[Standing]:
    """`exclude` removes songs, but "not about God" wants no devotional poet either."""
    if scope.found is None or not scope.found.excluded.any():
        return list(ranked)
    book, found = scope.book, scope.found
    excluded = book.model.songs.by_artist(ranked_songs(book, found, found.excluded, len(found.ids)))
    is_given_to_it = excluded > found.excluded.mean() * book.artist_sizes
    return sorted(ranked, key=lambda standing: is_given_to_it[standing.artist])


def _standing(turn: Turn, scope: Scope, standing: Standing, examples: Examples) -> Item:
    assert scope.subject
    book, songs, ranked = scope.book, scope.book.model.songs, scope.subject.songs
    name, total = songs.artist_names[standing.artist], book.artist_sizes[standing.artist]
    key = "lyrics.mentions" if standing.place is None else "lyrics.standing"
    why = rows(
        turn.say(key, songs=standing.songs, count=total, place=standing.place),
        examples.first(book, scope.best_phrases(ranked[songs.artists[ranked] == standing.artist])),
    )
    return Item(
        "artist", name, name, why, button=button(turn, "artist_songs", name, artist=name, **scope.args)
    )


def flag_topic(turn: Turn, song: Work, topic: str, better: str = "") -> Reply:
    """The log row is the flag; `meguri topics list` shows it to the operator. `better` is a topic's name."""
    if turn.opted_out:
        return Reply(lines=(Line(turn.say("lyrics.flag_not_kept")),), status="refused", private=True)
    names = [
        book.model.topic_name(other, turn.lang)
        for book in books_for(turn)
        for other in book.topic_sizes
        if not better and book.model.lang == song.lang and book.model.topic_id(other) != topic
    ]
    offered = tuple(
        button(turn, "flag_topic", name, song=song.id, topic=topic, better=name) for name in names
    )
    thanks = turn.say("lyrics.flagged_which" if offered else "lyrics.flagged", song=song.title)
    return Reply(lines=(Line(thanks),), buttons=offered, private=True, resolved={"work": song.id})
