"""A bilingual dictionary in three arrays, so that a million entries load at once."""

import functools
import hashlib
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from engines.text.script import normalise
from engines.text.tokens import offsets_of
from engines.translation.sentences import Bytes, Longs

GLOSSES_KEPT = 8
_PHRASEBOOK = files(__package__) / "phrasebook.tsv"

Entry = tuple[str, str]  # a headword and one gloss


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


def best_first(entries: Sequence[Entry], frequency: Callable[[str], int]) -> list[Entry]:
    """First senses first, and among those the commoner gloss.

    A dictionary lists a word's senses one after another. Read backwards, its order says nothing more.
    """
    senses = [0]
    for earlier, entry in itertools.pairwise(entries):
        senses.append(senses[-1] + 1 if earlier[0] == entry[0] or earlier[1] == entry[1] else 0)
    order = np.lexsort(([-frequency(gloss) for _, gloss in entries], senses[: len(entries)]))
    return [entries[row] for row in order.tolist()]


def build_dictionary(entries: Iterable[Entry]) -> Dictionary:
    """Each headword keeps its first glosses, so give the best ones first."""
    kept = [(headword, gloss) for headword, raw in entries if (gloss := " ".join(normalise(raw).split()))]
    hashes = np.fromiter((_key(normalise(headword)) for headword, _ in kept), np.int64)
    order = np.argsort(hashes, kind="stable")
    keys, sizes = np.unique(hashes, return_counts=True)
    text, offsets = bytearray(), [0]
    for low, high in itertools.pairwise(offsets_of(sizes).tolist()):
        glosses = list(dict.fromkeys(kept[row][1] for row in order[low:high].tolist()))
        text += "\n".join(glosses[:GLOSSES_KEPT]).encode()
        offsets.append(len(text))
    return Dictionary(keys, np.array(offsets, np.int64), np.frombuffer(text, np.uint8))


@functools.cache
def phrasebook(source: str, target: str) -> Dictionary:
    """Model-written terms for talking of books, films, music and goods, which everyday sentences lack."""
    header, *rows = (line.split("\t") for line in _PHRASEBOOK.read_text("utf-8").splitlines())
    return build_dictionary((row[header.index(source)], row[header.index(target)]) for row in rows)
