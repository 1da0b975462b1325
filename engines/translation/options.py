"""Every way of translating each span of a sentence, and its features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engines.text.tokens import Token, offsets_of
from engines.translation.model import Direction
from engines.translation.ngrams import ROOT
from engines.translation.phrase_table import PROBABILITIES, unpack
from engines.translation.sentences import END, START, UNKNOWN, Bytes, Doubles, Floats, Ints, Longs
from engines.translation.settings import OPTION_FEATURES
from engines.translation.source import Extra, Source
from engines.translation.word_order import order_scores
from engines.translation.word_table import WordTable
from engines.translation.writing import NEGATIONS


@dataclass(frozen=True)
class Phrases:
    """Candidate translations, those of the phrase table first."""

    begins: Longs
    sizes: Longs
    words: Ints  # all their target words, end to end
    lengths: Longs
    log_probabilities: Floats
    counts: Bytes
    orientations: Floats
    ends: Bytes


@dataclass(frozen=True)
class Options:
    phrases: Phrases
    extras: list[Extra]  # the last phrases
    offsets: Longs  # of each phrase's words
    features: Floats
    regrets: Floats
    jumps: Floats

    def extra(self, phrase: int) -> Extra | None:
        place = phrase - (len(self.features) - len(self.extras))
        return self.extras[place] if place >= 0 else None

    def spell(self, phrase: int, target: WordTable) -> list[str]:
        if extra := self.extra(phrase):
            return extra.words
        return [
            target.words[word] for word in self.phrases.words[self.offsets[phrase] : self.offsets[phrase + 1]]
        ]


def gather(direction: Direction, source: Source) -> Options:
    parts = [_from_table(direction, source), _from_extras(direction, source.extras)]
    phrases = Phrases(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))
    regrets, jumps = order_scores(direction.way.order, _symbols(direction, source.words, source.ids))
    offsets = offsets_of(phrases.lengths)
    columns = {
        **dict(zip(PROBABILITIES, phrases.log_probabilities.T, strict=True)),
        "content_dropped": phrases.counts[:, 1],
        "content_added": phrases.counts[:, 2],
        "negation_changed": _negation_changed(direction, source, phrases, offsets),
        "words": phrases.lengths,
    }
    features = np.column_stack([columns[name] for name in OPTION_FEATURES]).astype(np.float32)
    return Options(phrases, source.extras, offsets, features, regrets, jumps)


def _negation_changed(direction: Direction, source: Source, phrases: Phrases, offsets: Longs) -> Doubles:
    """A phrase that gains or loses a negation is an idiom if it was often seen, and else a misalignment."""
    running = offsets_of([word.lemma in NEGATIONS for word in source.words])
    before = running[phrases.begins + phrases.sizes] > running[phrases.begins]
    after = np.add.reduceat(direction.target.negates[phrases.words], offsets[:-1]) > 0
    doubt: Doubles = (before != after) / np.maximum(phrases.counts[:, 0], 1).astype(np.float64) ** 2
    return doubt


def _symbols(direction: Direction, words: Sequence[Token], ids: Sequence[int]) -> Ints:
    side = direction.source
    symbols = side.symbols[[START, *ids, END]]
    for place, (word, number) in enumerate(zip(words, ids, strict=True), 1):
        if number == UNKNOWN:
            symbols[place] = side.stand_in(word)
    return symbols


def _from_table(direction: Direction, source: Source) -> Phrases:
    table = direction.way.table
    begins, sizes, nodes = source.spans.T
    rows, found = table.rows(nodes.astype(np.int32))
    begins, sizes = np.repeat(begins, found), np.repeat(sizes, found)
    words = direction.target.word_lm.spell(table.targets[rows])
    faithful = _keeps_literals(direction, source, begins, sizes, words)
    begins, sizes, words, rows = begins[faithful], sizes[faithful], words[faithful], rows[faithful]
    return Phrases(
        begins,
        sizes,
        words[words != ROOT],
        (words != ROOT).sum(axis=1),
        unpack(table.costs[rows]),
        table.counts[rows],
        unpack(table.orientation_costs[rows]),
        table.ends[rows],
    )


def _keeps_literals(direction: Direction, source: Source, begins: Longs, sizes: Longs, words: Ints) -> Longs:
    """The phrases that neither lose a literal nor change it."""
    faithful = np.ones(len(begins), bool)
    for place in source.literals:
        copy = direction.target.vocabulary.find(source.words[place].surface)
        faithful &= (place < begins) | (place >= begins + sizes) | (words == copy).any(axis=1)
    return np.flatnonzero(faithful)


def _from_extras(direction: Direction, extras: list[Extra]) -> Phrases:
    ids = [direction.target.vocabulary.find(word) for extra in extras for word in extra.words]
    scores = np.array([extra.log_probability for extra in extras], np.float32)
    return Phrases(
        np.array([extra.begin for extra in extras], np.int64),
        np.array([extra.size for extra in extras], np.int64),
        np.array(ids, np.int32),
        np.array([len(extra.words) for extra in extras], np.int64),
        np.repeat(scores[:, None], len(PROBABILITIES), axis=1),
        np.zeros((len(extras), direction.way.table.counts.shape[1]), np.uint8),
        np.full((len(extras), 6), -np.log(3), np.float32),
        np.array([(0, extra.size - 1) for extra in extras], np.uint8).reshape(-1, 2),
    )
