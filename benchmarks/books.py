"""Picture books: python -m benchmarks.books DATA_DIR [notes] [half] [themes] [speed] [crossing]

`crossing` compares the graph with exact search at growing sizes. It takes minutes, and runs only by name.
"""

import functools
import json
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.neighbors import NearestNeighbors

from bot.library.books import book_of, thesaurus_of
from bot.library.library import Library
from bot.library.vectors import cached_encoding
from bot.operations.evaluate import books as experiment
from bot.operations.importing import import_paths
from engines.books import NOTES, Book, combined, fit_guide, fit_shelf, like_book, like_passage, query
from engines.books.experiment import graph_recall
from engines.books.paper import fit_paper
from engines.books.paper.features import TOP, fit_feature, lemma, part_of_speech
from engines.books.sparse import count, count_texts
from engines.text.tokens import Corpus
from engines.vectors import top_k
from storage.home import Home

LARGE, QUERIES = 50_000, 100
PIECES, PIECE = 4, 80  # a generated book has about 500 characters, as a picture book does


class Data:
    def __init__(self, folder: Path, home: Home) -> None:
        import_paths(home.catalogue, "books", sorted(folder.glob("books_??.*")))
        import_paths(home.catalogue, "thesaurus", sorted(folder.glob("thesaurus_*")))
        self.folder, self.library = folder, Library(home)
        self.corpus = self.library.corpus
        self.works = {lang: list(home.catalogue.works("books", lang)) for lang in ("ja", "en")}
        self.thesaurus = thesaurus_of(home.catalogue)
        self.passages = [work.text[-300:] for work in self.works["ja"] if len(work.text) > 600][::10][
            :QUERIES
        ]

    @functools.cached_property
    def real(self) -> Corpus:
        return self.corpus([work.text for work in self.works["ja"]], "ja")

    def generated(self, size: int) -> Corpus:
        """Each book is pieces of as many real ones."""
        starts = np.random.default_rng(0).integers(len(self.real.ids) - PIECE, size=(size * PIECES, 1))
        ids = self.real.ids[(starts + np.arange(PIECE)).ravel()]
        return Corpus(self.real.types, ids, np.arange(size + 1) * PIECES * PIECE)


def show(table) -> None:
    print(f"\n{table.title}. {table.note}")
    for row in (table.columns, *table.rows):
        print("".join(f"{cell:<24.3f}" if isinstance(cell, float) else f"{cell:<24}" for cell in row))


def milliseconds(call, inputs) -> float:
    call(inputs[0])
    started = time.process_time()
    for one in inputs:
        call(one)
    return (time.process_time() - started) * 1000 / len(inputs)


def notes(data: Data) -> None:
    """Against DATA_DIR/books_labelled.jsonl: rows of `id`, `lang` and `notes`."""
    lines = (data.folder / "books_labelled.jsonl").read_text("utf-8").splitlines()
    labels = sorted(map(json.loads, lines), key=lambda row: (row["lang"], row["id"]))
    works = {(work.lang, work.external_id): work for shelf in data.works.values() for work in shelf}
    for half_name, rows in ("First half", labels[::2]), ("Second half", labels[1::2]):
        for lang in data.works:
            own = [row for row in rows if row["lang"] == lang]
            truth = np.array([np.isin(NOTES, row["notes"]) for row in own])
            books = [book_of(works[lang, row["id"]]) for row in own]
            for name, encode in ("", cached_encoding(data.library)), (", no encoder", None):
                guide = fit_guide(books, encode)
                offered = ~guide.notes.any(axis=1) & (guide.ages <= 5)
                print(
                    f"\n{half_name} ({lang}{name}): {truth[offered].any(axis=1).sum()} upsetting books",
                    end=" ",
                )
                print(f"among the {offered.sum()} that a five-year-old may be offered")
                show(experiment.notes_table(truth, guide.notes))
    for shelf in data.works.values():
        for table in experiment.guide_tables(data.library, [work for work in shelf if work.level]):
            show(table)


def half(data: Data) -> None:
    print("\nTargets: first place >= 0.84 as written and >= 0.82 in hiragana; recall@10 >= 0.95")
    for table in experiment.half_book_tables(data.library, data.works["ja"], data.thesaurus):
        show(table)


def themes(data: Data) -> None:
    for lang, works in data.works.items():
        print(f"\n{len(works):,} books ({lang})")
        paper = fit_paper([*map(book_of, works)], data.thesaurus, data.corpus)
        show(experiment.recall_table(paper, len(works)))
        show(experiment.theme_table(data.library, works, paper))


def time_shelf(shelf, passages: list[str], target: int) -> None:
    books = len(shelf.ids)
    rows = list(range(0, books, books // QUERIES))
    by_title = milliseconds(lambda row: top_k(combined(like_book(shelf, row)), 6), rows)
    by_text = milliseconds(lambda text: top_k(combined(like_passage(shelf, text)), 6), passages)

    indexes = shelf.wording.index, shelf.subjects, shelf.makers
    profiles = csr_array(shelf.styles.books)
    postings = (
        replace(index.postings, weights=index.postings.weights.astype(np.float32)) for index in indexes
    )
    features = hstack([*(by_term.matrix().T.tocsr() for by_term in postings), profiles], format="csr")
    asked = hstack([*(index.queries.matrix() for index in indexes), profiles], format="csr")[rows[:10]]
    peer = NearestNeighbors(n_neighbors=6, algorithm="brute", metric="cosine").fit(features)
    brute = milliseconds(peer.kneighbors, [asked[[row]] for row in range(10)])
    print(
        f"{books:,} books: {by_title:.2f} ms by title, {by_text:.2f} ms by passage (target {target}); "
        f"scikit-learn {brute:.1f} ms, {brute / by_title:.0f} times as long (target 2)"
    )


def speed(data: Data) -> None:
    print("\nWording, style and makers; the search engine adds meaning")
    time_shelf(fit_shelf([*map(book_of, data.works["ja"])], data.corpus), data.passages, 10)
    books = [
        Book(
            row,
            "ja",
            "generated",
            authors=(f"author {row % 5000}",),
            other_makers=(f"publisher {row % 200}",),
        )
        for row in range(LARGE)
    ]
    time_shelf(fit_shelf(books, lambda texts, lang: data.generated(LARGE)), data.passages, 50)


def time_feature(corpus: Corpus, extract, passages: list[str]) -> str:
    vocabulary, counts = count_texts(corpus, extract)
    feature = fit_feature(counts)
    counted = (count(vocabulary, map(extract, query.read(text, "ja"))) for text in passages)
    asked = list(map(feature.weigh, counted))
    graph = milliseconds(lambda vector: feature.graph.search(vector, TOP + 1), asked)
    exact = milliseconds(lambda vector: top_k(feature.cosines(vector), TOP + 1), asked)
    recall = graph_recall(feature, [(vector, None) for vector in asked])
    return f"graph {graph:.2f} ms, exact {exact:.2f} ms, recall@10 {recall:.3f}"


def crossing(data: Data) -> None:
    print("\nThe top 100 for a passage")
    for size in (1262, 4000, 12_000, 25_000):
        for extract in lemma, part_of_speech:
            timed = time_feature(data.generated(size), extract, data.passages)
            print(f"{size:>6,} books, {extract.__name__}: {timed}")


def main(folder: str, *names: str) -> None:
    parts = {part.__name__: part for part in (notes, half, themes, speed, crossing)}
    with tempfile.TemporaryDirectory() as scratch:
        data = Data(Path(folder), Home(Path(scratch)))
        for name in names or ("notes", "half", "themes", "speed"):
            parts[name](data)


if __name__ == "__main__":
    main(*sys.argv[1:])
