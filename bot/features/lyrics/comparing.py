"""What two artists share and where they differ, by the lexicon's themes, which also cross languages."""

from collections.abc import Iterator, Sequence

from bot.charts.lyrics import back_to_back
from bot.core.errors import Unanswerable
from bot.core.reply import Item, Known, Line, Reply
from bot.features.lyrics.lookup import Artist, artist_entries
from bot.features.lyrics.quotes import Examples
from bot.features.lyrics.replies import button, rows
from bot.turn import Turn
from engines import lyrics
from engines.lyrics.bags import Floats
from engines.themes import BY_ID, Theme

_NAMED = 3  # themes that are named and charted as shared, and as each artist's own
_QUOTED = 2  # of each three, those that are listed with a line
_FEW_SONGS = 5


def compare_artists(turn: Turn, artist: str, other: str, about: str | None = None) -> Reply:
    if artist == other:
        raise Unanswerable("error", "lyrics.compare.same_artist", artist=artist)
    one, another = pair = artist_entries(turn, artist)[0], artist_entries(turn, other)[0]
    shared, ones, anothers = lyrics.contrast(
        _shares(one), _shares(another), (len(one.songs), len(another.songs)), _NAMED
    )
    if not (shared or ones or anothers):
        raise Unanswerable("not_found", "lyrics.no_topics", artist=other if _shares(one).any() else artist)

    def name(number: int) -> str:
        return _theme(one, number).names[turn.lang]

    def sentence(key: str, numbers: Sequence[int], whose: str = "") -> str:
        names = turn.listed(turn.say("reading.quoted", words=name(number)) for number in numbers)
        return names and turn.say(f"lyrics.compare.{key}", artist=whose, subjects=names)

    differences = [sentence("more", ones, artist), sentence("more", anothers, other)]
    lines = [
        sentence("both", shared) or turn.say("lyrics.compare.nothing_shared"),
        *(filter(None, differences) if any(differences) else [turn.say("lyrics.compare.no_difference")]),
    ]
    examples = Examples(turn)
    items = [
        _item(turn, pair, quoted, number, examples)
        for numbers, quoted in ((shared, pair), (ones, [one]), (anothers, [another]))
        for number in numbers[:_QUOTED]
    ]
    charted = {name(k): (_shares(one)[k], _shares(another)[k]) for k in (*ones, *shared, *anothers[::-1])}
    title = turn.say("lyrics.compare.title", artist=artist, other=other)
    return Reply(
        title=title,
        lines=tuple(map(Line, lines)),
        items=tuple(items),
        chart=back_to_back(title, (artist, other), charted),
        notes=tuple(map(Line, _notes(turn, one, another))),
        buttons=tuple(
            button(turn, "artist_topics", turn.say("lyrics.about_artist", artist=each), artist=each)
            for each in (artist, other)
        ),
    )


def _shares(artist: Artist) -> Floats:
    shares: Floats = artist.book.theme_profiles.shares[artist.number]
    return shares


def _theme(artist: Artist, number: int) -> Theme:
    return BY_ID[artist.book.model.themes.ids[number]]


def _item(
    turn: Turn, pair: Sequence[Artist], quoted: Sequence[Artist], number: int, examples: Examples
) -> Item:
    theme, keener = _theme(pair[0], number), max(pair, key=lambda each: _shares(each)[number])
    name, shares = Known(theme.names[turn.lang]), [float(_shares(each)[number]) for each in pair]
    details = (
        turn.say("lyrics.compare.share", artist=each.name, share=share)
        for each, share in zip(pair, shares, strict=True)
    )
    lines = (
        examples.of(each.book, lyrics.theme_subject(each.book.model, theme, each.songs), by_name=True)
        for each in quoted
    )
    return Item(
        "topic",
        theme.id,
        name,
        rows(*lines),
        " · ".join(details),
        button=button(turn, "artist_songs", name, artist=keener.name, about=name),
        facts={"shares": [round(share, 4) for share in shares]},
    )


def _notes(turn: Turn, one: Artist, another: Artist) -> Iterator[str]:
    for artist, opposite in ((one, another), (another, one)):
        model = artist.book.model
        own = lyrics.favourite_words(model, artist.number)
        if opposite.book is artist.book:
            own = own - 2 * lyrics.favourite_words(model, opposite.number)
        if words := lyrics.strongest_words(model, own):
            yield turn.say("lyrics.compare.words", artist=artist.name, words=turn.listed(words))
        if len(artist.songs) < _FEW_SONGS:
            yield turn.say("lyrics.compare.few_songs", artist=artist.name, count=len(artist.songs))
    yield turn.say("lyrics.compare.shares")
