"""How like the catalogue's novels are to a text, to one another and to a description."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engines.tags import settings
from engines.tags.index import Rows
from engines.tags.model import PLACE_LENGTH, TagModel
from engines.tags.query import Reading
from engines.tags.words import Floats
from engines.vectors import idf, top_k, unit

_BLOCK = 4096  # places widened to floats at a time, so that they stay in the processor's cache


def nearest(model: TagModel, reading: Reading, count: int) -> NDArray[np.int64]:
    """The ids of the tagged novels most like the text, best first. They may include its own."""
    rows = model.index.tagged(np.flatnonzero(model.facts.langs == reading.lang.encode()).astype(np.int32))
    return model.index.works[rows[top_k(_cosines(model, rows, reading.place), count)]]


def likeness_to(model: TagModel, works: Sequence[int], rows: Rows) -> Floats | None:
    """Each row's cosine with a blend of some novels, the earlier counting more; None if it has none of them.

    Novels in another language score lowest.
    """
    known = [row for row in model.index.rows_of(works) if row >= 0]
    if not known:
        return None
    facts = model.facts
    cosines = _cosines(model, rows, 1 / np.arange(1, len(known) + 1) @ facts.places[known])
    cosines[facts.langs.take(rows) != facts.langs[known[0]]] = -np.inf
    return cosines


def typicality(model: TagModel, rows: Rows) -> Floats:
    """Each row's cosine with the mean of them all."""
    return _cosines(model, rows, model.facts.places[rows[:: len(rows) // _BLOCK + 1]].mean(axis=0))


def tagged_alike(model: TagModel, tags: Sequence[str]) -> Floats:
    """For each row, from 0 to 1: the root of the share of these tags that it bears, by their idf."""
    index = model.index
    shared = np.zeros(len(index.works), np.float32)
    others = [rows for rows in map(index.bearers, tags) if len(rows) > 1]
    weights = idf(np.array([len(rows) for rows in others]), len(shared))
    for rows, weight in zip(others, weights, strict=True):
        shared[rows] += weight
    return np.sqrt(shared / max(weights.sum(), settings.TELLING_TAGS))


def tagged_as_meant(model: TagModel, vector: Floats) -> Floats:
    """For each row, from 0 to 1: how nearly one of its tags means what the encoder's `vector` does."""
    scores = np.zeros(len(model.index.works), np.float32)
    for tagger in model.taggers.values():
        meanings = tagger.names.meanings
        if meanings.centre.size:
            cosines = meanings.names @ meanings.place(vector)
            nearness = np.interp(cosines, [settings.LOOSE_MEANING, settings.SAME_MEANING], [0, 1])
            for tag in top_k(nearness, settings.MEANT_TAGS):
                rows = model.index.bearers(tagger.tags[tag])
                scores[rows] = np.maximum(scores[rows], nearness[tag])
    return scores


def _cosines(model: TagModel, rows: Rows, place: NDArray[np.number]) -> Floats:
    direction = unit(place.astype(np.float32)) / PLACE_LENGTH
    cosines = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _BLOCK):
        block = model.facts.places.take(rows[start : start + _BLOCK], axis=0)
        cosines[start : start + _BLOCK] = block.astype(np.float32) @ direction
    return cosines
