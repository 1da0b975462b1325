"""gensim's Doc2Vec, kept as arrays, with inference that depends on the text alone."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.tags.words import Floats
from engines.vectors import unit

DIMENSIONS = 300
EPOCHS = 10
_FEWEST_UPDATES = 1_000_000  # a small corpus is read more often
_MOST_EPOCHS = 150


def _untrained(**settings: Any) -> Any:
    from gensim.models.doc2vec import Doc2Vec

    # One worker, since gensim's threads race. Words are our numbers, so the vocabulary keeps our order.
    return Doc2Vec(vector_size=DIMENSIONS, min_count=1, sorted_vocab=0, workers=1, **settings)


@dataclass(frozen=True)
class ParagraphVectors:
    words: list[int]  # in gensim's order
    counts: list[int]
    inputs: Floats
    outputs: Floats
    epochs: int

    @cached_property
    def _gensim(self) -> Any:
        model = _untrained()
        model.build_vocab_from_freq(dict(zip(map(str, self.words), self.counts, strict=True)))
        model.wv.vectors, model.syn1neg = self.inputs, self.outputs
        return model

    @cached_property
    def _rows(self) -> NDArray[np.intp]:
        return np.argsort(self.words)

    def output_vectors(self, words: NDArray[np.intp]) -> Floats:
        return self.outputs[self._rows[words]]

    def infer(self, words: list[int]) -> Floats:
        """As `Doc2Vec.infer_vector`, which starts from Python's per-process hash and shares one generator."""
        from gensim.models.doc2vec_inner import train_document_dm

        model = copy.copy(self._gensim)
        model.random = np.random.RandomState(0)
        vector = ((model.random.rand(1, DIMENSIONS) - 0.5) / DIMENSIONS).astype(np.float32)
        text, unlocked = list(map(str, words)), np.ones(1, np.float32)
        # gensim frees its own default buffers before it uses them.
        work, context = np.zeros((2, DIMENSIONS), np.float32)
        for alpha in np.linspace(model.alpha, model.min_alpha, self.epochs):
            train_document_dm(
                model,
                text,
                [0],
                alpha,
                work,
                context,
                learn_words=False,
                learn_hidden=False,
                doctag_vectors=vector,
                doctags_lockf=unlocked,
            )
        return unit(vector[0])


@dataclass(frozen=True)
class _Documents:
    """Streams the texts, so that they are never all strings at once."""

    words: NDArray[np.int32]
    offsets: NDArray[np.int64]

    def __iter__(self) -> Iterator[Any]:
        from gensim.models.doc2vec import TaggedDocument

        names = np.array([str(word) for word in range(self.words.max() + 1)], object)
        for number, text in enumerate(np.split(self.words, self.offsets[1:-1])):
            yield TaggedDocument(names[text].tolist(), [number])


def fit_doc2vec(
    words: NDArray[np.int32], offsets: NDArray[np.int64], seed: int = 0
) -> tuple[ParagraphVectors, Floats]:
    """The model, and each text's unit vector. Every word number from 0 to the highest must occur."""
    epochs = int(np.clip(_FEWEST_UPDATES // len(words), EPOCHS, _MOST_EPOCHS))
    model = _untrained(documents=_Documents(words, offsets), epochs=epochs, seed=seed)
    keys = model.wv.index_to_key
    counts = [int(model.wv.get_vecattr(key, "count")) for key in keys]
    vectors = ParagraphVectors(list(map(int, keys)), counts, model.wv.vectors, model.syn1neg, epochs)
    return vectors, unit(model.dv.vectors)
