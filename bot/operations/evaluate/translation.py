"""BLEU and chrF on pairs held out from the catalogue, beside word-by-word translation."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from bot.core.errors import OperatorError
from bot.library.library import Library
from bot.library.translation import by_languages
from bot.operations.evaluate.findings import Findings, Table
from engines.translation.experiment import Row, score_pair
from engines.translation.fitting import fit_pair

MOST_TESTED = 1000
LEAST_TESTED = 5
COLUMNS = ("Direction", "Sentences", "BLEU", "chrF", "Word by word: BLEU", "Word by word: chrF")


def evaluate(library: Library, step: Callable[[str], None]) -> Findings:
    entries = by_languages(library.catalogue, "dictionary")
    rows: list[Row] = []
    for langs, pairs in sorted(by_languages(library.catalogue, "parallel").items()):
        pairs.sort()
        lefts, rights = (Counter(pair[side] for pair in pairs) for side in (0, 1))
        unrepeated = np.flatnonzero([lefts[left] == rights[right] == 1 for left, right in pairs])
        eligible = np.random.default_rng(0).permutation(unrepeated)
        tested = set(eligible[: min(MOST_TESTED, len(pairs) // 10)].tolist())
        if len(tested) >= LEAST_TESTED:
            rest = [pair for row, pair in enumerate(pairs) if row not in tested]
            model = fit_pair(langs, rest, entries[langs], progress=step)
            step(f"{'-'.join(langs)}: translating")
            rows += score_pair(model, [pairs[row] for row in sorted(tested)])
    if not rows:
        raise OperatorError(
            f"The experiment needs {10 * LEAST_TESTED} different sentence pairs in two languages. "
            "Run `meguri import parallel FILE`."
        )
    note = "Trained without the sentences tested. sacreBLEU in lower case; Japanese is scored by character."
    return Findings([Table("Translation of held-out sentences", COLUMNS, rows, note)])
