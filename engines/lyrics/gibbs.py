"""Collapsed Gibbs sampling for the artist-topic model with background words (section 4.1 of the paper)."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from engines.arrays import Floats, Ints, Mask
from engines.dirichlet import log_evidence
from engines.lyrics import kernels
from engines.lyrics.bags import NO_TOPIC, Bags, Priors, cross_count, membership, shares
from engines.lyrics.start import first_topics
from engines.text.tokens import offsets_of

SWEEPS_PER_CHECK = 3
MAX_CHECKS = 60
MANY_WORDS = 1_000_000
LEAST_GAIN = 0.006  # nats a word; a check that gains less ends the fit


@dataclass(frozen=True)
class Estimate:
    """The parameters that one state of the chain implies."""

    artist_topics: Floats  # θ, artists × topics
    topic_words: Floats  # φ, topics × words
    background: Floats  # ψ
    topical_share: Floats  # λ_a0

    def log_rates(self) -> Floats:
        """log P(word | topic), words × topics, with the switches summed out at the mean λ."""
        share = self.topical_share.mean()
        rates = share * self.topic_words + (1 - share) * self.background
        return np.ascontiguousarray(np.log(rates).T, np.float32)


@dataclass(frozen=True)
class Fit:
    estimate: Estimate  # the mean over the last sweeps
    topics: Ints  # each song's most probable topic under it
    trace: tuple[float, ...]  # log P(D, Z, X) a word, at each check
    converged: bool  # false if the limit on sweeps ended it
    chain: "Chain"


def sample_topics(
    bags: Bags, n_topics: int, seed: int = 0, given: Ints | None = None, start: Ints | None = None
) -> Fit:
    """Starts well, samples, and stops when the evidence stops growing.

    Every song needs a word. A song stays in its `given` topic, unless that is NO_TOPIC. A `start` has a
    first topic for every song, and is taken where finding a better one would be slow.
    """
    given = np.full(bags.n_songs, NO_TOPIC) if given is None else given
    pinned, priors = given != NO_TOPIC, Priors.of_paper(n_topics, bags.n_words)
    if start is None or bags.lengths.sum() < MANY_WORDS:
        start = first_topics(bags, n_topics, given, seed)
    chain = Chain(bags, start, n_topics, pinned, priors, np.random.default_rng(seed))
    trace: list[float] = []
    converged = False
    while not converged and len(trace) < MAX_CHECKS:
        samples = [chain.sample() for _ in range(SWEEPS_PER_CHECK)]
        trace.append(chain.log_joint() / int(bags.lengths.sum()))
        converged = len(trace) > 1 and trace[-1] - trace[-2] < LEAST_GAIN
    estimate = _average(samples)
    scores = bags.counts @ estimate.log_rates() + np.log(estimate.artist_topics)[bags.artists]
    return Fit(estimate, np.where(pinned, given, scores.argmax(axis=1)), tuple(trace), converged, chain)


def _average(estimates: Sequence[Estimate]) -> Estimate:
    return Estimate(
        *(np.mean([getattr(one, part.name) for one in estimates], 0) for part in fields(Estimate))
    )


class Chain:
    def __init__(
        self, bags: Bags, topics: Ints, n_topics: int, pinned: Mask, priors: Priors, rng: np.random.Generator
    ) -> None:
        self.priors, self._rng = priors, rng
        words = bags.tokens()
        chances = _topical_chances(bags, topics, n_topics)[
            np.repeat(topics.astype(np.int16), bags.lengths), words
        ]
        topical = rng.random(len(words), np.float32) < chances
        self.state = _count(bags, words, topics.astype(np.int64), topical, n_topics, pinned)

    def run(self, sweeps: int) -> None:
        for _ in range(sweeps):
            song_draws = self._rng.random(len(self.state.topics))
            kernels.sweep(self.state, self.priors, song_draws, self._rng.integers(2**64, dtype=np.uint64))

    def sample(self) -> Estimate:
        self.run(1)
        return self.estimate()

    def log_joint(self) -> float:
        """log P(D, Z, X): equation 1, with its normalising constants."""
        state, priors = self.state, self.priors
        return (
            log_evidence(state.word_topic.T, priors.beta)
            + log_evidence(state.background[None], priors.gamma)
            + log_evidence(state.artist_topic, priors.alpha)
            + log_evidence(state.artist_switch, priors.rho)
        )

    def estimate(self) -> Estimate:
        state, priors = self.state, self.priors
        return Estimate(
            shares(state.artist_topic, priors.alpha),
            shares(state.word_topic.T, priors.beta),
            shares(state.background, priors.gamma),
            shares(state.artist_switch, priors.rho)[:, 0],
        )


def _topical_chances(bags: Bags, topics: Ints, n_topics: int) -> Floats:
    """A word starts as background up to the rate that it has in most topics."""
    rates = shares((membership(topics, n_topics) @ bags.counts).toarray(), bags.word_prior)
    everywhere = np.quantile(rates, 0.25, axis=0)
    return np.asarray(np.clip(1 - everywhere / rates, 0, 1), np.float32)


def _count(
    bags: Bags, words: Ints, topics: Ints, topical: Mask, n_topics: int, pinned: Mask
) -> kernels.State:
    token_topics = np.repeat(topics.astype(np.int16), bags.lengths)
    token_artists = np.repeat(bags.artists.astype(np.int32), bags.lengths)
    word_topic = cross_count(words[topical], token_topics[topical], (bags.n_words, n_topics))
    return kernels.State(
        words=np.asarray(words, np.uint32),
        offsets=offsets_of(bags.lengths),
        longest_song=int(bags.lengths.max()),
        artists=bags.artists.astype(np.int64),
        pinned=pinned.copy(),
        topics=np.asarray(topics, np.int64),
        topical=topical.astype(np.uint8),
        word_topic=np.asarray(word_topic, np.float64),
        topic_total=word_topic.sum(axis=0),
        background=np.bincount(words[~topical], minlength=bags.n_words).astype(np.float64),
        artist_topic=np.asarray(cross_count(bags.artists, topics, (bags.n_artists, n_topics)), np.float64),
        artist_switch=np.asarray(
            cross_count(token_artists, (~topical).view(np.uint8), (bags.n_artists, 2)), np.float64
        ),
    )
