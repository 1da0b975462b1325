"""Learns each pair of languages both ways. The steps that need numba or scipy are imported as they run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from engines.text.analyser import analyse_corpus
from engines.translation.dictionary import best_first, build_dictionary
from engines.translation.model import Direction, LanguagePair, Side, Translator, Way
from engines.translation.ngrams import fit_ngrams
from engines.translation.options import gather
from engines.translation.phrase_table import LONGEST_PHRASE, PhraseTable
from engines.translation.rescorer_fitting import fit_rescorer, symbols_of
from engines.translation.rescoring import Rescorer
from engines.translation.sentences import Doubles, Ints, Longs, Sentences, with_markers
from engines.translation.settings import default_weights
from engines.translation.source import look_up
from engines.translation.word_order import OrderModel
from engines.translation.word_table import WordTable, read_corpus
from engines.translation.writing import LONGEST_CLAUSE, full_stop, read_words

if TYPE_CHECKING:
    from engines.translation.alignment import Alignment
    from engines.translation.extraction import LinkedText

LONGEST_SENTENCE = 80
CLASS_ORDER = 4
TUNING_PAIRS = 1500
LEAST_TUNING_PAIRS = 200  # fewer would fit noise, so a small corpus keeps the default weights
LEAST_RESCORED_PAIRS = 20_000  # a network would only learn fewer by heart

Texts = Sequence[tuple[str, str]]
Result = TypeVar("Result")


@dataclass(frozen=True)
class _Language:
    lang: str
    vocabulary: WordTable
    text: Sentences
    classes: Ints


@dataclass(frozen=True)
class _Counted:
    """What is counted from some of the pairs, for one language as the source."""

    side: Side
    linked: LinkedText
    table: PhraseTable
    partners: Ints


def fit(
    pairs: Mapping[tuple[str, str], Texts],
    entries: Mapping[tuple[str, str], Texts] | None = None,
    seed: int = 0,
    progress: Callable[[str], None] = lambda stage: None,
) -> Translator:
    """Learn from sentence pairs and dictionary entries, keyed by their languages, as in ("en", "ja").

    The order of the pairs does not matter. A headword's entries are taken as its senses, the main one first.
    """
    entries = entries or {}
    every = sorted(pairs.keys() | entries.keys())
    return Translator(
        [fit_pair(langs, pairs.get(langs, []), entries.get(langs, []), seed, progress) for langs in every]
    )


def fit_pair(
    langs: tuple[str, str],
    pairs: Texts,
    entries: Texts,
    seed: int = 0,
    progress: Callable[[str], None] = lambda stage: None,
) -> LanguagePair:
    """Learn from sentence pairs and dictionary entries, either of which may be empty."""
    pairs = [*sorted(pairs), (full_stop(langs[0]), full_stop(langs[1]))]

    def step(stage: str) -> None:
        progress(f"{'-'.join(langs)}: {stage}")

    step("words")
    read = [read_corpus(analyse_corpus([pair[i] for pair in pairs], langs[i]), langs[i]) for i in (0, 1)]
    lengths = np.stack([text.lengths for _, text in read])
    usable = np.flatnonzero((lengths.min(axis=0) > 0) & (lengths.max(axis=0) <= LONGEST_SENTENCE))
    pairs = [pairs[row] for row in usable]
    languages = _both(lambda i: _language(langs[i], read[i][0], read[i][1].select(usable)))
    step("alignment")
    alignment = _align(languages, entries)
    step("phrases")
    held_out = _held_out(pairs, lengths.max(axis=0)[usable], np.random.default_rng(seed))
    rest = np.setdiff1d(np.arange(len(pairs)), held_out)
    with threadpool_limits(1):
        model = _untuned(_count(languages, alignment, rest), entries, seed, step)
        if not len(held_out):
            return model
        step("tuning")
        tuning_pairs = [pairs[row] for row in held_out]
        weights = [_tune(model.directions[i], _facing(tuning_pairs, i)) for i in (0, 1)]
        step("rescoring")
        rescorers = _both(lambda i: _rescorer(languages[i], languages[1 - i], seed))
    learned = [(way.order, way.dictionary) for way in (model.forward, model.backward)]
    del model
    # Counted again, so that the held-out pairs are learned too.
    counted = _count(languages, alignment, np.arange(len(pairs)))
    ways = [Way(counted[i].table, counted[i].partners, *learned[i], weights[i], rescorers[i]) for i in (0, 1)]
    return LanguagePair(counted[0].side, counted[1].side, *ways)


def _rescorer(source: _Language, target: _Language, seed: int) -> Rescorer | None:
    if len(source.text) < LEAST_RESCORED_PAIRS:
        return None
    symbols = (symbols_of(language.vocabulary, language.classes) for language in (source, target))
    return fit_rescorer(*symbols, source.text, target.text, np.random.default_rng(seed))


def _both(work: Callable[[int], Result]) -> list[Result]:
    import joblib

    return list(joblib.Parallel(n_jobs=2, require="sharedmem")(joblib.delayed(work)(i) for i in (0, 1)))


def _facing(texts: Texts, source: int) -> Texts:
    return [(pair[source], pair[1 - source]) for pair in texts]


def _language(lang: str, vocabulary: WordTable, text: Sentences) -> _Language:
    from engines.translation.classes import word_classes

    return _Language(lang, vocabulary, text, word_classes(text, len(vocabulary)))


def _align(languages: list[_Language], entries: Texts) -> Alignment:
    """Align lemmas, with the dictionary's pairs of known words as extra one-word sentences."""
    from engines.translation.alignment import align

    left, right = (language.vocabulary for language in languages)
    known = [(left.find(first), right.find(second)) for first, second in entries]
    hints = np.array([words for words in known if all(words)], np.int32).reshape(-1, 2)
    texts = [
        language.text.joined(with_markers(words, np.ones(len(words), np.int64))).mapped(
            language.vocabulary.lemmas
        )
        for language, words in zip(languages, hints.T, strict=True)
    ]
    return align(*texts)


def unrepeated(pairs: Texts) -> list[bool]:
    """Which pairs share neither of their sentences with another."""
    uses = [Counter(pair[side] for pair in pairs) for side in (0, 1)]
    return [uses[0][left] == uses[1][right] == 1 for left, right in pairs]


def _held_out(pairs: Texts, lengths: Longs, random: np.random.Generator) -> Longs:
    """Pairs to tune on. One that shares a sentence with another would teach the weights to trust recall."""
    rows = np.flatnonzero(np.array(unrepeated(pairs)) & (lengths <= LONGEST_CLAUSE))
    wanted = min(TUNING_PAIRS, len(rows) // 10)
    return random.permutation(rows)[: wanted if wanted >= LEAST_TUNING_PAIRS else 0]


def _count(languages: list[_Language], alignment: Alignment, rows: Longs) -> list[_Counted]:
    from engines.translation.classes import CLASSES
    from engines.translation.extraction import build_table, closest_partners, link_text

    texts = [language.text.select(rows) for language in languages]
    ends = alignment.select(rows).positions(*texts)

    def model(i: int) -> tuple[Side, LinkedText]:
        lang, vocabulary, classes = languages[i].lang, languages[i].vocabulary, languages[i].classes
        word_lm, nodes = fit_ngrams(texts[i], len(vocabulary), LONGEST_PHRASE)
        class_lm, _ = fit_ngrams(texts[i].mapped(classes), CLASSES, CLASS_ORDER)
        links = ends[i], ends[1 - i]
        linked = link_text(texts[i], nodes, vocabulary.is_content, texts[1 - i], links, lang == "ja")
        return Side(lang, vocabulary, classes, word_lm, class_lm), linked

    def phrases(i: int) -> _Counted:
        side, linked = sides[i]
        partners = closest_partners(
            texts[i].words[ends[i]], texts[1 - i].words[ends[1 - i]], len(side.vocabulary)
        )
        return _Counted(side, linked, build_table(linked, sides[1 - i][1]), partners)

    sides = _both(model)
    return [phrases(0), phrases(1)]  # in turn, since this is the peak of memory


def _untuned(counted: list[_Counted], entries: Texts, seed: int, step: Callable[[str], None]) -> LanguagePair:
    from engines.translation.order_fitting import fit_order

    def order(i: int) -> OrderModel:
        linked = counted[i].linked
        return fit_order(linked.text, counted[i].side.symbols, linked.turns, np.random.default_rng(seed))

    def way(i: int) -> Way:
        target = counted[1 - i].side.vocabulary
        counts = dict(zip(target.words, target.counts.tolist(), strict=True))
        dictionary = build_dictionary(best_first(_facing(entries, i), lambda gloss: counts.get(gloss, 0)))
        return Way(counted[i].table, counted[i].partners, orders[i], dictionary, default_weights())

    step("word order")
    orders = _both(order)
    step("dictionary")
    return LanguagePair(counted[0].side, counted[1].side, way(0), way(1))


def _tune(direction: Direction, pairs: Texts) -> Doubles:
    from engines.translation.tuning import tune

    source, target = direction.source, direction.target
    sentences = [gather(direction, look_up(direction, read_words(pair[0], source.lang))) for pair in pairs]
    references = [
        np.array(target.vocabulary.find_all(read_words(pair[1], target.lang)), np.int32) for pair in pairs
    ]
    return tune(sentences, references, target, direction.way.weights)
