"""Inference in a hidden Markov chain with START and END. Emissions are logs, stanzas by topics."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.arrays import Floats

_BEAM = 720  # every order of six stanzas


@dataclass(frozen=True)
class Chain:
    """Row i is where topic i leads. The last row is START and the last column END."""

    transitions: Floats

    @property
    def start(self) -> Floats:
        return self.transitions[-1, :-1]

    @property
    def step(self) -> Floats:
        return self.transitions[:-1, :-1]

    @property
    def end(self) -> Floats:
        return self.transitions[:-1, -1]

    def log_likelihood(self, emissions: Floats) -> float:
        """The log probability of one whole song: the paper's equation 3, by the forward algorithm."""
        beliefs, log_scale = self._forward(emissions)
        return log_scale + float(np.log(beliefs[-1] @ self.end))

    def draft_posteriors(self, emissions: Floats) -> Floats:
        """Each stanza's topic given all the others, in a song that may go on after them."""
        beliefs, _ = self._forward(emissions)
        likelihoods = _scaled(emissions)
        ahead = np.ones(len(self.end))
        for place in range(len(emissions) - 2, -1, -1):
            ahead = self.step @ (likelihoods[place + 1] * ahead)
            ahead /= ahead.sum()
            beliefs[place] *= ahead
        return np.asarray(beliefs / beliefs.sum(axis=1, keepdims=True))

    def viterbi(self, emissions: Floats) -> NDArray[np.int64]:
        """The likeliest topics of several songs of one length."""
        n_songs, length, _ = emissions.shape
        log_step = np.log(self.step)
        best = np.log(self.start) + emissions[:, 0]
        came_from = []
        for place in range(1, length):
            moves = best[:, :, None] + log_step
            came_from.append(moves.argmax(axis=1))
            best = moves.max(axis=1) + emissions[:, place]
        path = [(best + np.log(self.end)).argmax(axis=1)]
        for previous in reversed(came_from):
            path.append(previous[np.arange(n_songs), path[-1]])
        return np.stack(path[::-1], axis=1)

    def likeliest_order(self, emissions: Floats) -> NDArray[np.int64]:
        """The order with the highest likelihood: exact up to six stanzas, by beam search beyond."""
        length = len(emissions)
        likelihoods = _scaled(emissions)
        orders, used = np.empty((1, 0), np.int64), np.zeros((1, length), bool)
        expected = self.start[None]
        for _ in range(length):
            beam, stanza = np.nonzero(~used)
            if len(beam) > _BEAM:
                kept = np.argpartition(-(expected @ likelihoods.T)[beam, stanza], _BEAM)[:_BEAM]
                beam, stanza = beam[kept], stanza[kept]
            orders, used = np.column_stack([orders[beam], stanza]), used[beam]
            used[np.arange(len(beam)), stanza] = True
            forward = expected[beam] * likelihoods[stanza]
            forward /= forward.max()
            expected = forward @ self.step
        return np.asarray(orders[(forward @ self.end).argmax()])

    def _forward(self, emissions: Floats) -> tuple[Floats, float]:
        beliefs = _scaled(emissions)
        log_scale = float(emissions.max(axis=1).sum())
        expected = self.start
        for belief in beliefs:
            belief *= expected
            log_scale += float(np.log(belief.sum()))
            belief /= belief.sum()
            expected = belief @ self.step
        return beliefs, log_scale


def _scaled(emissions: Floats) -> Floats:
    return np.asarray(np.exp(emissions - emissions.max(axis=-1, keepdims=True)))
