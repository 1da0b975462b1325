"""The network's arithmetic, for a batch of messages of one length. Arrays run units, messages, values.

Embedded units pass a convolution of width three and then an LSTM in each direction. The greatest of
each state over the message scores the intents; each unit's state, with an intent, scores its tags.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Weights(NamedTuple):
    convolution: Floats  # 3 × input width, by local width
    convolution_bias: Floats
    gates: Floats  # direction, by local width, by 4 × memory width: input, forget, output, candidate
    gates_bias: Floats
    recurrence: Floats  # direction, by memory width, by 4 × memory width
    intent: Floats  # state width (local + 2 × memory) by intents
    intent_bias: Floats
    tagging: Floats  # state width by tagging width
    tagging_bias: Floats  # intents by tagging width
    tag: Floats  # tagging width by tags


class Pass(NamedTuple):
    """The states, and all that their gradient needs. The LSTM's arrays run units, direction, messages."""

    windows: Floats
    local: Floats
    gates: Floats
    cells: Floats  # with the zeros before the first unit
    memories: Floats  # likewise
    states: Floats


def product(values: Floats, matrix: Floats) -> Floats:
    """`values @ matrix` as one call of BLAS, however many leading axes there are."""
    return (values.reshape(-1, len(matrix)) @ matrix).reshape(*values.shape[:-1], -1)


def encode(weights: Weights, embedded: Floats) -> Pass:
    length, batch, _ = embedded.shape
    padded = np.zeros((length + 2, *embedded.shape[1:]), embedded.dtype)
    padded[1:-1] = embedded
    windows = np.concatenate([padded[:-2], padded[1:-1], padded[2:]], 2)
    local = np.maximum(product(windows, weights.convolution) + weights.convolution_bias, 0)
    width = weights.recurrence.shape[1]
    gates = np.stack([product(local, weights.gates[0]), product(local[::-1], weights.gates[1])], 1)
    gates += weights.gates_bias
    cells, memories = np.zeros((2, length + 1, 2, batch, width), embedded.dtype)
    # A sigmoid is a tanh of half the value, halved and raised by a half; so one tanh serves all four gates.
    halves = np.repeat(np.array([0.5, 0.5, 0.5, 1], embedded.dtype), width)
    raised = 1 - halves
    for step, gate in enumerate(gates):
        gate += memories[step] @ weights.recurrence
        gate *= halves
        np.tanh(gate, out=gate)
        gate *= halves
        gate += raised
        let_in, keep, let_out, candidate = split_gates(gate)
        cells[step + 1] = keep * cells[step] + let_in * candidate
        memories[step + 1] = let_out * np.tanh(cells[step + 1])
    states = np.concatenate([local, memories[1:, 0], memories[:0:-1, 1]], 2)
    return Pass(windows, local, gates, cells, memories, states)


def split_gates(gates: Floats) -> list[Floats]:
    width = gates.shape[-1] // 4
    return [gates[..., start : start + width] for start in range(0, 4 * width, width)]


def intent_scores(weights: Weights, pooled: Floats) -> Floats:
    return log_softmax(pooled @ weights.intent + weights.intent_bias)


def tagging_states(weights: Weights, states: Floats, intents: NDArray[np.intp]) -> Floats:
    hidden: Floats = np.maximum(product(states, weights.tagging) + weights.tagging_bias[intents], 0)
    return hidden


def log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(-1, keepdims=True)
    logs: Floats = shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))
    return logs


def encoding_gradients(weights: Weights, done: Pass, of_states: Floats) -> tuple[dict[str, Floats], Floats]:
    """From the gradient of `encode`'s states, those of its weights and of the embedded units."""
    local_width, width = done.local.shape[2], weights.recurrence.shape[1]
    of_local, forward, backward = np.split(of_states, [local_width, local_width + width], 2)
    of_memories = np.stack([forward, backward[::-1]], 1)
    let_in, keep, let_out, candidate = split_gates(done.gates)
    squashed = np.tanh(done.cells[1:])
    through_output = let_out * (1 - squashed**2)
    of_gates = np.concatenate(
        [
            candidate * let_in * (1 - let_in),
            done.cells[:-1] * keep * (1 - keep),
            squashed * let_out * (1 - let_out),
            let_in * (1 - candidate**2),
        ],
        3,
    )
    of_memory, of_cell = np.zeros_like(done.cells[:2])
    backwards = np.ascontiguousarray(weights.recurrence.transpose(0, 2, 1))
    for step in reversed(range(len(of_gates))):
        of_memory += of_memories[step]
        of_cell += of_memory * through_output[step]
        of_gates[step] *= np.concatenate([of_cell, of_cell, of_memory, of_cell], 2)
        of_cell *= keep[step]
        of_memory = of_gates[step] @ backwards
    ways = [np.ascontiguousarray(of_gates[:, way]) for way in range(2)]
    of_local = of_local + product(ways[0], weights.gates[0].T) + product(ways[1], weights.gates[1].T)[::-1]
    of_local *= done.local > 0
    before, at, after = np.split(product(of_local, weights.convolution.T), 3, 2)
    at[:-1] += before[1:]
    at[1:] += after[:-1]
    return {
        "convolution": outer_sum(done.windows, of_local),
        "convolution_bias": of_local.sum((0, 1)),
        "gates": np.stack([outer_sum(done.local, ways[0]), outer_sum(done.local[::-1], ways[1])]),
        "gates_bias": of_gates.sum((0, 2))[:, None],
        "recurrence": np.stack([outer_sum(done.memories[:-1, way], ways[way]) for way in range(2)]),
    }, at


def outer_sum(inputs: Floats, of_outputs: Floats) -> Floats:
    """The gradient of the matrix in a `product`."""
    return inputs.reshape(-1, inputs.shape[-1]).T @ of_outputs.reshape(-1, of_outputs.shape[-1])
