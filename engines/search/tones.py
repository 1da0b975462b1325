"""How cheerful, sad, funny or devout each work is, beside the others of its index."""

import numpy as np

from engines.search.model import Floats, Index, Weighted
from engines.search.needs import Tone, lemmas, tones
from engines.search.ranking import standardised

_SATURATION = 1.5  # many of a tone's words show it better than one said often
_MEANING = 0.7  # the weight of a work's nearness to what the tone says, beside its words
_LEARNT = 1.0  # of what the regression makes of both
_AUTHOR = 0.8  # of the tone of its author's works
_RIDGE = 1.0
_MOST_WORKS = 20_000  # an even sample of a larger index fits the regression


def measure_tones(index: Index) -> Floats:
    """(tones, works), in standard deviations.

    A tone's listed words give a noisy first measure. Regressing that on the works' vectors teaches which
    other words and subjects go with it in this catalogue.
    """
    listed = [
        index.postings.total(tone_words(index, tone), len(index), _SATURATION) for tone in tones().values()
    ]
    first = standardised(np.sqrt(listed))
    rows = np.arange(len(index))
    vectors = index.topics.works.at(rows)
    if meaning := index.meaning:
        first += _MEANING * standardised(meaning.works.cosines(meaning.tones))
        vectors = np.hstack([vectors, meaning.works.at(rows)])
    step = len(index) // _MOST_WORKS + 1
    sample = vectors[::step]
    weights = np.linalg.solve(
        sample.T @ sample + _RIDGE * np.eye(sample.shape[1]), (first[:, ::step] @ sample).T
    )
    own = standardised(first + _LEARNT * (vectors @ weights.astype(np.float32)).T)
    return standardised(np.array([scores + _AUTHOR * index.oeuvre_means(scores) for scores in own]))


def tone_scores(index: Index, tone: Tone) -> Floats:
    return np.asarray(index.tones[list(tones()).index(tone.id)])


def tone_words(index: Index, tone: Tone) -> Weighted:
    return index.weighted(dict.fromkeys(lemmas(tone.words, index.lang), 1.0))
