"""Everything learnt from a catalogue of novels."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.tags.calibration import Calibration
from engines.tags.genres import genres_named
from engines.tags.index import TagIndex
from engines.tags.names import TagNames
from engines.tags.paper import PaperTagger
from engines.tags.profiles import SHORT_STORIES
from engines.tags.regression import Regression
from engines.tags.selection import Relations
from engines.tags.settings import DIRECTIONS
from engines.tags.words import Floats, Terms
from engines.vectors import unit

if TYPE_CHECKING:
    from scipy.sparse import csr_array
Places = NDArray[np.int8]  # directions among the texts, a byte a dimension

PLACE_LENGTH = 127


@dataclass(frozen=True)
class Learnt:
    """The novels learnt from, as word counts, so that what one taught can be taken out again."""

    works: NDArray[np.int64]  # -1 for a novel edited since
    starts: NDArray[np.int64]
    words: NDArray[np.uint16]
    counts: NDArray[np.uint8]
    labels: csr_array
    weights: Floats


@dataclass(frozen=True)
class Tagger:
    """One language's."""

    tags: list[str]  # those that may be suggested
    bearers: Floats  # of each tag
    authors: Floats  # of each tag
    terms: Terms
    regression: Regression
    names: TagNames
    calibration: Calibration
    cut: float  # the probability from which a text's best tag is offered
    blurb_words: float  # a text with fewer different words is read as a blurb, wholly so with half as many
    relations: Relations
    centre: Floats  # the mean direction of the texts, along the regression's basis
    tag_vectors: Floats
    learnt: Learnt
    papers: dict[str, PaperTagger]  # by part-of-speech pattern

    @cached_property
    def genre_tags(self) -> dict[int, int]:
        """Each tag that names a genre, with its genre. The commonest come first."""
        commonest = np.argsort(-self.bearers, kind="stable").tolist()
        return {tag: named[0] for tag in commonest if (named := genres_named(self.tags[tag]))}

    @cached_property
    def length_tags(self) -> list[int]:
        return [tag for tag, name in enumerate(self.tags) if SHORT_STORIES.search(name)]


class Facts(NamedTuple):
    """Each has a row for a novel."""

    langs: NDArray[np.bytes_]
    authors: NDArray[np.uint32]  # a checksum of the name
    lengths: NDArray[np.int32]  # in characters
    places: Places  # comparable within a language only
    genres: NDArray[np.float16]  # the probability of each
    forms: NDArray[np.uint8]  # flags of `Form`


@dataclass(frozen=True)
class TagModel:
    """A novel is a row of `index` and of `facts`."""

    index: TagIndex
    facts: Facts
    embedded_genres: Floats
    taggers: dict[str, Tagger]  # a language with no tag worth suggesting has none, but can be searched


def as_places(vectors: Floats) -> Places:
    """Padded with zeros where a tiny catalogue has fewer directions."""
    places = np.zeros((*vectors.shape[:-1], DIRECTIONS), np.int8)
    places[..., : vectors.shape[-1]] = np.rint(unit(vectors) * PLACE_LENGTH)
    return places
