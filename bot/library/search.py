"""The search model: an index for each kind of work and language."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from bot.library.engine import Engine, Training
from bot.library.library import Library
from bot.library.vectors import cached_encoding
from engines import search
from engines.search import Document, Index
from engines.search.needs import checksum
from storage.catalogue import Catalogue
from storage.rows import Work, WorkKind

T = TypeVar("T")

KINDS: tuple[WorkKind, ...] = ("songs", "novels", "books")
OEUVRE = {"novels": 1.0}  # a novelist keeps to a genre, which an opening chapter may not show
_SMALL_SHELF = 200  # works


@dataclass(frozen=True)
class SearchModel:
    shelves: dict[str, dict[str, Index]]  # by kind, then by language


def document_of(work: Work) -> Document:
    return Document(work.id, work.title, work.text, work.creator, work.summary, work.tags)


def index_of(library: Library, works: Sequence[Work], seed: int = 0) -> Index:
    """Of works in one language, through the caches of tokens and vectors."""
    documents = [document_of(work) for work in works]
    return search.fit(documents, works[0].lang, cached_encoding(library), library.corpus, seed)


def shelves_of(catalogue: Catalogue) -> Iterator[list[Work]]:
    """The works of each kind and language."""
    for kind in KINDS:
        for lang in catalogue.languages(kind):
            yield list(catalogue.works(kind, lang))


def folded_in(
    shelves: dict[str, dict[str, T]], works: Sequence[Work], add: Callable[[T | None, list[Work]], T]
) -> dict[str, dict[str, T]]:
    """`add` gets each shelf that has new works, or None where there was no such shelf."""
    shelves = {kind: dict(by_language) for kind, by_language in shelves.items()}
    for kind, lang in sorted({(work.kind, work.lang) for work in works}):
        some = [work for work in works if (work.kind, work.lang) == (kind, lang)]
        by_language = shelves.setdefault(kind, {})
        by_language[lang] = add(by_language.get(lang), some)
    return shelves


def _train(training: Training) -> SearchModel:
    shelves: dict[str, dict[str, Index]] = {}
    for works in shelves_of(training.catalogue):
        kind, lang = works[0].kind, works[0].lang
        training.step(f"Indexing {len(works):,} {kind} ({lang})")
        shelves.setdefault(kind, {})[lang] = index_of(training.library, works, training.seed)
    return SearchModel(shelves)


def _fold(training: Training, model: SearchModel, works: Sequence[Work]) -> SearchModel:
    library = training.library

    def add(index: Index | None, some: list[Work]) -> Index:
        # A small shelf has too few words to place new works by, and is quick to fit again.
        if index is None or len(index) < _SMALL_SHELF:
            return index_of(library, list(library.catalogue.works(some[0].kind, some[0].lang)), training.seed)
        return search.fold(index, list(map(document_of, some)), cached_encoding(library), library.corpus)

    return SearchModel(folded_in(model.shelves, works, add))


def _warm(model: SearchModel) -> None:
    for by_language in model.shelves.values():
        for index in by_language.values():
            for text in ("猫", "cats"):
                search.by_description(index, search.read_query(text))


ENGINE = Engine(
    "search",
    SearchModel,
    _train,
    needs=KINDS,
    version=checksum(),
    builds_on=("lines",),
    uses_encoder=True,
    warm=_warm,
    fold=_fold,
)
