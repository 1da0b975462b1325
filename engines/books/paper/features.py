"""Hattori, Fujita and Aoyama's four tf-idf features, and their two ways of fusing them."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from engines.books.fitting import Analyser, count_makers, read_books
from engines.books.model import Book, Facet
from engines.books.paper.fusion import Result, fuse
from engines.books.paper.graph import Graph, build_graph
from engines.books.paper.thesaurus import Thesaurus
from engines.books.sparse import Floats, Vector, count, count_texts
from engines.text.analyser import analyse_corpus
from engines.text.tokens import Pos, Token
from engines.text.vocabulary import Vocabulary
from engines.vectors import document_frequencies, idf, top_k, unit, unit_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

TOP = 100

_FOCUS = 12  # how many times the others' weight a chosen feature has
_LEAST_COVERED = 0.02  # of the tokens; a thesaurus that knows fewer is for another language

Vectors = dict[Facet, Vector]


def lemma(token: Token) -> str | None:
    return None if token.pos in (Pos.SYMBOL, Pos.BREAK) else token.lemma


def part_of_speech(token: Token) -> str | None:
    return None if token.pos is Pos.BREAK else token.detail.partition("-")[0]


TERMS = {Facet.WORDS: lemma, Facet.STYLE: part_of_speech}


@dataclass(frozen=True)
class Feature:
    idf: Floats
    graph: Graph

    @functools.cached_property
    def _postings(self) -> csr_array:
        return self.graph.vectors.matrix().T.tocsr()

    def cosines(self, query: Vector) -> Floats:
        """With every book, exactly."""
        return np.asarray(self._postings[query.terms].T @ query.weights)

    def weigh(self, counts: Vector) -> Vector:
        known = self.idf[counts.terms] > 0
        return Vector(counts.terms[known], unit(counts.weights[known] * self.idf[counts.terms[known]]))


@dataclass(frozen=True)
class PaperIndex:
    """By facet: lemmas (words), semantic classes (theme), parts of speech (style), bibliography (makers)."""

    features: dict[Facet, Feature]
    vocabularies: dict[Facet, Vocabulary]  # of `TERMS`
    thesaurus: Thesaurus | None

    def of_book(self, row: int) -> Vectors:
        return _present({facet: feature.graph.vectors.row(row) for facet, feature in self.features.items()})

    def of_text(self, tokens: Sequence[Token]) -> Vectors:
        counts = {
            facet: count(words, map(TERMS[facet], tokens)) for facet, words in self.vocabularies.items()
        }
        if thesaurus := self.thesaurus:
            classes = thesaurus.shares.total(count(thesaurus.nouns, map(thesaurus.noun_of, tokens)))
            counts[Facet.THEME] = Vector(np.flatnonzero(classes), classes[classes > 0])
        return _present(
            {facet: self.features[facet].weigh(counts[facet]) for facet in counts.keys() & self.features}
        )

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
        scores = np.sum([weights[f] * self.features[f].cosines(query[f]) for f in query], axis=0)
        if own_row is not None:
            scores[own_row] = 0
        rows: list[int] = top_k(scores, int(np.count_nonzero(scores))).tolist()
        return rows


def _present(vectors: Vectors) -> Vectors:
    return {facet: vectors[facet] for facet in Facet if facet in vectors and len(vectors[facet].terms)}


def _weights(query: Vectors, focus: Facet | None) -> dict[Facet, float]:
    weights = {facet: _FOCUS if facet is focus else 1 for facet in query}
    return {facet: weight / sum(weights.values()) for facet, weight in weights.items()}


def fit_feature(counts: csr_array) -> Feature:
    # Smoothed, since nearly every part of speech is in every book and would otherwise weigh nothing.
    frequencies = document_frequencies(counts)
    weights = np.where(frequencies > 0, idf(frequencies, counts.shape[0], smoothing=1) + 1, 0)
    return Feature(weights, build_graph(unit_rows((counts * weights).tocsr())))


def fit_paper(books: Sequence[Book], thesaurus: Thesaurus, analyse: Analyser = analyse_corpus) -> PaperIndex:
    """The index of one or more books of one language, whose rows are in the order given."""
    texts = read_books(books, analyse)
    vocabularies, counts = {}, {Facet.MAKERS: count_makers(books)}
    for facet, term in TERMS.items():
        vocabularies[facet], counts[facet] = count_texts(texts, term)
    nouns, uses = count_texts(texts, thesaurus.noun_of)
    if uses.sum() > _LEAST_COVERED * counts[Facet.WORDS].sum():
        counts[Facet.THEME] = uses @ thesaurus.shares.matrix()[thesaurus.nouns.encode(nouns.words)]
    features = {facet: fit_feature(counts[facet]) for facet in Facet if facet in counts and counts[facet].nnz}
    return PaperIndex(features, vocabularies, thesaurus if Facet.THEME in features else None)
