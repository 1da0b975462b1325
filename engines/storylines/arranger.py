"""The default way to order stanzas: predict each one's place from its cues, and sort.

Ridge regressions of place on cues compare stanzas only within their own song, so a writer's habits cancel.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.arrays import Floats, Ints, Sparse, gather, owners, sparse
from engines.storylines.cues import BUCKET_BITS, FAMILY_WEIGHTS, Cues, Hashes, centred
from engines.storylines.stanzas import Stanzas, TooFewSongs
from engines.text.tokens import offsets_of

PLACE, OPENING, CLOSING = range(3)
_LENGTH_DAMPING = 0.7  # of 1, which would give every stanza's features the same length
_SHARPNESS = 5.0  # of the contest to open or close a song
_FOLDS = 3
_LEAST_SONGS = 3  # of two stanzas or more
_MOST_TOKENS = 1_200_000
_LONGEST_SONG = 16  # stanzas; the middle of a longer poem teaches nothing about order
_LEAST_STANZAS = 3  # that a cue must be seen in
_IDF_POWER = 0.7
_PENALTY = 16.0
_BLEND_PENALTY = 1.0
_STEPS = 15  # of conjugate gradients


@dataclass(frozen=True)
class CueTable:
    """The cues seen often enough to learn from."""

    numbers: NDArray[np.int32]  # sorted
    scales: NDArray[np.float32]

    def features(self, counts: Sparse) -> Sparse:
        columns = np.searchsorted(self.numbers, counts.indices).clip(max=len(self.numbers) - 1)
        known = self.numbers[columns] == counts.indices
        columns = columns[known].astype(np.int32)
        starts = offsets_of(known)[counts.indptr].astype(np.int32)
        values = np.sqrt(counts.data[known]) * self.scales[columns]
        rows = owners(starts)
        values /= (np.bincount(rows, values**2) ** (_LENGTH_DAMPING / 2))[rows]
        return sparse((values, columns, starts), (counts.shape[0], len(self.numbers)))


@dataclass(frozen=True)
class Arranger:
    table: CueTable
    weights: NDArray[np.float32]  # cues by PLACE, OPENING and CLOSING
    blend: Floats  # of `evidence`, into one place

    def order(self, song: Stanzas) -> tuple[Ints, Floats]:
        """The places given, from first to last, and the three scores of the stanzas in that order."""
        song, given = song.in_text_order()
        cues = Cues(song)
        scores = centred(self.table.features(cues.counts()) @ self.weights, song.songs)
        places = evidence(scores, cues.measures(), song.songs) @ self.blend
        order = _with_refrains_apart(places, cues.fingerprints())
        return given[order], scores[order]


def evidence(scores: Floats, measures: Floats, songs: Ints) -> Floats:
    """All that the blend weighs, relative to the song. Its stanzas compete to open and to close it."""
    odds = np.exp(_SHARPNESS * scores[:, [OPENING, CLOSING]])
    chances = odds / np.repeat(np.add.reduceat(odds, songs[:-1]), np.diff(songs), axis=0)
    return centred(np.column_stack([scores, chances, measures]), songs)


def _with_refrains_apart(places: Floats, fingerprints: Hashes) -> Ints:
    """Copies of a stanza score alike, but are sung apart: each gets its own stretch of the song."""
    _, firsts, kinds, copies = np.unique(fingerprints, True, True, True)
    quantiles = (np.argsort(np.argsort(places[firsts], kind="stable")) + 0.5) / len(firsts)
    seen: Counter[int] = Counter()
    spread = []
    for kind in kinds.tolist():
        spread.append((seen[kind] + quantiles[kind]) / copies[kind])
        seen[kind] += 1
    return np.lexsort((kinds, spread))


def fit_arranger(stanzas: Stanzas, rng: np.random.Generator) -> Arranger:
    eligible = (stanzas.lengths >= 2) & (stanzas.lengths <= _LONGEST_SONG)
    if eligible.sum() < _LEAST_SONGS:
        eligible = stanzas.lengths >= 2
    if eligible.sum() < _LEAST_SONGS:
        raise TooFewSongs
    stanzas = stanzas.sample(eligible, _MOST_TOKENS, rng)
    cues = Cues(stanzas)
    counts = cues.counts()
    table = _table(counts)
    features = table.features(counts)
    last = stanzas.lengths[stanzas.song_of] - 1
    targets = np.column_stack([stanzas.places / last, stanzas.places == 0, stanzas.places == last])
    # The blend must learn from scores of songs that the weights have not seen.
    folds = np.arange(len(stanzas)) % _FOLDS
    weights, scores = np.zeros((features.shape[1], targets.shape[1]), np.float32), np.zeros(targets.shape)
    for fold in range(_FOLDS):
        rows, songs = gather(stanzas.songs, np.flatnonzero(folds != fold))
        fitted = _ridge(features[rows], targets[rows], songs)
        held_out = np.flatnonzero(folds[stanzas.song_of] == fold)
        scores[held_out] = features[held_out] @ fitted
        weights += fitted / _FOLDS
    columns = evidence(centred(scores, stanzas.songs), cues.measures(), stanzas.songs)
    return Arranger(table, weights, _blend(columns, targets[:, PLACE]))


def _table(counts: Sparse) -> CueTable:
    numbers, seen = np.unique(counts.indices, return_counts=True)
    numbers, seen = numbers[seen >= _LEAST_STANZAS], seen[seen >= _LEAST_STANZAS]
    scales = FAMILY_WEIGHTS[numbers >> BUCKET_BITS] * np.log((counts.shape[0] + 1) / seen) ** _IDF_POWER
    return CueTable(numbers.astype(np.int32), scales.astype(np.float32))


def _ridge(features: Sparse, targets: Floats, songs: Ints) -> Floats:
    from scipy.sparse.linalg import LinearOperator, cg

    def project(values: Floats) -> Floats:
        return np.asarray(features.T @ centred(values, songs).astype(np.float32))

    size = features.shape[1]
    normal = LinearOperator((size, size), lambda w: project(features @ w) + _PENALTY * w, dtype=np.float32)
    return np.column_stack(
        [cg(normal, project(target), rtol=0.01, maxiter=_STEPS)[0] for target in targets.T]
    )


def _blend(columns: Floats, places: Floats) -> Floats:
    """Least squares, drawn towards using the place score alone where songs are few."""
    identity = np.eye(columns.shape[1])
    normal = columns.T @ columns + _BLEND_PENALTY * identity
    return np.asarray(np.linalg.solve(normal, columns.T @ places + _BLEND_PENALTY * identity[PLACE]))
