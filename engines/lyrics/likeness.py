"""Which artists are alike: mostly by vocabulary, since twenty topic shares say little about an artist."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engines.arrays import Floats, Ints, Sparse
from engines.lyrics import settings
from engines.lyrics.bags import membership
from engines.lyrics.index import Songs
from engines.vectors import document_frequencies, idf, top_k, unit, unit_rows

TOPIC_WEIGHT = 0.05
ARTISTS_AT_ONCE = 128
_LESSER_KNOWN_CANDIDATES = 6  # kept however far down they come
_ONE_USE = 0.3  # added before the logarithm, so that a noun used once still counts a little
_OUTDATED = -10.0  # below any similarity
_HUB_NEIGHBOURS = 10
_FAVOURITES = 200  # nouns an artist


@dataclass(frozen=True)
class Likeness:
    neighbours: Ints  # artists × candidates, in no order
    similarities: Floats  # to each of them
    favourites: Ints  # artists × nouns: those that each uses most beyond the catalogue's rate, in order
    fondness: Floats  # for each of those; 0 where an artist has fewer

    @cached_property
    def crowding(self) -> Floats:
        """Each artist's mean similarity to their nearest others."""
        others = np.where(self.neighbours == np.arange(len(self.neighbours))[:, None], 0, self.similarities)
        return np.asarray(np.sort(others, axis=1)[:, -_HUB_NEIGHBOURS:].clip(min=0).mean(axis=1))


def find_likeness(
    songs: Songs,
    presence: Sparse,
    telling: Floats,
    artist_topics: Floats,
    update: tuple[Likeness, Ints] | None = None,
) -> Likeness:
    """`presence` is songs × words: a word counts once a song, or one refrain would speak for its artist.

    `telling` says how much each word would tell a reader as an artist's favourite.
    Given an earlier likeness and the artists whose songs have changed since, only those are compared afresh.
    """
    uses = membership(songs.artists, len(songs.counts)) @ presence
    uses.sort_indices()
    compare = _comparer(songs, uses, artist_topics)
    everyone = np.arange(len(songs.counts), dtype=np.int32)
    changed = update[1] if update else everyone
    width = min(len(everyone), settings.MOST_ARTISTS + 1)
    neighbours = np.zeros((len(everyone), width), np.int32)
    similarities = np.full(neighbours.shape, _OUTDATED, np.float32)
    if update:
        earlier = update[0]
        known = tuple(map(slice, earlier.neighbours.shape))
        neighbours[known] = earlier.neighbours
        similarities[known] = np.where(np.isin(earlier.neighbours, changed), _OUTDATED, earlier.similarities)
    others = np.setdiff1d(everyone, changed)
    for first in range(0, len(changed), ARTISTS_AT_ONCE):
        block = changed[first : first + ARTISTS_AT_ONCE]
        scores = compare(block)
        neighbours[block], similarities[block] = _candidates(
            songs, np.broadcast_to(everyone, scores.shape), scores, width
        )
        neighbours[others], similarities[others] = _candidates(
            songs,
            np.hstack([neighbours[others], np.broadcast_to(block, (len(others), len(block)))]),
            np.hstack([similarities[others], scores.T[others]]),
            width,
        )
    return Likeness(neighbours, similarities, *_favourites(uses, telling))


def _comparer(songs: Songs, uses: Sparse, artist_topics: Floats) -> Callable[[Ints], Floats]:
    """Gives some artists' similarities to everyone: cosines, after the mean artist is subtracted."""
    users = document_frequencies(uses)
    vectors = uses.copy()
    vectors.data *= (np.sqrt(idf(users, uses.shape[0], smoothing=1) + 1) * (users > 1))[vectors.indices]
    vectors = unit_rows(vectors)
    mean = np.asarray(vectors[songs.established].mean(axis=0), np.float32)
    # The mean is subtracted inside the products, so that the vectors stay sparse.
    towards_mean, mean_square = vectors @ mean, mean @ mean
    squares = (vectors * vectors).sum(axis=1) - 2 * towards_mean + mean_square
    norms = np.sqrt(np.maximum(squares, 1e-6))
    roots = np.sqrt(artist_topics)
    leanings = unit(roots - roots[songs.established].mean(axis=0)).astype(np.float32)

    def compare(block: Ints) -> Floats:
        products = (vectors @ vectors[block].T.toarray(order="C")).T
        centred = products - towards_mean[block, None] - towards_mean + mean_square
        by_words = centred / norms[block, None] / norms
        return np.asarray((1 - TOPIC_WEIGHT) * by_words + TOPIC_WEIGHT * leanings[block] @ leanings.T)

    return compare


def _favourites(uses: Sparse, telling: Floats) -> tuple[Ints, Floats]:
    """By how far above the catalogue's rate an artist uses a word, discounted where the uses are few."""
    overall = uses.sum(axis=0) / uses.sum()
    shape = (uses.shape[0], _FAVOURITES)
    favourites, fondness = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
    for artist, (start, end) in enumerate(itertools.pairwise(uses.indptr)):
        words, counts = uses.indices[start:end], uses.data[start:end]
        lift = np.log(counts / counts.sum() / overall[words])
        scores = np.log(counts + _ONE_USE) * lift.clip(min=0) * telling[words]
        best = top_k(scores, _FAVOURITES)
        favourites[artist, : len(best)], fondness[artist, : len(best)] = words[best], scores[best]
    return favourites, fondness


def _candidates(songs: Songs, artists: Ints, scores: Floats, count: int) -> tuple[Ints, Floats]:
    """Each row's best. Established artists come first, since a song or two resemble anyone by chance."""
    keys = scores + 2 * songs.established[artists]
    lesser = np.where(songs.popular[artists], -np.inf, keys)
    reserved = np.argsort(-lesser, axis=1, kind="stable")[:, :_LESSER_KNOWN_CANDIDATES]
    keys[np.arange(len(keys))[:, None], reserved] += 4
    kept = np.argsort(-keys, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(artists, kept, 1), np.take_along_axis(scores, kept, 1)
