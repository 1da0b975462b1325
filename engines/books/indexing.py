"""Building inverted indexes within a bound on their size."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.sparse import csr_array

from engines.books import sounds
from engines.books.sounds import Runs, Script
from engines.books.sparse import Floats, Index, Ints, Vector, as_query, damped, row_of, stack
from engines.text.tokens import Corpus
from engines.vectors import document_frequencies, idf, unit

_RARITY_POWER = 1.5  # a rare illustrator says much more than a large publisher
_QUERY_MAKERS = 200
_QUERY_RUNS = 1000  # a passage asks with its most telling runs alone
# Past these totals for a shelf, each book keeps only its most telling terms, though never too few.
_POSTINGS = 16_000_000
_FEWEST_POSTINGS = 200
_SIGNATURES = 5_000_000
_SHORTEST_SIGNATURE = 100
_LONGEST_SIGNATURE = 200
_BLOCK = 4_000_000  # runs that are counted before their totals are merged


def index_makers(counts: csr_array) -> Index:
    books = counts.shape[0]
    rarity = idf(document_frequencies(counts), books) ** _RARITY_POWER
    rows = (row_of(counts, row) for row in range(books))
    entries = ((Vector(row.terms, damped(row.weights)), row) for row in rows)
    return _index(entries, books, rarity, _QUERY_MAKERS)


def index_sounds(texts: Corpus, lang: str) -> tuple[Ints, Index]:
    """The keys and their index. Runs are counted twice, since a large catalogue's would not fit in memory."""
    script = Script.of(texts.types, lang)

    def every_book() -> Iterator[Runs]:
        return (sounds.count_runs(script.take(texts.row(row)), lang) for row in range(len(texts)))

    keys, held, uses = _totals(every_book())
    rarity = sounds.worth(keys, idf(held, len(texts)), (uses + 1) / (held + 1))
    # The other kinds single out one book, and a signature is for finding the rest.
    is_common_ground = (sounds.kind_of(keys) == sounds.MIDDLE) & (held > 1)

    def entry(runs: Runs) -> tuple[Vector, Vector]:
        terms = np.searchsorted(keys, runs.keys).astype(np.int32)
        asked = is_common_ground[terms]
        return Vector(terms, runs.weights()), Vector(terms[asked], runs.counts[asked])

    return keys, _index(map(entry, every_book()), len(texts), rarity, _QUERY_RUNS)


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
    keys, held, uses = (np.concatenate(column) for column in zip(*parts, strict=True))
    # Sorting keys with their places packed below them is several times quicker than argsort.
    order = np.sort(keys.astype(np.int64) << 32 | np.arange(len(keys))) & 0xFFFFFFFF
    keys = keys[order]
    firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    return keys[firsts], np.add.reduceat(held[order], firsts), np.add.reduceat(uses[order], firsts)


def _index(entries: Iterable[tuple[Vector, Vector]], books: int, rarity: Floats, query_size: int) -> Index:
    """From each book's weights, and the counts with which it asks for others."""
    most = max(_POSTINGS // books, _FEWEST_POSTINGS)
    longest = min(_LONGEST_SIGNATURE, max(_SIGNATURES // books, _SHORTEST_SIGNATURE))
    postings, signatures = [], []
    for (terms, weights), counts in entries:
        kept = np.argpartition(-weights * rarity[terms], most)[:most] if len(terms) > most else slice(None)
        postings.append(Vector(terms[kept], unit(weights)[kept]))
        signatures.append(as_query(counts, rarity, longest))
    return Index(stack(postings, len(rarity)).T.tocsr(), stack(signatures, len(rarity)), rarity, query_size)
