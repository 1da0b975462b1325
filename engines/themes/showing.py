"""Which words are worth showing as evidence, and how to spell them."""

import re
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from engines.text.tokens import Corpus, Pos
from engines.text.wordlists import PRONOUNS

_VAGUE = PRONOUNS["en"].union("分 先 気 頃 度 外 只 唯 常 式 台 残 以前 back plenty lot bit er".split())
_CUT_VERB = re.compile("[ぁ-ゟ]+[かだ]つ")  # なかつ, from old spelling's なかつた
_STEM, _ENDING = re.compile("[一-鿿]{2}"), re.compile("[一-鿿]")
_TOKENS_READ = 1_000_000
_LEAST_USES = 2
_NEARLY_ALWAYS = 0.9


def says_something(lemma: str) -> bool:
    return lemma not in _VAGUE and not _CUT_VERB.fullmatch(lemma)


def whole_spellings(corpus: Corpus, mapping: NDArray[np.int32], n_words: int) -> list[str]:
    """`Corpus.spellings`, with a noun's ending put back where the texts hardly use it without one.

    UniDic cuts 放課後 and 水平線 into 放課 and 水平, which nobody would write.
    """
    spellings, types = corpus.spellings(mapping, n_words), corpus.types
    is_stem = np.array([t.pos is Pos.NOUN and bool(_STEM.fullmatch(t.surface)) for t in types], bool)
    is_ending = np.array(
        [bool(_ENDING.fullmatch(t.surface)) and (t.pos is Pos.NOUN or "接尾辞" in t.detail) for t in types],
        bool,
    )
    ids = corpus.ids[:_TOKENS_READ]
    words = mapping[ids]
    uses = np.bincount(words[words >= 0], minlength=n_words)
    places = np.flatnonzero(is_stem[ids[:-1]] & is_ending[ids[1:]] & (words[:-1] >= 0))
    joined = Counter(
        (word, types[ending].surface)
        for word, ending in zip(words[places].tolist(), ids[places + 1].tolist(), strict=True)
    )
    for (word, ending), count in joined.items():
        if count >= max(_LEAST_USES, _NEARLY_ALWAYS * uses[word]):
            spellings[word] += ending
    return spellings
