"""The default method: a tag's chance of fitting, from its regression score and its name in the text."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engines.tags.geometry import Floats, Place, as_place, flat_map, highest
from engines.tags.index import columns_of
from engines.tags.regression import Lesson, Prediction, Regression
from engines.tags.selection import Relations, select
from engines.tags.words import Bag, Vocabulary
from engines.vectors import unit

# A logistic curve, fitted to held-out authors of Japanese and English catalogues.
_SCORE_SLOPE, _NAME_SLOPE, _INTERCEPT, _SCORE_FLOOR = 1.9, 17.0, 1.4, 0.01
_LIFT_GAIN = 1.3  # ridge shrinks towards the prior, which would favour common tags


class Suggestion(NamedTuple):
    tag: str
    score: float
    words: list[str]  # those of the text that speak most for it
    vector: Floats


class Suggestions(NamedTuple):
    tags: list[Suggestion]
    vector: Floats  # the text's, in the space of the tags' vectors

    def points(self) -> list[list[float]]:
        """Where each tag lies on a map whose origin is the text."""
        points: list[list[float]] = (
            flat_map(np.array([self.vector, *(tag.vector for tag in self.tags)]))[1:].round(2).tolist()
        )
        return points


@dataclass(frozen=True)
class Learnt:
    """The novels learnt from, as word counts: a catalogued title then needs no analysis."""

    starts: NDArray[np.int64]
    words: NDArray[np.uint16]
    counts: NDArray[np.uint8]
    labels: csr_array
    weights: Floats


@dataclass(frozen=True)
class Tagger:
    tags: list[str]
    vocabulary: Vocabulary
    regression: Regression
    names: csr_array  # words by tags: the words of each tag's own name
    usual_naming: Floats  # how much the mean text uses those words
    relations: Relations
    centre: Floats  # the mean embedding
    tag_vectors: Floats
    learnt: Learnt

    def recall(self, novel: int) -> tuple[Bag, Lesson]:
        learnt = self.learnt
        own = slice(learnt.starts[novel], learnt.starts[novel + 1])
        bag = self.vocabulary.weigh(learnt.words[own].astype(np.intp), learnt.counts[own])
        return bag, Lesson(columns_of(learnt.labels, novel), float(learnt.weights[novel]))

    def place(self, bag: Bag) -> Place:
        return as_place(bag.weights @ self.regression.basis[bag.words] - self.centre)

    def suggest(self, bag: Bag, count: int, lesson: Lesson | None = None, plain: bool = False) -> Suggestions:
        """`plain` ranks by fit alone."""
        prediction = Prediction(self.regression, bag, lesson)
        names = self.names[bag.words]
        scores = self.regression.prior + _LIFT_GAIN * prediction.lifts()
        fit = _fit(scores, bag.weights @ names - self.usual_naming)
        own = lesson.tags.tolist() if lesson else []
        chosen = highest(fit, count).tolist() if plain else select(fit, self.relations, count, own)
        evidence = prediction.contributions(chosen) + bag.weights[:, None] * names[:, chosen].toarray()
        tags = [
            Suggestion(
                self.tags[tag],
                float(fit[tag]),
                self.vocabulary.telling(bag.words, column),
                self.tag_vectors[tag],
            )
            for tag, column in zip(chosen, evidence.T, strict=True)
        ]
        return Suggestions(tags, unit(prediction.embedding - self.centre))


def _fit(scores: Floats, named: Floats) -> Floats:
    odds = _SCORE_SLOPE * np.log(np.maximum(scores, 0) + _SCORE_FLOOR) + _NAME_SLOPE * named + _INTERCEPT
    fit: Floats = 1 / (1 + np.exp(-odds))
    return fit
