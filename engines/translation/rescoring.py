"""A small neural translation model, which judges the decoder's translations and writes none itself.

Phrases are scored one by one, so the decoder cannot see that "my daughter is" and "I love" make no sentence.
This network predicts each word from those before it, with attention over the whole source (Bahdanau, Cho and
Bengio). Run both ways, it notices words that were made up and words that were left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.translation.layers import contexts, dense, softmax
from engines.translation.sentences import END, START, Floats, Ints

SOURCE_WINDOW = (-2, -1, 0, 1, 2)
TARGET_WINDOW = (0, -1, -2)
PADDING = -1


@dataclass(frozen=True)
class Rescorer:
    """A word's symbols are its rows of the embeddings: the word (or its class, if rare), class and lemma."""

    source_symbols: Ints
    target_symbols: Ints
    source_embeddings: NDArray[np.floating]  # half precision, once trained
    target_embeddings: NDArray[np.floating]
    outputs: Floats  # a row for each first symbol, with its bias last
    encoder: Floats
    queries: Floats  # of two heads of attention
    hidden: Floats
    projection: Floats


class Activations(NamedTuple):
    """[word, sentence, unit], but for the three that attention uses, which have the sentence first."""

    source_contexts: Floats
    encoded: Floats
    target_contexts: Floats
    keys: Floats
    queries: Floats
    attention: Floats
    gathered: Floats
    hidden: Floats
    states: Floats  # with a last unit of 1, for the bias


def padded(sentences: Sequence[Sequence[int] | Ints]) -> Ints:
    """[word, sentence], with the markers."""
    words = np.full((max(map(len, sentences)) + 2, len(sentences)), PADDING, np.int32)
    for column, sentence in enumerate(sentences):
        words[: len(sentence) + 2, column] = [START, *sentence, END]
    return words


def activate(model: Rescorer, sources: Ints, targets: Ints) -> Activations:
    """The state after each target word, for `padded` sentences."""
    present = (sources != PADDING)[..., None]
    embedded = model.source_embeddings[model.source_symbols[sources]].sum(axis=2, dtype=model.encoder.dtype)
    source_contexts = contexts(embedded * present, SOURCE_WINDOW)
    encoded = np.maximum(dense(source_contexts, model.encoder), 0)
    keys = ((encoded + embedded) * present).swapaxes(0, 1)
    said = model.target_embeddings[model.target_symbols[targets]].sum(axis=2, dtype=keys.dtype)
    length, batch, width = said.shape
    gist = np.broadcast_to(keys.sum(axis=1) / present.sum(axis=0, dtype=keys.dtype), said.shape)
    target_contexts = np.concatenate((contexts(said, TARGET_WINDOW), gist), axis=2)
    asked = dense(target_contexts, model.queries)
    queries = asked.swapaxes(0, 1).reshape(batch, -1, width)
    attention = softmax(
        np.where(present.transpose(1, 2, 0), queries @ keys.swapaxes(1, 2) * width**-0.5, -1e9)
    )
    attended = (attention @ keys).reshape(batch, length, -1).swapaxes(0, 1)
    gathered = np.concatenate((asked, attended), axis=2)
    hidden = np.maximum(dense(gathered, model.hidden), 0)
    states = dense(hidden, model.projection) + attended[..., :width]
    states = np.concatenate((states, np.ones_like(states[..., :1])), axis=2)
    return Activations(
        source_contexts, encoded, target_contexts, keys, queries, attention, gathered, hidden, states
    )


def log_probabilities(model: Rescorer, sources: Ints, targets: Ints) -> Floats:
    """Of each of the `padded` targets, given its source."""
    present = targets[1:] != PADDING
    scores = activate(model, sources, targets[:-1]).states[present] @ model.outputs.T
    scores -= scores.max(axis=1, keepdims=True)
    own = scores[np.arange(len(scores)), model.target_symbols[targets[1:][present], 0]]
    by_word = np.zeros(present.shape, scores.dtype)
    by_word[present] = own - np.log(np.exp(scores, out=scores).sum(axis=1))
    totals: Floats = by_word.sum(axis=0)
    return totals
