"""The words of one side of a parallel corpus, each in the case that it has inside a sentence."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engines.text.tokens import LINE_BREAK, Corpus, Pos, Token, offsets_of
from engines.text.vocabulary import Vocabulary
from engines.translation.sentences import MARKERS, UNKNOWN, Ints, Longs, Sentences, ranges, with_markers
from engines.translation.writing import OPENERS, pieces


@dataclass(frozen=True)
class WordTable(Vocabulary):
    """Words are numbered from the commonest down, after the markers. Each array has an entry a word."""

    counts: Longs
    lemma_names: Vocabulary
    lemmas: Ints  # each word's commonest lemma
    tag_names: Vocabulary
    tags: Ints  # and its commonest part of speech
    is_content: Ints

    @cached_property
    def _commonest_forms(self) -> Longs:
        return np.unique(self.lemmas, return_index=True)[1]

    def find(self, word: str, any_case: bool = False) -> int:
        """The word as it is written, or else its commonest casing."""
        if not any_case and word in self.numbers:
            return self.numbers[word]
        known = [
            self.numbers[form] for form in (word, word.lower(), word.capitalize()) if form in self.numbers
        ]
        return min(known, default=UNKNOWN)

    def find_all(self, words: list[Token]) -> list[int]:
        """A number for each word of a sentence, where an opening capital says nothing."""
        before = [".", *(word.surface for word in words)]
        return [self.find(word.surface, last in OPENERS) for word, last in zip(words, before, strict=False)]

    def relative(self, word: Token) -> int:
        """The commonest known form of the same lemma."""
        return int(self._commonest_forms[self.lemma_names.numbers.get(word.lemma, UNKNOWN)])

    def tag(self, word: Token) -> int:
        return self.tag_names.numbers.get(word.detail, UNKNOWN)


def read_corpus(corpus: Corpus, lang: str) -> tuple[WordTable, Sentences]:
    split = [pieces(token, lang) for token in corpus.types]
    types = [piece for parts in split for piece in parts]
    sizes = np.array([len(parts) for parts in split], np.int64)
    ids = ranges(offsets_of(sizes)[corpus.ids], sizes[corpus.ids])
    offsets = offsets_of(sizes[corpus.ids])[corpus.offsets]
    # A type that opens a sentence is a second type, whose capital says nothing.
    opens = np.concatenate(([True], np.array([token.surface in OPENERS for token in types], bool)[ids]))
    opens[offsets] = True
    ids = ids + len(types) * opens[:-1]
    uses = np.bincount(ids, minlength=2 * len(types)).tolist()
    spellings = [token.surface for token in types] + _usual_case(types, uses[: len(types)], lang)
    seen: Counter[tuple[str, Token]] = Counter()
    for spelling, token, count in zip(spellings, types * 2, uses, strict=True):
        seen[spelling, token] += count
    vocabulary = _vocabulary(+seen)
    mapping = np.array([vocabulary.numbers.get(spelling, UNKNOWN) for spelling in spellings], np.int32)
    return vocabulary, with_markers(mapping[ids], np.diff(offsets))


def _usual_case(types: list[Token], uses: list[int], lang: str) -> list[str]:
    inside: Counter[str] = Counter()
    for token, count in zip(types, uses, strict=True):
        inside[token.surface] += count

    def usual(token: Token) -> str:
        written, lowered = token.surface, token.surface.lower()
        if inside[written] or inside[lowered]:
            return written if inside[written] > inside[lowered] else lowered
        is_name = token.base[0].isupper() or written == "I" or not written.istitle()
        return written if is_name or lang == "ja" else lowered

    return [usual(token) for token in types]


def _vocabulary(seen: Counter[tuple[str, Token]]) -> WordTable:
    counts: Counter[str] = Counter()
    commonest: dict[str, Token] = {}
    for word, token in sorted(seen, key=lambda use: (seen[use], use)):
        counts[word] += seen[word, token]
        commonest[word] = token
    words = sorted(counts.keys() - set(MARKERS), key=lambda word: (-counts[word], word))
    tokens = [LINE_BREAK._replace(lemma=marker, detail=marker) for marker in MARKERS]
    tokens += [commonest[word] for word in words]
    words = [*MARKERS, *words]
    return WordTable(
        words,
        np.array([counts[word] for word in words], np.int64),
        *_numbered([token.lemma for token in tokens]),
        *_numbered([token.detail for token in tokens]),
        np.array([token.is_content or token.pos in (Pos.NUMBER, Pos.ADVERB) for token in tokens], np.int32),
    )


def _numbered(names: list[str]) -> tuple[Vocabulary, Ints]:
    numbers: dict[str, int] = {}
    ids = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int32)
    return Vocabulary(list(numbers)), ids
