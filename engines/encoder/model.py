"""Texts to unit vectors."""

import json
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.encoder.pieces import Splitter
from engines.text.script import normalise
from engines.vectors import unit

FACTS = "encoder.json"

_BATCH_PIECES = 512  # a batch's activations stay in the processor's cache
_MOST_PADDING = 16  # pieces, which take as long as another batch does to start
_TEXTS_AT_ONCE = 1000  # bounds the memory that splitting takes
_LONGEST_PIECE = 16  # characters; text beyond what the longest input can hold is never split


class Encoder:
    """A converted model. The weights are read at the first use; any number of threads may share it."""

    def __init__(self, folder: Path, name: str = "") -> None:
        self._folder = folder
        self._facts = json.loads((folder / FACTS).read_text("utf-8"))
        self._lock = threading.Lock()
        self._loaded: tuple[Splitter, Any] | None = None
        self.name = name or str(folder)
        self.dimensions: int = self._facts["dimensions"]
        # Vectors are comparable only under one fingerprint.
        self.fingerprint: str = self._facts["fingerprint"]

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Unit vectors, (texts, dimensions), on one core. A text's first hundred words or so are read."""
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            vectors[start : start + _TEXTS_AT_ONCE] = self._encode(texts[start : start + _TEXTS_AT_ONCE])
        return unit(vectors)

    def pieces(self) -> list[str]:
        """A unigram tokenizer's whole vocabulary. One that opens a word starts with ▁."""
        return self._load()[0].pieces()

    def _encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        splitter, network = self._load()
        first, last = self._facts["marks"]
        room = self._facts["longest"] - 2
        split = splitter.split([normalise(text[: room * _LONGEST_PIECE]) for text in texts])
        inputs = [[first, *pieces[:room], last] for pieces in split]
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        for batch in _batches([len(pieces) for pieces in inputs]):
            states = np.asarray(network.forward_batch([inputs[row] for row in batch]).last_hidden_state)
            for row, state in zip(batch, states, strict=True):
                vectors[row] = state[: len(inputs[row])].mean(axis=0)
        return vectors

    def _load(self) -> tuple[Splitter, Any]:
        with self._lock:
            if self._loaded is None:
                import ctranslate2

                network = ctranslate2.Encoder(
                    str(self._folder), compute_type="auto", inter_threads=os.cpu_count() or 1, intra_threads=1
                )
                self._loaded = Splitter(self._folder), network
            return self._loaded


def _batches(lengths: list[int]) -> list[list[int]]:
    """Rows of like length together, so that little is padding."""
    batches: list[list[int]] = []
    padding = 0
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        last = batches[-1] if batches else []
        padding += len(last) * (lengths[row] - lengths[last[-1]]) if last else 0
        if not last or padding > _MOST_PADDING or len(last) * lengths[row] > _BATCH_PIECES:
            batches.append([])
            padding = 0
        batches[-1].append(row)
    return batches
