"""Yamazaki and Satoh's tag recommendation: tag vectors over the novel-tag graph, and methods A and B."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from engines.tags.index import Labels, Rows, TagIndex, columns_of
from engines.tags.paper.doc2vec import ParagraphVectors, fit_doc2vec
from engines.tags.settings import FEW_NOVELS, WIDEST_SHARE
from engines.tags.suggestions import Suggestion, Suggestions
from engines.tags.words import Floats, Terms, spell_reasons
from engines.text.tokens import Corpus, Pos, Token
from engines.text.vocabulary import Vocabulary
from engines.text.wordlists import STOP_WORDS
from engines.vectors import document_frequencies, unit

if TYPE_CHECKING:
    from scipy.sparse import csr_array
FEWEST_BEARERS = 5
MOST_BEARERS = 10_000
_NOVELS_A_BEARER = 20  # the floor gives way in a tiny catalogue
SHORTEST_NOVEL = 1000  # characters
METHOD_A = 1.0  # the α at which method B is method A
USUAL_ALPHA, USUAL_PATTERN = 0.1, "2"  # the setting of the paper's table 7
_PATTERN_2_EXTRAS = ("連体詞", "接続詞", "感動詞")


def _pattern_1(token: Token) -> str | None:
    return token.lemma if token.is_content else None


def _pattern_2(token: Token) -> str | None:
    extra = token.pos is Pos.ADVERB or token.detail.startswith(_PATTERN_2_EXTRAS)
    return token.lemma if extra and token.lemma not in STOP_WORDS else _pattern_1(token)


PATTERNS: dict[str, Callable[[Token], str | None]] = {"1": _pattern_1, "2": _pattern_2}


def _fewest(novels: int) -> int:
    return min(FEWEST_BEARERS, math.ceil(novels / _NOVELS_A_BEARER))


def paper_labels(index: TagIndex, rows: Rows, left_out: Collection[str] = ()) -> Labels:
    """Information content falls as a tag's count rises, so the paper's cut on one is a cut on the other."""
    most = min(max(int(WIDEST_SHARE * len(rows)), FEW_NOVELS), MOST_BEARERS)
    return index.labels(rows, _fewest(len(rows)), most, left_out)


def choose_tags(novel: Floats, tags: Floats, information: Floats, alpha: float, count: int) -> list[int]:
    """Equations 7 to 9, on unit vectors. |DT| is sqrt(2 - 2 cos), and equation 9 takes the cosine's place."""
    closeness = alpha * (tags @ novel) + (1 - alpha) / np.maximum(information, 1)
    distances = np.sqrt(np.maximum(2 - 2 * closeness, 0))
    directions = unit(tags - novel)
    chosen: list[int] = []
    for _ in range(min(count, len(tags))):
        costs = distances.copy()
        if chosen:
            away = -unit(directions[chosen[-2:]].sum(axis=0))
            costs /= np.sqrt(np.maximum((1 + directions @ away) / 2, 1e-12))  # cos(θ/2)
        costs[chosen] = np.inf
        chosen.append(int(costs.argmin()))
    return chosen


@dataclass(frozen=True)
class PaperTagger:
    pattern: str
    tags: list[str]
    information: Floats
    terms: Terms
    doc2vec: ParagraphVectors
    labels: csr_array  # novels by tags
    novel_vectors: NDArray[np.float16]  # zero for a novel that was too short
    tag_sums: Floats  # equation 4

    @cached_property
    def _tag_vectors(self) -> Floats:
        return unit(self.tag_sums)

    def words_of(self, tokens: Sequence[Token]) -> list[int]:
        return [*map(int, self.terms.vocabulary.encode(map(PATTERNS[self.pattern], tokens)))]

    def vector_of(self, words: list[int], novel: int | None = None) -> Floats:
        if novel is not None and self.novel_vectors[novel].any():
            return unit(self.novel_vectors[novel].astype(np.float32))
        return self.doc2vec.infer(words)

    def suggest(
        self, words: list[int], vector: Floats, alpha: float, count: int, novel: int | None = None
    ) -> Suggestions:
        """`novel` is the text's own row, if it has one: its share in the tags' vectors is taken out."""
        tag_vectors = self._tag_vectors
        if novel is not None:
            own = columns_of(self.labels, novel)
            tag_vectors = tag_vectors.copy()
            tag_vectors[own] = unit(self.tag_sums[own] - self.novel_vectors[novel])
        chosen = choose_tags(vector, tag_vectors, self.information, alpha, count)
        used, counts = np.unique(np.array(words, np.intp), return_counts=True)
        # Inference moves a text's vector along the output vectors of its words.
        distinctive = tag_vectors[chosen] - tag_vectors.mean(axis=0)
        evidence = self.terms.weigh(used, counts)[:, None] * (
            self.doc2vec.output_vectors(used) @ distinctive.T
        )
        tags = [
            Suggestion(
                self.tags[tag],
                float(tag_vectors[tag] @ vector),
                self.terms.telling(used, column),
                tag_vectors[tag],
            )
            for tag, column in zip(chosen, evidence.T, strict=True)
        ]
        return Suggestions(tags, vector)


def fit_paper_tagger(
    corpus: Corpus, lengths: Sequence[int], candidates: Labels, pattern: str, seed: int = 0
) -> PaperTagger | None:
    """None without words or tags. Short texts are left out, unless most of the catalogue is short."""
    long_enough = np.array(lengths) >= SHORTEST_NOVEL
    rows = np.flatnonzero(long_enough) if long_enough.mean() > 0.5 else np.arange(len(corpus))
    texts = corpus.select(rows)
    words, mapping = texts.vocabulary(PATTERNS[pattern], _fewest(len(rows)))
    borne = np.flatnonzero(candidates.borne[rows].sum(axis=0))
    if not words or not len(borne):
        return None
    doc2vec, learnt = fit_doc2vec(*texts.encode(mapping), seed)
    vectors = np.zeros((len(corpus), learnt.shape[1]), np.float16)
    vectors[rows] = learnt
    labels = candidates.borne[:, borne]
    counts = np.array(doc2vec.counts)[np.argsort(doc2vec.words)]
    rarity = np.log1p(counts.sum() / counts).astype(np.float32)
    reasons = spell_reasons(texts, mapping, document_frequencies(texts.counts(mapping, len(words))))
    return PaperTagger(
        pattern=pattern,
        tags=[candidates.tags[tag] for tag in borne],
        information=-np.log(candidates.shares[borne]),
        terms=Terms(Vocabulary(words), reasons, rarity),
        doc2vec=doc2vec,
        labels=labels,
        novel_vectors=vectors,
        tag_sums=labels.T @ vectors.astype(np.float32),
    )
