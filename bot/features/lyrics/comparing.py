"""What two artists share and where they differ: on a point that was asked about, or else by themes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.charts.lyrics import back_to_back
from bot.core.errors import Unanswerable
from bot.core.reply import Item, Known, Line, Reply
from bot.features.lyrics.lookup import Artist, artist_entries, searched_scope
from bot.features.lyrics.quotes import Examples
from bot.features.lyrics.replies import button, echo, few_songs, rows
from bot.features.lyrics.tones import marked_tones
from bot.turn import Turn
from engines import lyrics
from engines.themes import THEMES

_NAMED = 3  # themes that are named and charted as shared, and as each artist's own
_QUOTED = 2  # of each three, those that are listed with a line
_LEAST_SHARE = 0.015
_OWN_WORDS = 5
_MORE, _FAR_MORE = 1.25, 2.0  # times the other's share


def compare_artists(turn: Turn, artist: str, other: str, about: str | None = None) -> Reply:
    if artist == other:
        raise Unanswerable("error", "lyrics.compare.same_artist", artist=artist)
    pair = artist_entries(turn, artist)[0], artist_entries(turn, other)[0]
    title = turn.say("lyrics.compare.title", artist=artist, other=other)
    if not about or (reply := _on_one_point(turn, title, pair, about)) is None:
        reply = _by_themes(turn, title, pair)
        neither = [Line(turn.say("lyrics.compare.neither", about=echo(about)))] if about else []
        reply = replace(reply, lines=(*neither, *reply.lines))
    about_each = [
        button(turn, "artist_topics", turn.say("lyrics.about_artist", artist=name), artist=name)
        for name in (artist, other)
    ]
    return replace(
        reply, notes=(*few_songs(turn, *pair), *reply.notes), buttons=(*reply.buttons, *about_each)
    )


def _on_one_point(turn: Turn, title: str, pair: Sequence[Artist], about: str) -> Reply | None:
    """By the share of each one's songs that the search finds for it; None where hardly any is."""
    examples, items, shares = Examples(turn), [], []
    for each in pair:
        scope = searched_scope(turn, each.book, about, each.number)
        assert scope.subject
        count = len(scope.subject.songs)
        shares.append(count / len(each.songs))
        items.append(
            Item(
                "artist",
                each.name,
                each.name,
                examples.first(each.book, scope.best_phrases(scope.subject.songs)),
                turn.say("lyrics.compare.songs", songs=count, total=len(each.songs), share=shares[-1]),
                button=button(turn, "artist_songs", each.name, artist=each.name, about=scope.about),
            )
        )
    (least, lesser), (most, greater) = sorted(zip(shares, (each.name for each in pair), strict=True))
    if most < _LEAST_SHARE:
        return None
    key = "far_more" if most > _FAR_MORE * least else "a_little_more" if most > _MORE * least else "equal"
    verdict = turn.say(f"lyrics.compare.{key}", about=echo(about), more=greater, less=lesser)
    bars = {echo(about): (shares[0], shares[1])}
    return Reply(
        title=title,
        lines=(Line(verdict, "strong"),),
        items=tuple(items),
        chart=back_to_back(title, (pair[0].name, pair[1].name), bars),
        buttons=(turn.again(turn.say("lyrics.compare.overall"), about=None),),
        resolved=scope.resolved,
    )


def _by_themes(turn: Turn, title: str, pair: Sequence[Artist]) -> Reply:
    """Themes are finer than topics, and the same in both languages."""
    one, other = pair
    sizes = (len(one.songs), len(other.songs))
    shared, ones, others = lyrics.contrast(one.theme_shares, other.theme_shares, sizes, _NAMED)
    if not (shared or ones or others):
        raise Unanswerable(
            "not_found", "lyrics.no_topics", artist=(other if one.theme_shares.any() else one).name
        )

    def sentence(key: str, themes: Sequence[int], whose: str = "") -> str:
        names = turn.listed(turn.say("reading.quoted", words=THEMES[k].names[turn.lang]) for k in themes)
        return names and turn.say(f"lyrics.compare.{key}", artist=whose, subjects=names)

    differences = [sentence("more", ones, one.name), sentence("more", others, other.name)]
    lines = [
        sentence("both", shared) or turn.say("lyrics.compare.nothing_shared"),
        *(filter(None, differences) if any(differences) else [turn.say("lyrics.compare.no_difference")]),
    ]
    for each in pair:
        if tones := marked_tones(turn, each):
            lines.append(turn.say("lyrics.compare.tones", artist=each.name, tones=tones))
    examples = Examples(turn)
    items = [
        _theme_item(turn, pair, quoted, theme, examples)
        for themes, quoted in ((shared, pair), (ones, [one]), (others, [other]))
        for theme in themes[:_QUOTED]
    ]
    bars = {
        THEMES[k].names[turn.lang]: (one.theme_shares[k], other.theme_shares[k])
        for k in (*ones, *shared, *others[::-1])
    }
    return Reply(
        title=title,
        lines=tuple(map(Line, lines)),
        items=tuple(items),
        chart=back_to_back(title, (one.name, other.name), bars),
        notes=tuple(map(Line, [*_own_words(turn, one, other), turn.say("lyrics.compare.shares")])),
    )


def _theme_item(
    turn: Turn, pair: Sequence[Artist], quoted: Sequence[Artist], theme: int, examples: Examples
) -> Item:
    name, keener = Known(THEMES[theme].names[turn.lang]), max(pair, key=lambda each: each.theme_shares[theme])
    shares = (
        turn.say("lyrics.compare.share", artist=each.name, share=each.theme_shares[theme]) for each in pair
    )
    return Item(
        "topic",
        THEMES[theme].id,
        name,
        rows(*(examples.first(each.book, each.theme_phrases(theme), by_name=True) for each in quoted)),
        " · ".join(shares),
        button=button(turn, "artist_songs", name, artist=keener.name, about=name),
        facts={"shares": [round(float(each.theme_shares[theme]), 4) for each in pair]},
    )


def _own_words(turn: Turn, one: Artist, other: Artist) -> Iterator[str]:
    for artist, opposite in ((one, other), (other, one)):
        shared = opposite.favourite_words if opposite.book is artist.book else {}
        own = [word for word in artist.favourite_words if word not in shared][:_OWN_WORDS]
        if words := artist.book.model.index.spell(own):
            yield turn.say("lyrics.compare.words", artist=artist.name, words=turn.listed(words))
