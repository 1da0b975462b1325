"""What is learnt about each pair of languages, and the routes between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engines.text.tokens import Token
from engines.translation.dictionary import Dictionary
from engines.translation.ngrams import UNIT, NgramModel
from engines.translation.phrase_table import PhraseTable
from engines.translation.rescoring import Rescorer
from engines.translation.sentences import UNKNOWN, Doubles, Ints, Sentences
from engines.translation.word_order import OrderModel
from engines.translation.word_table import WordTable
from engines.translation.writing import NEGATIONS

PIVOT = "en"
EMBEDDED_WORDS = 1500  # rarer words are known to the order model by class and part of speech alone
EMBEDDED_LEAST_COUNT = 3


@dataclass(frozen=True)
class Side:
    """One language of a pair. Phrases are nodes of `word_lm`."""

    lang: str
    vocabulary: WordTable
    text: Sentences  # its half of each pair
    classes: Ints
    word_lm: NgramModel
    class_lm: NgramModel

    @cached_property
    def symbols(self) -> Ints:
        """Each word's rows in the order model's embeddings: itself, its class and its part of speech."""
        ids = np.arange(len(self.vocabulary))
        embedded = (ids < EMBEDDED_WORDS) & (self.vocabulary.counts >= EMBEDDED_LEAST_COUNT)
        words = np.where(embedded, ids, UNKNOWN)
        classes = words.max() + 1 + self.classes
        return np.column_stack((words, classes, classes.max() + 1 + self.vocabulary.tags)).astype(np.int32)

    def stand_in(self, word: Token) -> Ints:
        """The symbols of the rarest word with an unknown word's part of speech."""
        alike = np.flatnonzero(self.vocabulary.tags == self.vocabulary.tag(word))
        symbols: Ints = self.symbols[alike[-1]]
        return symbols

    @cached_property
    def negates(self) -> Ints:
        lemmas = np.array([name in NEGATIONS for name in self.vocabulary.lemma_names.words], np.int32)
        return lemmas[self.vocabulary.lemmas]

    @cached_property
    def opening_gains(self) -> Doubles:
        """How much likelier each word [0] and its class [1] are than the Kneser-Ney unigrams say.

        Those are meant for backing off, and would make a phrase that opens with a common word look dear.
        """
        counts = np.maximum(self.vocabulary.counts, 1)
        plain = np.stack((counts, np.bincount(self.classes, counts)[self.classes])) / counts.sum()
        smoothed = (
            self.word_lm.log_probabilities[: len(counts)],
            self.class_lm.log_probabilities[self.classes],
        )
        gains: Doubles = np.log(plain) - UNIT * np.stack(smoothed)
        return gains


@dataclass(frozen=True)
class Way:
    """What turns one side into the other."""

    table: PhraseTable
    partners: Ints  # each source word's most closely linked target word, or UNKNOWN
    order: OrderModel
    dictionary: Dictionary
    rescorer: Rescorer | None  # None where the pairs are too few to train one


@dataclass(frozen=True)
class Direction:
    source: Side
    target: Side
    way: Way
    way_back: Way

    @property
    def knows_sentences(self) -> bool:
        """False where there was only a dictionary: the table then holds the full stop alone."""
        return len(self.way.table.sources) > 1

    def knows(self, word: str) -> bool:
        return bool(self.source.vocabulary.find(word) or self.way.dictionary.glosses(word))


@dataclass(frozen=True)
class LanguagePair:
    left: Side
    right: Side
    forward: Way
    backward: Way

    @property
    def directions(self) -> tuple[Direction, Direction]:
        return (
            Direction(self.left, self.right, self.forward, self.backward),
            Direction(self.right, self.left, self.backward, self.forward),
        )


@dataclass(frozen=True)
class Translator:
    """Every pair of languages that was learnt, each in both directions."""

    pairs: list[LanguagePair]

    @cached_property
    def directions(self) -> dict[tuple[str, str], Direction]:
        return {(way.source.lang, way.target.lang): way for pair in self.pairs for way in pair.directions}

    def can_translate(self, source: str, target: str) -> bool:
        return source == target or bool(self.route(source, target))

    def route(self, source: str, target: str) -> list[Direction]:
        """Of the direct way and the way through English, the one whose weakest step knows the most."""
        routes = [[(source, target)], [(source, PIVOT), (PIVOT, target)]] if source != target else []
        found = [
            [self.directions[step] for step in steps]
            for steps in routes
            if set(steps) <= set(self.directions)
        ]
        return max(found, key=lambda steps: min(len(step.way.table.sources) for step in steps), default=[])
