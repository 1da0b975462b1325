"""The list of artists, and what one of them sings about: in all, and over time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bot.charts.lyrics import Slice, doughnut, topics_over_time
from bot.core.errors import Unanswerable
from bot.core.reply import Item, Line, Reply
from bot.features.lyrics.lookup import Artist, artist_entries
from bot.features.lyrics.quotes import Examples, best_first
from bot.features.lyrics.replies import HARDLY_ANY, button, few_songs, rows, topic_button, within_limit
from bot.features.lyrics.tones import marked_tones
from bot.library.lyrics import ENGINE, Songbook, songbooks
from bot.turn import Turn
from engines import lyrics
from engines.themes import THEMES
from engines.vectors import top_k

TOP_TOPICS = 5
_OWN_THEMES = 4
_FAVOURITES = 6
_TOPIC_WORDS = 4
_SONGS_TRIED = 12  # for a line that shows a topic
_ARTISTS_A_PAGE = 20
_ABOUT_THE_SAME = 1.3  # times the usual share, either way


def artists(turn: Turn, lang: str | None = None) -> Reply:
    """Counted in the catalogue, so it needs no model. Those in the member's language come first."""
    counts = turn.library.derived(("artists", lang, turn.lang), ["songs"], lambda: _song_counts(turn, lang))
    if not counts:
        raise Unanswerable("not_found", "lyrics.none_in_language" if lang else "lyrics.no_artists")
    page = turn.page(counts, _ARTISTS_A_PAGE)
    books = songbooks(turn.library, turn.models.load(ENGINE)) if turn.model_or_none(ENGINE) else []
    items = (
        Item(
            "artist",
            name,
            name,
            _leading_topics(turn, books, name),
            turn.say("lyrics.songs", count=count),
            button=button(turn, "artist_topics", name, artist=name),
            facts={"songs": count},
        )
        for name, count in page.entries
    )
    title = turn.say("lyrics.artists", count=len(counts), songs=sum(count for _, count in counts))
    buttons = (*page.buttons, button(turn, "topics"))
    return Reply(title=title, items=within_limit(items), start=page.start, buttons=buttons)


def _song_counts(turn: Turn, lang: str | None) -> list[tuple[str, int]]:
    songs = [
        song
        for song in turn.library.catalogue.headings("songs")
        if song.creator and lang in (None, song.lang)
    ]
    in_members_language = {song.creator for song in songs if song.lang == turn.lang}
    counts = Counter(song.creator for song in songs)
    return sorted(counts.items(), key=lambda pair: (pair[0] not in in_members_language, -pair[1], pair[0]))


def _leading_topics(turn: Turn, books: Sequence[Songbook], name: str) -> str:
    for book in books:
        if (artist := book.model.songs.artist_numbers.get(name)) is not None:
            return " / ".join(
                book.model.topic_name(topic, turn.lang) for topic in _topics_of(Artist(book, artist))[:2]
            )
    return ""


def _topics_of(artist: Artist) -> list[int]:
    """In θ's order."""
    songs = artist.book.topic_profiles.songs[artist.number]
    return list(top_k(songs, int(np.count_nonzero(songs))).tolist())


def _with_topics(turn: Turn, name: str) -> tuple[Artist, list[int]]:
    for artist in artist_entries(turn, name):
        if topics := _topics_of(artist):
            return artist, topics
    raise Unanswerable("not_found", "lyrics.no_topics", artist=name)


def percentages(counts: Sequence[float]) -> list[int]:
    """Whole numbers that add up to 100: the largest remainders are rounded up."""
    exact = 100 * np.array(counts) / sum(counts)
    whole = np.floor(exact).astype(int)
    whole[top_k(exact - whole, 100 - whole.sum())] += 1
    return list(whole.tolist())


def artist_topics(turn: Turn, artist: str) -> Reply:
    own, topics = _with_topics(turn, artist)
    songs = own.book.topic_profiles.songs[own.number]
    percents = percentages([*songs, len(own.songs) - songs.sum()])
    page, examples = turn.page(topics, TOP_TOPICS), Examples(turn)
    items = [
        replace(
            _topic_item(turn, own, topic),
            detail=turn.say("lyrics.share", percent=percents[topic], count=int(songs[topic])),
            why=_topic_evidence(turn, own, topic, examples),
            facts={"songs": int(songs[topic]), "percent": percents[topic]},
        )
        for topic in page.entries
    ]
    title = turn.say("lyrics.artist_topics", artist=artist)
    slices = [_slice(turn, own, topic, percents[topic]) for topic in topics[:TOP_TOPICS]]
    commands = ["phrase", "artist_songs", "similar_artists"]
    if lyrics.timeline(own.book.model, own.songs):
        commands.append("artist_timeline")
    return Reply(
        title=title,
        lines=tuple(map(Line, _overview(turn, own))),
        items=within_limit(items),
        start=page.start,
        chart=doughnut(title, artist, slices, turn.say("lyrics.other_topics")) if page.start == 1 else None,
        notes=few_songs(turn, own),
        buttons=(
            *(button(turn, command, artist=artist) for command in commands),
            # A page with a picture is not turned in place.
            *(replace(paging, replace=False) for paging in page.buttons),
        ),
    )


def _overview(turn: Turn, artist: Artist) -> Iterator[str]:
    """Twenty topics have no room for death, liberty or humour, which may be what marks an artist out."""
    words = turn.listed(artist.book.model.index.spell(list(artist.favourite_words)[:_FAVOURITES]))
    yield turn.say(
        "lyrics.overview_words" if words else "lyrics.overview", count=len(artist.songs), words=words
    )
    distinction = artist.book.theme_profiles.distinction(artist.number)
    if best := [theme for theme in top_k(distinction, _OWN_THEMES) if distinction[theme] > 0]:
        yield turn.say("lyrics.own_themes", themes=turn.listed(THEMES[k].names[turn.lang] for k in best))
    if tones := marked_tones(turn, artist):
        yield turn.say("lyrics.own_tones", tones=tones)


def _topic_item(turn: Turn, artist: Artist, topic: int) -> Item:
    leads_to = topic_button(turn, artist.book, topic, "artist_songs", artist=artist.name)
    score = round(float(artist.book.model.artist_topics[artist.number, topic]), 4)
    return Item("topic", artist.book.model.topic_id(topic), leads_to.label, score=score, button=leads_to)


def _slice(turn: Turn, artist: Artist, topic: int, percent: int) -> Slice:
    """With the topic's telling words, those that the artist favours first."""
    model, favourites = artist.book.model, artist.favourite_words
    words = sorted(model.topics[topic].telling_words, key=lambda word: word not in favourites)[:_TOPIC_WORDS]
    return Slice(model.topic_name(topic, turn.lang), turn.listed(model.index.spell(words)), percent)


def _topic_evidence(turn: Turn, artist: Artist, topic: int, examples: Examples) -> str:
    """How the share compares with other artists', and a line of theirs."""
    book, model, songs = artist.book, artist.book.model, artist.songs
    songs = songs[model.clustering.of_song[songs] == topic]
    songs = songs[top_k(model.readings.relevance[songs], _SONGS_TRIED)]
    line = examples.first(book, best_first(lyrics.topic_phrases(model, songs)))
    usual = book.topic_profiles.usual(artist.number)
    if not usual.any():
        return line
    times = book.topic_profiles.shares[artist.number, topic] / max(usual[topic], HARDLY_ANY)
    if usual[topic] < HARDLY_ANY:
        key = "lyrics.usual.rare"
    elif times > _ABOUT_THE_SAME:
        key = "lyrics.usual.more"
    else:
        key = "lyrics.usual.same" if times > 1 / _ABOUT_THE_SAME else "lyrics.usual.less"
    shown = f"{times:.1f}" if times < 10 else f"{times:.0f}"
    return rows(turn.say(key, times=shown, usual=usual[topic]), line)


def artist_timeline(turn: Turn, artist: str) -> Reply:
    own, topics = _with_topics(turn, artist)
    timeline, leading = lyrics.timeline(own.book.model, own.songs), topics[:TOP_TOPICS]
    if timeline is None:
        raise Unanswerable("not_found", "lyrics.no_years", artist=artist)
    periods = [
        str(first) if first == last else f"{first}–{last % 100:02}" for first, last in timeline.periods
    ]
    series, items = {}, []
    for topic in leading:
        item, songs = _topic_item(turn, own, topic), timeline.songs[:, topic]
        series[item.label] = songs.tolist()
        peak = turn.say("lyrics.peak", period=periods[songs.argmax()], count=int(songs.max()))
        items.append(replace(item, why=peak if songs.any() else turn.say("lyrics.undated")))
    others = timeline.songs.sum(axis=1) - timeline.songs[:, leading].sum(axis=1)
    title = turn.say("lyrics.timeline", artist=artist)
    labels = turn.say("lyrics.other_topics"), turn.say("lyrics.songs_axis")
    return Reply(
        title=title,
        items=tuple(items),
        notes=(Line(turn.say("lyrics.dated", songs=int(timeline.songs.sum()), total=len(own.songs))),),
        chart=topics_over_time(title, periods, series, others.tolist(), *labels),
        buttons=(button(turn, "phrase", artist=artist), button(turn, "similar_artists", artist=artist)),
    )
