"""Pairs up the sentences of two versions of a document by dictionary overlap (the paper's section 3.3.1)."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from engines.text.analyser import analyse
from engines.text.tokens import Pos, Token, offsets_of
from engines.translation.sentences import Doubles, Floats

SHAPES = ((1, 1), (1, 2), (2, 1), (1, 3), (3, 1))
# The paper's thresholds: on a pair's own score, and on that times the document's mean.
LEAST_SIMILARITY = 0.25
LEAST_DOCUMENT_SCORE = 0.03
PAIRING_BONUS = 0.15  # lets like lengths pair two sentences whose words are unknown
LENGTH_PENALTY = 0.15
MERGE_PENALTY = 0.1


class Bead(NamedTuple):
    """Consecutive sentences of one version, and those of the other that say the same."""

    left: range
    right: range
    similarity: float
    trusted: bool


@dataclass(frozen=True)
class Version:
    sentences: Sequence[str]
    lang: str
    translations: Callable[[str], Iterable[str]]  # of a word, into the other version's language


def pair_sentences(left: Version, right: Version) -> list[Bead]:
    words = [[_keywords(text, side.lang) for text in side.sentences] for side in (left, right)]
    found = _found(words[0], words[1], left, right.lang), _found(words[1], words[0], right, left.lang).T
    sizes = [offsets_of([len(sentence) for sentence in side]) for side in words]
    lengths = [offsets_of([len(text) for text in side.sentences]) for side in (left, right)]
    # A typical sentence's length, since either version may lack whole passages.
    ratio = np.median(np.diff(lengths[1])) / np.median(np.diff(lengths[0]))

    def overlaps(stop: int, height: int, width: int) -> tuple[Doubles, Doubles]:
        """Words in common and words in all, of the left sentences before `stop` and each run on the right."""
        own, other = sizes[0][stop] - sizes[0][stop - height], sizes[1][width:] - sizes[1][:-width]
        runs = [np.convolve(way[stop - height : stop].sum(axis=0), np.ones(width), "valid") for way in found]
        return np.minimum((runs[0] + runs[1]) / 2, np.minimum(own, other)), (own + other).astype(np.float64)

    def gains(stop: int, height: int, width: int) -> Doubles:
        common, total = overlaps(stop, height, width)
        expected = ratio * (lengths[0][stop] - lengths[0][stop - height])
        mismatch = np.abs(np.log((lengths[1][width:] - lengths[1][:-width] + 5) / (expected + 5)))
        prior = PAIRING_BONUS - MERGE_PENALTY * (height + width - 2)
        gain: Doubles = 2 * common / (total + 1) + prior - LENGTH_PENALTY * mismatch
        return gain

    path = best_path(len(words[0]), len(words[1]), gains)
    similarities = []
    for rows, columns in path:
        common, total = (values[columns.start] for values in overlaps(rows.stop, len(rows), len(columns)))
        similarities.append(float((common + 1) / (total - 2 * common + 2)) if common else 0.0)
    mean = sum(similarities) / max(len(similarities), 1)
    return [
        Bead(*runs, score, score >= LEAST_SIMILARITY and score * mean >= LEAST_DOCUMENT_SCORE)
        for runs, score in zip(path, similarities, strict=True)
    ]


def best_path(
    rows: int, columns: int, gains: Callable[[int, int, int], Doubles]
) -> list[tuple[range, range]]:
    """The runs, in order, with the highest total gain; leaving a sentence out gains nothing."""
    moves = (*SHAPES, (1, 0), (0, 1))
    chosen = np.zeros((rows + 1, columns + 1), np.int8)
    recent = [np.zeros(columns + 1)]
    for stop in range(1, rows + 1):
        totals = np.full((len(SHAPES) + 1, columns + 1), -np.inf)
        totals[-1] = recent[-1]
        for shape, (height, width) in enumerate(SHAPES):
            if height <= stop and width <= columns:
                totals[shape, width:] = recent[-height][:-width] + gains(stop, height, width)
        best = totals.max(axis=0)
        recent = [*recent[-2:], np.maximum.accumulate(best)]
        chosen[stop] = np.where(recent[-1] > best, len(moves) - 1, totals.argmax(axis=0))
    path = []
    while rows and columns:
        height, width = moves[chosen[rows, columns]]
        if height and width:
            path.append((range(rows - height, rows), range(columns - width, columns)))
        rows, columns = rows - height, columns - width
    return path[::-1]


def _keywords(text: str, lang: str) -> list[Token]:
    wanted = (
        token for token in analyse(text, lang) if token.is_content or token.pos in (Pos.NUMBER, Pos.ADVERB)
    )
    return list({token.lemma: token for token in wanted}.values())


def _found(
    sentences: list[list[Token]], others: list[list[Token]], version: Version, other_lang: str
) -> Floats:
    """How many of each sentence's words have a translation, or stand as they are, in each of the others."""
    lemmas = {lemma: i for i, lemma in enumerate({word.lemma: None for words in others for word in words})}
    bases = {base: i for i, base in enumerate({word.base: None for words in sentences for word in words})}
    meanings = []
    for base in bases:
        glosses = _keywords("\n".join([base, *version.translations(base)]), other_lang)
        meanings.append([lemmas[word.lemma] for word in glosses if word.lemma in lemmas])
    holds = _incidence([[lemmas[word.lemma] for word in words] for words in others], len(lemmas))
    present = (_incidence(meanings, len(lemmas)) @ holds.T) > 0
    uses = _incidence([[bases[word.base] for word in words] for words in sentences], len(bases))
    counts: Floats = (uses @ present).toarray()
    return counts


def _incidence(rows: list[list[int]], width: int) -> csr_array:
    columns = np.array([column for row in rows for column in row], np.int64)
    offsets = offsets_of([len(row) for row in rows])
    return csr_array((np.ones(len(columns), np.float32), columns, offsets), shape=(len(rows), width))
