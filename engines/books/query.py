"""How alike books are in subject, wording, style and makers. The search engine adds likeness in meaning."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz, process

from engines.books.fitting import LONGEST_READ, manner
from engines.books.model import Facet, Mask, Shelf
from engines.books.sparse import Floats, Index, Vector, count
from engines.text import kana
from engines.text.analyser import analyse
from engines.text.folding import name_key
from engines.text.tokens import Token

Facets = dict[Facet, Floats]

STRIKING = 4.0  # standard deviations of shared wording, above which it is seldom chance

# By the facet that a member put first.
_WEIGHTS: dict[Facet | None, dict[Facet, float]] = {
    None: {Facet.WORDS: 1, Facet.THEME: 1, Facet.STYLE: 0.3, Facet.MAKERS: 0.3},
    Facet.WORDS: {Facet.WORDS: 15, Facet.THEME: 0.3},
    Facet.THEME: {Facet.THEME: 1.5},
    Facet.STYLE: {Facet.THEME: 0.1, Facet.STYLE: 4},
    Facet.MAKERS: {Facet.THEME: 0.3, Facet.MAKERS: 100},
}
_BETWEEN_BOOKS = 0.2  # two books share wording mostly through names and spelling, so much counts for little
_BY_AUTHOR = 1.1  # the weight of an author's mean score that each of the author's books gains
_UNSEEN_BOOKS = 3  # shrinks that mean where the books are few
_CROWD = 3  # so many striking books are a stock phrase, not one story
_STRIKING_GAIN = 10.0
_MOST_GAINED = 100.0
_SAME_WORDING = 0.5  # the cosine of two editions of a tale
_RETOLD = 0.1  # and of two that bear the same title
_SAME_TITLE = 85  # per cent of its letters
_SUBJECTS_WEIGHT = 4.0  # of their cosine, beside the meaning in standard deviations
_OPENING = 1000  # characters that show which script a text is in


def read(text: str, lang: str) -> list[Token]:
    return analyse(kana.respell(text[:LONGEST_READ]), lang)


def like_book(shelf: Shelf, row: int) -> Facets:
    """A score for each row on each facet that the book has: words and style in standard deviations."""

    def cosines(index: Index) -> Floats:
        return index.postings.total(index.queries.row(row))

    facets = {Facet.THEME: _SUBJECTS_WEIGHT * cosines(shelf.subjects)}
    if (wording := cosines(shelf.wording.index)).any():
        facets[Facet.WORDS] = _BETWEEN_BOOKS * np.arcsinh(_standard(wording, row))
    if shelf.styles.books[row].any():
        facets[Facet.STYLE] = _standard(shelf.styles.books @ shelf.styles.books[row], row)
    if (makers := cosines(shelf.makers)).any():
        facets[Facet.MAKERS] = makers
    return facets


def like_passage(shelf: Shelf, text: str) -> Facets:
    """The same for a text in the shelf's language, in any script. Its own book stands far above the rest."""
    tokens, marks = read(text, shelf.lang), shelf.styles.vocabulary
    shared = _standard(shelf.wording.shared(tokens, shelf.lang, not kana.is_in_kana(text[:_OPENING])))
    means = np.bincount(shelf.authors, shared) / (np.bincount(shelf.authors) + _UNSEEN_BOOKS)
    shared += _BY_AUTHOR * means[shelf.authors]
    style = shelf.styles.profile(count(marks, map(manner, tokens)).dense(len(marks)))
    return {Facet.WORDS: _favour_the_striking(shared), Facet.STYLE: _standard(shelf.styles.books @ style)}


def subjects_of(shelf: Shelf, book_id: int) -> list[str]:
    """The nouns that a book is about, the foremost first; none where it is not on the shelf."""
    if (row := int(shelf.rows_of(book_id))) < 0:
        return []
    terms, weights = shelf.subjects.queries.row(row)
    return [shelf.nouns[term] for term in terms[np.argsort(-weights)]]


def same_tale(shelf: Shelf, ids: Sequence[int], titles: Sequence[str]) -> Mask:
    """Book by book: which of a few books are editions of one tale."""
    rows, keys = shelf.rows_of(ids), [*map(name_key, titles)]
    queries = [shelf.wording.index.queries.row(max(row, 0)) for row in rows]
    runs = np.unique(np.concatenate([query.terms for query in queries]))
    vectors = np.array(
        [Vector(runs.searchsorted(terms), weights).dense(len(runs)) for terms, weights in queries]
    )
    vectors[rows < 0] = 0
    same_title = process.cdist(keys, keys, scorer=fuzz.ratio) >= _SAME_TITLE
    return np.asarray(vectors @ vectors.T >= np.where(same_title, _RETOLD, _SAME_WORDING))


def with_meaning(facets: Facets, meaning: Floats) -> Facets:
    """The search engine's scores, in the same order, join the theme."""
    return {**facets, Facet.THEME: facets.get(Facet.THEME, 0) + meaning}


def combined(facets: Facets, focus: Facet | None = None) -> Floats:
    """The weighted sum of one or more facets."""
    weights = _WEIGHTS[focus if focus in facets else None]
    return np.asarray(sum(weights.get(facet, 0) * scores for facet, scores in facets.items()), np.float32)


def _standard(values: Floats, own_row: int | None = None) -> Floats:
    """In standard deviations, so that facets add up. A book's match with itself would swamp the rest."""
    if own_row is not None:
        values[own_row] = 0
    values -= values.sum() / len(values)
    values /= np.sqrt(values @ values / len(values)) + 1e-9
    return values


def _favour_the_striking(scores: Floats) -> Floats:
    """A little shared wording is chance, and meaning should decide. A striking amount is the same story."""
    striking = np.flatnonzero(scores > STRIKING)
    bar = np.sort(scores[striking])[-_CROWD] if len(striking) >= _CROWD else STRIKING
    scores[striking] += np.clip(_STRIKING_GAIN * (scores[striking] - bar), 0, _MOST_GAINED)
    return scores
