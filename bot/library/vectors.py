"""Catalogue texts as the encoder's vectors, encoded once and then read from the cache."""

import contextlib
import functools
import hashlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bot.library.encoder import load_encoder
from bot.library.library import Library
from engines.encoder import Encoder
from engines.vectors import unit
from storage.caches import VectorCache

_SHARE = 250  # texts a job: a few seconds, which is all that an interruption loses
_LARGEST_BYTE = 127


def cached_encoding(library: Library) -> Callable[[Sequence[str]], NDArray[np.float32]] | None:
    """`cached_vectors` for the library's home and encoder, if it has one."""
    encoder = library.encoder
    return functools.partial(cached_vectors, library.home.cache, encoder) if encoder else None


def cached_vectors(folder: Path, encoder: Encoder, texts: Sequence[str]) -> NDArray[np.float32]:
    """Unit vectors, (texts, dimensions), from every core or joblib's cluster. Never for a member's text."""
    hashes = [hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest() for text in texts]
    with contextlib.closing(VectorCache(folder / f"vectors-{encoder.fingerprint}.db")) as cache:
        missing = {h: text for h, text in zip(hashes, texts, strict=True) if cache.get(h) is None}
        waiting = iter(missing)
        for share in _encode(encoder, list(missing.values())):
            cache.put([(next(waiting), vector.tobytes()) for vector in share])
        stored = np.frombuffer(b"".join(cache.get(text_hash) or b"" for text_hash in hashes), np.int8)
    return unit(stored.reshape(len(texts), encoder.dimensions).astype(np.float32))


def _encode(encoder: Encoder, texts: list[str]) -> Iterator[NDArray[np.int8]]:
    import joblib

    shares = (texts[start : start + _SHARE] for start in range(0, len(texts), _SHARE))
    jobs = (joblib.delayed(_encode_share)(encoder.name, share) for share in shares)
    yield from joblib.Parallel(n_jobs=-1, prefer="threads", return_as="generator")(jobs)


def _encode_share(name: str, texts: list[str]) -> NDArray[np.int8]:
    """A cluster's worker fetches the encoder for itself. Bytes lose less than the 8-bit weights do."""
    encoder = load_encoder(name, download=True)
    assert encoder is not None
    vectors = encoder.encode(texts)
    scaled: NDArray[np.float32] = vectors * _LARGEST_BYTE / np.abs(vectors).max(axis=1, keepdims=True)
    return scaled.round().astype(np.int8)
