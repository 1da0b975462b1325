"""Building a shelf from analysed texts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from engines.books import level, terms
from engines.books.editions import find_editions
from engines.books.model import LONGEST_READ, Book, Shelf, Styles, Subjects, Themes, name_key
from engines.books.sounds import HASHES, count_runs, sound_of
from engines.books.sparse import (
    Floats,
    Index,
    Ints,
    Vector,
    as_query,
    damped,
    holders,
    largest,
    row_of,
    stack,
    unit,
    unit_rows,
)
from engines.books.terms import Tallies, Vocabulary
from engines.text.tokens import Corpus

_RARITY_POWER = 1.5
_QUERY_WORDS, _QUERY_RUNS = 200, 300
_POSTINGS, _FEWEST_KEPT = 16_000_000, 200  # beyond the first, each book keeps only its most telling terms
_SIGNATURES, _SHORTEST_SIGNATURE = 5_000_000, 100
_HEADING_WEIGHT = 3
_DIMENSIONS, _STYLE_MARKS = 96, 96
_MOST_SUBJECTS, _BOOKS_FOR_AXES = 30_000, 10_000


def fit_shelf(books: Sequence[Book], texts: Corpus, headings: Corpus, lang: str, seed: int = 0) -> Shelf:
    """Books come in order of id. A heading is what else describes one: its title, summary and tags."""
    told = Tallies.of(texts)
    about = told.plus(Tallies.of(headings), _HEADING_WEIGHT)
    vocabulary, counts = about.count(terms.words)
    words = _index(counts, _QUERY_WORDS)
    runs, sounds = _sounds(texts, lang)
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
        makers=_index(count_makers(books)[1], _QUERY_WORDS),
        authors=np.unique(authors, return_inverse=True)[1].astype(np.int32),
        editions=find_editions(books, words.signatures),
        is_picture_book=np.array([book.is_picture_book for book in books], bool),
        minutes=minutes,
        ages=ages,
    )


def count_makers(books: Sequence[Book]) -> tuple[Vocabulary, csr_array]:
    return terms.tabulate([[(name_key(name), 1.0) for name in book.makers] for book in books])


def _rarity(held: Ints, books: int) -> Floats:
    rarity: Floats = np.log((books + 1) / (held + 0.5)).astype(np.float32)
    return rarity


def _entry(counts: Vector, rarity: Floats, books: int, query_size: int) -> tuple[Vector, Vector]:
    """A book's postings, and its signature."""
    weights = unit(damped(counts.weights))
    kept = np.sort(largest(weights * rarity[counts.terms], max(_POSTINGS // books, _FEWEST_KEPT)))
    signature = as_query(counts, rarity, min(query_size, max(_SIGNATURES // books, _SHORTEST_SIGNATURE)))
    return Vector(counts.terms[kept], weights[kept]), signature


def _assembled(entries: list[tuple[Vector, Vector]], rarity: Floats, query_size: int) -> Index:
    postings, signatures = (stack(list(part), len(rarity)) for part in zip(*entries, strict=True))
    return Index(postings.T.tocsr(), signatures, rarity, query_size)


def _index(counts: csr_array, query_size: int) -> Index:
    books = counts.shape[0]
    rarity = _rarity(holders(counts), books) ** _RARITY_POWER
    entries = [_entry(row_of(counts, row), rarity, books, query_size) for row in range(books)]
    return _assembled(entries, rarity, query_size)


def _sounds(texts: Corpus, lang: str) -> tuple[Ints, Index]:
    """Runs are counted twice over, since a large catalogue's would not fit in memory before pruning."""
    sounds = np.array([sound_of(token) for token in texts.types], object)
    books = len(texts)
    held = np.zeros(HASHES, np.int32)
    for row in range(books):
        held[count_runs(sounds[texts.row(row)].tolist(), lang).terms] += 1
    runs = np.flatnonzero(held).astype(np.int32)
    rarity = _rarity(held[runs], books) ** _RARITY_POWER
    places = np.zeros(HASHES, np.int32)
    places[runs] = np.arange(len(runs))
    entries = []
    for row in range(books):
        hashes, counts = count_runs(sounds[texts.row(row)].tolist(), lang)
        entries.append(_entry(Vector(places[hashes], counts), rarity, books, _QUERY_RUNS))
    return runs, _assembled(entries, rarity, _QUERY_RUNS)


def _spellings(tallies: Tallies, vocabulary: Vocabulary) -> list[str]:
    """The commonest spelling of each word."""
    uses = tallies.counts.sum(axis=0)
    spellings = [""] * len(vocabulary.terms)
    for _, token in sorted(zip(uses.tolist(), tallies.types, strict=True)):
        if token.is_content and token.lemma in vocabulary.numbers:
            spellings[vocabulary.numbers[token.lemma]] = token.base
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
    rarity = _rarity(holders(counts), books)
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
    given = np.array([book.age for book in books], np.float32)
    return minutes.copy(), np.where(np.isnan(given), level.estimate_ages(minutes, sentences), given)
