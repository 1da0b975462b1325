"""What two artists share and where they differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bot.charts.lyrics import back_to_back
from bot.core.errors import Unanswerable
from bot.core.reply import Button, Item, Known, Line, Reply
from bot.features.lyrics.lookup import artist_entries
from bot.features.lyrics.quotes import Examples
from bot.features.lyrics.replies import button, rows, topic_button
from bot.library.lyrics import Songbook
from bot.turn import Turn
from engines import lyrics
from engines.lyrics import Subject
from engines.lyrics.bags import Floats
from engines.themes import BY_ID

_EACH = 2  # subjects shown as shared, and as each artist's own
_FEW_SONGS = 5


@dataclass(frozen=True)
class _Side:
    """One artist's subjects: topics, or the lexicon's themes where the two sing in different languages."""

    turn: Turn
    book: Songbook
    artist: int
    by_theme: bool

    @property
    def name(self) -> str:
        return self.book.model.songs.artist_names[self.artist]

    @cached_property
    def shares(self) -> Floats:
        profiles = self.book.theme_profiles if self.by_theme else self.book.topic_profiles
        return np.asarray(profiles.shares[self.artist])

    def subject_id(self, number: int) -> str:
        model = self.book.model
        return model.themes.ids[number] if self.by_theme else model.topic_id(number)

    def subject(self, number: int) -> Subject:
        model, songs = self.book.model, self.book.songs_of(self.artist)
        if self.by_theme:
            return lyrics.theme_subject(model, BY_ID[self.subject_id(number)], songs)
        return lyrics.topic_subject(model, number).within(
            self.book.alive & (model.songs.artists == self.artist)
        )

    def songs_button(self, number: int) -> Button:
        """Its label is the subject's name."""
        if not self.by_theme:
            return topic_button(self.turn, self.book, number, "artist_songs", artist=self.name)
        name = Known(BY_ID[self.subject_id(number)].names[self.turn.lang])
        return button(self.turn, "artist_songs", name, artist=self.name, about=name)


def compare_artists(turn: Turn, artist: str, other: str) -> Reply:
    if artist == other:
        raise Unanswerable("error", "lyrics.compare.same_artist", artist=artist)
    one, another = sides = _sides(turn, artist, other)
    shared, ones, anothers = lyrics.contrast(one.shares, another.shares, _EACH)
    groups = [(shared, sides), (ones, (one,)), (anothers, (another,))]
    lines, items, examples = [], [], Examples(turn)
    for numbers, owners in groups:
        group = [_item(turn, sides, owners, number, examples) for number in numbers]
        key = "lyrics.compare.both" if len(owners) == 2 else "lyrics.compare.more"
        names = turn.listed(turn.say("reading.quoted", words=item.label) for item in group)
        if group:
            lines.append(turn.say(key, artist=owners[0].name, subjects=names))
        elif len(owners) == 2:
            lines.append(turn.say("lyrics.compare.nothing_shared"))
        items += group
    if not items:
        raise Unanswerable("not_found", "lyrics.no_topics", artist=other if one.shares.any() else artist)
    if not ones and not anothers:
        lines.append(turn.say("lyrics.compare.no_difference"))
    title = turn.say("lyrics.compare.title", artist=artist, other=other)
    return Reply(
        title=title,
        lines=tuple(map(Line, lines)),
        items=tuple(items),
        chart=back_to_back(title, (artist, other), _charted(one, another, [*shared, *ones, *anothers])),
        notes=tuple(map(Line, _notes(turn, one, another))),
        buttons=tuple(
            button(turn, "artist_topics", turn.say("lyrics.about_artist", artist=name), artist=name)
            for name in (artist, other)
        ),
    )


def _sides(turn: Turn, artist: str, other: str) -> tuple[_Side, _Side]:
    """Each in their main language, unless the other's is one that they have a fair number of songs in."""
    firsts, seconds = artist_entries(turn, artist), artist_entries(turn, other)
    together = [
        (first, second)
        for first in firsts
        for second in seconds
        if first[0] is second[0] and min(first[0].artist_sizes[[first[1], second[1]]]) >= _FEW_SONGS
    ]
    first, second = together[0] if together else (firsts[0], seconds[0])
    by_theme = first[0] is not second[0]
    return _Side(turn, *first, by_theme), _Side(turn, *second, by_theme)


def _item(
    turn: Turn, sides: Sequence[_Side], owners: Sequence[_Side], number: int, examples: Examples
) -> Item:
    leads_to = max(sides, key=lambda side: side.shares[number]).songs_button(number)
    shares = (turn.say("lyrics.compare.share", artist=side.name, share=side.shares[number]) for side in sides)
    return Item(
        "topic",
        sides[0].subject_id(number),
        leads_to.label,
        rows(*(examples.of(side.book, side.subject(number), by_name=True) for side in owners)),
        " · ".join(shares),
        button=leads_to,
        facts={"shares": [round(float(side.shares[number]), 4) for side in sides]},
    )


def _charted(one: _Side, another: _Side, numbers: list[int]) -> dict[str, tuple[float, float]]:
    """Those subjects and each artist's leading ones, from the first's own to the second's."""
    leading = [int(k) for side in (one, another) for k in np.argsort(-side.shares)[:3] if side.shares[k]]
    ordered = sorted({*numbers, *leading}, key=lambda k: another.shares[k] - one.shares[k])
    return {one.songs_button(k).label: (float(one.shares[k]), float(another.shares[k])) for k in ordered}


def _notes(turn: Turn, one: _Side, another: _Side) -> list[str]:
    notes = [turn.say("lyrics.compare.by_theme")] if one.by_theme else []
    for side, opposite in ((one, another), (another, one)):
        model, size = side.book.model, side.book.artist_sizes[side.artist]
        own = lyrics.favourite_words(model, side.artist)
        if not side.by_theme:
            own = own - 2 * lyrics.favourite_words(model, opposite.artist)
        if words := lyrics.strongest_words(model, own):
            notes.append(turn.say("lyrics.compare.words", artist=side.name, words=turn.listed(words)))
        if size < _FEW_SONGS:
            notes.append(turn.say("lyrics.compare.few_songs", artist=side.name, count=size))
    return notes
