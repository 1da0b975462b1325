"""The default way to order stanzas: predict each one's place from its cues, and sort."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engines.storylines.chain import Floats
from engines.storylines.cues import Cues, Hashes, centred
from engines.storylines.stanzas import Indices, Stanzas, owners
from engines.text.tokens import offsets_of

PLACE, OPENING, CLOSING = range(3)
_LENGTH_DAMPING = 0.7
_SHARPNESS = 5.0


@dataclass(frozen=True)
class CueTable:
    """The cues seen often enough to learn from."""

    numbers: NDArray[np.int32]  # sorted
    scales: NDArray[np.float32]

    def features(self, counts: csr_array) -> csr_array:
        columns = np.searchsorted(self.numbers, counts.indices).clip(max=len(self.numbers) - 1)
        known = self.numbers[columns] == counts.indices
        columns = columns[known].astype(np.int32)
        starts = offsets_of(known)[counts.indptr].astype(np.int32)
        values = np.sqrt(counts.data[known]) * self.scales[columns]
        rows = owners(starts)
        values /= (np.bincount(rows, values**2) ** (_LENGTH_DAMPING / 2))[rows]
        return csr_array((values, columns, starts), shape=(counts.shape[0], len(self.numbers)))


@dataclass(frozen=True)
class Arranger:
    table: CueTable
    weights: NDArray[np.float32]  # cues by PLACE, OPENING and CLOSING
    blend: Floats  # of `evidence`, into one place

    def order(self, song: Stanzas) -> tuple[Indices, Floats]:
        """The song's stanzas from first to last, and each stanza's three scores."""
        cues = Cues(song)
        scores = centred(self.table.features(cues.counts()) @ self.weights, song.songs)
        places = evidence(scores, cues.measures(), song.songs) @ self.blend
        return _with_refrains_apart(places, cues.fingerprints()), scores


def evidence(scores: Floats, measures: Floats, songs: Indices) -> Floats:
    """All that the blend weighs, relative to the song. Its stanzas compete to open and to close it."""
    odds = np.exp(_SHARPNESS * scores[:, [OPENING, CLOSING]])
    chances = odds / np.repeat(np.add.reduceat(odds, songs[:-1]), np.diff(songs), axis=0)
    return centred(np.column_stack([scores, chances, measures]), songs)


def _with_refrains_apart(places: Floats, fingerprints: Hashes) -> Indices:
    """Copies of a stanza score alike, but are sung apart: each gets its own stretch of the song."""
    _, firsts, kinds, copies = np.unique(fingerprints, True, True, True)
    quantiles = (np.argsort(np.argsort(places[firsts], kind="stable")) + 0.5) / len(firsts)
    seen: Counter[int] = Counter()
    spread = []
    for kind in kinds.tolist():
        spread.append((seen[kind] + quantiles[kind]) / copies[kind])
        seen[kind] += 1
    return np.lexsort((kinds, spread))
