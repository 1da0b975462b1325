"""The catalogue's books as a guide, a shelf for each language, and the paper's graphs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bot.library.engine import Engine, Training
from bot.library.library import Library
from bot.library.vectors import cached_encoding
from engines import books
from engines.books import Book, Collection, Guide
from engines.books.guide import corrected
from engines.books.paper import PaperIndex, Thesaurus, build_thesaurus, fit_paper
from engines.books.wishes import occasions
from storage import corrections
from storage.catalogue import Catalogue
from storage.rows import Work

# The paper's graphs compare every pair of books, so a larger shelf gets them only on request.
MOST_WITHOUT_ASKING = 5000

_PICTURE_BOOK = ("picture", "board book", "絵本", "えほん")


@dataclass(frozen=True)
class BookModel:
    collection: Collection
    papers: dict[str, PaperIndex]  # each has the rows of its language's shelf


def book_of(work: Work) -> Book:
    return Book(
        id=work.id,
        lang=work.lang,
        text=work.text,
        summary=work.summary,
        title=work.title,
        tags=work.tags,
        authors=work.authors or tuple(filter(None, [work.creator])),
        other_makers=tuple(filter(None, (*work.illustrators, *work.translators, work.publisher))),
        is_picture_book=any(mark in work.category.casefold() for mark in _PICTURE_BOOK)
        if work.category
        else None,
        age=work.age,
        age_to=work.age_to,
        pages=work.pages,
        notes=work.notes,
    )


def thesaurus_of(catalogue: Catalogue) -> Thesaurus:
    return build_thesaurus(catalogue.senses(), {row.id: row.parent for row in catalogue.classes()})


def confirmed_notes(library: Library) -> dict[int, list[str]]:
    """What the operator set with `meguri notes`, by catalogue number."""

    def read() -> dict[int, list[str]]:
        given = corrections.read(library.catalogue, "book_notes")
        return {int(work): notes for work, notes in given.items() if notes is not None}

    return library.derived("book notes", [corrections.REVISION], read)


def current_guide(library: Library, model: BookModel) -> Guide:
    """The model's guide, with the operator's notes as they are now."""
    notes = confirmed_notes(library)
    return corrected(model.collection.guide, notes) if notes else model.collection.guide


def guide_to(library: Library, work: Work) -> Guide:
    """The one row of a book, which is examined now if the model has not read it as it stands."""
    loaded, ids = library.stored(ENGINE), np.array([work.id])
    if not isinstance(loaded, str | None) and library.alive("books", ids, loaded.manifest.clock)[0]:
        guide = loaded.model.collection.guide
        if (rows := guide.rows_of(ids))[0] >= 0:
            return corrected(guide[rows], confirmed_notes(library))
    return corrected(books.fit_guide([book_of(work)]), confirmed_notes(library))


def train(training: Training) -> BookModel:
    catalogue = training.catalogue
    by_lang = {lang: [*map(book_of, catalogue.works("books", lang))] for lang in catalogue.languages("books")}
    every_book = [book for shelf in by_lang.values() for book in shelf]
    training.step(f"Examining {len(every_book):,} books")
    collection = books.fit(every_book, training.corpus, cached_encoding(training.library))
    thesaurus, papers = thesaurus_of(catalogue), {}
    for lang, shelf in by_lang.items():
        if training.paper or len(shelf) <= MOST_WITHOUT_ASKING:
            training.step(f"Building the paper's graphs ({lang})")
            papers[lang] = fit_paper(shelf, thesaurus, training.corpus)
    return BookModel(collection, papers)


def _fold(training: Training, model: BookModel, works: Sequence[Work]) -> BookModel:
    folded = books.fold(model.collection, [*map(book_of, works)], cached_encoding(training.library))
    return replace(model, collection=folded)


def _warm(model: BookModel) -> None:
    occasions("")
    for shelf in model.collection.shelves.values():
        books.like_passage(shelf, "ねこの えほん\nA cat")
    for paper in model.papers.values():
        paper.by_fusion(paper.of_book(0), 0)


ENGINE = Engine(
    "books",
    BookModel,
    train,
    needs=("books",),
    uses=("thesaurus",),
    builds_on=("search",),
    slow_paper=True,
    uses_encoder=True,
    warm=_warm,
    fold=_fold,
)
