"""Ridge regressions of a stanza's place on its cues, comparing stanzas only within their own song."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from engines.storylines.arranger import PLACE, Arranger, CueTable, evidence
from engines.storylines.chain import Floats
from engines.storylines.cues import BUCKET_BITS, FAMILY_WEIGHTS, Cues, centred
from engines.storylines.stanzas import Indices, Stanzas, gather

_FOLDS = 3
_LEAST_STANZAS = 3  # that a cue must be seen in
_RARITY = 0.7
_PENALTY = 16.0
_BLEND_PENALTY = 1.0
_STEPS = 15


def fit_arranger(stanzas: Stanzas) -> Arranger:
    """Needs at least three songs, each of two stanzas or more."""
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


def _table(counts: csr_array) -> CueTable:
    numbers, seen = np.unique(counts.indices, return_counts=True)
    numbers, seen = numbers[seen >= _LEAST_STANZAS], seen[seen >= _LEAST_STANZAS]
    scales = FAMILY_WEIGHTS[numbers >> BUCKET_BITS] * np.log((counts.shape[0] + 1) / seen) ** _RARITY
    return CueTable(numbers.astype(np.int32), scales.astype(np.float32))


def _ridge(features: csr_array, targets: Floats, songs: Indices) -> Floats:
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
