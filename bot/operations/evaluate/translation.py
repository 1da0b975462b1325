"""BLEU and chrF on pairs held out from the catalogue, beside word-by-word translation."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from bot.core.errors import OperatorError
from bot.library.library import Library
from bot.library.translation import by_languages
from bot.operations.evaluate.findings import Findings, Table
from engines.translation.model import Direction, LanguagePair
from engines.translation.rendering import render
from engines.translation.training import Texts, train_pair, unrepeated
from engines.translation.writing import read_words, write_words

MOST_TESTED = 1000
LEAST_TESTED = 5
COLUMNS = ("Direction", "Sentences", "BLEU", "chrF", "Word by word: BLEU", "Word by word: chrF")

Row = tuple[str, int, float, float, float, float]


def evaluate(library: Library, step: Callable[[str], None]) -> Findings:
    entries = by_languages(library.catalogue, "dictionary")
    rows: list[Row] = []
    for langs, pairs in sorted(by_languages(library.catalogue, "parallel").items()):
        eligible = np.random.default_rng(0).permutation(np.flatnonzero(unrepeated(pairs)))
        tested = set(eligible[: min(MOST_TESTED, len(pairs) // 10)].tolist())
        if len(tested) >= LEAST_TESTED:
            rest = [pair for row, pair in enumerate(pairs) if row not in tested]
            model = train_pair(langs, rest, entries[langs], progress=step)
            step(f"{'-'.join(langs)}: translating")
            rows += score_pair(model, [pairs[row] for row in sorted(tested)])
    if not rows:
        raise OperatorError(
            f"The experiment needs {10 * LEAST_TESTED} different sentence pairs in two languages. "
            "Run `meguri import parallel FILE`."
        )
    note = "Trained without the sentences tested. sacreBLEU in lower case; Japanese is scored by character."
    return Findings([Table("Translation of held-out sentences", COLUMNS, rows, note)])


def score_pair(model: LanguagePair, pairs: Texts) -> Iterator[Row]:
    sides = [[pair[side] for pair in pairs] for side in (0, 1)]
    for direction, sources, references in zip(model.directions, sides, sides[::-1], strict=True):
        target = direction.target.lang
        yield (
            f"{direction.source.lang}→{target}",
            len(pairs),
            *scores([render(direction, text)[0] for text in sources], references, target),
            *scores([_word_by_word(direction, text) for text in sources], references, target),
        )


def scores(translations: Sequence[str], references: Sequence[str], lang: str) -> tuple[float, float]:
    metrics = BLEU(lowercase=True, tokenize="char" if lang == "ja" else "13a"), CHRF(lowercase=True)
    bleu, chrf = (round(metric.corpus_score(translations, [references]).score, 1) for metric in metrics)
    return bleu, chrf


def _word_by_word(direction: Direction, text: str) -> str:
    words = read_words(text, direction.source.lang)
    partners = direction.way.partners[direction.source.vocabulary.encode(words)]
    known = direction.target.vocabulary.words
    said = [
        known[partner] if partner else word.surface for word, partner in zip(words, partners, strict=True)
    ]
    return write_words(said, direction.target.lang)
