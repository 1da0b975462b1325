"""From a corpus of songs to its storylines. Large catalogues are sampled for fitting, then decoded whole."""

import itertools
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from engines.arrays import Floats, Ints
from engines.storylines import subjects
from engines.storylines.arranger import fit_arranger
from engines.storylines.classifier import Classifier, encode_verse, fit_classifier
from engines.storylines.model import Storylines
from engines.storylines.paper import ContentModel, fit_content
from engines.storylines.paths import Paths
from engines.storylines.sequels import find_sequels
from engines.storylines.stanzas import Stanzas, draw, texts_of
from engines.storylines.words import Encode, WordSpace, fit_words
from engines.text.tokens import Corpus

_FITTED_TOKENS = 3_000_000
_MOST_CLASSIFIED = 2_000  # stanzas in a language; each takes about 5 ms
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
    words, classifier = fit_words(stanzas.corpus, lang, encode, seed), fit_classifier(encode)
    is_small = len(stanzas.corpus) <= _MOST_CLASSIFIED
    paths, paper_paths = _decode(corpus, lang, words, paper, classifier if is_small else None, encode)
    sequels = find_sequels(sample, drawn, lang, paths, words, classifier, encode)
    works = np.asarray(works, np.int64)
    return Storylines(lang, works, words, classifier, paths, sequels, arranger, paper, paper_paths)


def fold(model: Storylines, corpus: Corpus, works: ArrayLike, encode: Encode | None = None) -> Storylines:
    """The model with these songs read by it, each in place of any with its id. It learns nothing new."""
    classifier = model.classifier if len(model.paths.topics) <= _MOST_CLASSIFIED else None
    paths, by_paper = _decode(corpus, model.lang, model.words, model.paper, classifier, encode)
    return replace(
        model,
        works=np.append(without(model, works).works, works),
        paths=Paths.join([model.paths, paths]),
        paper_paths=Paths.join([model.paper_paths, by_paper]),
    )


def without(model: Storylines, works: ArrayLike) -> Storylines:
    return replace(model, works=np.where(np.isin(model.works, works), -1, model.works))


def sample_songs(corpus: Corpus, rng: np.random.Generator) -> Ints:
    return draw(np.arange(len(corpus)), np.diff(corpus.offsets), _FITTED_TOKENS, rng)


def _decode(
    corpus: Corpus,
    lang: str,
    words: WordSpace,
    paper: ContentModel,
    classifier: Classifier | None,
    encode: Encode | None,
) -> tuple[Paths, Paths]:
    by_themes, by_topics = [], []
    for first in range(0, len(corpus), _DECODED_AT_ONCE):
        stanzas = Stanzas.of_songs(corpus.select(range(first, min(first + _DECODED_AT_ONCE, len(corpus)))))
        if classifier:
            scores = _classify(classifier, stanzas, lang, encode)
        else:
            scores = subjects.score_by_words(words, stanzas, lang)
        by_themes.append(Paths.of(subjects.choose_themes(scores), stanzas.songs))
        by_topics.append(paper.decode(stanzas))
    return Paths.join(by_themes), Paths.join(by_topics)


def _classify(classifier: Classifier, stanzas: Stanzas, lang: str, encode: Encode | None) -> Floats:
    texts = texts_of(stanzas.corpus)
    scores = classifier.scores(texts, lang, encode_verse(texts, encode))
    songs = (scores[start:end] for start, end in itertools.pairwise(stanzas.songs))
    return np.concatenate(list(map(subjects.in_context, songs)))
