"""Building the inverted index of runs of letters, within a bound on its size."""

from collections.abc import Iterable, Iterator

import numpy as np

from engines.books import sounds
from engines.books.model import Wording
from engines.books.sounds import Runs, Script
from engines.books.sparse import Floats, Index, Ints, Sparse, Vector
from engines.text.tokens import Corpus
from engines.vectors import idf, unit

# Past this total for a shelf, each book keeps only its most telling runs, though never too few.
_POSTINGS = 16_000_000
_FEWEST_POSTINGS = 200
_QUERY_RUNS = 150  # of a book
_BLOCK = 4_000_000  # runs that are counted before their totals are merged


def index_wording(texts: Corpus, lang: str) -> Wording:
    """Runs are counted twice, since a large catalogue's would not fit in memory."""
    script = Script.of(texts.types, lang)

    def every_book() -> Iterator[Runs]:
        return (sounds.count_runs(script.take(texts.row(row)), lang) for row in range(len(texts)))

    keys, frequencies, uses = _totals(every_book())
    worths = sounds.worth(keys, idf(frequencies, len(texts)), (uses + 1) / (frequencies + 1))
    # The other kinds single out one book, and a book's own query is for finding the rest.
    is_shared = (sounds.kind_of(keys) == sounds.MIDDLE) & (frequencies > 1)
    most = max(_POSTINGS // len(texts), _FEWEST_POSTINGS)
    books, queries = [], []
    for runs in every_book():
        terms, weights = np.searchsorted(keys, runs.keys), unit(runs.weights())
        kept = Vector(np.arange(len(terms)), weights * worths[terms]).strongest(most).terms
        books.append(Vector(terms[kept].astype(np.int32), weights[kept]))
        asked = is_shared[terms]
        queries.append(sounds.as_query(Vector(terms[asked], runs.counts[asked]), worths, _QUERY_RUNS))
    return Wording(keys, worths, Index.of(Sparse.stack(books, len(keys)), Sparse.stack(queries, len(keys))))


def _totals(books: Iterable[Runs]) -> tuple[Ints, Floats, Floats]:
    """Every key, the books that have it, and its uses."""
    parts: list[tuple[Ints, Floats, Floats]] = []
    waiting = 0
    for runs in books:
        parts.append((runs.keys, np.ones_like(runs.counts), runs.counts))
        if (waiting := waiting + len(runs.keys)) > max(_BLOCK, len(parts[0][0])):
            parts, waiting = [_merged(parts)], 0
    return _merged(parts)


def _merged(parts: list[tuple[Ints, Floats, Floats]]) -> tuple[Ints, Floats, Floats]:
    keys, frequencies, uses = (np.concatenate(column) for column in zip(*parts, strict=True))
    # Sorting keys with their places packed below them is several times quicker than argsort.
    order = np.sort(keys.astype(np.int64) << 32 | np.arange(len(keys))) & 0xFFFFFFFF
    keys = keys[order]
    firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    return keys[firsts], np.add.reduceat(frequencies[order], firsts), np.add.reduceat(uses[order], firsts)
