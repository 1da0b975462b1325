"""A small network that reads a source sentence and says in which order its words will be translated.

For every two words it gives the odds that the first is said before the second (Tromble and Eisner's linear
ordering), and for every word the probability of each being said next (Goto and others' distortion model).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engines.translation.layers import contexts, dense, running
from engines.translation.sentences import Floats, Ints, Longs

WINDOW = (-2, -1, 0, 1, 2)
FARTHEST = 12  # distances beyond it look alike


@dataclass(frozen=True)
class OrderModel:
    embeddings: Floats  # of the commonest words, then word classes, then parts of speech
    encoder: Floats
    encoder_bias: Floats
    roles: Floats  # a word as the first of a pair, as the second, and as lying between them
    distances: Floats
    outputs: Floats  # first before second, a jump forwards, a jump backwards


class Activations(NamedTuple):
    contexts: Floats  # [word, sentence, unit], as are the next two with pairs in place of words
    encoded: Floats
    hidden: Floats
    before: Floats  # [pair, sentence] log odds
    jumps: Floats  # [from, to, sentence] log probabilities


def word_pairs(length: int) -> tuple[Longs, Longs, Longs]:
    first, second = np.nonzero(np.arange(length)[:, None] < np.arange(length))
    return first, second, np.minimum(second - first, FARTHEST)


def activate(model: OrderModel, symbols: Ints) -> Activations:
    """Run sentences of one length, given as [word, sentence, kind] rows of the embeddings."""
    length, batch, _ = symbols.shape
    embedded = model.embeddings[symbols].sum(axis=2)
    to_come = running(embedded)[-1] - running(embedded)
    around = np.concatenate((contexts(embedded, WINDOW), to_come), axis=2)
    encoded = np.maximum(dense(around, model.encoder) + model.encoder_bias, 0)
    as_first, as_second, between = np.split(dense(encoded, model.roles), 3, axis=2)
    between = running(between)
    first, second, distance = word_pairs(length)
    hidden = (as_first - between)[first]
    hidden += (as_second + between)[second]
    hidden += model.distances[distance, None]
    np.maximum(hidden, 0, out=hidden)
    scores = dense(hidden, model.outputs)
    jumps = np.full((length, length, batch), -30, scores.dtype)
    jumps[first, second], jumps[second, first] = scores[..., 1], scores[..., 2]
    jumps -= jumps.max(axis=1, keepdims=True)
    jumps -= np.log(np.exp(jumps).sum(axis=1, keepdims=True))
    return Activations(around, encoded, hidden, scores[..., 0], jumps)


def order_scores(model: OrderModel, symbols: Ints) -> tuple[Floats, Floats]:
    """For one sentence with its markers: the regret of saying i before j, and of saying j right after i.

    Both are zero for the best choice, so a partial translation gains nothing by putting a word off.
    """
    found = activate(model, symbols[:, None])
    first, second, _ = word_pairs(len(symbols))
    odds = np.zeros((len(symbols), len(symbols)), np.float32)
    odds[first, second] = found.before[:, 0]
    jumps = found.jumps[..., 0]
    return np.minimum(odds - odds.T, 0)[1:-1, 1:-1].copy(), jumps - jumps[:-1].max(axis=0)
