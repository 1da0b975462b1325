"""The paper's two tables, the graphs' recall, the half-book test and agreement in theme."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from bot.core.errors import OperatorError
from bot.library.books import Analyser, paper_of, shelf_of, thesaurus_of
from bot.library.library import Library
from bot.operations.evaluate.findings import Findings, Table
from engines.books import query, terms
from engines.books.experiments import SHOWN, agreement, graph_recall, support_by_place
from engines.books.model import Facet, Shelf
from engines.books.paper import PaperIndex, Vectors
from engines.books.ranking import Mask, Wishes, rank
from engines.books.thesaurus import Thesaurus
from engines.text.analyser import analyse, analyse_corpus
from engines.text.tokens import Pos
from storage.rows import Work

FEATURES = {
    Facet.WORDS: "lemma",
    Facet.THEME: "semantic class",
    Facet.STYLE: "part of speech",
    Facet.MAKERS: "bibliography",
}

_FEWEST_BOOKS, _MOST_BOOKS = 10, 2000
_LONG_ENOUGH, _INDEXED, _PASSAGE = 600, 1500, 300


def evaluate(library: Library, step: Callable[[str], None]) -> Findings:
    thesaurus = thesaurus_of(library.catalogue)
    tables: list[Table] = []
    for lang in library.catalogue.languages("books"):
        works = list(library.catalogue.works("books", lang))
        if len(works) < _FEWEST_BOOKS:
            continue
        chosen = sorted(random.Random(0).sample(range(len(works)), min(len(works), _MOST_BOOKS)))
        works = [works[row] for row in chosen]
        step(f"Searching by each of {len(works):,} books ({lang})")
        paper = paper_of(works, library.corpus, thesaurus)
        found = [*fusion_tables(paper, len(works)), recall_table(paper, len(works))]
        found.append(theme_table(works, paper, library.corpus))
        step(f"The half-book test ({lang})")
        found += half_book_tables(works, thesaurus)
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
            rows.append((FEATURES[facet], graph_recall(feature, asked), links.nnz / links.shape[0]))
    return Table(title, ["feature", "recall@10", "links a book"], rows)


def _bare(work: Work, text: str) -> Work:
    """The book by this text alone."""
    return replace(work, title="", summary="", tags=(), text=text)


def _first_by_default(shelf: Shelf, passage: str) -> list[int]:
    asked = query.of_text(shelf, passage, shelf.lang)
    return rank(shelf, asked, Wishes(), np.ones(len(shelf.ids), bool), 1).rows


def half_book_tables(works: Sequence[Work], thesaurus: Thesaurus) -> list[Table]:
    """Indexes first halves, and asks with the opening of each second half."""
    long_works = [work for work in works if len(work.body) >= _LONG_ENOUGH]
    works = long_works if len(long_works) >= _FEWEST_BOOKS else works
    lang = works[0].lang
    halves = [_bare(work, work.body[: len(work.body) // 2][:_INDEXED]) for work in works]
    shelf, paper = shelf_of(halves, analyse_corpus), paper_of(halves, analyse_corpus, thesaurus)
    passages = {"as written": [work.body[len(work.body) // 2 :][:_PASSAGE] for work in works]}
    if lang == "ja":
        passages["in hiragana"] = [
            "".join(t.reading for t in analyse(p, lang)) for p in passages["as written"]
        ]
    vectors = {form: [paper.of_text(query.read(p, lang)) for p in asked] for form, asked in passages.items()}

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
        ["default", *(firsts([_first_by_default(shelf, p) for p in asked]) for asked in passages.values())]
    ]
    for name, method in methods.items():
        rows.append([name, *(firsts([method(one)[:1] for one in asked]) for asked in vectors.values())])
    note = f"{len(works):,} books, without their titles."
    unseen = [(asked, None) for asked in vectors["as written"]]
    return [
        Table("Half-book test: the book comes first", ["method", *passages], rows, note),
        _recall_table("Graph recall@10 against exact search, by unseen passage", paper, unseen),
    ]


def theme_table(works: Sequence[Work], paper: PaperIndex, analyser: Analyser) -> Table:
    """Titles stand in for theme labels, so the methods are not shown them."""
    shelf = shelf_of([_bare(work, work.body) for work in works], analyser)
    titles = [query.read(work.title, work.lang) for work in works]
    themes = [{theme for token in title for theme, _ in terms.themes(token)} for title in titles]
    nouns = [
        {token.lemma for token in title if token.is_content and token.pos is Pos.NOUN} for title in titles
    ]
    asked = [row for row in range(len(works)) if themes[row] or nouns[row]]
    chance = random.Random(0)

    def strangers(row: int) -> Mask:
        others: Mask = shelf.authors != shelf.authors[row]
        others[shelf.editions[[row]].indices] = False
        return others

    def by_default(focus: Facet | None) -> Callable[[int], list[int]]:
        return lambda row: rank(shelf, query.of_book(shelf, row), Wishes(focus), strangers(row), SHOWN).rows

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
        neighbours = {row: found[strangers(row)[found]][:SHOWN].tolist() for row, found in ranked.items()}
        rows.append((name, agreement(themes, neighbours), agreement(nouns, neighbours)))
    return Table(
        "Agreement of five neighbours by other authors",
        ["method", "titles share a theme", "titles share a noun"],
        rows,
        "Other editions are left out. Themes come from the default's own lexicon; nouns do not.",
    )
