"""Which artists are alike: mostly by vocabulary, since twenty topic shares say little about an artist."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from engines.lyrics import settings
from engines.lyrics.bags import Floats, Ints, membership
from engines.lyrics.index import Songs
from engines.lyrics.model import Likeness
from engines.vectors import document_frequencies, idf, unit, unit_rows

TOPIC_WEIGHT = 0.05
ARTISTS_AT_ONCE = 128
_LESSER_KNOWN_CANDIDATES = 6  # kept however far down they come
_ONE_USE = 0.3  # added before the logarithm, so that a noun used once still counts a little
_OUTDATED = -10.0  # below any similarity


def find_likeness(
    songs: Songs,
    presence: csr_array,
    nouns: Ints,
    artist_topics: Floats,
    update: tuple[Likeness, Ints] | None = None,
) -> Likeness:
    """`presence` is songs × words: a word counts once a song, or one refrain would speak for its artist.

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
    return Likeness(neighbours, similarities, _favourite_nouns(uses, nouns))


def _comparer(songs: Songs, uses: csr_array, artist_topics: Floats) -> Callable[[Ints], Floats]:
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


def _favourite_nouns(uses: csr_array, nouns: Ints) -> csr_array:
    """How far above the catalogue's rate an artist uses each noun, discounted where the uses are few."""
    overall = np.zeros(uses.shape[1], np.float32)
    overall[nouns] = uses.sum(axis=0)[nouns] / uses.sum()
    favourites = uses.copy()
    favourites.data *= overall[uses.indices] > 0
    favourites.eliminate_zeros()
    rates = favourites.data / np.repeat(uses.sum(axis=1), np.diff(favourites.indptr))
    lift = np.log(rates / overall[favourites.indices]).clip(min=0)
    favourites.data = np.log(favourites.data + _ONE_USE) * lift
    favourites.eliminate_zeros()
    return favourites


def _candidates(songs: Songs, artists: Ints, scores: Floats, count: int) -> tuple[Ints, Floats]:
    """Each row's best. Established artists come first, since a song or two resemble anyone by chance."""
    keys = scores + 2 * songs.established[artists]
    lesser = np.where(songs.popular[artists], -np.inf, keys)
    reserved = np.argsort(-lesser, axis=1, kind="stable")[:, :_LESSER_KNOWN_CANDIDATES]
    keys[np.arange(len(keys))[:, None], reserved] += 4
    kept = np.argsort(-keys, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(artists, kept, 1), np.take_along_axis(scores, kept, 1)
