"""Counting what a feature sees in tokens, in one text or in many."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from engines.books.sparse import Vector
from engines.text.tokens import Corpus, Token
from engines.text.vocabulary import Vocabulary
from engines.vectors import document_frequencies

Shares = Iterable[tuple[str, float]]  # terms, and how much each counts
Extractor = Callable[[Token], Shares]


def count(vocabulary: Vocabulary, tokens: Iterable[Token], extract: Extractor) -> Vector:
    """One text's counts of the terms that the vocabulary has."""
    numbers, totals = vocabulary.numbers, defaultdict[int, float](float)
    for token, times in Counter(tokens).items():
        for term, share in extract(token):
            if term in numbers:
                totals[numbers[term]] += share * times
    return Vector(np.array(list(totals), np.int32), np.array(list(totals.values()), np.float32))


def table(vocabulary: Vocabulary, rows: Iterable[Shares]) -> csr_array:
    numbers = vocabulary.numbers
    terms, shares, starts = [], [], [0]
    for row in rows:
        for term, share in row:
            if term in numbers:
                terms.append(numbers[term])
                shares.append(share)
        starts.append(len(terms))
    parts = np.array(shares, np.float32), np.array(terms, np.int32), np.array(starts, np.int32)
    counts = csr_array(parts, shape=(len(starts) - 1, len(numbers)))
    counts.sum_duplicates()
    return counts


def tabulate(rows: Sequence[Shares]) -> tuple[Vocabulary, csr_array]:
    vocabulary = Vocabulary(sorted({term for row in rows for term, _ in row}))
    return vocabulary, table(vocabulary, rows)


@dataclass(frozen=True)
class Tallies:
    """How often each of many texts uses each token."""

    types: list[Token]
    counts: csr_array

    @classmethod
    def of(cls, corpus: Corpus) -> "Tallies":
        every_type = np.arange(len(corpus.types), dtype=np.int32)
        return cls(corpus.types, corpus.counts(every_type, len(corpus.types)))

    def count(self, extract: Extractor) -> tuple[Vocabulary, csr_array]:
        used = document_frequencies(self.counts).tolist()
        vocabulary, by_type = tabulate(
            [extract(t) if n else () for t, n in zip(self.types, used, strict=True)]
        )
        return vocabulary, (self.counts @ by_type).sorted_indices()

    def count_in(self, vocabulary: Vocabulary, extract: Extractor) -> csr_array:
        return self.counts @ table(vocabulary, map(extract, self.types))
