"""An artist's neighbours, topics, and topics over time."""

from dataclasses import replace

from bot.charts.lyrics import Slice, doughnut, topics_over_time
from bot.core.errors import Unanswerable
from bot.core.reply import Item, Line, Reply
from bot.features.lyrics.lookup import artist_entries
from bot.features.lyrics.replies import button, topic_item, within_limit
from bot.library.lyrics import Songbook
from bot.turn import Turn
from engines.lyrics import artists

TOP_TOPICS = 5


def similar_artists(turn: Turn, artist: str, method: str = "default") -> Reply:
    find = artists.similar_by_paper if method == "paper" else artists.similar
    for book, number in artist_entries(turn, artist):
        if found := find(book.model, number, book.artist_sizes > 0):
            page = turn.page(found, artists.SHOWN)
            return Reply(
                title=turn.say("lyrics.similar", artist=artist),
                items=within_limit(_neighbour(turn, book, number, other) for other in page.entries),
                start=page.start,
                notes=(Line(turn.say("lyrics.by_paper")),) if method == "paper" else (),
                buttons=(
                    *page.buttons,
                    button(turn, "artist_topics", artist=artist),
                    button(turn, "phrase", artist=artist),
                ),
            )
    raise Unanswerable("not_found", "lyrics.no_other_artist", artist=artist)


def _neighbour(turn: Turn, book: Songbook, artist: int, other: artists.Neighbour) -> Item:
    model = book.model
    name = model.songs.artist_names[other.artist]
    shared = {
        "topics": [
            model.topic_name(k, turn.lang) for k in artists.shared_topics(model, artist, other.artist)
        ],
        "words": artists.shared_words(model, artist, other.artist),
    }
    reasons = [
        turn.say(
            f"lyrics.shared_{kind}", shared=" / ".join(found) if kind == "topics" else turn.listed(found)
        )
        for kind, found in shared.items()
        if found
    ]
    details = [turn.say("lyrics.songs", count=book.artist_sizes[other.artist])]
    if not model.songs.popular[other.artist]:
        details.append(turn.say("lyrics.lesser_known"))
    why = "\n".join(reasons) or turn.say("lyrics.little_shared")
    leads_to = button(turn, "artist_topics", name, artist=name)
    return Item("artist", name, name, why, turn.listed(details), round(other.score, 4), button=leads_to)


def _top_topics(turn: Turn, artist: str, count: int) -> tuple[Songbook, int, list[tuple[int, int]]]:
    for book, number in artist_entries(turn, artist):
        if top := artists.top_topics(book.model, book.songs_of(number), count):
            return book, number, top
    raise Unanswerable("not_found", "lyrics.no_topics", artist=artist)


def _topic_items(turn: Turn, book: Songbook, artist: int, top: list[tuple[int, int]]) -> tuple[Item, ...]:
    name, total = book.model.songs.artist_names[artist], int(book.artist_sizes[artist])
    items = []
    for topic, songs in top:
        detail = turn.say("lyrics.share", share=songs / total, count=songs)
        item = topic_item(turn, book, topic, detail, "artist_songs", artist=name)
        items.append(replace(item, score=round(float(book.model.artist_topics[artist, topic]), 4)))
    return within_limit(items)


def artist_topics(turn: Turn, artist: str) -> Reply:
    book, number, top = _top_topics(turn, artist, turn.wanted(TOP_TOPICS))
    page = turn.page(top, TOP_TOPICS)
    leading = _topic_items(turn, book, number, top[:TOP_TOPICS])
    slices = [Slice(item.label, item.why, item.detail, item.score or 0) for item in leading]
    title = turn.say("lyrics.artist_topics", artist=artist)
    commands = ["phrase", "similar_artists"]
    if artists.timeline(book.model, book.songs_of(number)):
        commands.append("artist_timeline")
    return Reply(
        title=title,
        items=_topic_items(turn, book, number, page.entries),
        start=page.start,
        chart=doughnut(title, artist, slices) if page.start == 1 else None,
        buttons=(
            *(button(turn, command, artist=artist) for command in commands),
            # A page with a picture is not turned in place.
            *(replace(paging, replace=False) for paging in page.buttons),
        ),
    )


def artist_timeline(turn: Turn, artist: str) -> Reply:
    book, number, top = _top_topics(turn, artist, TOP_TOPICS)
    timeline = artists.timeline(book.model, book.songs_of(number))
    if timeline is None:
        raise Unanswerable("not_found", "lyrics.no_years", artist=artist)
    periods = [
        str(first) if first == last else f"{first}–{last % 100:02}" for first, last in timeline.periods
    ]
    series, items = {}, []
    for (topic, _), item in zip(top, _topic_items(turn, book, number, top), strict=True):
        songs = timeline.songs[:, topic]
        series[item.label] = songs.tolist()
        peak = turn.say("lyrics.peak", period=periods[songs.argmax()], count=int(songs.max()))
        items.append(replace(item, why=peak if songs.any() else turn.say("lyrics.undated")))
    others = timeline.songs.sum(axis=1) - timeline.songs[:, [topic for topic, _ in top]].sum(axis=1)
    title = turn.say("lyrics.timeline", artist=artist)
    labels = turn.say("lyrics.other_topics"), turn.say("lyrics.songs_axis")
    return Reply(
        title=title,
        items=tuple(items),
        notes=(
            Line(turn.say("lyrics.dated", songs=int(timeline.songs.sum()), total=book.artist_sizes[number])),
        ),
        chart=topics_over_time(title, periods, series, others.tolist(), *labels),
        buttons=(button(turn, "phrase", artist=artist), button(turn, "similar_artists", artist=artist)),
    )
