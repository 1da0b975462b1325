"""Trains the network by gradient descent, hiding words at random."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.intents import network
from engines.intents.features import CUE, SPELLING
from engines.intents.model import VECTOR_STEP, VOTE, Example, IntentModel
from engines.intents.network import Floats, Weights
from engines.intents.settings import Settings

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Ints = NDArray[np.intp]
_WARM_UP = 0.03  # the share of the steps over which the rate rises
_LONGEST_GRADIENT = 3.0


class _Message(NamedTuple):
    features: NDArray[np.int32]
    units: NDArray[np.int16]  # the unit that has each feature
    vectors: NDArray[np.int8]
    words: NDArray[np.int16]
    tags: NDArray[np.int8]
    intent: int


def fit(examples: Iterable[Example], settings: Settings | None = None, seed: int = 0) -> IntentModel:
    """The model of these messages. An intent may later fill only the slots that it fills among them."""
    settings, chance = settings or Settings(), np.random.default_rng(seed)
    messages, features, intents, slots = _numbered(examples, settings.least_uses)
    width = settings.embedding_width
    weights = _initial(
        settings, width + messages[0].vectors.shape[1], len(intents), 1 + 2 * len(slots), chance
    )
    embeddings = chance.normal(0, 0.05, (len(features), width)).astype(np.float32)
    embeddings[0] = 0
    squares = np.full(len(features), 1e-5, np.float32)
    adam = _Adam(weights)
    sorts = np.array([feature[:1] for feature in features])
    batches = [batch for _ in range(settings.epochs) for batch in _batches(messages, settings.batch, chance)]
    for step, batch in enumerate(batches):
        tags = np.stack([message.tags for message in batch], 1).astype(np.intp)
        places, shown, vectors = _shown(batch, tags, sorts, settings, chance)
        used, counts = _counts(places, shown, tags.size)
        embedded = np.concatenate([(counts @ embeddings[used]).reshape(*tags.shape, width), vectors], 2)
        answers = np.array([message.intent for message in batch])
        _, of_weights, of_embedded = gradients(weights, embedded, answers, tags, settings, chance)
        pace = min((step + 1) / (_WARM_UP * len(batches)), 1.0, 2 * (1 - step / len(batches)))
        adam.descend(of_weights, settings.rate * pace)
        of_used = counts.T @ of_embedded[:, :, :width].reshape(tags.size, width)
        squares[used] += (of_used**2).mean(1)
        embeddings[used] -= settings.embedding_rate * pace * of_used / np.sqrt(squares[used, None])
    most_spans = np.zeros((len(intents), len(slots)), np.int8)
    for message in messages:
        spans = np.bincount(message.tags, minlength=1 + 2 * len(slots))[1::2]
        most_spans[message.intent] = np.maximum(most_spans[message.intent], spans)
    unit = float(np.abs(embeddings).max()) / np.iinfo(np.int8).max
    layers = {name: layer.astype(np.float16) for name, layer in weights._asdict().items()}
    stepped = np.rint(embeddings / unit).astype(np.int8)
    votes = _votes(messages, (len(features), len(intents)), settings, chance)
    return IntentModel(features, intents, slots, most_spans, stepped, unit, votes, layers)


def _votes(
    messages: list[_Message], shape: tuple[int, int], settings: Settings, chance: np.random.Generator
) -> NDArray[np.int8]:
    """A logistic regression on each message's set of features, some of them hidden at each pass."""
    votes, squares = np.zeros(shape, np.float32), np.full(shape[0], 1e-3, np.float32)
    sets = [np.unique(message.features) for message in messages]
    order = np.concatenate([chance.permutation(len(messages)) for _ in range(settings.epochs)])
    for batch in np.array_split(order, len(order) // settings.vote_batch + 1):
        features = np.concatenate([sets[place] for place in batch])
        rows = np.repeat(np.arange(len(batch)), [len(sets[place]) for place in batch])
        kept = chance.random(len(features)) > settings.vote_dropout
        used, counts = _counts(rows[kept], features[kept], len(batch))
        errors = np.exp(network.log_softmax(counts @ votes[used] / (1 - settings.vote_dropout)))
        errors[np.arange(len(batch)), [messages[place].intent for place in batch]] -= 1
        gradient = counts.T @ errors
        squares[used] += (gradient**2).sum(1)
        votes[used] -= settings.vote_rate * gradient / np.sqrt(squares[used, None])
    stepped: NDArray[np.int8] = np.rint(votes / VOTE).clip(-127, 127).astype(np.int8)
    return stepped


def _counts(rows: Ints, features: NDArray[np.int32], height: int) -> tuple[NDArray[np.int32], "csr_array"]:
    """The distinct features, and how often each row has each of them."""
    from scipy.sparse import csr_array

    used, columns = np.unique(features, return_inverse=True)
    return used, csr_array((np.ones(len(rows), np.float32), (rows, columns)), (height, len(used)))


def gradients(
    weights: Weights,
    embedded: Floats,
    intents: Ints,
    tags: Ints,
    settings: Settings,
    chance: np.random.Generator,
) -> tuple[float, Weights, Floats]:
    """A batch's cross-entropy, and its gradients for the weights and for the embedded units."""
    done = network.encode(weights, embedded)
    keeping = 1 - settings.state_dropout
    kept = (chance.random(done.states.shape[1:]) < keeping).astype(embedded.dtype) / keeping
    states = done.states * kept
    peaks = states.argmax(0)[None]
    pooled = np.take_along_axis(states, peaks, 0)[0]
    intent_logs = network.intent_scores(weights, pooled)
    wanted = np.full_like(intent_logs, settings.smoothing / intent_logs.shape[1])
    wanted[np.arange(len(intents)), intents] += 1 - settings.smoothing
    hidden = network.tagging_states(weights, states, intents)
    tag_logs = network.log_softmax(network.product(hidden, weights.tag))
    right = np.eye(tag_logs.shape[2], dtype=embedded.dtype)[tags]
    loss = -((wanted * intent_logs).sum() + settings.tag_weight * (right * tag_logs).sum()) / settings.batch

    of_intents = (np.exp(intent_logs) - wanted) / settings.batch
    of_tags = (np.exp(tag_logs) - right) * (settings.tag_weight / settings.batch)
    of_hidden = network.product(of_tags, weights.tag.T) * (hidden > 0)
    of_states = network.product(of_hidden, weights.tagging.T)
    at_peaks = np.take_along_axis(of_states, peaks, 0) + of_intents @ weights.intent.T
    np.put_along_axis(of_states, peaks, at_peaks, 0)
    of_tagging_bias = np.zeros_like(weights.tagging_bias)
    np.add.at(of_tagging_bias, intents, of_hidden.sum(0))
    of_encoding, of_embedded = network.encoding_gradients(weights, done, of_states * kept)
    of_weights = Weights(
        **of_encoding,
        intent=pooled.T @ of_intents,
        intent_bias=of_intents.sum(0),
        tagging=network.outer_sum(states, of_hidden),
        tagging_bias=of_tagging_bias,
        tag=network.outer_sum(hidden, of_tags),
    )
    return float(loss), of_weights, of_embedded


def _numbered(
    examples: Iterable[Example], least_uses: int
) -> tuple[list[_Message], list[str], list[str], list[str]]:
    """The messages in numbers, and the features, intents and slots that those stand for."""
    features, intents, slots = {"": 0}, dict[str, int](), dict[str, int]()
    messages = []
    for (described, vectors, words), name, spans in examples:
        tags = np.zeros(len(described), np.int8)
        for start, end, slot in spans:
            tags[start:end] = 2 + 2 * slots.setdefault(slot, len(slots))
            tags[start] -= 1
        numbers = [features.setdefault(feature, len(features)) for unit in described for feature in unit]
        units = np.repeat(np.arange(len(tags), dtype=np.int16), [*map(len, described)])
        intent = intents.setdefault(name, len(intents))
        messages.append(
            _Message(np.array(numbers, np.int32), units, vectors, np.array(words, np.int16), tags, intent)
        )
    if not messages:
        raise ValueError("There are no messages to learn from.")
    uses = np.zeros(len(features), np.intp)
    for message in messages:
        uses[message.features] += 1
    common = uses >= min(least_uses, uses.max())
    common[0] = True
    renumbered = (common.cumsum() - 1).astype(np.int32)
    for place, message in enumerate(messages):
        kept = common[message.features]
        messages[place] = message._replace(
            features=renumbered[message.features[kept]], units=message.units[kept]
        )
    return messages, [name for name, number in features.items() if common[number]], [*intents], [*slots]


def _initial(
    settings: Settings, inputs: int, intents: int, tags: int, chance: np.random.Generator
) -> Weights:
    def matrix(*shape: int) -> Floats:
        return chance.normal(0, shape[-2] ** -0.5, shape).astype(np.float32)

    local, memory = settings.local_width, settings.memory_width
    gates_bias = np.zeros((2, 1, 4 * memory), np.float32)
    network.split_gates(gates_bias)[1][:] = 1.5  # it starts by remembering
    return Weights(
        convolution=matrix(3 * inputs, local),
        convolution_bias=np.zeros(local, np.float32),
        gates=matrix(2, local, 4 * memory),
        gates_bias=gates_bias,
        recurrence=matrix(2, memory, 4 * memory) / np.float32(2),
        intent=matrix(local + 2 * memory, intents),
        intent_bias=np.zeros(intents, np.float32),
        tagging=matrix(local + 2 * memory, settings.tagging_width),
        tagging_bias=np.zeros((intents, settings.tagging_width), np.float32),
        tag=matrix(settings.tagging_width, tags),
    )


def _batches(messages: list[_Message], size: int, chance: np.random.Generator) -> Iterator[list[_Message]]:
    """Every message once, among others of its length so that none needs padding."""
    by_length = defaultdict(list)
    for place in chance.permutation(len(messages)):
        by_length[len(messages[place].tags)].append(messages[place])
    batches = [alike[at : at + size] for alike in by_length.values() for at in range(0, len(alike), size)]
    return (batches[place] for place in chance.permutation(len(batches)))


def _shown(
    batch: list[_Message],
    tags: Ints,
    sorts: NDArray[np.str_],
    settings: Settings,
    chance: np.random.Generator,
) -> tuple[Ints, NDArray[np.int32], Floats]:
    """What is not hidden this time: features, after their places in the flattened batch, and vectors."""
    words = np.stack([message.words for message in batch], 1)
    rates = np.where(tags > 0, settings.slot_word_dropout, settings.word_dropout)
    luck = chance.random((3, *tags.shape))
    # The characters of one word are hidden together.
    luck = np.where(words < 0, luck, np.take_along_axis(luck, np.maximum(words, 0)[None], 1))
    unspelt = (luck[0] < np.where(words < 0, settings.grammar_dropout, rates)).ravel()
    uncued = (luck[1] < settings.cue_dropout).ravel()
    vectors = np.stack([message.vectors for message in batch], 1) * VECTOR_STEP
    vectors[luck[2] < settings.vector_dropout] = 0
    places = np.concatenate([m.units.astype(np.intp) * len(batch) + at for at, m in enumerate(batch)])
    features = np.concatenate([message.features for message in batch])
    sort = sorts[features]
    hidden = ((sort == SPELLING) & unspelt[places]) | ((sort == CUE) & uncued[places])
    return places[~hidden], features[~hidden], vectors


class _Adam:
    """Kingma and Ba, "Adam: A Method for Stochastic Optimization", with the gradient's length capped."""

    _MEAN_DECAY, _SQUARE_DECAY = 0.9, 0.99

    def __init__(self, weights: Weights) -> None:
        self._layers = [(layer, np.zeros_like(layer), np.zeros_like(layer)) for layer in weights]
        self._steps = 0

    def descend(self, of_weights: Weights, rate: float) -> None:
        self._steps += 1
        rate *= (1 - self._SQUARE_DECAY**self._steps) ** 0.5 / (1 - self._MEAN_DECAY**self._steps)
        length = sum(float(np.vdot(gradient, gradient)) for gradient in of_weights) ** 0.5
        for (layer, mean, square), gradient in zip(self._layers, of_weights, strict=True):
            gradient *= _LONGEST_GRADIENT / max(length, _LONGEST_GRADIENT)
            mean += (1 - self._MEAN_DECAY) * (gradient - mean)
            square += (1 - self._SQUARE_DECAY) * (gradient**2 + 1e-12 - square)
            layer -= rate * mean / np.sqrt(square)
