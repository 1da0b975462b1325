"""A good first topic for every song, since a chain started at random sticks in a poor optimum."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from engines.arrays import Floats, Ints, Mask
from engines.dirichlet import log_evidence
from engines.lyrics.bags import NO_TOPIC, Bags, cross_count, membership, shares
from engines.vectors import unit

CLUSTERED_SONGS = 12_000  # enough to place the centres
EVIDENCE_BUDGET = 400_000  # tokens that restarts may go over, so small catalogues get many
MAX_RESTARTS = 10
MAX_REPAIRS = 3
UNEVEN = 1.5  # a largest cluster this many times the smallest may hide two topics
ARTIST_PRIOR = 0.2  # looser than the paper's, so that an artist's first guess does not bind its songs
MAX_PASSES = 8
SETTLED_SHARE = 0.02  # of songs that a last pass may still move


class _Candidate(NamedTuple):
    topics: Ints
    points: Floats
    evidence: float


def first_topics(bags: Bags, n_topics: int, given: Ints, seed: int) -> Ints:
    """Clusters, the largest first, but each numbered as most of its songs with a `given` topic are."""
    clusters = _best_clusters(bags, n_topics, seed)
    clusters = np.argsort(np.argsort(-np.bincount(clusters), kind="stable"))[clusters]
    pinned = given != NO_TOPIC
    if not pinned.any():
        return clusters
    overlap = cross_count(clusters[pinned], given[pinned], (n_topics, n_topics))
    tie_break = np.eye(n_topics) / (n_topics + 1)  # the other clusters keep their numbers where they can
    numbers = linear_sum_assignment(overlap + tie_break, maximize=True)[1]
    return _settle(bags, np.where(pinned, given, numbers[clusters]), n_topics, pinned)


def _best_clusters(bags: Bags, n_topics: int, seed: int) -> Ints:
    """The clustering with the most evidence. Pooling by artist removes noise where artists are many."""
    restarts = int(np.clip(EVIDENCE_BUDGET // bags.lengths.sum(), 1, MAX_RESTARTS))
    views = [True] if bags.n_artists >= 20 * n_topics else [False, True]
    with threadpool_limits(1):  # sums taken in parallel would tie the model to the number of cores
        candidates = [
            _judge(bags, points, _cluster(points, n_topics, seed + restart), n_topics)
            for points in (_embed(bags, n_topics, pooled, seed) for pooled in views)
            for restart in range(restarts)
        ]
        best = max(candidates, key=lambda candidate: candidate.evidence)
        for _ in range(MAX_REPAIRS):
            sizes = np.bincount(best.topics, minlength=n_topics)
            if sizes.max() < UNEVEN * sizes.min():
                break
            repaired = _judge(bags, best.points, _split_largest(best, sizes, seed), n_topics)
            if repaired.evidence <= best.evidence:
                break
            best = repaired
    return best.topics


def _judge(bags: Bags, points: Floats, clusters: Ints, n_topics: int) -> _Candidate:
    topics = _settle(bags, clusters, n_topics, np.zeros(bags.n_songs, bool))
    words, artists = _tally(bags, topics, n_topics)
    return _Candidate(
        topics, points, log_evidence(words, bags.word_prior) + log_evidence(artists, 1 / n_topics)
    )


def _split_largest(candidate: _Candidate, sizes: Ints, seed: int) -> Ints:
    """EM cannot part two topics that share a cluster, so the smallest cluster gives its place to one."""
    members = np.flatnonzero(candidate.topics == sizes.argmax())
    topics = np.where(candidate.topics == sizes.argmin(), NO_TOPIC, candidate.topics)
    topics[members] = np.where(_cluster(candidate.points[members], 2, seed), sizes.argmin(), sizes.argmax())
    return topics


def _embed(bags: Bags, n_topics: int, pooled: bool, seed: int) -> Floats:
    """Songs as unit vectors along the leading directions of the songs, or of each artist's songs pooled."""
    scaled = bags.counts.astype(np.float32)
    scaled.data = np.sqrt(scaled.data) * (bags.base_rates**-0.25).astype(np.float32)[scaled.indices]
    norms = np.sqrt(np.add.reduceat(scaled.data**2, scaled.indptr[:-1]))
    scaled.data /= np.repeat(norms, np.diff(scaled.indptr))
    rows = membership(bags.artists, bags.n_artists) @ scaled if pooled else scaled
    directions = randomized_svd(rows, min(n_topics + 1, *rows.shape), n_iter=3, random_state=seed)[2]
    points = scaled @ np.ascontiguousarray(directions.T)
    return unit(points - points.mean(axis=0))


def _cluster(points: Floats, n_topics: int, seed: int) -> Ints:
    rng = np.random.default_rng(seed)
    sample = points[rng.permutation(len(points))[:CLUSTERED_SONGS]]
    n_clusters = min(n_topics, len(np.unique(sample.round(4), axis=0)))
    return np.asarray(KMeans(n_clusters, n_init=3, random_state=seed).fit(sample).predict(points), np.int64)


def _tally(bags: Bags, topics: Ints, n_topics: int) -> tuple[Floats, Floats]:
    """Counts of words by topic and of topics by artist, leaving out songs with no topic."""
    slots = topics % (n_topics + 1)
    words = (membership(slots, n_topics + 1) @ bags.counts).toarray()[:n_topics]
    return words, cross_count(bags.artists, slots, (bags.n_artists, n_topics + 1))[:, :n_topics]


def _settle(bags: Bags, topics: Ints, n_topics: int, pinned: Mask) -> Ints:
    """Hard EM in which a song is judged by the other songs alone, or it would never leave its topic."""
    for _ in range(MAX_PASSES):
        moved = np.where(pinned, topics, _scores_by_others(bags, topics, n_topics).argmax(axis=1))
        settled = np.mean(moved != topics) <= SETTLED_SHARE
        topics = moved
        if settled:
            break
    return topics


def _scores_by_others(bags: Bags, topics: Ints, n_topics: int) -> Floats:
    counts, prior = bags.counts, bags.word_prior
    words, artists = _tally(bags, topics, n_topics)
    by_artist = artists[bags.artists] - (topics[:, None] == np.arange(n_topics))
    scores = counts @ np.log(shares(words, prior)).T
    smoothed = words + prior
    own = smoothed[np.repeat(topics, np.diff(counts.indptr)), counts.indices] - counts.data
    own_scores = np.add.reduceat(counts.data * np.log(np.maximum(own, prior.min())), counts.indptr[:-1])
    placed = np.flatnonzero(topics != NO_TOPIC)
    lengths, own_topics = bags.lengths[placed], topics[placed]
    own_totals = smoothed.sum(axis=1)[own_topics] - lengths
    scores[placed, own_topics] = own_scores[placed] - lengths * np.log(own_totals)
    return np.asarray(scores + np.log(by_artist + ARTIST_PRIOR))
