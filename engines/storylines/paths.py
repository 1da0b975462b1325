"""Songs' paths through the topics, and finding the songs whose path is like a given one."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from engines.arrays import Floats, Ints, Mask
from engines.text.tokens import offsets_of
from engines.vectors import top_k

UNCLEAR = -1  # the topic of a stanza that says too little

_PHASES = 4
_STEPS = 63  # of likeness in one phase, so that a song's sum fits a byte
_SHORTLIST = 120


@dataclass(frozen=True)
class Paths:
    """Song i takes `topics[offsets[i]:offsets[i + 1]]`."""

    topics: NDArray[np.int16]
    offsets: Ints
    phases: NDArray[np.int16]  # (4, songs): the topic in the middle of each quarter
    unfolds: Mask  # the song has several stanzas

    @classmethod
    def of(cls, topics: NDArray[np.int16], offsets: Ints, known: Mask | bool = True) -> "Paths":
        """A song that is not `known` is like no other."""
        lengths = np.diff(offsets)
        middles = offsets[:-1] + (2 * np.arange(_PHASES)[:, None] + 1) * lengths // (2 * _PHASES)
        phases = np.where(known & (lengths > 0), np.append(topics, UNCLEAR)[middles], UNCLEAR)
        return cls(topics, offsets, phases.astype(np.int16), lengths > 1)

    @classmethod
    def join(cls, parts: Sequence["Paths"]) -> "Paths":
        return cls(
            np.concatenate([part.topics for part in parts]),
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            np.concatenate([part.phases for part in parts], axis=1),
            np.concatenate([part.unfolds for part in parts]),
        )

    def path(self, song: int) -> list[int]:
        path: list[int] = self.topics[self.offsets[song] : self.offsets[song + 1]].tolist()
        return path

    def nearest(self, path: list[int], kinship: Floats, allowed: Mask) -> list[tuple[int, float]]:
        """Songs that share a topic with the path, and their likeness to it from 0 to 1, best first.

        `kinship` is topics by topics, from 0 to 1.
        """
        wanted = np.array(path)
        shares = _overlaps(len(path))[:, wanted != UNCLEAR] * _PHASES / len(path)
        # The extra column is for UNCLEAR.
        tables = np.pad(_STEPS * shares @ kinship[wanted[wanted != UNCLEAR]], ((0, 0), (0, 1))).astype(
            np.uint8
        )
        sums = sum(table.take(topics) for table, topics in zip(tables, self.phases, strict=True))
        sums *= allowed & self.unfolds if len(path) > 1 else allowed
        shortlist = top_k(sums, _SHORTLIST)
        topics, its_turns = set(path) - {UNCLEAR}, turns(path)
        alike = Levenshtein.normalized_similarity
        # The same topics at the same points count most, then the same turns, and lastly as many stanzas.
        ranked = [
            (
                song,
                0.5 * total / (_PHASES * _STEPS)
                + 0.4 * alike(its_turns, turns(taken))
                + 0.1 * alike(path, taken),
            )
            for song, total in zip(shortlist.tolist(), sums[shortlist].tolist(), strict=True)
            if total and not topics.isdisjoint(taken := self.path(song))
        ]
        return sorted(ranked, key=lambda match: -match[1])


def turns(path: Iterable[int]) -> list[int]:
    """The path with each stay on a topic told once, and unclear stanzas passed over."""
    return [topic for topic, _ in itertools.groupby(topic for topic in path if topic != UNCLEAR)]


def _overlaps(length: int) -> Floats:
    """How much of each stanza falls in each phase of the song."""
    bounds = np.arange(_PHASES + 1)[:, None] * length / _PHASES
    return np.diff(np.clip(bounds - np.arange(length), 0, 1), axis=0)
