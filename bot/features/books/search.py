"""From what a member gave to a ranking by the method that they chose."""

import itertools
from typing import NamedTuple

from bot.core.errors import Unanswerable
from bot.library.books import BookModel
from engines.books import query
from engines.books.model import Facet, Shelf
from engines.books.ranking import Mask, Ranking, Wishes, rank
from engines.text.script import detect_language
from storage.rows import Work


class Subject(NamedTuple):
    """What the books are to be like."""

    shelf: Shelf
    query: query.Query
    book: Work | None
    text: str


def subject_of(model: BookModel, book: Work | None, text: str) -> Subject:
    lang = book.lang if book else detect_language(text)
    if lang not in model.shelves and lang != "ja":
        lang = "en"  # a few English words can pass for German
    shelf = model.shelves.get(lang) or next(iter(model.shelves.values()))
    if book and (row := shelf.row_of(book.id)) is not None:
        return Subject(shelf, query.of_book(shelf, row), book, "")
    # A book imported since training is read like any other text.
    text = f"{book.title}\n{book.body}" if book else text
    return Subject(shelf, query.of_text(shelf, text, lang), book, text)


def find(model: BookModel, subject: Subject, method: str, wishes: Wishes, alive: Mask, count: int) -> Ranking:
    shelf, row = subject.shelf, subject.query.row
    if method == "default":
        return rank(shelf, subject.query, wishes, alive, count)
    if (paper := model.papers.get(shelf.lang)) is None:
        raise Unanswerable("unavailable", "books.no_graphs")
    vectors = paper.of_text(query.read(subject.text, shelf.lang)) if row is None else paper.of_book(row)
    if vectors.keys() <= {Facet.STYLE}:
        return Ranking([], [])  # any text at all has parts of speech
    rows = (paper.by_fusion if method == "paper" else paper.by_sum)(vectors, row, wishes.focus)
    allowed = wishes.allowed(shelf, alive)
    return Ranking(list(itertools.islice(filter(allowed.__getitem__, rows), count)), list(vectors))
