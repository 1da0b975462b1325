"""The content model: topics over words, and the chain that they follow through a song."""

import functools
from dataclasses import dataclass

import numpy as np

from engines.arrays import Floats, Ints, Sparse
from engines.storylines.paper.chain import Chain
from engines.storylines.paper.gibbs import Recipe, Sampler, Trace
from engines.storylines.paths import Paths
from engines.storylines.stanzas import Stanzas, TooFewSongs
from engines.text.tokens import Corpus, Pos, Token
from engines.text.vocabulary import Vocabulary
from engines.themes import TopicName, name_topics, telling_words, whole_spellings

_PAPERS_PARTS = {Pos.NOUN, Pos.PROPER, Pos.VERB, Pos.ADJECTIVE, Pos.ADJECTIVAL_NOUN, Pos.ADVERB}
_ENGLISH_AUXILIARIES = {"can", "could", "may", "might", "must", "shall", "should", "will", "would"}
_STANZAS_A_TOPIC = 10
_STANZAS_A_SIGHTING = 3000  # a word must be seen once more for every so many stanzas
_MOST_TRIES = 6
_WORDS_FOR_TRIES = 100_000
_TOP_WORDS = 10


def word_of(token: Token) -> str | None:
    is_auxiliary = token.detail == "助動詞" or token.lemma in _ENGLISH_AUXILIARIES
    return token.lemma if token.pos in _PAPERS_PARTS or is_auxiliary else None


@dataclass(frozen=True)
class ContentModel:
    vocabulary: Vocabulary
    log_emissions: Floats  # words by topics
    chain: Chain
    shares: Floats  # of the training stanzas
    names: list[TopicName]
    top_words: list[list[str]]
    trace: Trace

    @functools.cached_property
    def lifts(self) -> Floats:
        """The log of how much likelier each word is in each topic than overall."""
        return np.asarray(self.log_emissions - np.log(np.exp(self.log_emissions) @ self.shares)[:, None])

    def count(self, corpus: Corpus) -> Sparse:
        numbers = self.vocabulary.numbers
        mapping = np.array([numbers.get(word_of(token) or "", -1) for token in corpus.types], np.int32)
        return corpus.counts(mapping, len(numbers))

    def emissions(self, counts: Sparse) -> Floats:
        """Each row's log probability under each topic. A row with no known word favours none."""
        return np.asarray(counts @ self.log_emissions)

    def decode(self, stanzas: Stanzas) -> Paths:
        """Each song's likeliest topics, by Viterbi."""
        counts = self.count(stanzas.corpus)
        emissions = self.emissions(counts)
        topics = np.zeros(len(emissions), np.int16)
        for _, rows in stanzas.by_length():
            topics[rows] = self.chain.viterbi(emissions[rows])
        # A song without one known word takes the chain's usual path, which makes it like no other.
        return Paths.of(topics, stanzas.songs, known=np.diff(counts.indptr[stanzas.songs]) > 0)

    def order(self, song: Stanzas) -> Ints:
        """The places given, in the likeliest order."""
        song, given = song.in_text_order()
        return given[self.chain.likeliest_order(self.emissions(self.count(song.corpus)))]

    def predict(self, stanzas: Stanzas, gaps: list[int]) -> tuple[Floats, float]:
        """Each topic's chance at the first gap, or else after the draft; and there, the chance of its end."""
        posteriors = self.chain.draft_posteriors(self.emissions(self.count(stanzas.corpus)))
        if gaps:
            return posteriors[gaps[0]], 0.0
        onward = posteriors[-1] @ self.chain.transitions[:-1]
        return onward[:-1] / onward[:-1].sum(), float(onward[-1])

    def telling(self, tokens: list[Token], topic: int) -> list[str]:
        """The stanza's own words that speak for the topic, best first."""
        numbers = self.vocabulary.numbers
        lifts = {
            t.base: self.lifts[numbers[t.lemma], topic] for t in tokens if t.is_content and t.lemma in numbers
        }
        return sorted((word for word in lifts if lifts[word] > 0), key=lambda word: -lifts[word])


def fit_content(stanzas: Stanzas, lang: str, rng: np.random.Generator) -> ContentModel:
    corpus = stanzas.corpus
    recipe = Recipe(n_topics=min(Recipe.n_topics, len(corpus) // _STANZAS_A_TOPIC + 2))
    words, mapping = corpus.vocabulary(word_of, 2 + len(corpus) // _STANZAS_A_SIGHTING)
    if not words:
        raise TooFewSongs
    counts = corpus.counts(mapping, len(words))
    # A small catalogue has many poor optima, and time for several tries.
    tries = min(_MOST_TRIES, 1 + _WORDS_FOR_TRIES // counts.nnz)
    samplers = [Sampler(counts, stanzas.songs, recipe, rng) for _ in range(tries)]
    sampler, trace = max(((s, s.run()) for s in samplers), key=lambda run: run[1].log_joints[-1])
    sizes = np.bincount(sampler.topics, minlength=recipe.n_topics)
    topics = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    spellings = whole_spellings(corpus, mapping, len(words))
    content_words = {token.lemma for token in corpus.types if token.is_content}
    weights = sampler.word_counts.T[topics] * np.array([word in content_words for word in words])
    return ContentModel(
        Vocabulary(words),
        log_emissions=np.ascontiguousarray(np.log(sampler.emissions()[:, topics])),
        chain=Chain(sampler.transitions(topics)),
        shares=sizes[topics] / sizes.sum(),
        names=name_topics(weights, words, spellings, lang),
        top_words=[[spellings[word] for word in row] for row in telling_words(weights, _TOP_WORDS)],
        trace=trace,
    )
