"""From a corpus of songs to its storylines. Large catalogues are sampled for fitting, then decoded whole."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from engines.storylines.arranger import fit_arranger
from engines.storylines.model import Storylines
from engines.storylines.paper import ContentModel, fit_content
from engines.storylines.paths import Paths
from engines.storylines.sequels import find_sequels
from engines.storylines.stanzas import Indices, Stanzas, draw
from engines.storylines.subjects import ThemeSpace, choose_themes, fit_themes, score_by_words
from engines.storylines.words import Encode, WordSpace, fit_words
from engines.text.tokens import Corpus

_FITTED_TOKENS = 3_000_000
_MOST_READ_BY_CUES = 3_000  # stanzas in a language; each takes half a millisecond
_DECODED_AT_ONCE = 10_000


def fit(
    corpus: Corpus, works: ArrayLike, lang: str, encode: Encode | None = None, seed: int = 0
) -> Storylines:
    """`corpus` holds a song a row, with blank lines between stanzas, and `works` their ids.

    `encode` turns texts into unit vectors, (texts, dimensions); without it themes are told by words alone.
    Raises `TooFewSongs` unless three songs have two stanzas or more.
    """
    rng = np.random.default_rng(seed)
    drawn = sample_songs(corpus, rng)
    sample = corpus.select(drawn)
    stanzas = Stanzas.of_songs(sample)
    arranger, paper = fit_arranger(stanzas, rng), fit_content(stanzas, lang, rng)
    words = fit_words(stanzas.corpus, encode, seed)
    themes = fit_themes(words, lang, encode)
    paths, paper_paths = _decode(
        corpus, lang, words, themes, paper, len(stanzas.corpus) <= _MOST_READ_BY_CUES
    )
    sequels = find_sequels(sample, drawn, words, lang, rng)
    return Storylines(
        lang, np.asarray(works, np.int64), words, themes, paths, sequels, arranger, paper, paper_paths
    )


def fold(model: Storylines, corpus: Corpus, works: ArrayLike) -> Storylines:
    """The model with these songs read by it, each in place of any with its id. It learns nothing new."""
    cues = len(model.paths.topics) <= _MOST_READ_BY_CUES
    paths, paper_paths = _decode(corpus, model.lang, model.words, model.themes, model.paper, cues)
    rows = len(model.works) + np.arange(len(corpus))
    sequels = find_sequels(corpus, rows, model.words, model.lang, np.random.default_rng(0))
    return replace(
        model,
        works=np.append(without(model, works).works, works),
        paths=Paths.join([model.paths, paths]),
        paper_paths=Paths.join([model.paper_paths, paper_paths]),
        sequels=model.sequels.joined(sequels),
    )


def without(model: Storylines, works: ArrayLike) -> Storylines:
    return replace(model, works=np.where(np.isin(model.works, works), -1, model.works))


def sample_songs(corpus: Corpus, rng: np.random.Generator) -> Indices:
    return draw(np.arange(len(corpus)), np.diff(corpus.offsets), _FITTED_TOKENS, rng)


def _decode(
    corpus: Corpus, lang: str, words: WordSpace, themes: ThemeSpace, paper: ContentModel, cues: bool
) -> tuple[Paths, Paths]:
    by_themes, by_topics = [], []
    for first in range(0, len(corpus), _DECODED_AT_ONCE):
        stanzas = Stanzas.of_songs(corpus.select(range(first, min(first + _DECODED_AT_ONCE, len(corpus)))))
        chosen = choose_themes(score_by_words(themes, words, stanzas.corpus, lang, cues), stanzas.songs)
        by_themes.append(Paths.of(chosen, stanzas.songs))
        by_topics.append(paper.decode(stanzas))
    return Paths.join(by_themes), Paths.join(by_topics)
