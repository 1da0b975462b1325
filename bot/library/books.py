"""The catalogue's books as a shelf for each language."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bot.library.engine import Engine, Training
from engines.books import query
from engines.books.fit import count_makers, fit_shelf
from engines.books.kana import legible
from engines.books.model import LONGEST_READ, Book, Shelf
from engines.books.paper import PaperIndex, fit_paper
from engines.books.thesaurus import Thesaurus, build_thesaurus
from engines.text.tokens import Corpus
from storage.catalogue import Catalogue
from storage.rows import Work

Analyser = Callable[[Sequence[str], str], Corpus]

# The paper's graphs compare every pair of books, so a larger shelf gets them only on request.
MOST_WITHOUT_ASKING = 5000

_PICTURE_BOOK = ("picture", "絵本", "えほん")


@dataclass(frozen=True)
class BookModel:
    shelves: dict[str, Shelf]  # the largest first
    papers: dict[str, PaperIndex]


def book_of(work: Work) -> Book:
    return Book(
        work.id,
        work.title,
        work.authors or ((work.creator,) if work.creator else ()),
        work.illustrators,
        work.translators,
        work.publisher,
        work.age,
        any(mark in work.category.casefold() for mark in _PICTURE_BOOK),
        len(work.text),
    )


def _texts(works: Sequence[Work], analyse: Analyser) -> Corpus:
    return analyse([legible(work.body[:LONGEST_READ]) for work in works], works[0].lang)


def _heading(work: Work) -> str:
    summary = work.summary if work.text else ""  # without a text, it is the body
    return "\n".join(map(legible, filter(None, (work.title, summary[:LONGEST_READ], *work.tags))))


def shelf_of(works: Sequence[Work], analyse: Analyser, seed: int = 0) -> Shelf:
    lang = works[0].lang
    headings = analyse([_heading(work) for work in works], lang)
    return fit_shelf([book_of(work) for work in works], _texts(works, analyse), headings, lang, seed)


def paper_of(works: Sequence[Work], analyse: Analyser, thesaurus: Thesaurus) -> PaperIndex:
    return fit_paper(_texts(works, analyse), count_makers([book_of(work) for work in works]), thesaurus)


def thesaurus_of(catalogue: Catalogue) -> Thesaurus:
    return build_thesaurus(catalogue.senses(), {row.id: row.parent for row in catalogue.classes()})


def train(training: Training[BookModel]) -> BookModel:
    thesaurus = thesaurus_of(training.catalogue)
    shelves, papers = {}, {}
    for lang in training.catalogue.languages("books"):
        works = list(training.catalogue.works("books", lang))
        training.step(f"Indexing {len(works):,} books ({lang})")
        shelves[lang] = shelf_of(works, training.corpus, training.seed)
        if training.paper or len(works) <= MOST_WITHOUT_ASKING:
            training.step(f"Building the paper's graphs ({lang})")
            papers[lang] = paper_of(works, training.corpus, thesaurus)
    return BookModel(shelves, papers)


def _warm(model: BookModel) -> None:
    for lang, shelf in model.shelves.items():
        query.of_text(shelf, "ねこの えほん\nA cat", lang)
    for paper in model.papers.values():
        paper.by_fusion(paper.of_book(0), 0)


ENGINE = Engine("books", BookModel, train, needs=("books",), uses=("thesaurus",), slow_paper=True, warm=_warm)
