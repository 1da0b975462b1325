"""Building a shelf from analysed texts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from engines.books import level, terms
from engines.books.editions import find_editions
from engines.books.indexing import idf, index_counts, index_sounds
from engines.books.model import LONGEST_READ, Book, Shelf, Styles, Subjects, Themes, name_key
from engines.books.sparse import (
    Floats,
    damped,
    holders,
    largest,
    unit,
    unit_rows,
)
from engines.books.terms import Tallies, Vocabulary
from engines.text.tokens import Corpus

# The analyser cuts these down to a stem that nobody says alone.
_WHOLE_WORDS = {
    "婆": "おばあさん",
    "爺": "おじいさん",
    "母": "お母さん",
    "父": "お父さん",
    "姉": "お姉さん",
    "兄": "お兄さん",
}
_HEADING_WEIGHT = 3
_DIMENSIONS, _STYLE_MARKS = 96, 96
_MOST_SUBJECTS, _BOOKS_FOR_AXES = 30_000, 10_000


def fit_shelf(books: Sequence[Book], texts: Corpus, headings: Corpus, lang: str, seed: int = 0) -> Shelf:
    """Books come in order of id. A heading is what else describes one: its title, summary and tags."""
    told = Tallies.of(texts)
    about = told.plus(Tallies.of(headings), _HEADING_WEIGHT)
    vocabulary, counts = about.count(terms.words)
    words = index_counts(counts)
    runs, sounds = index_sounds(texts, lang)
    minutes, ages = _levels(books, told)
    authors = [name_key(min(book.authors)) if book.authors else f" {book.id}" for book in books]
    return Shelf(
        lang=lang,
        ids=np.array([book.id for book in books], np.int64),
        runs=runs,
        sounds=sounds,
        vocabulary=vocabulary,
        spellings=_spellings(about, vocabulary),
        words=words,
        themes=_themes(about),
        subjects=_subjects(about, seed),
        styles=_styles(told),
        makers=index_counts(count_makers(books)[1]),
        authors=np.unique(authors, return_inverse=True)[1].astype(np.int32),
        editions=find_editions(books, words.signatures),
        is_picture_book=np.array([book.is_picture_book for book in books], bool),
        minutes=minutes,
        ages=ages,
    )


def count_makers(books: Sequence[Book]) -> tuple[Vocabulary, csr_array]:
    return terms.tabulate([[(name_key(name), 1.0) for name in book.makers] for book in books])


def _spellings(tallies: Tallies, vocabulary: Vocabulary) -> list[str]:
    """The commonest spelling of each word, or nothing where it would make a poor reason."""
    uses = tallies.counts.sum(axis=0)
    spellings = [""] * len(vocabulary.terms)
    for _, token in sorted(zip(uses.tolist(), tallies.types, strict=True)):
        if token.is_content and token.lemma in vocabulary.numbers:
            shown = token.base if terms.is_worth_showing(token) else ""
            spellings[vocabulary.numbers[token.lemma]] = _WHOLE_WORDS.get(token.lemma, shown)
    return spellings


def _themes(tallies: Tallies) -> Themes:
    vocabulary, sparse = tallies.count(terms.themes)
    counts = sparse.toarray()
    themes = Themes(vocabulary, counts.sum(axis=0) / max(counts.sum(), 1), counts)
    return replace(themes, books=themes.profile(counts))


def _commonest(
    vocabulary: Vocabulary, counts: csr_array, most: int, fewest_books: int
) -> tuple[Vocabulary, csr_array]:
    held = holders(counts)
    kept = np.sort(largest(held.astype(np.float32), min(most, int((held >= fewest_books).sum()))))
    return Vocabulary([vocabulary.terms[term] for term in kept]), counts[:, kept]


def _subjects(tallies: Tallies, seed: int) -> Subjects:
    vocabulary, counts = _commonest(*tallies.count(terms.subjects), _MOST_SUBJECTS, 2)
    books = counts.shape[0]
    rarity = idf(holders(counts), books)
    counts.data = damped(counts.data)
    dimensions = min(_DIMENSIONS, min(counts.shape) // 4)
    axes = np.zeros((len(rarity), 0), np.float32)
    if dimensions:
        from sklearn.utils.extmath import randomized_svd

        some = unit_rows(csr_array(counts[:: books // _BOOKS_FOR_AXES + 1] * rarity))
        axes = np.ascontiguousarray(
            randomized_svd(some, dimensions, random_state=seed)[2].T * rarity[:, None]
        )
    places = unit(counts @ axes)
    centre = places.mean(axis=0)
    return Subjects(vocabulary, axes, centre, unit(places - centre) * places.any(axis=1, keepdims=True))


def _styles(tallies: Tallies) -> Styles:
    vocabulary, sparse = _commonest(*tallies.count(terms.manner), _STYLE_MARKS, 1)
    counts = sparse.toarray()
    rates = unit(np.sqrt(counts))
    styles = Styles(vocabulary, rates.mean(axis=0), rates.std(axis=0) + 1e-3, counts)
    return replace(styles, books=styles.profile(counts))


def _levels(books: Sequence[Book], tallies: Tallies) -> tuple[Floats, Floats]:
    # A summary says nothing of either, and a very long text was read only in part.
    scales = [max(book.length / LONGEST_READ, 1) if book.length else np.nan for book in books]
    minutes, sentences = tallies.count_in(level.MEASURES, level.measures).toarray().T * np.array(
        scales, np.float32
    )
    estimates = level.estimate_ages(minutes, sentences)
    if any(book.is_picture_book for book in books):
        is_story = [not book.is_picture_book for book in books]
        estimates[is_story] = np.maximum(estimates[is_story], level.YOUNGEST_WITHOUT_PICTURES)
    given = np.array([book.age for book in books], np.float32)
    return minutes.copy(), np.where(np.isnan(given), estimates, given)
