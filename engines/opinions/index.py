"""Phrase search over tokens. There is no query syntax: a symbol is a token like any other."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.text.tokens import Corpus, Pos, Token, offsets_of
from engines.text.vocabulary import Vocabulary

Rows = NDArray[np.intp]

# People put these in or leave them out: ハリー・ポッター, sci-fi, St. Anger.
_JOINERS = ("・", "-", "、", ",", ":", ".", "TM")
_LONGEST_TOKEN = 16  # letters
_MOST_CUTS = 4  # ways of cutting one stretch of a query that are followed up


class Pattern(NamedTuple):
    """A search, put wholly in the index's own terms, so it can be kept where a member's words cannot."""

    slots: list[list[str]]  # for each token, the terms that may stand for it
    adjacent: bool = True  # one after another, or anywhere in a text


@dataclass(frozen=True)
class PhraseIndex(Vocabulary):
    """Where each word stands among all the tokens. A token is filed under its lemma and its spelling."""

    starts: NDArray[np.int64]  # word i stands at places[starts[i]:starts[i + 1]]
    places: NDArray[np.uint32]
    offsets: NDArray[np.int64]  # the first place of each text

    @classmethod
    def build(cls, corpus: Corpus) -> "PhraseIndex":
        corpus = only_tokens(
            corpus, np.array([token.surface not in _JOINERS for token in corpus.types], bool)[corpus.ids]
        )
        used = np.flatnonzero(np.bincount(corpus.ids, minlength=len(corpus.types)))
        words = sorted({term for type_id in used for term in _terms_of(corpus.types[type_id])})
        numbers = Vocabulary(words).numbers
        pairs = [[numbers.get(term, 0) for term in _terms_of(token)] for token in corpus.types]
        lemmas, spellings = np.array(pairs, np.uint64).T[:, corpus.ids] << 32
        places = np.arange(len(corpus.ids), dtype=np.uint64)
        packed = np.concatenate([lemmas | places, (spellings | places)[spellings != lemmas]])
        return cls._of(words, packed, corpus.offsets)

    @classmethod
    def _of(cls, words: list[str], packed: NDArray[np.uint64], offsets: NDArray[np.int64]) -> "PhraseIndex":
        """From postings with the word's number in the high 32 bits and its place in the low."""
        packed = np.sort(packed)
        starts = offsets_of(np.bincount((packed >> 32).astype(np.intp), minlength=len(words)))
        return cls(words, starts, packed.astype(np.uint32), offsets)

    def joined(self, later: "PhraseIndex") -> "PhraseIndex":
        """The index of these texts followed by those."""
        vocabulary, size = Vocabulary(sorted({*self.words, *later.words})), int(self.offsets[-1])
        packed = [
            np.repeat(vocabulary.encode(part.words).astype(np.uint64) << 32, np.diff(part.starts))
            | (part.places + np.uint64(shift))
            for part, shift in ((self, 0), (later, size))
        ]
        return self._of(
            vocabulary.words, np.concatenate(packed), np.append(self.offsets, later.offsets[1:] + size)
        )

    def pattern(self, tokens: Sequence[Token], adjacent: bool = True) -> Pattern:
        wanted = [token for token in tokens if token.pos is not Pos.BREAK and token.surface not in _JOINERS]
        slots = [
            [term for term in dict.fromkeys(_terms_of(token)) if term in self.numbers] for token in wanted
        ]
        if (
            wanted
            and wanted[-1].surface.istitle()
            and (genitive := f"{wanted[-1].surface.lower()}s") in self.numbers
        ):
            slots[-1].append(genitive)  # German has no apostrophe: Dan Browns
        return Pattern(slots, adjacent)

    def cuts(self, tokens: Sequence[Token]) -> list[Pattern]:
        """The ways in which the texts cut these letters into tokens: ガンダム is at times ガン and ダム."""
        text = "".join(token.surface.strip().lower() for token in tokens if token.surface not in _JOINERS)
        ways: list[list[list[str]]] = [[[]], *([] for _ in text)]  # for each length of the text
        for start in range(len(text)):
            for end in range(start + 1, min(start + _LONGEST_TOKEN, len(text)) + 1):
                if (word := text[start:end]) in self.numbers:
                    longer = ([*way, word] for way in ways[start][:_MOST_CUTS])
                    ways[end] += [way for way in longer if len(self.occurrences(_spelt(way)))]
        return [_spelt(way) for way in ways[-1][:_MOST_CUTS] if way]

    def find(self, pattern: Pattern) -> Rows:
        """The texts that match, in order."""
        return np.unique(self.texts_at(self.occurrences(pattern)))

    def occurrences(self, pattern: Pattern) -> NDArray[np.int64]:
        """Where each match starts. For words that may stand apart, that is where the rarest stands."""
        postings = [[*map(self.places_of, slot)] for slot in pattern.slots]
        if not postings or not all(postings):
            return np.empty(0, np.int64)
        rarest, *others = sorted(range(len(postings)), key=lambda step: sum(map(len, postings[step])))
        found = np.unique(np.concatenate(postings[rarest])).astype(np.int64)
        for step in others:
            if pattern.adjacent:
                found = found[self.stands_at(found + step - rarest, pattern.slots[step])]
            else:
                found = found[np.isin(self.texts_at(found), self.texts_at(np.concatenate(postings[step])))]
        return found - rarest if pattern.adjacent else found

    def stands_at(self, wanted: NDArray[np.int64], terms: Iterable[str]) -> NDArray[np.bool_]:
        """Whether one of the terms is at each of these places."""
        found = np.zeros(len(wanted), bool)
        for places in filter(len, map(self.places_of, terms)):
            found |= places.take(np.searchsorted(places, wanted.astype(np.uint32)), mode="clip") == wanted
        return found

    def places_of(self, term: str) -> NDArray[np.uint32]:
        number = self.numbers.get(term)
        return (
            self.places[:0] if number is None else self.places[self.starts[number] : self.starts[number + 1]]
        )

    def texts_at(self, places: NDArray[np.integer]) -> Rows:
        return np.searchsorted(self.offsets, places, side="right") - 1

    def share(self, term: str) -> float:
        """How much of the text is this term, smoothed so that it is never zero."""
        return (0.1 + len(self.places_of(term))) / len(self.places)


def _spelt(words: list[str]) -> Pattern:
    return Pattern([[word] for word in words])


def only_tokens(corpus: Corpus, kept: NDArray[np.bool_]) -> Corpus:
    places = np.flatnonzero(kept)
    return Corpus(corpus.types, corpus.ids[places], np.searchsorted(places, corpus.offsets))


def _terms_of(token: Token) -> tuple[str, str]:
    # A short query may be analysed differently from the same words in a sentence; its spelling still matches.
    return token.lemma.lower(), token.surface.lower()
