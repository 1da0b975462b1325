"""What each feature counts in a token, and counting it in one text or in many."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from engines.books.sparse import Vector, holders
from engines.text.analyser import analyse
from engines.text.tokens import Corpus, Pos, Token
from engines.themes.lexicon import THEMES

Shares = Iterable[tuple[str, float]]
Extractor = Callable[[Token], Shares]
Tally = Mapping[Token, int]

_READING_MARK = "~"

_ALL_KANA = re.compile("[ぁ-ヿ]+")
_GUESSED = 0.5  # the share of a word known only by its sound


def _is_word(token: Token) -> bool:
    # A lone kana is nearly always a scrap of a word that the analyser has cut wrongly.
    return token.is_content and not (len(token.base) == 1 and _ALL_KANA.fullmatch(token.base))


def is_worth_showing(token: Token) -> bool:
    """Auxiliary verbs say nothing, and two kana that the lexicon does not know are often part of a name."""
    is_scrap = (
        len(token.base) <= 2 and _ALL_KANA.fullmatch(token.base) and token.lemma not in _themes_by_lemma()
    )
    return token.is_content and not is_scrap and "非自立" not in token.detail


def words(token: Token) -> Shares:
    """The lemma tells 雨 from 飴; the reading joins spellings that the analyser files apart."""
    if not _is_word(token):
        return ()
    if token.base_reading.isascii():
        return ((token.lemma, 1.0),)
    return (token.lemma, 1.0), (_READING_MARK + token.base_reading, 1.0)


def subjects(token: Token) -> Shares:
    """Words that say what a story is about, which its characters' names do not."""
    return ((token.lemma, 1.0),) if _is_word(token) and token.pos is not Pos.PROPER else ()


def manner(token: Token) -> Shares:
    """Particles, endings, punctuation and parts of speech: how a story is told."""
    return ((token.pos.name, 1.0),) if token.is_content else ((token.reading, 1.0),)


def themes(token: Token) -> Shares:
    if not token.is_content:
        return ()
    if found := _themes_by_lemma().get(token.lemma):
        return found
    if _ALL_KANA.fullmatch(token.surface) and (token.pos is not Pos.VERB or len(token.surface) > 2):
        return _themes_by_reading().get(token.reading, ())
    return ()


@functools.cache
def _themes_by_lemma() -> dict[str, list[tuple[str, float]]]:
    index = defaultdict(list)
    for theme in THEMES:
        for members in theme.words.values():
            for rank, word in enumerate(members):
                index[word].append((theme.id, 1 - 0.5 * rank / len(members)))
    return dict(index)


@functools.cache
def _themes_by_reading() -> dict[str, list[tuple[str, float]]]:
    index: defaultdict[str, list[tuple[str, float]]] = defaultdict(list)
    for word, found in _themes_by_lemma().items():
        reading = "" if word.isascii() else "".join(token.reading for token in analyse(word, "ja")[:-1])
        if len(reading) > 1:
            index[reading] += [(theme, share * _GUESSED) for theme, share in found]
    return dict(index)


@dataclass(frozen=True)
class Vocabulary:
    terms: list[str]

    @functools.cached_property
    def numbers(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self.terms)}

    def add_up(self, shares: Shares) -> Vector:
        numbers, totals = self.numbers, defaultdict[int, float](float)
        for term, share in shares:
            if term in numbers:
                totals[numbers[term]] += share
        return Vector(np.array(list(totals), np.int32), np.array(list(totals.values()), np.float32))

    def count(self, tally: Tally, extract: Extractor) -> Vector:
        return self.add_up(
            (term, share * times) for token, times in tally.items() for term, share in extract(token)
        )

    def table(self, rows: Iterable[Shares]) -> csr_array:
        numbers = self.numbers
        terms, shares, starts = [], [], [0]
        for row in rows:
            for term, share in row:
                if term in numbers:
                    terms.append(numbers[term])
                    shares.append(share)
            starts.append(len(terms))
        parts = np.array(shares, np.float32), np.array(terms, np.int32), np.array(starts, np.int32)
        table = csr_array(parts, shape=(len(starts) - 1, len(numbers)))
        table.sum_duplicates()
        return table


def tabulate(rows: Sequence[Shares]) -> tuple[Vocabulary, csr_array]:
    vocabulary = Vocabulary(sorted({term for row in rows for term, _ in row}))
    return vocabulary, vocabulary.table(rows)


def tally(tokens: Iterable[Token]) -> Tally:
    return Counter(tokens)


@dataclass(frozen=True)
class Tallies:
    """How often each of many texts uses each token."""

    types: list[Token]
    counts: csr_array

    @classmethod
    def of(cls, corpus: Corpus) -> "Tallies":
        return cls(
            corpus.types, corpus.counts(np.arange(len(corpus.types), dtype=np.int32), len(corpus.types))
        )

    def plus(self, other: "Tallies", weight: float) -> "Tallies":
        """The same books with more text, which counts `weight` times."""
        return Tallies(self.types + other.types, hstack([self.counts, weight * other.counts], format="csr"))

    def count(self, extract: Extractor) -> tuple[Vocabulary, csr_array]:
        used = holders(self.counts).tolist()
        vocabulary, by_type = tabulate(
            [extract(t) if n else () for t, n in zip(self.types, used, strict=True)]
        )
        return vocabulary, (self.counts @ by_type).sorted_indices()

    def count_in(self, vocabulary: Vocabulary, extract: Extractor) -> csr_array:
        return self.counts @ vocabulary.table(map(extract, self.types))
