"""Names and their keys as arrays, which a process maps from the cache and need not build."""

import bisect
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.text.tokens import offsets_of

_LAST_CHARACTER = "\U0010ffff"


class Tier(IntEnum):
    """How a name was matched, surest first."""

    SPELLING = 0
    ALIAS = 1  # imported, so it outranks a reading that the analyser guessed
    READING = 2
    PART = 3  # a family name, a Japanese given name, a title without its subtitle
    FIRST_NAME = 4


class Match(NamedTuple):
    tier: Tier
    rows: list[int]


@dataclass(frozen=True)
class Strings:
    letters: NDArray[np.uint8]  # UTF-8
    offsets: NDArray[np.int32]

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        encoded = [string.encode() for string in strings]
        offsets = offsets_of([len(string) for string in encoded]).astype(np.int32)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> str:
        return str(self.letters.data[self.offsets.item(row) : self.offsets.item(row + 1)], "utf-8")


@dataclass(frozen=True)
class Keys:
    """Keys in alphabetical order. Each leads to the rows of its surest tier alone."""

    keys: Strings
    tier: NDArray[np.int8]
    starts: NDArray[np.int32]  # of each key's rows
    rows: NDArray[np.int32]
    hashes: NDArray[np.uint32]  # ascending
    by_hash: NDArray[np.int32]  # the key of each hash
    by_ending: NDArray[np.int32]  # the keys in the order that they have when spelt backwards

    @classmethod
    def of(cls, entries: Mapping[str, Match]) -> "Keys":
        keys = sorted(entries)
        hashes = hashes_of(keys)
        by_hash = hashes.argsort(kind="stable").astype(np.int32)
        return cls(
            Strings.of(keys),
            np.array([entries[key].tier for key in keys], np.int8),
            offsets_of([len(entries[key].rows) for key in keys]).astype(np.int32),
            np.array([row for key in keys for row in entries[key].rows], np.int32),
            hashes[by_hash],
            by_hash,
            np.array(sorted(range(len(keys)), key=lambda place: keys[place][::-1]), np.int32),
        )

    def get(self, key: str) -> Match | None:
        hashed = np.uint32(zlib.crc32(key.encode()))
        alike = self.by_hash[self.hashes.searchsorted(hashed) : self.hashes.searchsorted(hashed, "right")]
        for place in alike.tolist():
            if self.keys[place] == key:
                rows = self.rows[self.starts.item(place) : self.starts.item(place + 1)]
                return Match(Tier(self.tier.item(place)), rows.tolist())
        return None

    def among(self, keys: Sequence[str], hashes: NDArray[np.uint32]) -> Iterator[tuple[str, Match]]:
        """Those of many keys that are here. `hashes` are theirs, which serve for every index."""
        if keys and len(self.hashes):
            nearest = self.hashes.take(self.hashes.searchsorted(hashes), mode="clip")
            for asked in (nearest == hashes).nonzero()[0].tolist():
                if match := self.get(keys[asked]):
                    yield keys[asked], match

    def starting(self, prefix: str, most: int) -> list[str]:
        first, last = (bisect.bisect_left(self.keys, edge) for edge in (prefix, prefix + _LAST_CHARACTER))
        return [self.keys[place] for place in range(first, min(last, first + most))]

    def ending(self, suffix: str, most: int) -> list[str]:
        first, last = (
            bisect.bisect_left(self.by_ending, edge, key=lambda place: self.keys[place][::-1])
            for edge in (suffix[::-1], suffix[::-1] + _LAST_CHARACTER)
        )
        return [self.keys[place] for place in self.by_ending[first : min(last, first + most)].tolist()]


def hashes_of(keys: list[str]) -> NDArray[np.uint32]:
    return np.fromiter(map(zlib.crc32, map(str.encode, keys)), np.uint32, len(keys))


@dataclass(frozen=True)
class NameIndex:
    """A row for each person, tag or work."""

    names: Strings
    works: NDArray[np.int64]  # catalogue numbers; 0 for a person or a tag
    creators: Strings
    counts: NDArray[np.int32]  # a person's works
    keys: Keys
    sounds: Keys  # romaji

    def works_of(self, rows: list[int]) -> int:
        return sum(map(self.counts.item, rows))
