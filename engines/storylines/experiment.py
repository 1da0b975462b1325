"""On held-out songs: how well stanzas are put back in order, and how near suggestions come to the next."""

import functools
from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np

from engines.arrays import Floats, Ints
from engines.storylines.arranger import Arranger, fit_arranger
from engines.storylines.draft import read_draft
from engines.storylines.fitting import fit, sample_songs
from engines.storylines.model import Storylines
from engines.storylines.paper import ContentModel, fit_content
from engines.storylines.query import Direction, directions, directions_by_chain
from engines.storylines.stanzas import Stanzas, TooFewSongs, read_lyrics, song_of_tokens
from engines.storylines.words import BYTE, Encode
from engines.text.analyser import analyse
from engines.text.legible import spelling
from engines.text.tokens import LINE_BREAK, Corpus
from engines.vectors import unit

FOLDS = 5
_TESTED_LENGTHS = range(3, 7)
_MOST_TESTED = 1000  # songs a fold
SUGGESTIONS = 3
CANDIDATES = 100  # stanzas, of which one is the true next
NEAREST = 3  # of them to each suggestion
_MOST_DRAFTS = 300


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
        arranger, content = fit_arranger(seen, rng), fit_content(seen, lang, rng)
        scores["default"].append(taus(stanzas, tested, functools.partial(_by_cues, arranger), fold))
        scores["paper"].append(taus(stanzas, tested, content.order, fold))
    return {method: np.concatenate(folds) for method, folds in scores.items()}, content


def splits(corpus: Corpus, rng: np.random.Generator) -> list[tuple[Ints, Ints]]:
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


def _by_cues(arranger: Arranger, song: Stanzas) -> Ints:
    return arranger.order(song)[0]


def kendall_tau(places: Ints) -> float:
    """The paper's equation 4, for the true places of stanzas in the order chosen."""
    earlier, later = np.triu_indices(len(places), 1)
    return float(np.sign(places[later] - places[earlier]).mean())


def taus(stanzas: Stanzas, songs: Ints, arrange: Callable[[Stanzas], Ints], seed: int = 0) -> Floats:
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


def next_stanza_hits(
    texts: Sequence[str],
    corpus: Corpus,
    lang: str,
    encode: Encode | None = None,
    seed: int = 0,
) -> dict[str, Floats]:
    """For each method and held-out song: is its true next stanza among the nearest to a suggestion?

    The draft is the song's first stanzas, and the other candidates are the other songs' next stanzas. A
    suggestion stands as its words and its quotation. "blind" gets the default's for another draft.
    """
    rng = np.random.default_rng(seed)
    seen, tested = splits(corpus, rng)[0]
    model = fit(corpus.select(seen), seen, lang, encode, seed)
    songs = [read_lyrics(texts[song], lang) for song in rng.permutation(tested)[:_MOST_DRAFTS]]
    written = [int(rng.integers(1, len(song.lines))) for song in songs]
    drafts = [
        read_draft(model, read_lyrics("\n\n".join(map("\n".join, song.lines[:count])), lang), encode)
        for song, count in zip(songs, written, strict=True)
    ]
    truths = np.array([model.words.gists(s.stanzas.corpus)[n] for s, n in zip(songs, written, strict=True)])
    suggested = {
        name: [
            [_as_vector(model, way) for way in islice(method(model, draft), SUGGESTIONS)] for draft in drafts
        ]
        for name, method in (("default", directions), ("paper", directions_by_chain))
    }
    suggested["blind"] = [*suggested["default"][1:], suggested["default"][0]]

    def is_hit(song: int, vectors: list[Floats]) -> bool:
        cosines = np.roll(truths, -song, axis=0)[:CANDIDATES] @ np.transpose(vectors)
        return bool(((cosines[1:] >= cosines[0]).sum(axis=0) < NEAREST).any())

    return {
        name: np.array([is_hit(*case) for case in enumerate(ways)], float) for name, ways in suggested.items()
    }


def _as_vector(model: Storylines, direction: Direction) -> Floats:
    words = model.words.mean(map(spelling, analyse(" ".join(direction.words), model.lang)))
    return unit(words + model.sequels.gists[direction.sequels[:1]].sum(axis=0) / BYTE)
