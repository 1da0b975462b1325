"""Songs' paths through the topics, and finding the songs whose path is like a given one."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from scipy.sparse import csr_array

from engines.storylines.content import ContentModel
from engines.storylines.stanzas import Indices, Stanzas
from engines.text.tokens import offsets_of

_PHASES = 4
_SHORTLIST = 200
_SOFTNESS = 0.5  # how much a stanza's other topics count, so that equal paths don't tie


@dataclass(frozen=True)
class Paths:
    """Song i takes `topics[offsets[i]:offsets[i + 1]]`."""

    topics: NDArray[np.int8]
    offsets: Indices
    profiles: NDArray[np.float32]  # unit vectors: the topics of each quarter of each song

    @classmethod
    def decode(cls, model: ContentModel, stanzas: Stanzas, counts: csr_array) -> "Paths":
        emissions = model.emissions(counts)
        n_topics = emissions.shape[1]
        # Dividing by the root of its length keeps a long stanza from seeming certain.
        softened = (emissions - emissions.max(axis=1, keepdims=True)) / np.sqrt(counts.sum(axis=1) + 1)[
            :, None
        ]
        leanings = np.exp(softened)
        leanings /= leanings.sum(axis=1, keepdims=True)
        topics = np.zeros(len(emissions), np.int8)
        profiles = np.zeros((len(stanzas), _PHASES * n_topics), np.float32)
        for songs, rows in stanzas.by_length():
            topics[rows] = model.chain.viterbi(emissions[rows])
            mixtures = (1 - _SOFTNESS) * np.eye(n_topics)[topics[rows]] + _SOFTNESS * leanings[rows]
            phases = (_overlaps(rows.shape[1]) @ mixtures).reshape(len(songs), -1)
            profiles[songs] = phases / np.linalg.norm(phases, axis=1, keepdims=True)
        # A song without one known word takes the chain's usual path, which makes it like no other.
        profiles[np.diff(counts.indptr[stanzas.songs]) == 0] = 0
        return cls(topics, stanzas.songs, profiles)

    @classmethod
    def join(cls, parts: Sequence["Paths"]) -> "Paths":
        return cls(
            np.concatenate([part.topics for part in parts]),
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            np.concatenate([part.profiles for part in parts]),
        )

    def path(self, song: int) -> list[int]:
        path: list[int] = self.topics[self.offsets[song] : self.offsets[song + 1]].tolist()
        return path

    def nearest(self, query: "Paths", allowed: NDArray[np.bool_]) -> list[tuple[int, float]]:
        """Songs and their likeness to the query's first, best first."""
        cosines = (self.profiles @ query.profiles[0]) * allowed
        size = min(_SHORTLIST, len(cosines))
        shortlist = np.sort(np.argpartition(cosines, -size)[-size:])
        wanted = query.path(0)
        ranked = [
            (song, _likeness(cosine, wanted, taken))
            for song, cosine in zip(shortlist.tolist(), cosines[shortlist].tolist(), strict=True)
            if cosine > 0 and not set(wanted).isdisjoint(taken := self.path(song))
        ]
        return sorted(ranked, key=lambda match: -match[1])


def turns(path: Iterable[int]) -> list[int]:
    """The path with each stay on a topic told once."""
    return [topic for topic, _ in itertools.groupby(path)]


def _likeness(cosine: float, first: list[int], second: list[int]) -> float:
    """From 0 to 1: the same topics at the same points, the same turns, and lastly as many stanzas."""
    alike = Levenshtein.normalized_similarity
    return 0.5 * cosine + 0.4 * alike(turns(first), turns(second)) + 0.1 * alike(first, second)


def _overlaps(length: int) -> NDArray[np.float64]:
    """How much of each stanza falls in each phase of the song."""
    bounds = np.arange(_PHASES + 1)[:, None] * length / _PHASES
    return np.diff(np.clip(bounds - np.arange(length), 0, 1), axis=0)
