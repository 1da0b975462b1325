"""Catalogue texts as tokens, analysed once and then read from the cache."""

import contextlib
import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engines.text.analyser import VERSION, analyse_corpus
from engines.text.tokens import Corpus, Pos, Token, offsets_of
from storage.caches import TokenCache

_STORED = np.dtype("<i4")
_PIECE = 1_000_000


def cached_corpus(folder: Path, texts: Sequence[str], lang: str) -> Corpus:
    hashes = [hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest() for text in texts]
    with contextlib.closing(TokenCache(folder / f"tokens-{lang}-{VERSION}.db")) as cache:
        missing = {h: text for h, text in zip(hashes, texts, strict=True) if cache.get(h) is None}
        if missing:
            _add(cache, list(missing), analyse_corpus(list(missing.values()), lang))
        stored, lengths = bytearray(), []
        for text_hash in hashes:
            row = cache.get(text_hash) or b""
            stored += row
            lengths.append(len(row) // _STORED.itemsize)
        return _in_sorted_order(cache.types(), stored, lengths)


def _add(cache: TokenCache, hashes: list[bytes], corpus: Corpus) -> None:
    numbers = np.array(cache.number(["\t".join(token) for token in corpus.types]), _STORED)
    cache.put((text_hash, numbers[corpus.row(row)].tobytes()) for row, text_hash in enumerate(hashes))


def _in_sorted_order(types: list[str], stored: bytearray, lengths: list[int]) -> Corpus:
    """Only the types in use, sorted, so that nothing depends on what else the cache has seen."""
    ids = np.frombuffer(stored, _STORED)
    pieces = np.array_split(ids, len(ids) // _PIECE + 1)
    used = np.zeros(len(types), bool)
    for piece in pieces:
        used[piece] = True
    order = sorted(np.flatnonzero(used).tolist(), key=types.__getitem__)
    renumbered = np.zeros(len(types), np.int32)
    renumbered[order] = np.arange(len(order))
    for piece in pieces:
        piece[:] = renumbered[piece]
    return Corpus([_token(types[number]) for number in order], ids, offsets_of(lengths))


def _token(stored: str) -> Token:
    surface, lemma, base, reading, base_reading, pos, detail = stored.split("\t")
    return Token(surface, lemma, base, reading, base_reading, Pos(pos), detail)
