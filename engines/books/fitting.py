"""Building a collection from books, and taking a few more into it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from engines.books.guide import fit_guide, joined, select
from engines.books.indexing import index_makers, index_sounds
from engines.books.model import Book, Collection, Mask, Shelf, Styles
from engines.books.notes import Encode
from engines.books.terms import Shares, Tallies, tabulate
from engines.text.analyser import analyse_corpus
from engines.text.folding import name_key
from engines.text.kana import respell
from engines.text.tokens import Corpus, Token
from engines.text.vocabulary import Vocabulary
from engines.vectors import document_frequencies, top_k, unit

Analyser = Callable[[Sequence[str], str], Corpus]  # texts and their language

LONGEST_READ = 20_000  # characters of a text that are analysed

_STYLE_MARKS = 96
_LEAST_SPREAD = 1e-3  # keeps a mark that every book uses alike from dividing by zero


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
    kept = select(collection.guide, ~np.isin(collection.guide.ids, added.ids))
    shelves = {
        lang: replace(shelf, ids=np.where(np.isin(shelf.ids, added.ids), -1, shelf.ids))
        for lang, shelf in collection.shelves.items()
    }
    return Collection(joined(kept, added), shelves)


def fit_shelf(books: Sequence[Book], analyse: Analyser = analyse_corpus) -> Shelf:
    """For one or more books of one language, whose rows are in the order given."""
    lang, texts = books[0].lang, read_books(books, analyse)
    runs, sounds = index_sounds(texts, lang)
    authors = [name_key(min(book.authors)) if book.authors else f" {row}" for row, book in enumerate(books)]
    return Shelf(
        ids=np.array([book.id for book in books], np.int64),
        lang=lang,
        runs=runs,
        sounds=sounds,
        styles=_styles(Tallies.of(texts), np.array([[bool(book.text)] for book in books])),
        makers=index_makers(count_makers(books)[1]),
        authors=np.unique(authors, return_inverse=True)[1].astype(np.int32),
    )


def read_books(books: Sequence[Book], analyse: Analyser) -> Corpus:
    """A summary stands in where there is no text."""
    return analyse([respell((book.text or book.summary)[:LONGEST_READ]) for book in books], books[0].lang)


def count_makers(books: Sequence[Book]) -> tuple[Vocabulary, csr_array]:
    return tabulate([[(name_key(name), 1.0) for name in book.makers] for book in books])


def manner(token: Token) -> Shares:
    """Particles, endings, punctuation and parts of speech: how a story is told."""
    return ((token.pos.name, 1.0),) if token.is_content else ((token.reading, 1.0),)


def _styles(tallies: Tallies, has_text: Mask) -> Styles:
    every_mark, sparse = tallies.count(manner)
    kept = np.sort(top_k(document_frequencies(sparse), _STYLE_MARKS))
    counts = sparse[:, kept].toarray()
    rates = unit(np.sqrt(counts))
    vocabulary = Vocabulary([every_mark.words[mark] for mark in kept])
    styles = Styles(vocabulary, rates.mean(axis=0), rates.std(axis=0) + _LEAST_SPREAD, counts)
    return replace(styles, books=np.where(has_text, styles.profile(counts), 0))
