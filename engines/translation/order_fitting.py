"""Fits the word order network by Adam."""

import numpy as np
from scipy.sparse import csc_array
from scipy.special import expit

from engines.translation.sentences import Floats, Ints, Longs, Sentences
from engines.translation.word_order import (
    FARTHEST,
    RUNNING_SCALE,
    WINDOW,
    OrderModel,
    activate,
    dense,
    word_pairs,
)

EMBEDDING, ENCODING, PAIRING = 32, 128, 48
BATCH_WORDS = 640
LONGEST_SENTENCE = 40
SENTENCES_SEEN = 300_000
MOST_EPOCHS = 8
LEARNING_RATE = 0.006
PAIR_WEIGHT = 3.0  # shared among a word's pairs, beside 1 for its jump


def initial_model(symbol_count: int, random: np.random.Generator) -> OrderModel:
    def weights(rows: int, columns: int, scale: float) -> Floats:
        return random.normal(0, scale, (rows, columns)).astype(np.float32)

    inputs = (2 * WINDOW + 3) * EMBEDDING
    return OrderModel(
        weights(symbol_count, EMBEDDING, 0.2),
        weights(inputs, ENCODING, inputs**-0.5),
        np.zeros(ENCODING, np.float32),
        weights(ENCODING, 3 * PAIRING, ENCODING**-0.5),
        weights(FARTHEST + 1, PAIRING, 0.3),
        weights(PAIRING, 3, 0.05),
    )


def fit_order(text: Sentences, symbols: Ints, turns: Longs, random: np.random.Generator) -> OrderModel:
    """`symbols` has each vocabulary word's embedding rows; `turns` sorts the text into translated order."""
    model = initial_model(int(symbols.max()) + 1, random)
    epochs = int(np.clip(round(SENTENCES_SEEN / max(len(text), 1)), 1, MOST_EPOCHS))
    batches = [batch for _ in range(epochs) for batch in _batches(text, random)]
    parameters = list(vars(model).values())
    moments = [(np.zeros_like(values), np.zeros_like(values)) for values in parameters]
    for step, places in enumerate(batches, 1):
        slopes = gradient(model, symbols[text.words[places]], turns[places])
        rate = LEARNING_RATE * (1 - (step - 1) / len(batches)) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for values, slope, (mean, square) in zip(parameters, vars(slopes).values(), moments, strict=True):
            slope += 1e-12  # keeps the moments of unused words out of slow denormal numbers
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            values -= rate * mean / (np.sqrt(square) + 1e-3)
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
    gathered = _sum_into(groups, d_hidden.reshape(len(first), -1), 2 * length + FARTHEST + 1)
    d_first, d_second, d_distances = np.split(
        gathered.reshape(len(gathered), batch, -1), (length, 2 * length)
    )
    d_roles = np.concatenate((d_first, d_second, _from_the_end(d_second - d_first)), axis=2)
    d_encoded = dense(d_roles, model.roles.T) * (found.encoded > 0)
    *d_window, d_left, d_right = np.split(dense(d_encoded, model.encoder.T), 2 * WINDOW + 3, axis=2)
    d_padded = np.zeros((length + 2 * WINDOW, *d_left.shape[1:]), d_left.dtype)
    for shift, part in enumerate(d_window):
        d_padded[shift : shift + length] += part
    d_embedded = d_padded[WINDOW:-WINDOW] + _from_the_end(d_left - d_right) + RUNNING_SCALE * d_right.sum(0)
    return OrderModel(
        _sum_into(symbols.reshape(-1, kinds), d_embedded.reshape(length * batch, -1), len(model.embeddings)),
        _outer(found.contexts, d_encoded),
        d_encoded.sum(axis=(0, 1)),
        _outer(found.encoded, d_roles),
        d_distances.sum(axis=1),
        _outer(found.hidden, d_scores),
    )


def _from_the_end(slopes: Floats) -> Floats:
    """The slope back through a scaled running sum."""
    summed: Floats = slopes[::-1].cumsum(axis=0)[::-1]
    return summed * RUNNING_SCALE


def _outer(inputs: Floats, slopes: Floats) -> Floats:
    return inputs.reshape(-1, inputs.shape[-1]).T @ slopes.reshape(-1, slopes.shape[-1])


def _sum_into(groups: Ints | Longs, rows: Floats, size: int) -> Floats:
    """Add each row to every group that it names."""
    bounds = np.arange(0, groups.size + 1, groups.shape[1])
    members = csc_array((np.ones(groups.size, rows.dtype), groups.ravel(), bounds), shape=(size, len(rows)))
    sums: Floats = members @ rows
    return sums
