"""Everything learnt from a catalogue of tagged novels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engines.tags.geometry import Floats, Place, as_place, highest, likeness
from engines.tags.index import Rows, TagIndex
from engines.tags.paper import PaperTagger
from engines.tags.tagger import Tagger

_ANCHORS = 12
Anchor = tuple[int, float]  # a work, and its share in a place


@dataclass(frozen=True)
class Shelf:
    """One language's novels, which are consecutive rows of the index."""

    start: int
    stop: int
    tagger: Tagger
    papers: dict[str, PaperTagger]  # by part-of-speech pattern


@dataclass(frozen=True)
class TagModel:
    index: TagIndex
    places: Place  # comparable within a shelf only
    shelves: dict[str, Shelf]

    def novel_on(self, shelf: Shelf, work: int) -> int | None:
        row = self.index.row_of(work)
        return row - shelf.start if row is not None and shelf.start <= row < shelf.stop else None

    def anchors(self, shelf: Shelf, place: Place) -> list[Anchor]:
        """A place as a blend of its nearest novels, which outlives this model and holds no text."""
        rows = np.arange(shelf.start, shelf.stop, dtype=np.int32)
        nearest = rows[highest(likeness(self.places, rows, place), _ANCHORS)]
        shares = np.linalg.lstsq(self.places[nearest].T.astype(float), place.astype(float), rcond=0.05)[0]
        return list(zip(self.index.works[nearest].tolist(), shares.round(2).tolist(), strict=True))

    def likeness_to(self, anchors: Sequence[Anchor], rows: Rows) -> Floats | None:
        """Novels in another language score lowest. None if no anchor is known any more."""
        known = {row: share for work, share in anchors if (row := self.index.row_of(work)) is not None}
        first = next(iter(known), -1)
        shelf = next((shelf for shelf in self.shelves.values() if shelf.start <= first < shelf.stop), None)
        if shelf is None:
            return None
        place = as_place(np.array(list(known.values())) @ self.places[list(known)])
        scores = likeness(self.places, rows, place)
        scores[(rows < shelf.start) | (rows >= shelf.stop)] = -np.inf
        return scores
