"""Each stanza's theme: by the classifier, or for a large catalogue by its words alone, which is faster."""

import numpy as np
from numpy.typing import NDArray

from engines.arrays import Floats
from engines.storylines.lexicon import stories
from engines.storylines.paths import UNCLEAR
from engines.storylines.stanzas import Stanzas
from engines.storylines.words import WordSpace
from engines.themes import theme_matrix

CLEAR = 0.14  # the score from which a theme is named

_LEXICON = 0.18  # times the log of one plus the theme's words in the stanza
_GIST = 0.32  # times the cosine of its words with the theme
_SONG = 0.4  # the part that the whole song's words play in a stanza's scores
_CONTEXT = 0.35  # the weight of the other stanzas, for one that is wholly in doubt
_DOUBTLESS = 0.5  # the score from which a stanza needs no context


def score_by_words(words: WordSpace, stanzas: Stanzas, lang: str) -> Floats:
    """Stanzas by THEMES, each helped by the rest of its song."""
    lemmas, mapping = stanzas.corpus.vocabulary(lambda token: token.lemma)
    present = stanzas.corpus.counts(mapping, len(lemmas)).sign()
    scores = _LEXICON * (present @ theme_matrix(lemmas, lang)).log1p().toarray()
    if words.is_encoded:
        scores += _GIST * words.gists(stanzas.corpus) @ words.themes.T
    for _, rows in stanzas.by_length():
        scores[rows] = (1 - _SONG) * scores[rows] + _SONG * scores[rows].mean(axis=1, keepdims=True)
    return np.asarray(scores)


def in_context(scores: Floats) -> Floats:
    """The classifier's scores for one song's stanzas, each drawn as far as it is in doubt towards the
    themes of the others, and those that make one story with them."""

    def of_others(values: Floats) -> Floats:
        return np.asarray((values.sum(axis=0) - values) / max(len(scores) - 1, 1))

    in_story = np.zeros_like(scores)
    for story in stories():
        in_story[:, story] = np.maximum(in_story[:, story], of_others(scores[:, story].max(axis=1))[:, None])
    doubt = (1 - scores.max(axis=1, keepdims=True) / _DOUBTLESS).clip(min=0)
    return np.asarray(scores + doubt * _CONTEXT * (of_others(scores) + in_story) * (scores >= CLEAR / 2))


def choose_themes(scores: Floats) -> NDArray[np.int16]:
    return np.where(scores.max(axis=1) >= CLEAR, scores.argmax(axis=1), UNCLEAR).astype(np.int16)
