"""The paper's two tables, the graphs' recall, the half-book test, agreement in theme, and the estimates."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from bot.core.errors import OperatorError
from bot.library.books import book_of, thesaurus_of
from bot.library.library import Library
from bot.library.search import document_of, index_of
from bot.library.vectors import cached_encoding
from bot.operations.evaluate.findings import Findings, Table
from engines.books import NOTES, Facet, combined, fit_guide, fit_shelf, like_book, like_passage, query
from engines.books.experiment import SHOWN, agreement, graph_recall, support_by_place
from engines.books.model import Mask
from engines.books.paper import PaperIndex, Thesaurus, fit_paper
from engines.books.paper.features import Vectors
from engines.books.query import with_meaning
from engines.search import Document, by_example
from engines.text.analyser import analyse
from engines.text.tokens import Pos
from engines.themes import THEMES
from engines.vectors import top_k
from storage.rows import Work

FEATURES = {
    Facet.WORDS: "lemma",
    Facet.THEME: "semantic class",
    Facet.STYLE: "part of speech",
    Facet.MAKERS: "bibliography",
}

_FEWEST_BOOKS = 10
_MOST_BOOKS = 2000
# The half-book test, in characters: of a book, of the half that is indexed, and of the passage that asks.
_LONG_ENOUGH = 600
_INDEXED = 1500
_PASSAGE = 300


def evaluate(library: Library, step: Callable[[str], None]) -> Findings:
    thesaurus = thesaurus_of(library.catalogue)
    tables: list[Table] = []
    for lang in library.catalogue.languages("books"):
        works = [work for work in library.catalogue.works("books", lang) if work.body]
        if len(works) < _FEWEST_BOOKS:
            continue
        chosen = sorted(random.Random(0).sample(range(len(works)), min(len(works), _MOST_BOOKS)))
        works = [works[row] for row in chosen]
        step(f"Searching by each of {len(works):,} books ({lang})")
        paper = fit_paper([*map(book_of, works)], thesaurus, library.corpus)
        found = [*fusion_tables(paper, len(works)), recall_table(paper, len(works))]
        found.append(theme_table(library, works, paper))
        step(f"The half-book test ({lang})")
        found += half_book_tables(library, works, thesaurus)
        found += guide_tables(library, works)
        tables += [replace(table, title=f"{table.title} ({lang}, {len(works):,} books)") for table in found]
    if not tables:
        raise OperatorError(
            f"This needs {_FEWEST_BOOKS} books in one language. Run `meguri import books FILE`."
        )
    return Findings(tables)


def fusion_tables(paper: PaperIndex, books: int) -> list[Table]:
    counts = support_by_place(paper, range(books))[:, : len(paper.features)]
    totals = counts.sum(axis=0)
    supports = [f"{number} feature" + "s" * (number > 1) for number in range(1, len(totals) + 1)]
    places = [f"place {place}" for place in range(1, SHOWN + 1)]
    first = [[place, *row] for place, row in zip(places, counts.tolist(), strict=True)]
    first.append(["all", *(f"{total} ({total / max(totals.sum(), 1):.1%})" for total in totals)])
    shares = (counts / np.maximum(totals, 1)).T
    second = [[name, *(f"{share:.1%}" for share in row)] for name, row in zip(supports, shares, strict=True)]
    note = f"Features: {', '.join(FEATURES[facet] for facet in paper.features)}."
    return [
        Table("Table 1: features whose top 100 held each fused result", ["", *supports], first, note),
        Table("Table 2: fused place, by the number of those features", ["", *places], second),
    ]


def recall_table(paper: PaperIndex, books: int) -> Table:
    queries = [(paper.of_book(row), row) for row in range(books)]
    return _recall_table("Graph recall@10 against exact search, by book", paper, queries)


def _recall_table(title: str, paper: PaperIndex, queries: Sequence[tuple[Vectors, int | None]]) -> Table:
    rows: list[tuple[str, float, float]] = []
    for facet, feature in paper.features.items():
        if asked := [(vectors[facet], row) for vectors, row in queries if facet in vectors]:
            links = feature.graph.links
            rows.append((FEATURES[facet], graph_recall(feature, asked), len(links.terms) / len(links)))
    return Table(title, ["feature", "recall@10", "links a book"], rows)


def _bare(work: Work, text: str) -> Work:
    """The book by this text alone."""
    return replace(work, title="", summary="", tags=(), text=text)


def half_book_tables(library: Library, works: Sequence[Work], thesaurus: Thesaurus) -> list[Table]:
    """Indexes first halves, and asks with the opening of each second half."""
    long_works = [work for work in works if len(work.body) >= _LONG_ENOUGH]
    works = long_works if len(long_works) >= _FEWEST_BOOKS else works
    lang = works[0].lang
    halves = [_bare(work, work.body[: len(work.body) // 2][:_INDEXED]) for work in works]
    books = [*map(book_of, halves)]
    index, shelf, paper = index_of(library, halves), fit_shelf(books), fit_paper(books, thesaurus)
    passages = {"as written": [work.body[len(work.body) // 2 :][:_PASSAGE] for work in works]}
    if lang == "ja":
        passages["in hiragana"] = [
            "".join(t.reading for t in analyse(p, lang)) for p in passages["as written"]
        ]
    vectors = {form: [paper.of_text(query.read(p, lang)) for p in asked] for form, asked in passages.items()}

    def by_default(passage: str) -> list[int]:
        meaning = by_example(index, Document(0, "", passage), lang).scores
        return [int(combined(with_meaning(like_passage(shelf, passage), meaning)).argmax())]

    def alone(facet: Facet) -> Callable[[Vectors], list[int]]:
        return lambda asked: paper.by_sum({facet: asked[facet]} if facet in asked else {}, None)

    def firsts(rankings: list[list[int]]) -> float:
        return sum(ranking == [row] for row, ranking in enumerate(rankings)) / len(rankings)

    methods = {
        "paper": lambda asked: paper.by_fusion(asked, None),
        "sum": lambda asked: paper.by_sum(asked, None),
        **{f"{FEATURES[facet]} alone": alone(facet) for facet in paper.features if facet is not Facet.MAKERS},
    }
    rows: list[list[str | float]] = [
        ["default", *(firsts([by_default(p) for p in asked]) for asked in passages.values())]
    ]
    for name, method in methods.items():
        rows.append([name, *(firsts([method(one)[:1] for one in asked]) for asked in vectors.values())])
    note = f"{len(works):,} books, without their titles."
    unseen = [(asked, None) for asked in vectors["as written"]]
    return [
        Table("Half-book test: the book comes first", ["method", *passages], rows, note),
        _recall_table("Graph recall@10 against exact search, by unseen passage", paper, unseen),
    ]


def theme_table(library: Library, works: Sequence[Work], paper: PaperIndex) -> Table:
    """Titles stand in for theme labels, so the methods are not shown them."""
    bare = [_bare(work, work.body) for work in works]
    index, shelf = index_of(library, bare), fit_shelf([*map(book_of, bare)], library.corpus)
    titles = [query.read(work.title, work.lang) for work in works]
    lexicon = {theme.id: set(theme.words.get(shelf.lang, ())) for theme in THEMES}
    lemmas = [{token.lemma for token in title if token.is_content} for title in titles]
    themes = [{theme for theme, words in lexicon.items() if words & own} for own in lemmas]
    nouns = [
        {token.lemma for token in title if token.is_content and token.pos is Pos.NOUN} for title in titles
    ]
    asked = [row for row in range(len(works)) if themes[row] or nouns[row]]
    chance = random.Random(0)

    def by_default(focus: Facet | None) -> Callable[[int], list[int]]:
        def ranked(row: int) -> list[int]:
            meaning = by_example(index, document_of(bare[row]), shelf.lang).scores
            scores = combined(with_meaning(like_book(shelf, row), meaning), focus)
            return [*top_k(scores, len(scores)).tolist()]

        return ranked

    methods: dict[str, Callable[[int], list[int]]] = {
        "default": by_default(None),
        "default, same theme": by_default(Facet.THEME),
        "paper": lambda row: paper.by_fusion(paper.of_book(row), row),
        "sum": lambda row: paper.by_sum(paper.of_book(row), row),
        "lemma alone": lambda row: paper.by_sum(
            {f: v for f, v in paper.of_book(row).items() if f is Facet.WORDS}, row
        ),
        "chance": lambda row: chance.sample(range(len(works)), min(len(works), 10 * SHOWN)),
    }
    rows = []
    for name, method in methods.items():
        ranked = {row: np.array(method(row), int) for row in asked}
        neighbours = {
            row: found[shelf.authors[found] != shelf.authors[row]][:SHOWN].tolist()
            for row, found in ranked.items()
        }
        rows.append((name, agreement(themes, neighbours), agreement(nouns, neighbours)))
    return Table(
        "Agreement of five neighbours by other authors",
        ["method", "titles share a theme", "titles share a noun"],
        rows,
        "Themes come from the lexicon.",
    )


def guide_tables(library: Library, works: Sequence[Work]) -> list[Table]:
    """The estimates beside what the catalogue itself says, where it says enough."""
    tables = []
    unsaid = [book_of(work)._replace(age=None, age_to=None, notes=None) for work in works]
    guide = fit_guide(unsaid, cached_encoding(library))
    for name, given in ("age", [work.age for work in works]), ("level", [work.level for work in works]):
        values = np.array(given, np.float32)
        if len(known := np.flatnonzero(~np.isnan(values + guide.ages))) >= _FEWEST_BOOKS:
            groups = {value: guide.ages[values == value] for value in np.unique(values[known])}
            rows = [(int(value), len(ages), float(np.nanmean(ages))) for value, ages in groups.items()]
            tables.append(
                Table(f"Estimated age by the catalogue's {name}", [name, "books", "mean age"], rows)
            )
    labelled = {row: work.notes for row, work in enumerate(works) if work.notes is not None}
    if len(labelled) >= _FEWEST_BOOKS:
        truth = np.array([np.isin(NOTES, notes) for notes in labelled.values()])
        tables.append(notes_table(truth, guide.notes[list(labelled)]))
    return tables


def notes_table(truth: Mask, noted: Mask) -> Table:
    """Both are book by note."""
    pairs = {name: (truth[:, n], noted[:, n]) for n, name in enumerate(NOTES)}
    pairs["any"] = np.asarray(truth.any(axis=1)), np.asarray(noted.any(axis=1))
    rows = [
        (name, f"{(has & got).sum()} of {has.sum()}", f"{(~has & got).sum()} of {(~has).sum()}")
        for name, (has, got) in pairs.items()
    ]
    return Table("Estimated content notes against the catalogue's", ["note", "found", "wrongly noted"], rows)
