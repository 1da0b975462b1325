"""Artists like an artist, each with what the two share that most artists lack."""

from collections.abc import Iterator, Sequence

import numpy as np

from bot.core.errors import Unanswerable
from bot.core.reply import Item, Line, Reply
from bot.features.lyrics.lookup import Artist, Scope, artist_entries, books_for, searched_scope
from bot.features.lyrics.quotes import Examples
from bot.features.lyrics.replies import HARDLY_ANY, button, echo, rows, within_limit
from bot.features.lyrics.searched import ranked_songs
from bot.features.lyrics.tones import marked_tones
from bot.library.lyrics import Songbook
from bot.turn import Turn
from engines import lyrics
from engines.arrays import Floats, Mask
from engines.lyrics import Neighbour
from engines.lyrics.settings import SHOWN
from engines.text.folding import fold
from engines.text.script import has_japanese
from engines.themes import THEMES, theme_named

_A_PAGE = 5  # each takes five lines of a phone; the paper's method shows its ten
_PRIOR_SONGS = 5  # an artist of few songs counts as nearly average for a description
_REPEATED = 0.6  # what remains of a shared theme's claim each time that the page has used it
_SHARED_WORDS = 4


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
        present, qualities = _without(book, exclude)
        if method == "paper" and book is own.book:
            found = lyrics.similar_artists_by_paper(book.model, own.number, present)
            unused = [
                turn.say("lyrics.not_steered", about=echo(term)) for term in (about, *qualities) if term
            ]
            notes = [turn.say("lyrics.by_paper"), *unused]
            reasons, size = _Reasons(turn, own), SHOWN
        else:
            wanted = searched_scope(turn, book, about) if about else None
            unwanted = [searched_scope(turn, book, term) for term in qualities]
            found = _nearest(own, book, present, wanted, unwanted)
            notes = [turn.say("lyrics.across_languages")] if book is not own.book else []
            notes += [turn.say("lyrics.shunned", artist=artist, terms=echo(term)) for term in qualities]
            if wanted and not wanted.has_matches:
                notes.append(turn.say("lyrics.not_steered", about=echo(about)))
            reasons, size = _Reasons(turn, own, wanted, unwanted), _A_PAGE
        if found:
            return _reply(turn, own, book, found, reasons, notes, size)
    raise Unanswerable("not_found", "lyrics.no_other_artist", artist=artist)


def _without(book: Songbook, exclude: Sequence[str]) -> tuple[Mask, list[str]]:
    """The artists who remain once those named are left out, and the terms that name nobody."""
    present, qualities = book.artist_sizes > 0, []
    for term in exclude:
        named = np.array([_names(fold(term), fold(name)) for name in book.model.songs.artist_names])
        if named.any() and not theme_named(term):
            present &= ~named
        else:
            qualities.append(term)
    return present, qualities


def _names(term: str, name: str) -> bool:
    return set(term.split()) <= set(name.split()) or (has_japanese(term) and len(term) > 1 and term in name)


def _nearest(
    own: Artist, book: Songbook, present: Mask, wanted: Scope | None, unwanted: Sequence[Scope]
) -> list[Neighbour]:
    pulls = [-_fit(scope) for scope in unwanted if scope.has_matches]
    pulls += [_fit(wanted)] if wanted and wanted.has_matches else []
    leaning = np.sum(pulls, axis=0) if pulls else None
    if book is own.book:
        return lyrics.similar_artists(book.model, own.number, present, leaning)
    themes = own.book.theme_profiles.leanings[own.number]
    return lyrics.similar_artists_across(themes, book.model, book.theme_profiles, present, leaning)


def _fit(scope: Scope) -> Floats:
    """How well each artist's songs fit a description, on average."""
    assert scope.found
    songs = scope.book.model.songs
    numbers = songs.find(scope.found.ids)
    known = (numbers >= 0) & scope.found.allowed
    totals = np.bincount(songs.artists[numbers[known]], scope.found.scores[known], len(songs.counts))
    return np.asarray(totals / (songs.counts + _PRIOR_SONGS))


def _reply(
    turn: Turn,
    own: Artist,
    book: Songbook,
    found: Sequence[Neighbour],
    reasons: "_Reasons",
    notes: Sequence[str],
    size: int,
) -> Reply:
    page, wanted = turn.page(found, size), reasons.wanted
    nearest = Artist(book, page.entries[0].artist).name
    comparing = turn.say("lyrics.compare_with", artist=nearest)
    key = "lyrics.similar_about" if wanted else "lyrics.similar"
    return Reply(
        title=turn.say(key, artist=own.name, about=echo(turn.args.get("about"))),
        items=within_limit(reasons.item(Artist(book, other), score) for other, score in page.entries),
        start=page.start,
        notes=tuple(map(Line, notes)),
        buttons=(
            *page.buttons,
            button(turn, "compare_artists", comparing, artist=own.name, other=nearest),
            button(turn, "artist_topics", artist=own.name),
        ),
        resolved=wanted.resolved if wanted else {},
    )


class _Reasons:
    """Words one page of neighbours, without giving every one of them the same reason."""

    def __init__(
        self, turn: Turn, own: Artist, wanted: Scope | None = None, unwanted: Sequence[Scope] = ()
    ) -> None:
        self._turn, self._own, self._examples = turn, own, Examples(turn)
        self.wanted = wanted if wanted and wanted.has_matches else None
        self._unwanted = [scope for scope in unwanted if scope.has_matches]
        self._freshness = np.ones(len(THEMES))
        for scope in unwanted:  # what a member wants less of is no reason to recommend anyone
            self._freshness[scope.leading_themes()] = 0

    def item(self, other: Artist, score: float) -> Item:
        turn, name, steered = self._turn, other.name, self._steered(other)
        why = rows(self._shared(other, with_lines=not steered), steered, *self._less_of(other))
        size = turn.say("lyrics.songs", count=len(other.songs))
        leads_to = button(turn, "artist_topics", name, artist=name)
        return Item("artist", name, name, why, size, round(score, 4), button=leads_to)

    def _shared(self, other: Artist, with_lines: bool) -> str:
        """A theme with a line by each, then tones and words."""
        turn, pair, model = self._turn, (other, self._own), other.book.model
        apart = [self._own.number, other.number] if other.book is self._own.book else []
        reasons = self._shared_theme(other, apart, with_lines)
        if not (self.wanted or self._unwanted) and (tones := marked_tones(turn, *pair)):
            reasons.append(turn.say("lyrics.shared_tones", tones=tones))
        if apart and (words := model.index.spell(lyrics.shared_words(model, *apart)[:_SHARED_WORDS])):
            reasons.append(turn.say("lyrics.shared_words", words=turn.listed(words)))
        return rows(*reasons) or turn.say("lyrics.little_shared")

    def _shared_theme(self, other: Artist, apart: Sequence[int], with_lines: bool) -> list[str]:
        """One in which each stands out, or else the two together do."""
        own, turn = self._own, self._turn
        usual = other.book.theme_profiles.usual(other.number, *apart)
        claims = np.minimum(
            *(one.book.theme_profiles.distinction(one.number, *apart) for one in (other, own))
        )
        if not claims.any():
            claims = (np.sqrt(other.theme_shares * own.theme_shares) - usual).clip(min=0)
        if not (claims := claims * self._freshness).any():
            return []
        theme = int(claims.argmax())
        self._freshness[theme] *= _REPEATED
        shares = turn.say(
            "lyrics.shared_theme" if usual[theme] < HARDLY_ANY else "lyrics.shared_rare_theme",
            theme=THEMES[theme].names[turn.lang],
            one=other.theme_shares[theme],
            other=own.theme_shares[theme],
            usual=usual[theme],
        )
        quoted = (other, own) if with_lines else ()
        return [
            shares,
            *(self._examples.first(one.book, one.theme_phrases(theme), by_name=True) for one in quoted),
        ]

    def _less_of(self, other: Artist) -> Iterator[str]:
        own = self._own
        for scope in self._unwanted if other.book is own.book else ():
            share, theirs = scope.artist_shares[[other.number, own.number]]
            if share < theirs:
                yield self._turn.say(
                    "lyrics.less_of", about=echo(scope.about), share=share, other=theirs, artist=own.name
                )

    def _steered(self, other: Artist) -> str:
        """A line of theirs that fits the description."""
        if self.wanted is None or (found := self.wanted.found) is None:
            return ""
        theirs = found.allowed & np.isin(found.ids, other.book.model.songs.ids[other.songs])
        phrases = self.wanted.best_phrases(ranked_songs(other.book, found, theirs))
        line = self._examples.first(other.book, phrases)
        return line and self._turn.say("lyrics.steered", about=echo(self._turn.args["about"]), line=line)
