"""The paper's experiment: shuffle a held-out song's stanzas, and see how well a method puts them back."""

import functools
from collections.abc import Callable

import numpy as np

from engines.storylines.arranger import Arranger
from engines.storylines.chain import Floats
from engines.storylines.content import PAPER, ContentModel
from engines.storylines.lyrics import song_of_tokens
from engines.storylines.model import arrange_by_chain, arrange_by_cues
from engines.storylines.stanzas import Indices, Stanzas
from engines.storylines.training import TooFewSongs, sample_songs, train_arranger, train_content
from engines.text.tokens import LINE_BREAK, Corpus

FOLDS = 5
_TESTED_LENGTHS = range(3, 7)
_MOST_TESTED = 1000  # songs a fold


def cross_validate(
    corpus: Corpus, lang: str, announce: Callable[[int], None] = lambda fold: None, seed: int = 0
) -> tuple[dict[str, Floats], ContentModel]:
    """Each method's τ on every held-out song, and the last fold's content model."""
    rng = np.random.default_rng(seed)
    corpus = corpus.select(sample_songs(corpus, rng))
    stanzas = Stanzas.of_songs(corpus)
    scores: dict[str, list[Floats]] = {"default": [], "paper": []}
    for fold, (training, tested) in enumerate(splits(corpus, rng)):
        announce(fold)
        seen = stanzas.select(training)
        arranger, content = train_arranger(seen, rng), train_content(seen, PAPER, lang, rng)
        scores["default"].append(taus(stanzas, tested, functools.partial(_by_cues, arranger), fold))
        scores["paper"].append(taus(stanzas, tested, functools.partial(arrange_by_chain, content), fold))
    return {method: np.concatenate(folds) for method, folds in scores.items()}, content


def splits(corpus: Corpus, rng: np.random.Generator) -> list[tuple[Indices, Indices]]:
    """Each fold's training songs, and its test songs: those that their writers set out in 3 to 6 stanzas."""
    testable = np.isin(Stanzas.of_songs(corpus, cut_unbroken=False).lengths, _TESTED_LENGTHS)
    if testable.sum() < FOLDS:
        raise TooFewSongs
    folds = np.empty(len(corpus), np.int64)
    folds[np.lexsort((rng.random(len(corpus)), testable))] = np.arange(len(corpus)) % FOLDS
    return [
        (
            np.flatnonzero(folds != fold),
            np.sort(rng.permutation(np.flatnonzero(testable & (folds == fold)))[:_MOST_TESTED]),
        )
        for fold in range(FOLDS)
    ]


def _by_cues(arranger: Arranger, song: Stanzas) -> Indices:
    return arrange_by_cues(arranger, song)[0]


def kendall_tau(places: Indices) -> float:
    """The paper's equation 4, for the true places of stanzas in the order chosen."""
    earlier, later = np.triu_indices(len(places), 1)
    return float(np.sign(places[later] - places[earlier]).mean())


def taus(stanzas: Stanzas, songs: Indices, arrange: Callable[[Stanzas], Indices], seed: int = 0) -> Floats:
    """τ for each of the songs, which `arrange` gets shuffled and one at a time, as from a member."""
    rng = np.random.default_rng(seed)
    scores = []
    for song in songs:
        places = rng.permutation(stanzas.lengths[song])
        rows = stanzas.songs[song] + places
        tokens = [token for row in rows for token in (*stanzas.corpus.tokens(row), LINE_BREAK)]
        scores.append(kendall_tau(places[arrange(song_of_tokens(tokens))]))
    return np.array(scores)


def standard_error(scores: Floats) -> float:
    return float(scores.std() / np.sqrt(max(len(scores) - 1, 1)))
