"""Building a collection from books, and taking a few more into it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from engines.books.guide import fit_guide
from engines.books.model import Book, Collection, Shelf, Styles
from engines.books.notes import Encode
from engines.books.sparse import Index, Sparse, Vector, count_lists, count_texts
from engines.books.wording import fit_wording
from engines.text.analyser import analyse_corpus
from engines.text.folding import name_key
from engines.text.kana import respell
from engines.text.legible import spelling
from engines.text.tokens import Corpus, Pos, Token
from engines.text.vocabulary import Vocabulary
from engines.themes import THEMES
from engines.vectors import document_frequencies, idf, top_k, unit, unit_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Analyser = Callable[[Sequence[str], str], Corpus]  # texts and their language

LONGEST_READ = 20_000  # characters of a text that are analysed

_STYLE_MARKS = 96
_LEAST_SPREAD = 1e-3  # keeps a mark that every book uses alike from dividing by zero
_MAKER_RARITY_POWER = 1.5  # a rare illustrator says much more than a large publisher
_MOST_SUBJECTS = 12
_IN_THE_TITLE = 2.5  # times a noun's weight
_A_CREATURE = 1.8  # likewise
_CREATURES = ("animals", "cats", "dogs", "farm_animals", "horses", "birds", "insects", "ghosts")


def fit(
    books: Sequence[Book], analyse: Analyser = analyse_corpus, encode: Encode | None = None
) -> Collection:
    """A guide to all the books and a shelf for each language. `encode` sharpens the English content notes."""
    languages = dict.fromkeys(book.lang for book in books)
    shelves = {lang: fit_shelf([book for book in books if book.lang == lang], analyse) for lang in languages}
    return Collection(fit_guide(books, encode), shelves)


def fold(collection: Collection, books: Sequence[Book], encode: Encode | None = None) -> Collection:
    """With added or edited books in the guide. They are on no shelf until the next `fit`."""
    added = fit_guide(books, encode)
    kept = collection.guide[~np.isin(collection.guide.ids, added.ids)]
    shelves = {
        lang: replace(shelf, ids=np.where(np.isin(shelf.ids, added.ids), -1, shelf.ids))
        for lang, shelf in collection.shelves.items()
    }
    return Collection(kept + added, shelves)


def fit_shelf(books: Sequence[Book], analyse: Analyser = analyse_corpus) -> Shelf:
    """For one or more books of one language, whose rows are in the order given."""
    lang, texts = books[0].lang, read_books(books, analyse)
    nouns, subjects = _subjects(books, texts)
    counts = count_makers(books)
    rarity = idf(document_frequencies(counts), len(books)) ** _MAKER_RARITY_POWER
    makers = Sparse.of(unit_rows((counts * rarity).tocsr()))
    authors = [name_key(min(book.authors)) if book.authors else f" {row}" for row, book in enumerate(books)]
    return Shelf(
        ids=np.array([book.id for book in books], np.int64),
        lang=lang,
        wording=fit_wording(texts, lang),
        nouns=nouns,
        subjects=Index.of(subjects, subjects),
        styles=_styles(books, texts),
        makers=Index.of(makers, makers),
        authors=np.unique(authors, return_inverse=True)[1].astype(np.int32),
    )


def read_books(books: Sequence[Book], analyse: Analyser) -> Corpus:
    """A summary stands in where there is no text."""
    return analyse([respell((book.text or book.summary)[:LONGEST_READ]) for book in books], books[0].lang)


def count_makers(books: Sequence[Book]) -> csr_array:
    return count_lists([[*map(name_key, book.makers)] for book in books])[1]


def manner(token: Token) -> str:
    """Particles, endings, punctuation and parts of speech: how a story is told."""
    return token.pos.name if token.is_content else token.reading


def _noun(token: Token) -> str | None:
    return spelling(token) if token.pos is Pos.NOUN else None


def _subjects(books: Sequence[Book], texts: Corpus) -> tuple[list[str], Sparse]:
    """Who and what each book is about: the nouns that it repeats, above all its title's and its animals."""
    lang = books[0].lang
    nouns, matrix = count_texts(texts, _noun)
    creatures = [word for theme in THEMES if theme.id in _CREATURES for word in theme.words.get(lang, ())]
    worths = idf(document_frequencies(matrix), len(books))
    worths[nouns.encode(creatures)] *= _A_CREATURE
    titles, counts = analyse_corpus([respell(book.title) for book in books], lang), Sparse.of(matrix)
    rows = []
    for row in range(len(books)):
        terms, uses = counts.row(row)
        in_title = np.isin(terms, nouns.encode(map(_noun, titles.tokens(row))))
        weights = np.sqrt(uses) * worths[terms] * np.where(in_title, _IN_THE_TITLE, uses > 1)
        best = Vector(terms[weights > 0], weights[weights > 0]).strongest(_MOST_SUBJECTS)
        rows.append(Vector(best.terms, unit(best.weights)))
    subjects = Sparse.stack(rows, len(nouns))
    used, terms = np.unique(subjects.terms, return_inverse=True)
    return [nouns.words[term] for term in used], replace(subjects, terms=terms, width=len(used))


def _styles(books: Sequence[Book], texts: Corpus) -> Styles:
    every_mark, sparse = count_texts(texts, manner)
    kept = np.sort(top_k(document_frequencies(sparse), _STYLE_MARKS))
    counts = sparse[:, kept].toarray()
    rates = unit(np.sqrt(counts))
    vocabulary = Vocabulary([every_mark.words[mark] for mark in kept])
    styles = Styles(vocabulary, rates.mean(axis=0), rates.std(axis=0) + _LEAST_SPREAD, counts)
    has_text = np.array([[bool(book.text)] for book in books])
    return replace(styles, books=np.where(has_text, styles.profile(counts), 0))
