"""Fits the word order network by Adam."""

import numpy as np
from scipy.special import expit

from engines.translation.layers import (
    Adam,
    contexts_slope,
    dense,
    random_weights,
    running,
    running_slope,
    sum_into,
    weights_slope,
)
from engines.translation.sentences import Ints, Longs, Sentences
from engines.translation.word_order import FARTHEST, WINDOW, OrderModel, activate, word_pairs

EMBEDDING, ENCODING, PAIRING = 32, 128, 48
BATCH_WORDS = 640
LONGEST_SENTENCE = 40
SENTENCES_SEEN = 300_000
MOST_EPOCHS = 8
LEARNING_RATE = 0.006
PAIR_WEIGHT = 3.0  # shared among a word's pairs, beside 1 for its jump


def initial_model(symbol_count: int, random: np.random.Generator) -> OrderModel:
    return OrderModel(
        random_weights(random, symbol_count, EMBEDDING, 0.2),
        random_weights(random, (len(WINDOW) + 2) * EMBEDDING, ENCODING),
        np.zeros(ENCODING, np.float32),
        random_weights(random, ENCODING, 3 * PAIRING),
        random_weights(random, FARTHEST + 1, PAIRING, 0.3),
        random_weights(random, PAIRING, 3, 0.05),
    )


def fit_order(text: Sentences, symbols: Ints, turns: Longs, random: np.random.Generator) -> OrderModel:
    """`symbols` has each vocabulary word's embedding rows; `turns` sorts the text into translated order."""
    model = initial_model(int(symbols.max()) + 1, random)
    epochs = int(np.clip(round(SENTENCES_SEEN / max(len(text), 1)), 1, MOST_EPOCHS))
    batches = [batch for _ in range(epochs) for batch in _batches(text, random)]
    adam = Adam(list(vars(model).values()))
    for step, places in enumerate(batches):
        slopes = gradient(model, symbols[text.words[places]], turns[places])
        adam.descend(list(vars(slopes).values()), LEARNING_RATE * (1 - step / len(batches)))
    return model


def _batches(text: Sentences, random: np.random.Generator) -> list[Longs]:
    """Positions [word, sentence] of sentences of one length, in a random order."""
    batches = []
    sizes = text.lengths + 2
    for size in np.unique(sizes[sizes <= LONGEST_SENTENCE]):
        starts = random.permutation(text.offsets[:-1][sizes == size])
        parts = np.array_split(starts, len(starts) * size // BATCH_WORDS + 1)
        batches += [np.arange(size)[:, None] + part for part in parts]
    return [batches[index] for index in random.permutation(len(batches))]


def gradient(model: OrderModel, symbols: Ints, turns: Longs) -> OrderModel:
    """The slope of the two cross-entropies, summed over sentences of one length."""
    length, batch, kinds = symbols.shape
    found = activate(model, symbols)
    first, second, distance = word_pairs(length)
    visits = turns.argsort(axis=0)
    d_jumps = np.exp(found.jumps)
    d_jumps[visits[:-1], visits[1:], np.arange(batch)] -= 1
    d_jumps[visits[-1], :, np.arange(batch)] = 0
    d_before = (expit(found.before) - (turns[first] < turns[second])) * (PAIR_WEIGHT / length)
    d_scores = np.stack((d_before, d_jumps[first, second], d_jumps[second, first]), axis=2)
    d_hidden = dense(d_scores, model.outputs.T)
    d_hidden *= found.hidden > 0
    groups = np.column_stack((first, length + second, 2 * length + distance))
    gathered = sum_into(groups, d_hidden.reshape(len(first), -1), 2 * length + FARTHEST + 1)
    d_first, d_second, d_distances = np.split(
        gathered.reshape(len(gathered), batch, -1), (length, 2 * length)
    )
    d_roles = np.concatenate((d_first, d_second, running_slope(d_second - d_first)), axis=2)
    d_encoded = dense(d_roles, model.roles.T) * (found.encoded > 0)
    d_contexts, d_to_come = np.split(dense(d_encoded, model.encoder.T), [-EMBEDDING], axis=2)
    d_embedded = contexts_slope(d_contexts, WINDOW) + running(d_to_come)[-1] - running_slope(d_to_come)
    return OrderModel(
        sum_into(symbols.reshape(-1, kinds), d_embedded.reshape(length * batch, -1), len(model.embeddings)),
        weights_slope(found.contexts, d_encoded),
        d_encoded.sum(axis=(0, 1)),
        weights_slope(found.encoded, d_roles),
        d_distances.sum(axis=1),
        weights_slope(found.hidden, d_scores),
    )
