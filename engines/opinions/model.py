"""What is learnt from the reviews, and what is kept of each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.opinions.classifier import Classifier
from engines.opinions.index import PhraseIndex
from engines.opinions.names import Names
from engines.opinions.one_liners import OneLiners
from engines.opinions.paper.lexicon import Lexicon
from engines.opinions.paper.topic_classifier import TopicClassifier

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SUPERSEDED = -1  # the id of a row whose review has been read again


class Review(NamedTuple):
    """One review, in ja, en or de. Ids are distinct and not negative; a rating runs from 1 to 5."""

    id: int
    lang: str
    text: str
    title: str = ""
    item: str = ""  # what was reviewed
    rating: float | None = None
    category: str = ""  # such as "books" or "dvd"

    @property
    def whole(self) -> str:
        """What is classified and quoted. The item says what was reviewed, not what was thought."""
        return f"{self.title}\n{self.text}".strip()


class Statements(NamedTuple):
    """The sentences and clauses that praise or blame, once for each subject, as parallel arrays by row."""

    rows: NDArray[np.int32]
    subjects: NDArray[np.str_]
    sides: NDArray[np.int8]  # a Polarity
    spans: NDArray[np.int32]  # (statements, 2), for `passage`
    is_whole: NDArray[np.bool_]  # a sentence, and not a clause of one
    merits: NDArray[np.float32]  # how well it would serve as a quotation; above zero it can


@dataclass(frozen=True)
class Shelf:
    """A row a review."""

    ids: NDArray[np.int64]
    polarities: NDArray[np.int8]  # by the rating where there is one, else by the classifiers
    items: list[str]
    media: NDArray[np.str_]  # film, book or music, as its own words suggest; else empty
    index: PhraseIndex  # the item on one line, then the title and text
    statements: Statements
    names: Names
    name_uses: NDArray[np.int32]  # how often it uses its commonest name, the item's own words aside
    presence: csr_array  # reviews × the lexicon's words


@dataclass(frozen=True)
class Reviews:
    """One language."""

    shelf: Shelf
    classifier: Classifier | None  # None where too few reviews are rated
    topics: TopicClassifier
    lexicon: Lexicon


@dataclass(frozen=True)
class OpinionModel:
    """The reviews of each language that has any, and a classifier of short texts that serves all three."""

    languages: dict[str, Reviews]
    one_liners: OneLiners
