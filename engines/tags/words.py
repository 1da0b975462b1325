"""Novels, and their texts as bags of weighted words."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.tags.settings import FEWEST_WRITERS, JAPANESE_READ, NAME_SHARE, OTHER_READ, TELLING_WORDS
from engines.text.script import sample_across
from engines.text.tokens import Corpus, Pos
from engines.text.vocabulary import Vocabulary
from engines.themes import says_something, whole_spellings
from engines.vectors import top_k

Floats = NDArray[np.floating[Any]]
Encode = Callable[[Sequence[str]], Floats]

_SHRED = "[ぁ-ヿ]{1,2}|[a-z]{1,2}"  # mostly grammar, or a piece of a word that the analyser does not know
_NUMERAL = (
    r".*\d.*|[ivxlc]+|[〇一二三四五六七八九十百千万]+.?|(?:thir|four|fif|six|seven|eigh|nine)(?:teen|ty)"
)
_APPARATUS = """
    chapter volume preface introduction content illustration page edition footnote note author reader part
    three four five six seven eight nine ten eleven twelve twenty forty hundred thousand first second third
    章 節 編 篇 巻 頁 序 目次 註 注 底本 作者 筆者 読者
"""
_NO_REASON = re.compile("|".join([_SHRED, _NUMERAL, *_APPARATUS.split()]))
_TOKENS_FOR_NAMES = 4_000_000


class Novel(NamedTuple):
    id: int
    title: str
    text: str
    tags: tuple[str, ...] = ()
    author: str = ""
    lang: str = "en"
    length: int = 0  # in characters, of all the text that the catalogue has

    @property
    def titled_text(self) -> str:
        return f"{self.title}\n{self.text}"


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -logits)))


def excerpt(text: str, lang: str, share: float = 1.0) -> str:
    """As much of a text as is read, in even pieces from its start to its end."""
    return sample_across(text, int(share * (JAPANESE_READ if lang == "ja" else OTHER_READ)))


class Bag(NamedTuple):
    words: NDArray[np.intp]  # ascending
    weights: Floats  # square-root tf-idf, of length one at most


@dataclass(frozen=True)
class Terms:
    vocabulary: Vocabulary
    reasons: list[str]  # each word as it is shown; empty for one that is never given as a reason
    idf: Floats

    def weigh(self, words: NDArray[np.intp], counts: NDArray[Any]) -> Floats:
        weights: Floats = np.sqrt(counts, dtype=np.float32) * self.idf[words]
        return weights

    def telling(self, words: NDArray[np.intp], evidence: Floats) -> list[str]:
        """The few of these words with the most evidence."""
        best = [place for place in top_k(evidence, 10 * TELLING_WORDS) if evidence[place] > 0]
        return [*filter(None, dict.fromkeys(self.reasons[words[place]] for place in best))][:TELLING_WORDS]


def is_reason(word: str) -> bool:
    return says_something(word) and not _NO_REASON.fullmatch(word.lower())


def spell_reasons(corpus: Corpus, mapping: NDArray[np.int32], writers: NDArray[Any]) -> list[str]:
    """For `Terms.reasons`. `writers` counts each word's authors."""
    uses = np.bincount(corpus.ids[:: len(corpus.ids) // _TOKENS_FOR_NAMES + 1], minlength=len(corpus.types))
    is_name = np.array([token.pos is Pos.PROPER or token.surface[0].isupper() for token in corpus.types])
    known = mapping >= 0
    as_name, in_all = (np.bincount(mapping[known], n[known], len(writers)) for n in (uses * is_name, uses))
    # Where there are only a few authors, most words have one.
    fewest_writers = min(FEWEST_WRITERS, writers.max() // (10 * FEWEST_WRITERS))
    spellings = whole_spellings(corpus, mapping, len(writers))
    has_capitals = np.array([word.isascii() for word in spellings], bool)
    showable = (as_name <= NAME_SHARE * in_all) & (has_capitals | (writers >= fewest_writers))
    return [
        word if shown and is_reason(word) else "" for word, shown in zip(spellings, showable, strict=True)
    ]
