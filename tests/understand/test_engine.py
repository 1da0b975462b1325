import itertools
import random

import numpy as np
import pytest

from engines.intents import Example, Lexicon, Span, describe, fit, fitting, read, split_units
from engines.intents.network import Weights
from engines.intents.query import best_spans, span_gains
from engines.intents.settings import Settings

TINY = Settings(embedding_width=4, local_width=5, memory_width=3, tagging_width=4)
NO_WORDS = Lexicon([], np.zeros((1, 2), np.int8))


def test_the_gradients_are_those_of_the_loss():
    chance = np.random.default_rng(0)
    weights = Weights(
        *(chance.normal(0, 0.5, layer.shape) for layer in fitting._initial(TINY, 4, 3, 5, chance))
    )
    embedded, intents, tags = chance.normal(size=(6, 2, 4)), np.array([0, 2]), chance.integers(5, size=(6, 2))

    def gradients():
        return fitting.gradients(weights, embedded, intents, tags, TINY, np.random.default_rng(1))

    loss, of_weights, of_embedded = gradients()
    for values, gradient in zip([*weights, embedded], [*of_weights, of_embedded], strict=True):
        step = chance.normal(0, 1e-7, values.shape)
        values += step
        assert gradients()[0] - loss == pytest.approx((gradient * step).sum(), rel=1e-3)
        values -= step


@pytest.mark.parametrize("seed", range(10))
def test_the_best_spans_are_those_of_the_best_tagging(seed):
    logs = np.random.default_rng(seed).normal(size=(5, 5))

    def is_whole(tags):
        pairs = itertools.pairwise((0, *tags))
        return all(tag % 2 or not tag or before in (tag - 1, tag) for before, tag in pairs)

    taggings = filter(is_whole, itertools.product(range(5), repeat=5))
    found = [0] * 5
    for start, end, slot in best_spans(span_gains(logs)):
        found[start:end] = [1 + 2 * slot] + [2 + 2 * slot] * (end - start - 1)
    assert tuple(found) == max(taggings, key=lambda tags: logs[range(5), tags].sum())


def described(text, lexicon=NO_WORDS):
    return describe(split_units(text), [], [], lexicon)


def planted(count):
    chance = random.Random(0)
    for _ in range(count):
        word = "".join(chance.choices("bcdfg", k=6))
        text, intent, spans = chance.choice(
            [(f"find {word} now", "find", [Span(1, 2, "thing")]), (f"{word} is nice", "chat", [])]
        )
        yield Example(described(text), intent, spans)


def test_it_learns_a_slot_whose_words_it_has_never_seen():
    best = read(fit(planted(1000)), described("find zebras now"))[0]
    assert (best.intent, best.spans) == ("find", (Span(1, 2, "thing"),))


def test_a_word_that_no_example_had_is_known_by_its_vector():
    chance = np.random.default_rng(0)
    words = ["".join(chance.choice([*"bcdfg"], 8)) for _ in range(200)]
    kinds = np.arange(len(words)) % 2
    vectors = np.eye(8)[kinds] + chance.normal(0, 0.1, (len(words), 8))
    lexicon = Lexicon.of([*words, "猫"], np.vstack([vectors, np.zeros(8)]), 4)
    examples = [Example(described(f"a {w}", lexicon), str(k), []) for w, k in zip(words, kinds, strict=True)]
    model = fit(examples[:-20] * 5, Settings(least_uses=100))
    unseen = [read(model, described(f"a {word}s", lexicon))[0].intent for word in words[-20:]]
    assert unseen == [example.intent for example in examples[-20:]]


def test_the_same_seed_gives_the_same_model():
    first, second = (fit(planted(50), TINY, seed=3) for _ in range(2))
    assert np.array_equal(first.embeddings, second.embeddings)
    assert all(np.array_equal(first.layers[name], second.layers[name]) for name in first.layers)


def test_one_message_is_enough_and_none_is_an_error():
    assert len(fit(planted(1), TINY).intents) == 1
    with pytest.raises(ValueError, match="no messages"):
        fit([])
