"""Phrase search over tokens. There is no query syntax: a symbol is a token like any other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.text.tokens import Corpus, Pos, Token, offsets_of

Rows = NDArray[np.intp]

# People put these in or leave them out: ハリー・ポッター, sci-fi.
_JOINERS = ("・", "-")


class Pattern(NamedTuple):
    """A search, put wholly in the index's own terms, so it can be kept where a member's words cannot."""

    slots: list[list[str]]  # for each token, the terms that may stand for it
    adjacent: bool  # one after another, or anywhere in a text


@dataclass(frozen=True)
class PhraseIndex:
    """Where each term stands among all the tokens. A token is filed under its lemma and its spelling."""

    terms: list[str]
    starts: NDArray[np.int64]  # term i stands at places[starts[i]:starts[i + 1]]
    places: NDArray[np.uint32]
    offsets: NDArray[np.int64]  # the first place of each text

    @classmethod
    def build(cls, corpus: Corpus) -> "PhraseIndex":
        corpus = only_tokens(
            corpus, np.array([token.surface not in _JOINERS for token in corpus.types])[corpus.ids]
        )
        used = np.flatnonzero(np.bincount(corpus.ids, minlength=len(corpus.types)))
        terms = sorted({term for type_id in used for term in _terms_of(corpus.types[type_id])})
        numbers = {term: number for number, term in enumerate(terms)}
        pairs = [[numbers.get(term, 0) for term in _terms_of(token)] for token in corpus.types]
        lemmas, spellings = np.array(pairs, np.uint64).T[:, corpus.ids] << 32
        places = np.arange(len(corpus.ids), dtype=np.uint64)
        packed = np.sort(np.concatenate([lemmas | places, (spellings | places)[spellings != lemmas]]))
        starts = offsets_of(np.bincount((packed >> 32).astype(np.intp), minlength=len(terms)))
        return cls(terms, starts, packed.astype(np.uint32), corpus.offsets)

    def pattern(self, tokens: Sequence[Token], adjacent: bool = True) -> Pattern:
        wanted = [token for token in tokens if token.pos is not Pos.BREAK and token.surface not in _JOINERS]
        slots = [
            [term for term in dict.fromkeys(_terms_of(token)) if term in self.numbers] for token in wanted
        ]
        return Pattern(slots, adjacent)

    def find(self, pattern: Pattern) -> Rows:
        """The texts that match, in order."""
        postings = [[self._places(term) for term in slot if term in self.numbers] for slot in pattern.slots]
        if not postings or not all(postings):
            return np.empty(0, np.intp)
        if not pattern.adjacent:
            return reduce(np.intersect1d, (self._texts_at(np.concatenate(slot)) for slot in postings))
        rarest, *others = sorted(range(len(postings)), key=lambda step: sum(map(len, postings[step])))
        firsts = np.concatenate(postings[rarest]).astype(np.int64) - rarest
        for step in others:
            firsts = firsts[np.any([_among(firsts + step, places) for places in postings[step]], axis=0)]
        return self._texts_at(firsts)

    def share(self, term: str) -> float:
        """How much of the text is this term, smoothed so that it is never zero."""
        return (0.1 + (len(self._places(term)) if term in self.numbers else 0)) / len(self.places)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self.terms)}

    def _places(self, term: str) -> NDArray[np.uint32]:
        number = self.numbers[term]
        return self.places[self.starts[number] : self.starts[number + 1]]

    def _texts_at(self, places: NDArray[np.integer]) -> Rows:
        return np.flatnonzero(np.bincount(np.searchsorted(self.offsets, places, side="right") - 1))


def only_tokens(corpus: Corpus, kept: NDArray[np.bool_]) -> Corpus:
    places = np.flatnonzero(kept)
    return Corpus(corpus.types, corpus.ids[places], np.searchsorted(places, corpus.offsets))


def _terms_of(token: Token) -> tuple[str, str]:
    # A short query may be analysed differently from the same words in a sentence; its spelling still matches.
    return token.lemma.lower(), token.surface.lower()


def _among(wanted: NDArray[np.int64], places: NDArray[np.uint32]) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = places[np.searchsorted(places, wanted) % len(places)] == wanted
    return found
