"""From a corpus of songs to its storylines. Large catalogues are sampled for fitting, then decoded whole."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engines.storylines.arranger import Arranger
from engines.storylines.chain import Chain
from engines.storylines.content import DEFAULT, PAPER, ContentModel, Recipe
from engines.storylines.examples import find_examples
from engines.storylines.fit_arranger import fit_arranger
from engines.storylines.gibbs import Sampler
from engines.storylines.model import Atlas, Storylines
from engines.storylines.paths import Paths
from engines.storylines.stanzas import Indices, Stanzas, draw
from engines.text.tokens import Corpus
from engines.themes.naming import name_topics, telling_words
from engines.themes.showing import whole_spellings

_LEAST_SONGS = 3  # of two stanzas or more
_TOPIC_TOKENS = 3_000_000
_ARRANGER_TOKENS = 1_200_000
_LONGEST_ARRANGED = 16  # stanzas; the middle of a longer poem teaches nothing about order
_STANZAS_A_TOPIC = 10
_STANZAS_A_SIGHTING = 3000  # a word must be seen once more for every so many stanzas
_MOST_TRIES = 6
_WORDS_FOR_TRIES = 100_000
_TOP_WORDS = 10
_DECODED_AT_ONCE = 10_000


class TooFewSongs(ValueError):
    """There is too little to learn from."""


def train(corpus: Corpus, works: Indices, lang: str, seed: int = 0) -> Storylines:
    rng = np.random.default_rng(seed)
    drawn = sample_songs(corpus, rng)
    sample = corpus.select(drawn)
    stanzas = Stanzas.of_songs(sample)
    arranger = train_arranger(stanzas, rng)
    models = [train_content(stanzas, recipe, lang, rng) for recipe in (DEFAULT, PAPER)]
    default, paper = (
        Atlas(model, paths, find_examples(model, sample, drawn))
        for model, paths in zip(models, _decode(models, corpus), strict=True)
    )
    return Storylines(works, default, paper, arranger)


def sample_songs(corpus: Corpus, rng: np.random.Generator) -> Indices:
    return draw(np.arange(len(corpus)), np.diff(corpus.offsets), _TOPIC_TOKENS, rng)


def train_arranger(stanzas: Stanzas, rng: np.random.Generator) -> Arranger:
    eligible = (stanzas.lengths >= 2) & (stanzas.lengths <= _LONGEST_ARRANGED)
    if eligible.sum() < _LEAST_SONGS:
        eligible = stanzas.lengths >= 2
    if eligible.sum() < _LEAST_SONGS:
        raise TooFewSongs
    return fit_arranger(stanzas.sample(eligible, _ARRANGER_TOKENS, rng))


def train_content(stanzas: Stanzas, recipe: Recipe, lang: str, rng: np.random.Generator) -> ContentModel:
    corpus = stanzas.corpus
    recipe = replace(recipe, n_topics=min(recipe.n_topics, len(corpus) // _STANZAS_A_TOPIC + 2))
    words, mapping = corpus.vocabulary(recipe.word_of, 2 + len(corpus) // _STANZAS_A_SIGHTING)
    if not words:
        raise TooFewSongs
    counts = recipe.count(corpus, mapping, len(words))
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
        recipe,
        words,
        spellings,
        log_emissions=np.ascontiguousarray(np.log(sampler.emissions()[:, topics])),
        chain=Chain(sampler.transitions(topics)),
        shares=sizes[topics] / sizes.sum(),
        names=name_topics(weights, words, spellings, lang),
        top_words=[[spellings[word] for word in row] for row in telling_words(weights, _TOP_WORDS)],
        trace=trace,
    )


def _decode(models: Sequence[ContentModel], corpus: Corpus) -> list[Paths]:
    mappings = [model.mapping(corpus.types) for model in models]
    parts: list[list[Paths]] = [[] for _ in models]
    for first in range(0, len(corpus), _DECODED_AT_ONCE):
        stanzas = Stanzas.of_songs(corpus.select(range(first, min(first + _DECODED_AT_ONCE, len(corpus)))))
        for model, mapping, decoded in zip(models, mappings, parts, strict=True):
            counts = model.recipe.count(stanzas.corpus, mapping, len(model.words))
            decoded.append(Paths.decode(model, stanzas, counts))
    return [Paths.join(decoded) for decoded in parts]
