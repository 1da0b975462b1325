"""A trained content model: topics over words, and the chain that they follow through a song."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engines.storylines.chain import Chain, Floats
from engines.text.tokens import Corpus, Pos, Token
from engines.themes.naming import TopicName

_PAPERS_PARTS = {Pos.NOUN, Pos.PROPER, Pos.VERB, Pos.ADJECTIVE, Pos.ADJECTIVAL_NOUN, Pos.ADVERB}
_ENGLISH_AUXILIARIES = {"can", "could", "may", "might", "must", "shall", "should", "will", "would"}


@dataclass(frozen=True)
class Recipe:
    """The paper's, by default."""

    n_topics: int = 10
    alpha: float = 0.01
    beta: float = 0.01
    max_sweeps: int = 1000
    content_only: bool = False  # content words, each once a stanza

    def word_of(self, token: Token) -> str | None:
        if self.content_only:
            return token.lemma if token.is_content else None
        is_auxiliary = token.detail == "助動詞" or token.lemma in _ENGLISH_AUXILIARIES
        return token.lemma if token.pos in _PAPERS_PARTS or is_auxiliary else None

    def count(self, corpus: Corpus, mapping: NDArray[np.int32], n_words: int) -> csr_array:
        counts = corpus.counts(mapping, n_words)
        if self.content_only:
            counts.data[:] = 1
        return counts


PAPER = Recipe()
# Under the paper's settings, stanzas that chant one word take whole topics, and a few topics take the rest.
DEFAULT = Recipe(beta=0.3, content_only=True)


@dataclass(frozen=True)
class Trace:
    log_joints: list[float]  # at each check
    sweeps: int
    settled: bool  # False if the limit on sweeps stopped it


@dataclass(frozen=True)
class ContentModel:
    recipe: Recipe
    words: list[str]
    spellings: list[str]
    log_emissions: Floats  # words by topics
    chain: Chain
    shares: Floats  # of the training stanzas
    names: list[TopicName]
    top_words: list[list[str]]
    trace: Trace

    @functools.cached_property
    def index(self) -> dict[str | None, int]:
        return {word: number for number, word in enumerate(self.words)}

    @functools.cached_property
    def lifts(self) -> Floats:
        """The log of how much likelier each word is in each topic than overall."""
        return np.asarray(self.log_emissions - np.log(np.exp(self.log_emissions) @ self.shares)[:, None])

    def mapping(self, types: list[Token]) -> NDArray[np.int32]:
        return np.array([self.index.get(self.recipe.word_of(token), -1) for token in types], np.int32)

    def count(self, corpus: Corpus) -> csr_array:
        return self.recipe.count(corpus, self.mapping(corpus.types), len(self.words))

    def emissions(self, counts: csr_array) -> Floats:
        """Each row's log probability under each topic. A row with no known word favours none."""
        return np.asarray(counts @ self.log_emissions)

    def evidence(self, tokens: list[Token], topic: int, count: int) -> list[str]:
        """The stanza's own words that speak most for the topic."""
        known = {
            self.index[token.lemma]: token.base
            for token in tokens
            if token.is_content and token.lemma in self.index
        }
        best = sorted(known, key=lambda word: -self.lifts[word, topic])[:count]
        text = "".join(token.surface for token in tokens)
        whole = {word: self.spellings[word] for word in best if self.spellings[word].startswith(known[word])}
        known |= {word: spelling for word, spelling in whole.items() if spelling in text}
        return [known[word] for word in best if self.lifts[word, topic] > 0]
