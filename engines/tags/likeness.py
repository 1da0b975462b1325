"""How like the catalogue's novels are to a text, to one another and to a description."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engines.tags import settings
from engines.tags.index import Rows
from engines.tags.model import PLACE_LENGTH, TagModel
from engines.tags.profiles import Form
from engines.tags.query import Reading, recall
from engines.tags.words import Floats
from engines.vectors import idf, top_k, unit

_SAME_GENRE, _NO_STORY = 0.8, 0.3  # beside a cosine
_BLOCK = 4096  # places widened to floats at a time, so that they stay in the processor's cache


def nearest(model: TagModel, reading: Reading, count: int) -> NDArray[np.int64]:
    """The ids of the tagged novels most like the text in words and genre. They may include its own."""
    rows = model.index.tagged(np.flatnonzero(model.facts.langs == reading.lang.encode()).astype(np.int32))
    scores = _cosines(model, rows, reading.place) - _NO_STORY * ~_is_story(model, rows)
    if reading.genres:
        genres = reading.genres.probabilities
    else:
        genres = model.facts.genres[model.index.rows_of(reading.tagger.learnt.works[reading.novel])]
    scores += _SAME_GENRE * model.facts.genres[rows].astype(np.float32) @ genres
    return model.index.works[rows[top_k(scores, count)]]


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
    """Each row's cosine with the mean of them all, and one more for a story."""
    mean = model.facts.places[rows[:: len(rows) // _BLOCK + 1]].mean(axis=0)
    return _cosines(model, rows, mean) + _is_story(model, rows)


def tagged_alike(model: TagModel, tags: Sequence[str]) -> Floats:
    """For each row, from 0 to 1: the root of the share of these tags that it bears, by their idf."""
    index = model.index
    shared = np.zeros(len(index.works), np.float32)
    others = [rows for rows in map(index.bearers, tags) if len(rows) > 1]
    weights = idf(np.array([len(rows) for rows in others]), len(shared))
    for rows, weight in zip(others, weights, strict=True):
        shared[rows] += weight
    return np.sqrt(shared / max(weights.sum(), settings.TELLING_TAGS))


def tagged_as_meant(model: TagModel, words: Sequence[str], vector: Floats | None) -> Floats:
    """For each row, from 0 to 2: how nearly one of its tags means what the encoder's `vector` does, and how
    rare its tags that are made of these `words` are."""
    meant, said = np.zeros((2, len(model.index.works)), np.float32)
    for tagger in model.taggers.values():
        names, meanings = tagger.names, tagger.names.meanings
        shares = names.own_words[tagger.terms.vocabulary.encode(words)].power(2).sum(axis=0)
        rarity = shares**2 * idf(tagger.bearers, len(meant)) / settings.TELLING_TAGS
        for tag in top_k(rarity, settings.MEANT_TAGS):
            said[model.index.bearers(tagger.tags[tag])] += rarity[tag]
        if vector is not None and meanings.centre.size:
            cosines = meanings.names @ meanings.place(vector)
            nearness = np.interp(cosines, [settings.LOOSE_MEANING, settings.SAME_MEANING], [0, 1])
            for tag in top_k(nearness, settings.MEANT_TAGS):
                rows = model.index.bearers(tagger.tags[tag])
                meant[rows] = np.maximum(meant[rows], nearness[tag])
    return np.asarray(meant + said.clip(max=1))


def later_editions(model: TagModel, works: Sequence[int]) -> set[int]:
    """Those of the tagged novels whose text is much the same as an earlier one's, under whatever title."""
    rows = model.index.rows_of(works)
    rows = rows[rows >= 0]
    places = model.facts.places[rows] / PLACE_LENGTH
    found = set()
    for pair in rows[np.argwhere(np.triu(places @ places.T, 1) > settings.NEAR_PLACE)]:
        first, later = (recall(model, int(work)) for work in model.index.works[pair])
        if first and later and first.lang == later.lang:
            _, here, there = np.intersect1d(first.bag.words, later.bag.words, True, return_indices=True)
            if first.bag.weights[here] @ later.bag.weights[there] > settings.SAME_TEXT:
                found.add(int(model.index.works[pair[1]]))
    return found


def _is_story(model: TagModel, rows: Rows) -> NDArray[np.bool_]:
    return np.asarray(model.facts.forms.take(rows) & (Form.ESSAY | Form.FRAGMENT).value == 0)


def _cosines(model: TagModel, rows: Rows, place: NDArray[np.number]) -> Floats:
    direction = unit(place.astype(np.float32)) / PLACE_LENGTH
    cosines = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _BLOCK):
        block = model.facts.places.take(rows[start : start + _BLOCK], axis=0)
        cosines[start : start + _BLOCK] = block.astype(np.float32) @ direction
    return cosines
