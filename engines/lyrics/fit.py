"""Fitting the artist-topic model: start well, sample, and stop when the evidence stops growing."""

from dataclasses import dataclass

import numpy as np

from engines.lyrics.bags import NO_TOPIC, Bags, Ints, Mask, Priors
from engines.lyrics.sampler import Chain, Estimate, average
from engines.lyrics.start import first_topics

SWEEPS_PER_CHECK = 3
MAX_CHECKS = 60
LEAST_GAIN = 0.006  # nats a word; a check that gains less ends the fit


@dataclass(frozen=True)
class Fit:
    estimate: Estimate  # the mean over the last sweeps
    topics: Ints  # each song's most probable topic under it
    trace: tuple[float, ...]  # log P(D, Z, X) a word, at each check
    converged: bool  # false if the limit on sweeps ended it
    chain: Chain


def fit(
    bags: Bags, n_topics: int, seed: int = 0, known: Ints | None = None, pinned: Mask | None = None
) -> Fit:
    """Every song needs a word. Songs start in their `known` topic, and stay there if `pinned`."""
    known = np.full(bags.n_songs, NO_TOPIC) if known is None else known
    pinned = np.zeros(bags.n_songs, bool) if pinned is None else pinned
    topics = first_topics(bags, n_topics, known, pinned, seed)
    priors = Priors.of_paper(n_topics, bags.n_words)
    chain = Chain(bags, topics, n_topics, pinned, priors, np.random.default_rng(seed))
    trace: list[float] = []
    converged = False
    while not converged and len(trace) < MAX_CHECKS:
        samples = [chain.sample() for _ in range(SWEEPS_PER_CHECK)]
        trace.append(chain.log_joint() / int(bags.lengths.sum()))
        converged = len(trace) > 1 and trace[-1] - trace[-2] < LEAST_GAIN
    estimate = average(samples)
    topics = np.where(pinned, known, estimate.song_scores(bags).argmax(axis=1))
    return Fit(estimate, topics, tuple(trace), converged, chain)
