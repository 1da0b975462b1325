"""Hattori, Fujita and Aoyama's four tf-idf features, and their two ways of fusing them."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from engines.books.fitting import Analyser, count_makers, read_books
from engines.books.model import Book, Facet
from engines.books.paper.fusion import Result, fuse
from engines.books.paper.graph import Graph, build_graph
from engines.books.paper.thesaurus import Thesaurus
from engines.books.sparse import Floats, Vector, dot, row_of, stack
from engines.books.terms import Shares, Tallies, count
from engines.text.analyser import analyse_corpus
from engines.text.tokens import Pos, Token
from engines.text.vocabulary import Vocabulary
from engines.vectors import document_frequencies, idf, top_k, unit, unit_rows

TOP = 100

_FOCUS = 12  # how many times the others' weight a chosen feature has
_LEAST_COVERED = 0.02  # of the tokens; a thesaurus that knows fewer is for another language

Vectors = dict[Facet, Vector]


def lemma(token: Token) -> Shares:
    return () if token.pos in (Pos.SYMBOL, Pos.BREAK) else ((token.lemma, 1.0),)


def part_of_speech(token: Token) -> Shares:
    return () if token.pos is Pos.BREAK else ((token.detail.partition("-")[0], 1.0),)


@dataclass(frozen=True)
class Feature:
    vocabulary: Vocabulary
    idf: Floats
    graph: Graph

    @functools.cached_property
    def postings(self) -> csr_array:
        return self.graph.vectors.T.tocsr()

    def weigh(self, counts: Vector) -> Vector:
        known = self.idf[counts.terms] > 0
        return Vector(counts.terms[known], unit(counts.weights[known] * self.idf[counts.terms[known]]))


@dataclass(frozen=True)
class PaperIndex:
    """By facet: lemmas (words), semantic classes (theme), parts of speech (style), bibliography (makers)."""

    features: dict[Facet, Feature]
    thesaurus: Thesaurus | None

    def of_book(self, row: int) -> Vectors:
        return _present(
            {facet: row_of(feature.graph.vectors, row) for facet, feature in self.features.items()}
        )

    def of_text(self, tokens: Sequence[Token]) -> Vectors:
        counts = {}
        for facet, extract in (Facet.WORDS, lemma), (Facet.STYLE, part_of_speech):
            if facet in self.features:
                counts[facet] = count(self.features[facet].vocabulary, tokens, extract)
        if self.thesaurus:
            nouns = count(self.thesaurus.nouns, tokens, self.thesaurus.noun_of)
            classes = stack([nouns], len(self.thesaurus.nouns)) @ self.thesaurus.shares
            counts[Facet.THEME] = row_of(classes, 0)
        return _present({facet: self.features[facet].weigh(vector) for facet, vector in counts.items()})

    def results(self, query: Vectors, own_row: int | None, focus: Facet | None = None) -> list[Result]:
        """Each feature's top books, through its graph."""
        results = []
        for facet, weight in _weights(query, focus).items():
            graph = self.features[facet].graph
            rows, cosines = graph.search(query[facet], TOP + 1, own_row)
            others = np.flatnonzero(rows != own_row)[:TOP]
            results.append(Result(graph, Vector(rows[others], cosines[others]), weight))
        return results

    def by_fusion(self, query: Vectors, own_row: int | None, focus: Facet | None = None) -> list[int]:
        return fuse(self.results(query, own_row, focus), own_row)

    def by_sum(self, query: Vectors, own_row: int | None, focus: Facet | None = None) -> list[int]:
        """The paper's equation 2. No graph serves weights chosen at query time, so the search is exact."""
        if not query:
            return []
        weights = _weights(query, focus)
        scores = np.sum([weights[f] * dot(self.features[f].postings, query[f]) for f in query], axis=0)
        if own_row is not None:
            scores[own_row] = 0
        rows: list[int] = top_k(scores, int(np.count_nonzero(scores))).tolist()
        return rows


def _present(vectors: Vectors) -> Vectors:
    return {facet: vectors[facet] for facet in Facet if facet in vectors and len(vectors[facet].terms)}


def _weights(query: Vectors, focus: Facet | None) -> dict[Facet, float]:
    weights = {facet: _FOCUS if facet is focus else 1 for facet in query}
    return {facet: weight / sum(weights.values()) for facet, weight in weights.items()}


def fit_feature(vocabulary: Vocabulary, counts: csr_array) -> Feature:
    # Smoothed, since nearly every part of speech is in every book and would otherwise weigh nothing.
    held = document_frequencies(counts)
    weights = np.where(held > 0, idf(held, counts.shape[0], smoothing=1) + 1, 0)
    return Feature(vocabulary, weights, build_graph(unit_rows(csr_array(counts * weights))))


def fit_paper(books: Sequence[Book], thesaurus: Thesaurus, analyse: Analyser = analyse_corpus) -> PaperIndex:
    """The index of one or more books of one language, whose rows are in the order given."""
    tallies = Tallies.of(read_books(books, analyse))
    counted = {
        Facet.WORDS: tallies.count(lemma),
        Facet.STYLE: tallies.count(part_of_speech),
        Facet.MAKERS: count_makers(books),
    }
    nouns = tallies.count_in(thesaurus.nouns, thesaurus.noun_of)
    if nouns.sum() > _LEAST_COVERED * counted[Facet.WORDS][1].sum():
        counted[Facet.THEME] = thesaurus.classes, nouns @ thesaurus.shares
    features = {
        facet: fit_feature(*counted[facet]) for facet in Facet if facet in counted and counted[facet][1].nnz
    }
    return PaperIndex(features, thesaurus if Facet.THEME in features else None)
