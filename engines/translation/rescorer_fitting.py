"""Fits the rescoring network, with a softmax over each batch's own words (Jean and others)."""

from dataclasses import replace

import numpy as np

from engines.translation.layers import (
    Adam,
    contexts_slope,
    dense,
    random_weights,
    softmax,
    sum_into,
    weights_slope,
)
from engines.translation.model import Side
from engines.translation.rescoring import PADDING, SOURCE_WINDOW, TARGET_WINDOW, Rescorer, activate
from engines.translation.sentences import MARKERS, UNKNOWN, Floats, Ints, Longs, Sentences

WIDTH, HIDDEN, HEADS = 96, 320, 2
OWN_SYMBOLS = 5000  # words; a rarer one goes by its class
BATCH_WORDS = 800
LONGEST_SENTENCE = 30
SENTENCES_SEEN = 280_000
MOST_EPOCHS = 5
LAYERS_RATE, EMBEDDINGS_RATE = 0.003, 0.12
WARM_UP = 0.03  # of the steps

Rows = tuple[Ints, Floats]  # some rows of a table, and their slopes


def symbols_of(side: Side) -> Ints:
    """Words seen once stand in for the unknown ones that the network will meet."""
    vocabulary = side.vocabulary
    ids, classes = np.arange(len(vocabulary)), OWN_SYMBOLS + side.classes
    lemmas = classes.max() + 1 + np.where(vocabulary.lemmas < OWN_SYMBOLS, vocabulary.lemmas, UNKNOWN)
    symbols = np.column_stack((np.where(ids < OWN_SYMBOLS, ids, classes), classes, lemmas)).astype(np.int32)
    symbols[(vocabulary.counts < 2) & (ids >= len(MARKERS))] = symbols[UNKNOWN]
    return symbols


def initial_rescorer(source: Ints, target: Ints, random: np.random.Generator) -> Rescorer:
    return Rescorer(
        source,
        target,
        random_weights(random, source.max() + 1, WIDTH, 0.15),
        random_weights(random, target.max() + 1, WIDTH, 0.15),
        random_weights(random, target[:, 0].max() + 1, WIDTH + 1, 0.05),
        random_weights(random, (len(SOURCE_WINDOW) + 1) * WIDTH, WIDTH),
        random_weights(random, (len(TARGET_WINDOW) + 2) * WIDTH, HEADS * WIDTH),
        random_weights(random, 2 * HEADS * WIDTH, HIDDEN),
        random_weights(random, HIDDEN, WIDTH),
    )


def fit_rescorer(
    source_symbols: Ints,
    target_symbols: Ints,
    sources: Sentences,
    targets: Sentences,
    random: np.random.Generator,
) -> Rescorer:
    """The layers learn by Adam, and the rows of the three tables by AdaGrad."""
    model = initial_rescorer(source_symbols, target_symbols, random)
    counts = np.bincount(model.target_symbols[targets.words, 0], minlength=len(model.outputs)) + 0.5
    model.outputs[:, -1] = np.log(counts / counts.sum())
    log_in_batch = np.log(1 - (1 - counts / counts.sum()) ** BATCH_WORDS).astype(np.float32)
    tables = model.source_embeddings, model.target_embeddings, model.outputs
    squares = [np.full((len(table), 1), 1e-4, np.float32) for table in tables]
    adam = Adam((model.encoder, model.queries, model.hidden, model.projection))
    epochs = int(np.clip(round(SENTENCES_SEEN / len(sources)), 1, MOST_EPOCHS))
    batches = [batch for _ in range(epochs) for batch in _batches(sources, targets, random)]
    for step, batch in enumerate(batches):
        of_tables, of_layers = gradient(model, _padded(sources, batch), _padded(targets, batch), log_in_batch)
        pace = min((step + 1) / (WARM_UP * len(batches)), 1) * (1 - step / len(batches))
        adam.descend(of_layers, LAYERS_RATE * pace)
        for table, square, (rows, slopes) in zip(tables, squares, of_tables, strict=True):
            square[rows] += np.mean(slopes**2, axis=1, keepdims=True)
            table[rows] -= EMBEDDINGS_RATE * pace * slopes / np.sqrt(square[rows])
    source, target = (table.astype(np.float16) for table in tables[:2])
    return replace(model, source_embeddings=source, target_embeddings=target)


def _batches(sources: Sentences, targets: Sentences, random: np.random.Generator) -> list[Longs]:
    """Rows of like lengths, in a random order."""
    rows = random.permutation(np.flatnonzero(np.maximum(sources.lengths, targets.lengths) < LONGEST_SENTENCE))
    rows = rows[np.lexsort((targets.lengths[rows], sources.lengths[rows] // 2))]
    numbers = np.cumsum(targets.lengths[rows] + 1) // BATCH_WORDS
    batches = np.split(rows, np.flatnonzero(np.diff(numbers)) + 1) if len(rows) else []
    return [batches[number] for number in random.permutation(len(batches))]


def _padded(text: Sentences, rows: Longs) -> Ints:
    starts, ends = text.offsets[rows], text.offsets[rows + 1]
    places = starts + np.arange((ends - starts).max())[:, None]
    return np.where(places < ends, text.words.take(places, mode="clip"), PADDING)


def gradient(
    model: Rescorer, sources: Ints, targets: Ints, log_in_batch: Floats
) -> tuple[list[Rows], list[Floats]]:
    """The slope of the cross-entropy, for the three tables and then the four layers."""
    found, present = activate(model, sources, targets[:-1]), targets[1:] != PADDING
    length, batch, width = found.states[..., :-1].shape
    words, right = np.unique(model.target_symbols[targets[1:][present], 0], return_inverse=True)
    states, own = found.states[present], (np.arange(len(right)), right)
    # A rare word in the batch stands for the many like it that are not.
    scores = states @ model.outputs[words].T - log_in_batch[words]
    scores[own] += log_in_batch[words[right]]
    d_scores = softmax(scores)
    d_scores[own] -= 1
    d_states = np.zeros((length, batch, width), states.dtype)
    d_states[present] = d_scores @ model.outputs[words, :-1]
    d_hidden = dense(d_states, model.projection.T) * (found.hidden > 0)
    d_asked, d_attended = np.split(dense(d_hidden, model.hidden.T), 2, axis=2)
    d_attended[..., :width] += d_states
    d_attended = d_attended.swapaxes(0, 1).reshape(batch, -1, width)
    d_attention = found.attention * (d_attended @ found.keys.swapaxes(1, 2))
    d_matches = (d_attention - found.attention * d_attention.sum(axis=2, keepdims=True)) * width**-0.5
    d_asked = d_asked + (d_matches @ found.keys).reshape(batch, length, -1).swapaxes(0, 1)
    d_said, d_gist = np.split(dense(d_asked, model.queries.T), [-width], axis=2)
    d_keys = found.attention.swapaxes(1, 2) @ d_attended + d_matches.swapaxes(1, 2) @ found.queries
    read = (sources != PADDING)[..., None]
    d_keys = (d_keys.swapaxes(0, 1) + d_gist.sum(axis=0) / read.sum(axis=0, dtype=states.dtype)) * read
    d_encoded = d_keys * (found.encoded > 0)
    d_embedded = d_keys + contexts_slope(dense(d_encoded, model.encoder.T), SOURCE_WINDOW) * read
    tables = [
        _by_row(model.source_symbols[sources], d_embedded),
        _by_row(model.target_symbols[targets[:-1]], contexts_slope(d_said, TARGET_WINDOW)),
        (words, d_scores.T @ states),
    ]
    inputs = found.source_contexts, found.target_contexts, found.gathered, found.hidden
    return tables, [*map(weights_slope, inputs, (d_encoded, d_asked, d_hidden, d_states))]


def _by_row(symbols: Ints, slopes: Floats) -> Rows:
    rows, which = np.unique(symbols, return_inverse=True)
    return rows, sum_into(
        which.reshape(-1, symbols.shape[-1]), slopes.reshape(-1, slopes.shape[-1]), len(rows)
    )
