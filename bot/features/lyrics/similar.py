"""Artists like an artist, each with what the two share that most artists lack."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bot.core.errors import Unanswerable
from bot.core.reply import Item, Line, Reply
from bot.features.lyrics.lookup import Artist, Scope, artist_entries, books_for, searched_scope
from bot.features.lyrics.quotes import Examples
from bot.features.lyrics.replies import HARDLY_ANY, button, echo, rows, within_limit
from bot.features.lyrics.searched import ranked_songs
from bot.library.lyrics import Songbook
from bot.turn import Turn
from engines import lyrics
from engines.lyrics import Neighbour
from engines.lyrics.bags import Floats, Mask
from engines.lyrics.settings import SHOWN
from engines.text.folding import fold
from engines.text.script import has_japanese
from engines.themes import BY_ID, theme_named

_A_PAGE = 5  # each takes five lines of a phone; the paper's method shows its ten
_PRIOR_SONGS = 5  # an artist of few songs counts as nearly average for a description
_DARK = {"melancholy", "sorrow", "despair", "pain", "death", "grief", "fear", "eerie", "ghosts"}
_REPEATED = 0.6  # what remains of a shared theme's claim each time that the page has used it


def similar_artists(
    turn: Turn,
    artist: str,
    about: str | None = None,
    exclude: Sequence[str] = (),
    lang: str | None = None,
    method: str = "default",
) -> Reply:
    for own in artist_entries(turn, artist, lang):
        book = books_for(turn, lang=lang)[0] if lang else own.book
        by_paper = method == "paper" and book is own.book
        steering = searched_scope(turn, book, about) if about and not by_paper else None
        present, qualities = _without(book, exclude)
        towards = _leaning(steering) if steering else None
        away = [_leaning(searched_scope(turn, book, term)) for term in (() if by_paper else qualities)]
        pulls = [
            pull
            for pull in (towards, *(None if push is None else -push for push in away))
            if pull is not None
        ]
        leaning = np.sum(pulls, axis=0) if pulls else None
        if by_paper:
            found = lyrics.similar_artists_by_paper(book.model, own.number, present)
        elif book is own.book:
            found = lyrics.similar_artists(book.model, own.number, present, leaning)
        else:
            themes = own.book.theme_profiles.leanings[own.number]
            found = lyrics.similar_artists_across(themes, book.model, book.theme_profiles, leaning)
            found = [other for other in found if present[other.artist]]
        if found:
            return _reply(turn, own, book, found, None if towards is None else steering, by_paper)
    raise Unanswerable("not_found", "lyrics.no_other_artist", artist=artist)


def _without(book: Songbook, exclude: Sequence[str]) -> tuple[Mask, list[str]]:
    """The artists who remain once those named are left out, and the terms that name nobody."""
    present, qualities = book.artist_sizes > 0, []
    for term in exclude:
        parts = set(fold(term).split())
        named = np.array(
            [
                parts <= set(fold(name).split())
                or (has_japanese(term) and len(term) > 1 and fold(term) in fold(name))
                for name in book.model.songs.artist_names
            ]
        )
        if named.any() and not theme_named(term):
            present &= ~named
        else:
            qualities.append(term)
    return present, qualities


def _leaning(steering: Scope) -> Floats | None:
    """How well each artist's songs fit the description, on average; None where nothing fits it."""
    songs, found = steering.book.model.songs, steering.found
    if found is None or found.verdict == "none":
        return None
    numbers = songs.find(found.ids)
    known = (numbers >= 0) & found.allowed
    totals = np.bincount(songs.artists[numbers[known]], found.scores[known], len(songs.counts))
    return np.asarray(totals / (songs.counts + _PRIOR_SONGS))


def _reply(
    turn: Turn,
    own: Artist,
    book: Songbook,
    found: Sequence[Neighbour],
    steering: Scope | None,
    by_paper: bool,
) -> Reply:
    page, reasons = turn.page(found, SHOWN if by_paper else _A_PAGE), _Reasons(turn, own, steering)
    about, nearest = echo(turn.args.get("about")), Artist(book, page.entries[0].artist).name
    notes = [turn.say("lyrics.by_paper")] if by_paper else []
    if qualities := _without(book, turn.args.get("exclude", ()))[1]:
        notes.append(
            turn.say(
                "lyrics.not_shunned" if by_paper else "lyrics.shunned",
                artist=own.name,
                terms=echo(turn.listed(qualities)),
            )
        )
    if book is not own.book:
        notes.append(turn.say("lyrics.across_languages"))
    comparing = turn.say("lyrics.compare_with", artist=nearest)
    return Reply(
        title=turn.say(
            "lyrics.similar_about" if steering else "lyrics.similar", artist=own.name, about=about
        ),
        lines=(Line(turn.say("lyrics.not_steered", about=about)),) if about and not steering else (),
        items=within_limit(reasons.item(Artist(book, other), score) for other, score in page.entries),
        start=page.start,
        notes=tuple(map(Line, notes)),
        buttons=(
            *page.buttons,
            button(turn, "compare_artists", comparing, artist=own.name, other=nearest),
            button(turn, "artist_topics", artist=own.name),
        ),
        resolved=steering.resolved if steering else {},
    )


class _Reasons:
    """Words one page of neighbours, without giving every one of them the same reason."""

    def __init__(self, turn: Turn, own: Artist, steering: Scope | None) -> None:
        self._turn, self._own, self._steering = turn, own, steering
        self._examples = Examples(turn)
        # What a member wants less of is no reason to recommend anyone.
        shunned = [named[0] for term in turn.args.get("exclude", ()) if (named := theme_named(term))]
        ruled_out = {theme.id for theme in shunned} | (
            _DARK if any(theme.id in _DARK for theme in shunned) else set()
        )
        self._freshness = np.array([theme not in ruled_out for theme in own.book.model.themes.ids], float)

    def item(self, other: Artist, score: float) -> Item:
        turn, name = self._turn, other.name
        steered = self._steered(other)
        why = rows(self._shared(other, with_lines=not steered), steered)
        leads_to = button(turn, "artist_topics", name, artist=name)
        return Item(
            "artist",
            name,
            name,
            why,
            turn.say("lyrics.songs", count=len(other.songs)),
            round(score, 4),
            button=leads_to,
        )

    def _shared(self, other: Artist, with_lines: bool) -> str:
        """A theme, or failing that a word, with a line by each."""
        turn, own, model = self._turn, self._own, other.book.model
        pair = (other, own)
        apart = [own.number, other.number] if other.book is own.book else []
        common = np.zeros(1)
        if apart:
            common = np.minimum(*(lyrics.favourite_words(model, number) for number in apart))
        words = turn.listed(lyrics.strongest_words(model, common, 4))
        shared_words = words and turn.say("lyrics.shared_words", words=words)
        claims = np.minimum(*(one.book.theme_profiles.distinction(one.number, *apart) for one in pair))
        if (claims := claims * self._freshness).any():
            number = int(claims.argmax())
            self._freshness[number] *= _REPEATED
            theme = BY_ID[model.themes.ids[number]]
            opening, closing = self._shares(other, number, apart), shared_words
            subjects = [lyrics.theme_subject(one.book.model, theme, one.songs) for one in pair]
        elif words:
            opening, closing = shared_words, ""
            subjects = [lyrics.word_subject(model, int(common.argmax()), one.songs) for one in pair]
        else:
            return turn.say("lyrics.little_shared")
        examples = zip(pair, subjects, strict=True) if with_lines else ()
        return rows(
            opening,
            *(self._examples.of(one.book, subject, by_name=True) for one, subject in examples),
            closing,
        )

    def _shares(self, other: Artist, number: int, apart: Sequence[int]) -> str:
        theme = BY_ID[other.book.model.themes.ids[number]].names[self._turn.lang]
        one, another = (each.book.theme_profiles.shares[each.number, number] for each in (other, self._own))
        usual = other.book.theme_profiles.usual(other.number, *apart)
        if usual is None or usual[number] < HARDLY_ANY:
            key = "lyrics.shared_theme" if usual is None else "lyrics.shared_own_theme"
            return self._turn.say(key, theme=theme, one=one, other=another)
        return self._turn.say(
            "lyrics.shared_rare_theme", theme=theme, one=one, other=another, usual=usual[number]
        )

    def _steered(self, other: Artist) -> str:
        """A line of theirs that fits the description."""
        steering = self._steering
        if steering is None or steering.subject is None or steering.found is None:
            return ""
        theirs = np.isin(steering.found.ids, other.book.model.songs.ids[other.songs])
        subject = replace(steering.subject, songs=ranked_songs(other.book, steering.found, theirs))
        line = self._examples.of(other.book, subject)
        return line and self._turn.say("lyrics.steered", about=echo(self._turn.args["about"]), line=line)
