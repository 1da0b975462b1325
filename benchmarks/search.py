"""Search by meaning: python -m benchmarks.search DATA_DIR [PART ...]

`needs`, `themes`, `plots`, `novels` and `lines` measure quality, beside bm25s or tf-idf. The others run
only by name: `peer` needs sentence-transformers, `indexing` takes three minutes and `scale` ten.
"""

import functools
import hashlib
import json
import sys
import tempfile
import time
import tomllib
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks import generated
from benchmarks.books import show
from bot.core.settings import DEFAULT_ENCODER
from bot.library.encoder import load_encoder
from bot.library.library import Library
from bot.library.search import document_of, index_of, shelves_of
from bot.operations.evaluate import lines as line_experiment
from bot.operations.evaluate import search as search_experiment
from bot.operations.evaluate.findings import Table
from bot.operations.importing import import_paths
from engines import search
from engines.text.analyser import analyse
from engines.text.folding import name_key
from engines.text.legible import spelling
from engines.text.script import has_japanese
from engines.vectors import top_k
from storage.home import Home
from storage.rows import Work

LABELS = tomllib.loads(Path(__file__).with_name("search_themes.toml").read_text("utf-8"))
NEEDS = tomllib.loads(Path(__file__).with_name("search_needs.toml").read_text("utf-8"))["needs"]
QUERIES = [text for theme in LABELS["themes"] for text in theme["asked"]]
PASSAGE = {"ja": 150, "en": 400}  # characters, which about fill the encoder's input
TIMED_PASSAGES, PEER_BOOKS = 200, 240


class Data:
    def __init__(self, folder: Path, home: Home) -> None:
        self.folder, self.library = folder, Library(home)
        self.encoder = load_encoder(DEFAULT_ENCODER, download=True)
        for kind in ("songs", "novels", "books"):
            import_paths(home.catalogue, kind, sorted(folder.glob(f"{kind}_??[._]*")))

    def works(self, kind: str, lang: str) -> list[Work]:
        return list(self.library.catalogue.works(kind, lang))

    def ours(self, works: list[Work], encode=True):
        documents, lang = list(map(document_of, works)), works[0].lang
        index = (
            index_of(self.library, works)
            if encode
            else search.fit(documents, lang, None, self.library.corpus)
        )
        encoding = self.encoder.encode if encode else None
        return lambda text: search.by_description(index, search.read_query(text, encoding)).scores

    def bm25(self, works: list[Work]):
        import bm25s

        def words(tokens):
            return [word for word in map(spelling, tokens) if word] or ["-"]

        corpus, peer = (
            self.library.corpus([f"{w.title}\n{w.text}" for w in works], works[0].lang),
            bm25s.BM25(),
        )
        peer.index([words(corpus.tokens(row)) for row in range(len(works))], show_progress=False)
        return lambda text: peer.get_scores(words(analyse(text, "ja" if has_japanese(text) else "en")))

    def plots(self, lang: str) -> dict[str, dict]:
        rows = map(json.loads, (self.folder / "books_labelled.jsonl").read_text("utf-8").splitlines())
        return {plot["id"]: plot for plot in rows if plot["lang"] == lang}

    def methods(self):
        return {
            "meguri": self.ours,
            "No encoder": functools.partial(self.ours, encode=False),
            "bm25s": self.bm25,
        }


def key(work: Work) -> str:
    return hashlib.sha256(name_key(work.text)[:200].encode()).hexdigest()[:6]


def theme_precisions(score, works: list[Work]) -> list[float]:
    """Only the labelled poems are ranked."""
    rows = {key(work): row for row, work in enumerate(works)}
    labelled = np.array([poem for poem in LABELS["poems"].split() if poem in rows])
    places = [rows[poem] for poem in labelled]
    hits = [
        [np.isin(labelled[top_k(score(text)[places], 10)], theme["poems"].split()) for text in theme["asked"]]
        for theme in LABELS["themes"]
    ]
    return np.mean(hits, axis=(0, 2)).tolist()


def plot_recalls(data: Data, score, works: list[Work]) -> list[float]:
    lang, plots = works[0].lang, data.plots(works[0].lang)
    told = [(row, plots[work.external_id]) for row, work in enumerate(works) if work.external_id in plots]
    asked_in = (lang, "en" if lang == "ja" else "ja")
    return [float(np.mean([row in top_k(score(plot[one]), 5) for row, plot in told])) for one in asked_in]


def needs(data: Data) -> None:
    """A work that no labeller saw counts as unfit, which is hard on a method that was not in the pool."""
    grades = defaultdict(list)
    for works in shelves_of(data.library.catalogue):
        asked = [need for need in NEEDS if need["shelf"] == f"{works[0].kind} {works[0].lang}"]
        for name, method in data.methods().items() if asked else ():
            score = method(works)
            for need in asked:
                best = [key(works[row]) for row in top_k(score(need["about"]), 3)]
                fits = [[one in need[grade].split() for grade in ("fit", "partly")] for one in best]
                grades[need["set"], name] += fits
    rows = [[*names, *np.mean(fits, axis=0).tolist()] for names, fits in sorted(grades.items())]
    show(Table("Works for a need", ("Set", "Method", "Fit", "Fit in part"), rows, "Top three."))


def themes(data: Data) -> None:
    works = data.works("songs", "en")
    rows = [[name, *theme_precisions(method(works), works)] for name, method in data.methods().items()]
    show(Table("Poems by theme", ("Method", "A word", "A sentence", "In Japanese"), rows, "Top ten."))


def plots(data: Data) -> None:
    rows = [
        [lang, name, *plot_recalls(data, method(works), works)]
        for lang in ("en", "ja")
        for works in [data.works("books", lang)]
        for name, method in data.methods().items()
    ]
    show(Table("A book from its plot", ("Books", "Method", "Same language", "Across"), rows, "Top five."))


def novels(data: Data) -> None:
    rows = []
    for lang in ("en", "ja"):
        works, tested = data.works("novels", lang), generated.rows(data.folder, f"novels_{lang}_test")
        ids = {novel["id"] for novel in tested}
        examples = [row for row, work in enumerate(works) if work.external_id in ids]
        rows += search_experiment.measure(data.library, works, examples)
    show(Table("Novels, tags hidden", ("Works", "Asked for", "Queries", "meguri", "tf-idf"), rows))


def lines(data: Data) -> None:
    show(line_experiment.evaluate(data.library, lambda step: None).tables[0])


def seconds(call) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def milliseconds_a_query(call) -> float:
    call(QUERIES[0])
    return 1000 * seconds(lambda: [call(text) for text in QUERIES]) / len(QUERIES)


def passages(work: Work) -> list[str]:
    text, size = f"{work.title}. {work.body}", PASSAGE.get(work.lang, PASSAGE["en"])
    return [text[start : start + size] for start in range(0, len(text), size)]


def peer(data: Data) -> None:
    """sentence-transformers with the same model, scoring a work by its best passage."""
    from sentence_transformers import SentenceTransformer

    encode = functools.partial(
        SentenceTransformer(DEFAULT_ENCODER, device="cpu").encode, normalize_embeddings=True
    )

    def by_passages(works: list[Work]):
        cut = list(map(passages, works))
        vectors, starts = encode([text for some in cut for text in some]), np.cumsum([0, *map(len, cut[:-1])])
        return lambda text: np.maximum.reduceat(vectors @ encode(text), starts)

    agreement = (encode(QUERIES) * data.encoder.encode(QUERIES)).sum(axis=1)
    print(f"Cosine of the two vectors of a text: mean {agreement.mean():.4f}, least {agreement.min():.4f}")
    every = [
        text for works in shelves_of(data.library.catalogue) for work in works for text in passages(work)
    ]
    timed = every[:: len(every) // TIMED_PASSAGES]
    spent = seconds(lambda: encode(timed)) * len(every) / len(timed)
    print(
        f"The peer would encode all {len(every):,} passages in {spent:.0f} s, going by {len(timed)} of them"
    )
    # Both rank the same few works, since the peer would take an hour over all of them.
    poems = [work for work in data.works("songs", "en") if key(work) in LABELS["poems"]]
    plots = data.plots("en")
    books = sorted(data.works("books", "en"), key=lambda work: (work.external_id not in plots, key(work)))
    books = books[:PEER_BOOKS]
    rows = []
    for name, method in (("meguri", data.ours), ("Every passage", by_passages)):
        score = method(books)
        quality = [*theme_precisions(method(poems), poems), *plot_recalls(data, score, books)]
        rows.append([name, milliseconds_a_query(score), *quality])
    columns = ("Method", "ms a search", "A word", "A sentence", "In Japanese", "Plot", "Plot across")
    show(Table("Beside sentence-transformers", columns, rows, f"{len(poems)} poems and {len(books)} books."))
    vectors = np.random.default_rng(0).standard_normal((generated.SONGS, data.encoder.dimensions), np.float32)
    spent = milliseconds_a_query(lambda text: top_k(vectors @ encode(text), 5))
    print(f"The peer at {generated.SONGS:,} songs, with only one passage a song: {spent:.1f} ms")


def indexing(data: Data) -> None:
    with tempfile.TemporaryDirectory() as empty:
        cold = Library(Home(Path(empty)))
        spent = seconds(lambda: [index_of(cold, works) for works in shelves_of(data.library.catalogue)])
    print(f"Indexing with empty caches: {spent:.0f} s")


def scale(data: Data, count: int = generated.SONGS) -> None:
    works = [
        Work("songs", "ja", song["title"], song["lyrics"], song["artist"], number)
        for number, song in enumerate(generated.songs(data.folder, count + 10), 1)
    ]
    documents, started = list(map(document_of, works)), time.perf_counter()
    index = index_of(data.library, works[:count])
    line_index = search.fit_lines(documents[:count], "ja", data.library.corpus)
    print(f"Indexing {count:,} songs and their lines: {time.perf_counter() - started:.0f} s")

    def best(text: str) -> None:
        scores = search.by_description(index, search.read_query(text, data.encoder.encode)).scores
        search.diversify(scores, index.authors, 5, editions=index.editions)

    print(f"A search, encoding included: {milliseconds_a_query(best):.1f} ms")
    folding = seconds(lambda: search.fold(index, documents[count:], data.encoder.encode))
    print(
        f"Folding in ten: {folding + seconds(lambda: search.fold_lines(line_index, documents[count:])):.1f} s"
    )


def main(folder: str, *names: str) -> None:
    parts = {part.__name__: part for part in (needs, themes, plots, novels, lines, peer, indexing, scale)}
    with tempfile.TemporaryDirectory() as scratch:
        data = Data(Path(folder), Home(Path(scratch)))
        for name in names or ("needs", "themes", "plots", "novels", "lines"):
            parts[name](data)


if __name__ == "__main__":
    main(*sys.argv[1:])
