"""A bilingual dictionary in three arrays, so that a million entries load at once."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engines.text.script import normalise
from engines.text.tokens import offsets_of
from engines.translation.sentences import Bytes, Longs

GLOSSES_KEPT = 8


@dataclass(frozen=True)
class Dictionary:
    keys: Longs  # sorted hashes of the headwords
    offsets: Longs
    text: Bytes  # each headword's glosses, one a line

    def __len__(self) -> int:
        return len(self.keys)

    def glosses(self, headword: str) -> list[str]:
        key = _key(headword)
        row = self.keys.searchsorted(key)
        if row == len(self.keys) or self.keys[row] != key:
            return []
        return self.text[self.offsets[row] : self.offsets[row + 1]].tobytes().decode().split("\n")


def _key(headword: str) -> int:
    folded = "".join(headword.lower().replace("-", "").split())
    return int.from_bytes(hashlib.blake2b(folded.encode(), digest_size=8).digest(), "little", signed=True)


def build_dictionary(entries: Iterable[tuple[str, str]]) -> Dictionary:
    """Each headword keeps its first glosses, so give the best ones first."""
    found: dict[int, list[str]] = {}
    for headword, gloss in entries:
        glosses = found.setdefault(_key(normalise(headword)), [])
        gloss = " ".join(normalise(gloss).split())
        if gloss and gloss not in glosses and len(glosses) < GLOSSES_KEPT:
            glosses.append(gloss)
    keys = sorted(key for key, glosses in found.items() if glosses)
    encoded = ["\n".join(found[key]).encode() for key in keys]
    text = np.frombuffer(b"".join(encoded), np.uint8)
    return Dictionary(np.array(keys, np.int64), offsets_of([len(part) for part in encoded]), text)
