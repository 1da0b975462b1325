"""How long a text takes to read aloud, and the youngest age that it is likely to suit."""

import numpy as np

from engines.books.sparse import Floats
from engines.books.terms import Shares, Tally, Vocabulary
from engines.text.tokens import Pos, Token

MEASURES = Vocabulary(["minutes", "sentences"])

YOUNGEST_WITHOUT_PICTURES = 3

_KANA_A_MINUTE, _WORDS_A_MINUTE = 300, 130
# How long children of each age will listen.
_ATTENTION = {0.1: 0, 0.25: 1, 0.5: 2, 1.2: 3, 3: 4, 6: 5, 10: 6, 20: 8, 40: 10}
_USUAL_SENTENCE = 4.5  # seconds
_SENTENCE_ENDS = frozenset("。.!?")


def measures(token: Token) -> Shares:
    if token.pos in (Pos.SYMBOL, Pos.BREAK):
        return (("sentences", 1.0),) if token.surface in _SENTENCE_ENDS else ()
    return (
        ("minutes", 1 / _WORDS_A_MINUTE if token.reading.isascii() else len(token.reading) / _KANA_A_MINUTE),
    )


def minutes_of(tally: Tally) -> float:
    terms, amounts = MEASURES.count(tally, measures)
    return float(amounts[terms == 0].sum())


def estimate_ages(minutes: Floats, sentences: Floats) -> Floats:
    """Length sets the age, and long or short sentences move it by up to a year."""
    minutes = np.maximum(minutes, 0.01)
    by_length = np.interp(np.log(minutes), np.log(list(_ATTENTION)), list(_ATTENTION.values()))
    seconds = np.where(sentences > 0, 60 * minutes / np.maximum(sentences, 1), _USUAL_SENTENCE)
    ages: Floats = np.round(by_length + np.clip(np.log2(seconds / _USUAL_SENTENCE), -1, 1)).astype(np.float32)
    return np.maximum(ages, 0)
