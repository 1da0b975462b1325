"""Which artists are alike: mostly by vocabulary, since twenty topic shares say little about an artist."""

import numpy as np
from scipy.sparse import csr_array

from engines.lyrics.bags import Floats, Ints, membership, presence
from engines.lyrics.indexing import Counted
from engines.lyrics.model import Likeness, Songs
from engines.vectors import unit

TOPIC_WEIGHT = 0.05
HUB_NEIGHBOURS = 10
CANDIDATES = 100
LESSER_KNOWN_CANDIDATES = 6  # kept however far down they come
ARTISTS_AT_ONCE = 128


def find_likeness(songs: Songs, counted: Counted, artist_topics: Floats) -> Likeness:
    # A word counts once a song, or one refrain would speak for its artist.
    uses = membership(songs.artists, len(songs.artist_names)) @ presence(counted.counts)
    uses.sort_indices()
    vectors = _vocabularies(uses)
    mean = np.asarray(vectors[songs.established].mean(axis=0), np.float32)
    # The mean artist is subtracted inside the products, so that the vectors stay sparse.
    towards_mean, mean_square = vectors @ mean, mean @ mean
    squares = (vectors * vectors).sum(axis=1) - 2 * towards_mean + mean_square
    norms = np.sqrt(np.maximum(squares, 1e-6))
    roots = np.sqrt(artist_topics)
    leanings = unit(roots - roots[songs.established].mean(axis=0)).astype(np.float32)
    kept = []
    for first in range(0, len(norms), ARTISTS_AT_ONCE):
        block = slice(first, first + ARTISTS_AT_ONCE)
        products = (vectors @ vectors[block].T.toarray(order="C")).T
        by_words = (
            (products - towards_mean[block, None] - towards_mean + mean_square) / norms[block, None] / norms
        )
        scores = (1 - TOPIC_WEIGHT) * by_words + TOPIC_WEIGHT * leanings[block] @ leanings.T
        kept.append(_candidates(songs, scores))
    neighbours, scores = _discount_hubs(*map(np.concatenate, zip(*kept, strict=True)))
    return Likeness(neighbours, scores, _favourite_nouns(uses, counted.nouns))


def _vocabularies(uses: csr_array) -> csr_array:
    """Unit tf-idf vectors, without the words of a single artist."""
    users = np.bincount(uses.indices, minlength=uses.shape[1])
    rarity = np.sqrt(np.log((1 + uses.shape[0]) / (1 + users)) + 1) * (users > 1)
    vectors = uses.copy()
    vectors.data *= rarity.astype(np.float32)[vectors.indices]
    norms = np.sqrt((vectors * vectors).sum(axis=1))
    vectors.data /= np.repeat(np.maximum(norms, 1e-6), np.diff(vectors.indptr))
    return vectors


def _favourite_nouns(uses: csr_array, nouns: Ints) -> csr_array:
    """How far above the catalogue's rate an artist uses each noun, discounted where the uses are few."""
    overall = np.zeros(uses.shape[1], np.float32)
    overall[nouns] = uses.sum(axis=0)[nouns] / uses.sum()
    favourites = uses.copy()
    favourites.data *= overall[uses.indices] > 0
    favourites.eliminate_zeros()
    rates = favourites.data / np.repeat(uses.sum(axis=1), np.diff(favourites.indptr))
    favourites.data = np.log(favourites.data + 0.3) * np.log(rates / overall[favourites.indices]).clip(min=0)
    favourites.eliminate_zeros()
    return favourites


def _candidates(songs: Songs, scores: Floats) -> tuple[Ints, Floats]:
    """Established artists come first, since a song or two resemble anyone by chance."""
    keys = scores + 2 * songs.established
    lesser = np.flatnonzero(~songs.popular)
    reserved = lesser[np.argsort(-keys[:, lesser], axis=1)[:, :LESSER_KNOWN_CANDIDATES]]
    keys[np.arange(len(keys))[:, None], reserved] += 4
    kept = np.argsort(-keys, axis=1, kind="stable")[:, : CANDIDATES + 1]
    return kept.astype(np.int32), np.take_along_axis(scores, kept, 1).astype(np.float32)


def _discount_hubs(neighbours: Ints, scores: Floats) -> tuple[Ints, Floats]:
    """An artist who is close to many would otherwise turn up in everyone's list."""
    others = np.where(neighbours == np.arange(len(neighbours))[:, None], 0, scores)
    crowding = np.sort(others, axis=1)[:, -HUB_NEIGHBOURS:].clip(min=0).mean(axis=1)
    scores = scores - crowding[neighbours]
    order = np.argsort(-scores, axis=1, kind="stable")
    return np.take_along_axis(neighbours, order, 1), np.take_along_axis(scores, order, 1)
