"""Hattori, Fujita and Aoyama's four tf-idf features, and their two ways of fusing them."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from engines.books.fusion import Result, fuse
from engines.books.graph import Graph, build_graph
from engines.books.model import Facet
from engines.books.sparse import Floats, Vector, dot, holders, largest, row_of, stack, unit, unit_rows
from engines.books.terms import Shares, Tallies, Vocabulary, tally
from engines.books.thesaurus import Thesaurus
from engines.text.tokens import Corpus, Pos, Token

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
        counted, counts = tally(tokens), {}
        for facet, extract in (Facet.WORDS, lemma), (Facet.STYLE, part_of_speech):
            if facet in self.features:
                counts[facet] = self.features[facet].vocabulary.count(counted, extract)
        if self.thesaurus:
            nouns = self.thesaurus.nouns.count(counted, self.thesaurus.noun_of)
            classes = stack([nouns], len(self.thesaurus.nouns.terms)) @ self.thesaurus.shares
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
        rows: list[int] = largest(scores, int(np.count_nonzero(scores))).tolist()
        return rows


def _present(vectors: Vectors) -> Vectors:
    return {facet: vectors[facet] for facet in Facet if facet in vectors and len(vectors[facet].terms)}


def _weights(query: Vectors, focus: Facet | None) -> dict[Facet, float]:
    weights = {facet: _FOCUS if facet is focus else 1 for facet in query}
    return {facet: weight / sum(weights.values()) for facet, weight in weights.items()}


def fit_feature(vocabulary: Vocabulary, counts: csr_array) -> Feature:
    # Smoothed, since nearly every part of speech is in every book and would otherwise weigh nothing.
    held = holders(counts)
    idf = ((np.log((counts.shape[0] + 1) / (held + 1)) + 1) * (held > 0)).astype(np.float32)
    return Feature(vocabulary, idf, build_graph(unit_rows(csr_array(counts * idf))))


def fit_paper(texts: Corpus, makers: tuple[Vocabulary, csr_array], thesaurus: Thesaurus) -> PaperIndex:
    tallies = Tallies.of(texts)
    counted = {
        Facet.WORDS: tallies.count(lemma),
        Facet.STYLE: tallies.count(part_of_speech),
        Facet.MAKERS: makers,
    }
    nouns = tallies.count_in(thesaurus.nouns, thesaurus.noun_of)
    if nouns.sum() > _LEAST_COVERED * counted[Facet.WORDS][1].sum():
        counted[Facet.THEME] = thesaurus.classes, nouns @ thesaurus.shares
    features = {
        facet: fit_feature(*counted[facet]) for facet in Facet if facet in counted and counted[facet][1].nnz
    }
    return PaperIndex(features, thesaurus if Facet.THEME in features else None)
