"""What the reviews that a query found have to say (Sadamitsu et al., section 4.1)."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.opinions.index import Rows
from engines.opinions.model import Reviews
from engines.opinions.polarity import Floats, Polarity
from engines.opinions.searching import Hits

SIDES = (Polarity.POSITIVE, Polarity.NEGATIVE)
_RELATED = 6  # terms of each kind
_HANDFUL = 30  # hits, under which one use of a word will do


class OpinionWord(NamedTuple):
    word: str
    spelling: str
    score: float
    reviews: int


@dataclass(frozen=True)
class Summary:
    words: dict[Polarity, list[OpinionWord]]  # best first
    narrow: list[str]
    broad: list[str]

    def size_of(self, word: OpinionWord) -> float:
        """Its score as a share of the best."""
        best = max(words[0].score for words in self.words.values() if words)
        return word.score / best if best else 1


def summarise(reviews: Reviews, hits: Hits, most_words: int) -> Summary:
    """Every review that mentions the query counts, as in the paper. Words are ranked by equation 14."""
    rows, lexicon = hits.rows, reviews.lexicon
    presence, polarities = reviews.shelf.presence[rows], reviews.shelf.polarities[rows]
    together = presence.sum(axis=0)
    information = mutual_information(together, lexicon.uses, len(rows), len(reviews.shelf.ids))
    other = ~_in_query(reviews, hits)
    eligible = other & (information >= 0)
    scores = information * lexicon.strengths
    words = {}
    for side in SIDES:
        # "Boring" is no complaint about a film whose reviewers found it anything but.
        borne_out = 2 * ((polarities == side).astype(np.float32) @ presence) > together
        best = _best(eligible & borne_out & (lexicon.sides == side), scores, together, len(rows))[:most_words]
        words[side] = [
            OpinionWord(lexicon.words[w], lexicon.spellings[w], float(scores[w]), int(together[w]))
            for w in best
        ]
    # Mutual information alone would put first whatever is rarest.
    narrow = _best(eligible & lexicon.nouns, information * np.log1p(together), together, len(rows))[:_RELATED]
    topic = _topic_nouns(reviews, together / len(rows))
    broad = [word for word in topic if other[word] and together[word] and word not in narrow][:_RELATED]
    return Summary(words, *([lexicon.spellings[word] for word in terms] for terms in (narrow, broad)))


def mutual_information(together: Floats, uses: Floats, n_hits: int, n_reviews: int) -> Floats:
    """I(v, q) = log N·df(v, q) / (df(v)·df(q)), and very low for a word that no hit uses."""
    information: Floats = np.log(
        np.maximum(n_reviews * together.astype(float), 1e-9) / (uses.astype(float) * n_hits)
    )
    return information


def rows_using(reviews: Reviews, rows: Rows, word: str) -> Rows:
    """Those of the rows that use an opinion word, the ones that share its side first."""
    number = reviews.lexicon.numbers.get(word)
    if number is None:
        return rows[:0]
    using: Rows = rows[reviews.shelf.presence[rows][:, [number]].nonzero()[0]]
    return using[np.argsort(reviews.shelf.polarities[using] != reviews.lexicon.sides[number], kind="stable")]


def _in_query(reviews: Reviews, hits: Hits) -> NDArray[np.bool_]:
    numbers = reviews.lexicon.numbers
    terms = {term for pattern in hits.patterns for slot in pattern.slots for term in slot}
    asked = np.zeros(len(numbers), bool)
    asked[[numbers[term] for term in terms if term in numbers]] = True
    return asked


def _best(eligible: NDArray[np.bool_], scores: Floats, counts: Floats, n_hits: int) -> list[int]:
    """Words that enough of the hits use. Among a few hits, one use will do where no word has more."""
    words = np.flatnonzero(eligible & (counts >= max(2, round(math.sqrt(n_hits) / 3))))
    if not len(words) and n_hits < _HANDFUL:
        words = np.flatnonzero(eligible)
    return [int(word) for word in words[np.lexsort((-counts[words], -scores[words]))]]


def _topic_nouns(reviews: Reviews, shares: Floats) -> list[int]:
    """The nouns of the topic that the hits use most in excess. `shares` is of the hits that use each word."""
    excess = shares - reviews.lexicon.uses / len(reviews.shelf.ids)
    return max(reviews.lexicon.topic_nouns, key=lambda nouns: excess[nouns].sum())
