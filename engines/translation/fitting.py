"""Learns each pair of languages both ways. The steps that need numba or scipy are imported as they run."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from engines.text.analyser import analyse_corpus
from engines.translation.dictionary import best_first, build_dictionary
from engines.translation.model import LanguagePair, Side, Translator, Way
from engines.translation.ngrams import fit_ngrams
from engines.translation.phrase_table import LONGEST_PHRASE
from engines.translation.rescorer_fitting import fit_rescorer, symbols_of
from engines.translation.sentences import Ints, Longs, Sentences, with_markers
from engines.translation.word_table import WordTable, read_corpus
from engines.translation.writing import full_stop

if TYPE_CHECKING:
    from engines.translation.alignment import Alignment
    from engines.translation.extraction import LinkedText

LONGEST_SENTENCE = 80
CLASS_ORDER = 4
LEAST_RESCORED_PAIRS = 20_000  # a network would only learn fewer by heart

Texts = Sequence[tuple[str, str]]
Result = TypeVar("Result")


class _Language(NamedTuple):
    lang: str
    vocabulary: WordTable
    text: Sentences
    classes: Ints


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
    from engines.translation.extraction import build_table, closest_partners
    from engines.translation.order_fitting import fit_order

    def step(stage: str) -> None:
        progress(f"{'-'.join(langs)}: {stage}")

    step("words")
    pairs = [*sorted(pairs), (full_stop(langs[0]), full_stop(langs[1]))]
    read = [read_corpus(analyse_corpus([pair[i] for pair in pairs], langs[i]), langs[i]) for i in (0, 1)]
    lengths = np.stack([text.lengths for _, text in read])
    usable = np.flatnonzero((lengths.min(axis=0) > 0) & (lengths.max(axis=0) <= LONGEST_SENTENCE))
    languages = _both(lambda i: _language(langs[i], read[i][0], read[i][1].select(usable)))
    texts = [language.text for language in languages]
    step("alignment")
    ends = _align(languages, entries).positions(*texts)
    step("phrases")
    modelled = _both(lambda i: _side(languages[i], texts[1 - i], (ends[i], ends[1 - i])))
    sides, linked = zip(*modelled, strict=True)
    tables = [build_table(linked[i], linked[1 - i]) for i in (0, 1)]  # in turn: this is the peak of memory

    def way(i: int) -> Way:
        source, target, random = sides[i], sides[1 - i], np.random.default_rng(seed)
        linked_words = texts[i].words[ends[i]], texts[1 - i].words[ends[1 - i]]
        counts = dict(zip(target.vocabulary.words, target.vocabulary.counts.tolist(), strict=True))
        facing = [(entry[i], entry[1 - i]) for entry in entries]
        return Way(
            tables[i],
            closest_partners(*linked_words, len(source.vocabulary)),
            fit_order(texts[i], source.symbols, linked[i].turns, random),
            build_dictionary(best_first(facing, lambda gloss: counts.get(gloss, 0))),
            fit_rescorer(symbols_of(source), symbols_of(target), texts[i], texts[1 - i], random)
            if len(usable) >= LEAST_RESCORED_PAIRS
            else None,
        )

    step("word order and rescoring")
    with threadpool_limits(1):
        forward, backward = _both(way)
    return LanguagePair(sides[0], sides[1], forward, backward)


def _both(work: Callable[[int], Result]) -> list[Result]:
    import joblib

    return list(joblib.Parallel(n_jobs=2, require="sharedmem")(joblib.delayed(work)(i) for i in (0, 1)))


def _language(lang: str, vocabulary: WordTable, text: Sentences) -> _Language:
    from engines.translation.classes import word_classes

    return _Language(lang, vocabulary, text, word_classes(text, len(vocabulary)))


def _align(languages: list[_Language], entries: Texts) -> Alignment:
    """Align lemmas, with the dictionary's pairs of known words as extra one-word sentences."""
    from engines.translation.alignment import Alignment, align

    left, right = (language.vocabulary for language in languages)
    known = [(left.find(first), right.find(second)) for first, second in entries]
    hints = np.array([words for words in known if all(words)], np.int32).reshape(-1, 2)
    texts = [
        language.text.joined(with_markers(words, np.ones(len(words), np.int64))).mapped(
            language.vocabulary.lemmas
        )
        for language, words in zip(languages, hints.T, strict=True)
    ]
    found = align(*texts)
    offsets = found.offsets[: len(languages[0].text) + 1]
    return Alignment(found.links[: offsets[-1]], offsets)


def _side(language: _Language, other: Sentences, links: tuple[Longs, Longs]) -> tuple[Side, LinkedText]:
    from engines.translation.classes import CLASSES
    from engines.translation.extraction import link_text

    lang, vocabulary, text, classes = language
    word_lm, nodes = fit_ngrams(text, len(vocabulary), LONGEST_PHRASE)
    class_lm, _ = fit_ngrams(text.mapped(classes), CLASSES, CLASS_ORDER)
    linked = link_text(text, nodes, vocabulary.is_content, other, links, lang == "ja")
    return Side(lang, vocabulary, text, classes, word_lm, class_lm), linked
