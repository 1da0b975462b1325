"""The default method: every book is scored exactly on each facet, and the best are chosen for variety."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.books.model import Facet, Shelf
from engines.books.query import Query
from engines.books.sparse import Floats, dot, largest, row_of

Mask = NDArray[np.bool_]

_WEIGHTS: dict[Facet | None, dict[Facet, float]] = {
    None: {Facet.WORDS: 1, Facet.THEME: 1, Facet.STYLE: 0.3, Facet.MAKERS: 0.3},
    Facet.WORDS: {Facet.WORDS: 1, Facet.THEME: 0.1},
    Facet.THEME: {Facet.WORDS: 0.05, Facet.THEME: 1},
    Facet.STYLE: {Facet.WORDS: 0.01, Facet.THEME: 0.03, Facet.STYLE: 1},
    Facet.MAKERS: {Facet.WORDS: 0.05, Facet.THEME: 0.1, Facet.MAKERS: 100},
}
_WORDS_BESIDE_SOUNDS, _SUBJECTS_BESIDE_THEMES = 0.5, 0.35
_BOOK_SOUNDS, _BOOK_WORDS = 0.4, 0.7
_DESCRIBED = 10
_BY_AUTHOR, _UNSEEN_BOOKS = 0.7, 3
_STRIKING, _CROWD, _STRIKING_GAIN, _MOST_GAINED = 4.0, 3, 10.0, 100.0
_PICTURE_BOOKS_FIRST, _PICTURE_BOOKS_LIKED = 1000.0, 2.0
_PICTURE_BOOK_SHARE = 0.3
_OUTGROWN_AFTER, _OUTGROWN_COST = 2, 0.7  # years, and standard deviations a year
_GROUP, _BY_ONE_AUTHOR = 5, 2
_CLEAR_THEME, _LIKE_STYLE = 0.03, 0.35
_NAMED_THEME = 0.15
_MOST_WORDS, _MOST_THEMES = 4, 2


@dataclass(frozen=True)
class Wishes:
    focus: Facet | None = None
    age: int | None = None
    max_minutes: float | None = None
    picture_books_only: bool = False
    read: tuple[int, ...] = ()  # rows

    def allowed(self, shelf: Shelf, alive: Mask) -> Mask:
        """A book of unknown age or length fails a filter on it."""
        allowed = alive & shelf.is_picture_book if self.picture_books_only else alive.copy()
        if self.age is not None:
            allowed &= shelf.ages <= self.age
        if self.max_minutes is not None:
            allowed &= shelf.minutes <= self.max_minutes
        allowed[list(self.read)] = False
        return allowed


class Ranking(NamedTuple):
    rows: list[int]
    facets: list[Facet]  # those that were compared


class Likeness(NamedTuple):
    words: list[str]
    themes: list[str]
    style: bool


def _standard(values: Floats, own_row: int | None) -> Floats:
    """In standard deviations, so that features add up. A book's match with itself would swamp the rest."""
    if own_row is not None:
        values[own_row] = 0
    values -= values.sum() / len(values)
    values /= np.sqrt(values @ values / len(values)) + 1e-9
    return values


def _wording(shelf: Shelf, query: Query) -> Floats:
    words = _standard(dot(shelf.words.postings, query.words), query.row)
    if query.is_description:
        # A rare word stands out by any number of deviations, so the best match sets the scale.
        return words * np.float32(_DESCRIBED / (words.max() + 1e-9) * query.trust)
    scores = _standard(dot(shelf.sounds.postings, query.sounds), query.row)
    if query.row is not None:
        # Other books share a book's sounds mostly through names and spelling.
        return _BOOK_SOUNDS * scores + _BOOK_WORDS * words
    scores += _BY_AUTHOR * _by_author(shelf, scores)
    _favour_the_striking(scores)
    return scores + np.float32(_WORDS_BESIDE_SOUNDS * query.trust) * words


def _by_author(shelf: Shelf, scores: Floats) -> Floats:
    """The mean over each book's author, shrunk where the books are few. It steadies a short passage."""
    means = np.bincount(shelf.authors, scores) / (np.bincount(shelf.authors) + _UNSEEN_BOOKS)
    return means.astype(np.float32)[shelf.authors]


def _favour_the_striking(scores: Floats) -> None:
    """A little shared wording is chance, and the theme should decide. A striking amount is the same story."""
    striking = np.flatnonzero(scores > _STRIKING)
    bar = np.sort(scores[striking])[-_CROWD] if len(striking) >= _CROWD else _STRIKING
    scores[striking] += np.clip(_STRIKING_GAIN * (scores[striking] - bar), 0, _MOST_GAINED)


def _theme(shelf: Shelf, query: Query) -> Floats:
    scores = _standard(shelf.themes.books @ query.themes, query.row)
    if query.subjects is not None:
        scores += _SUBJECTS_BESIDE_THEMES * _standard(shelf.subjects.books @ query.subjects, query.row)
    return scores if query.is_description else scores * np.float32(query.trust)


def facet_scores(shelf: Shelf, query: Query) -> dict[Facet, Floats]:
    scores = {}
    # Any string at all shares a few runs of letters, so sounds alone are no match.
    if len(query.words.terms):
        scores[Facet.WORDS] = _wording(shelf, query)
    if query.themes.any() or (query.subjects is not None and query.subjects.any()):
        scores[Facet.THEME] = _theme(shelf, query)
    if scores and query.style is not None:
        scores[Facet.STYLE] = _standard(shelf.styles.books @ query.style, query.row)
    if len(query.makers.terms):
        scores[Facet.MAKERS] = dot(shelf.makers.postings, query.makers)
    return scores


def combined(facets: dict[Facet, Floats], focus: Facet | None = None) -> Floats:
    weights = _WEIGHTS[focus if focus in facets else None]
    return np.asarray(sum(weights[facet] * scores for facet, scores in facets.items() if facet in weights))


def rank(shelf: Shelf, query: Query, wishes: Wishes, alive: Mask, count: int) -> Ranking:
    facets = facet_scores(shelf, query)
    if not facets:
        return Ranking([], [])
    scores = combined(facets, wishes.focus)
    allowed = wishes.allowed(shelf, alive) & _relevant(shelf, query)
    by_makers = wishes.focus is Facet.MAKERS and Facet.MAKERS in facets
    if by_makers:
        allowed &= facets[Facet.MAKERS] > 0
    if wishes.age is not None:
        scores -= _OUTGROWN_COST * np.fmax(wishes.age - _OUTGROWN_AFTER - shelf.ages, 0)
    if not shelf.is_picture_book.all():
        _favour_picture_books(shelf, query, scores, facets.get(Facet.STYLE))
    scores[~allowed] = -np.inf
    for row in wishes.read if query.row is None else (query.row, *wishes.read):
        _strike_tale(shelf, scores, row)
    return Ranking(_varied(shelf, scores, count, _GROUP if by_makers else _BY_ONE_AUTHOR), list(facets))


def _favour_picture_books(shelf: Shelf, query: Query, scores: Floats, styles: Floats | None) -> None:
    is_picture_book = shelf.is_picture_book
    like = int(scores.argmax()) if query.row is None else query.row
    if query.is_description:
        scores[is_picture_book] += _PICTURE_BOOKS_LIKED
    elif is_picture_book[like]:
        scores[is_picture_book] += _PICTURE_BOOKS_FIRST
    elif query.row is None and styles is not None and _is_told_like_a_picture_book(shelf, styles):
        # Style is only a hint, so the best match keeps its place.
        scores[is_picture_book] += _PICTURE_BOOKS_FIRST
        scores[like] += _PICTURE_BOOKS_FIRST


def _is_told_like_a_picture_book(shelf: Shelf, styles: Floats) -> bool:
    share = shelf.is_picture_book[largest(styles, _GROUP)].mean()
    return bool(share > max(_PICTURE_BOOK_SHARE, shelf.is_picture_book.mean()))


def _relevant(shelf: Shelf, query: Query) -> Mask:
    """Every book is somewhat like a text, but a description is either met or not."""
    if not query.is_description:
        return np.ones(len(shelf.ids), bool)
    return (dot(shelf.words.postings, query.words) > 0) | (shelf.themes.books @ query.themes >= _NAMED_THEME)


def _strike_tale(shelf: Shelf, scores: Floats, row: int) -> None:
    scores[row] = scores[row_of(shelf.editions, row).terms] = -np.inf


def _varied(shelf: Shelf, scores: Floats, count: int, by_one_author: int) -> list[int]:
    """One edition of a tale, and few books by one author in each group, while there are others to offer."""
    rows: list[int] = []
    while len(rows) < count and scores[row := int(scores.argmax())] > -np.inf:
        authors = shelf.authors[rows[len(rows) - len(rows) % _GROUP :]].tolist()
        if authors.count(shelf.authors[row]) >= by_one_author:
            full = [author for author in set(authors) if authors.count(author) >= by_one_author]
            others = np.where(np.isin(shelf.authors, full), -np.inf, scores)
            if others.max() > scores[row] - _PICTURE_BOOKS_FIRST / 2:
                row = int(others.argmax())
        rows.append(row)
        _strike_tale(shelf, scores, row)
    return rows


def explain(shelf: Shelf, query: Query, rows: list[int]) -> list[Likeness]:
    reasons = []
    for row, shared in zip(rows, shelf.words.shared(query.words, rows), strict=True):
        words = list(dict.fromkeys(filter(None, map(shelf.spellings.__getitem__, shared))))
        common = shelf.themes.books[row] * query.themes
        clear = common >= max(_CLEAR_THEME, common.max(initial=0) / 4)
        themes = [shelf.themes.vocabulary.terms[t] for t in largest(common, _MOST_THEMES) if clear[t]]
        style = query.style is not None and bool(shelf.styles.books[row] @ query.style >= _LIKE_STYLE)
        reasons.append(Likeness(words[:_MOST_WORDS], themes, style))
    return reasons
