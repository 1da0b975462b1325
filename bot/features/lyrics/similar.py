"""Artists like an artist, each with what the two share that most artists lack."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bot.core.errors import Unanswerable
from bot.core.reply import Item, Line, Reply
from bot.features.lyrics.lookup import Scope, artist_entries, ranked_songs, searched_scope
from bot.features.lyrics.quotes import Examples
from bot.features.lyrics.replies import HARDLY_ANY, button, echo, rows, within_limit
from bot.library.lyrics import Songbook
from bot.turn import Turn
from engines import lyrics
from engines.lyrics import Neighbour
from engines.lyrics.bags import Floats
from engines.lyrics.settings import SHOWN
from engines.themes import BY_ID, theme_named

_PRIOR_SONGS = 5  # an artist of few songs counts as nearly average for a description
_REPEATED = 0.6  # what remains of a shared theme's claim each time that the page has used it


def similar_artists(turn: Turn, artist: str, about: str | None = None, method: str = "default") -> Reply:
    for book, number in artist_entries(turn, artist):
        present = book.artist_sizes > 0
        steering = _steering(turn, book, about) if about and method != "paper" else None
        if method == "paper":
            found = lyrics.similar_artists_by_paper(book.model, number, present)
        else:
            found = lyrics.similar_artists(book.model, number, present, _leaning(steering))
        if found:
            return _reply(turn, Scope(book, number), found, steering, method)
    raise Unanswerable("not_found", "lyrics.no_other_artist", artist=artist)


def _steering(turn: Turn, book: Songbook, about: str) -> Scope:
    """Said of an artist, "dark" or 明るい is a mood, so the mood's own name is searched for."""
    theme, _ = theme_named(about) or (None, "")
    sought = theme.names.get(book.model.lang, about) if theme and theme.kind == "mood" else about
    return replace(searched_scope(turn, book, sought), about=about)


def _leaning(steering: Scope | None) -> Floats | None:
    """How well each artist's songs fit the description, on average; None where nothing fits it."""
    if steering is None or steering.found is None or steering.found.verdict == "none":
        return None
    songs, found = steering.book.model.songs, steering.found
    numbers = songs.find(found.ids)
    known = (numbers >= 0) & found.allowed
    totals = np.bincount(songs.artists[numbers[known]], found.scores[known], len(songs.counts))
    return np.asarray(totals / (songs.counts + _PRIOR_SONGS))


def _reply(turn: Turn, own: Scope, found: Sequence[Neighbour], steering: Scope | None, method: str) -> Reply:
    assert own.artist is not None
    name, page = own.book.model.songs.artist_names[own.artist], turn.page(found, SHOWN)
    steered = steering if _leaning(steering) is not None else None
    reasons = _Reasons(turn, own.book, own.artist, steered)
    notes = [turn.say("lyrics.by_paper")] if method == "paper" else []
    unmet = [turn.say("lyrics.not_steered", about=echo(turn.args["about"]))] if "about" in turn.args else []
    nearest = own.book.model.songs.artist_names[page.entries[0].artist]
    return Reply(
        title=turn.say(
            "lyrics.similar_about" if steered else "lyrics.similar",
            artist=name,
            about=echo(steered and steered.about),
        ),
        lines=() if steered else tuple(map(Line, unmet)),
        items=within_limit(map(reasons.item, page.entries)),
        start=page.start,
        notes=tuple(map(Line, notes)),
        buttons=(
            *page.buttons,
            button(
                turn,
                "compare_artists",
                turn.say("lyrics.compare_with", artist=nearest),
                artist=name,
                other=nearest,
            ),
            button(turn, "artist_topics", artist=name),
        ),
        resolved=steering.resolved if steering else {},
    )


class _Reasons:
    """Words one page of neighbours, without giving every one of them the same reason."""

    def __init__(self, turn: Turn, book: Songbook, artist: int, steering: Scope | None) -> None:
        self._turn, self._book, self._artist, self._steering = turn, book, artist, steering
        self._examples = Examples(turn)
        self._freshness = np.ones(len(book.model.themes.ids))
        self._favourites = lyrics.favourite_words(book.model, artist)

    def item(self, other: Neighbour) -> Item:
        turn, book = self._turn, self._book
        name = book.model.songs.artist_names[other.artist]
        details = [turn.say("lyrics.songs", count=book.artist_sizes[other.artist])]
        if not book.model.songs.popular[other.artist]:
            details.append(turn.say("lyrics.lesser_known"))
        steered = self._steered(other.artist)
        why = rows(self._shared(other.artist, with_lines=not steered), steered)
        leads_to = button(turn, "artist_topics", name, artist=name)
        return Item("artist", name, name, why, turn.listed(details), round(other.score, 4), button=leads_to)

    def _shared(self, other: int, with_lines: bool) -> str:
        """A theme, or failing that a word, with a line by each."""
        turn, book, model = self._turn, self._book, self._book.model
        pair = (other, self._artist)
        common = np.minimum(self._favourites, lyrics.favourite_words(model, other))
        words = turn.listed(lyrics.strongest_words(model, common, 4))
        shared_words = words and turn.say("lyrics.shared_words", words=words)
        claims = book.theme_profiles.in_common(*pair) * self._freshness
        if claims.any():
            number = int(claims.argmax())
            self._freshness[number] *= _REPEATED
            theme = BY_ID[model.themes.ids[number]]
            opening, closing = self._shares(theme.names[turn.lang], number, pair), shared_words
            subjects = [lyrics.theme_subject(model, theme, book.songs_of(artist)) for artist in pair]
        elif words:
            opening, closing = shared_words, ""
            subjects = [lyrics.word_subject(model, int(common.argmax()), book.songs_of(one)) for one in pair]
        else:
            return turn.say("lyrics.little_shared")
        lines = [self._examples.of(book, subject, by_name=True) for subject in subjects if with_lines]
        return rows(opening, *lines, closing)

    def _shares(self, theme: str, number: int, pair: tuple[int, int]) -> str:
        profiles = self._book.theme_profiles
        usual, (one, other) = profiles.usual(*pair), profiles.shares[pair, number]
        if usual is None or usual[number] < HARDLY_ANY:
            key = "lyrics.shared_theme" if usual is None else "lyrics.shared_own_theme"
            return self._turn.say(key, theme=theme, one=one, other=other)
        return self._turn.say(
            "lyrics.shared_rare_theme", theme=theme, one=one, other=other, usual=usual[number]
        )

    def _steered(self, other: int) -> str:
        """A line of theirs that fits the description."""
        steering, book = self._steering, self._book
        if steering is None or steering.subject is None or steering.found is None:
            return ""
        theirs = np.isin(steering.found.ids, book.model.songs.ids[book.songs_of(other)])
        subject = replace(steering.subject, songs=ranked_songs(book, steering.found, theirs))
        line = self._examples.of(book, subject)
        return line and self._turn.say("lyrics.steered", about=echo(steering.about), line=line)
