"""Sets the weights to raise expected BLEU over the best translations of held-out pairs (Smith and Eisner)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.optimize import minimize

from engines.text.tokens import offsets_of
from engines.translation.decoder import Lattice, decode
from engines.translation.model import Side
from engines.translation.options import Options
from engines.translation.sentences import Doubles, Ints, Longs, ranges
from engines.translation.settings import DISTORTION

ROUNDS = 3
TUNING_BEAM = 20
PATHS = 200
ORDERS = 4
PULL = 0.002  # towards the starting weights


class Candidates(NamedTuple):
    features: Doubles
    statistics: Doubles  # n-grams matched for each order, then n-grams in all


def tune(sentences: Sequence[Options], references: Sequence[Ints], target: Side, start: Doubles) -> Doubles:
    weights = start
    # Equation 10 is a penalty. A reward for jumping, harmless in short sentences, would scramble long ones.
    bounds = [(0 if feature == DISTORTION else None, None) for feature in range(len(start))]
    pools: list[dict[bytes, tuple[Doubles, Doubles]]] = [{} for _ in sentences]
    for _ in range(ROUNDS):
        for options, reference, pool in zip(sentences, references, pools, strict=True):
            pool.update(_candidates(options, decode(options, target, weights, TUNING_BEAM), reference))
        found = Candidates(
            *map(np.array, zip(*(row for pool in pools for row in pool.values()), strict=True))
        )
        offsets = offsets_of([len(pool) for pool in pools])
        arguments = found, offsets, sum(map(len, references)), start
        fitted = minimize(
            risk, weights, arguments, "L-BFGS-B", jac=True, bounds=bounds, options={"maxiter": 30}
        )
        weights = fitted.x
    return weights


def risk(
    weights: Doubles, found: Candidates, offsets: Longs, reference_length: int, start: Doubles
) -> tuple[float, Doubles]:
    """Minus the log BLEU of the expected counts, and its slope."""
    starts, sizes = offsets[:-1], np.diff(offsets)
    scores = found.features @ weights
    shares = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
    shares /= np.repeat(np.add.reduceat(shares, starts), sizes)
    totals = shares @ found.statistics + 1e-3
    signs = np.repeat([1 / ORDERS, -1 / ORDERS], ORDERS)
    # The brevity penalty, with its corner rounded off.
    shortfall = 100 * (reference_length / totals[ORDERS] - 1)
    log_bleu = signs @ np.log(totals) - np.logaddexp(0, shortfall) / 100
    slopes = signs / totals
    slopes[ORDERS] += reference_length / totals[ORDERS] ** 2 * np.exp(-np.logaddexp(0, -shortfall))
    gains = found.statistics @ slopes
    gains -= np.repeat(np.add.reduceat(shares * gains, starts), sizes)
    drift = weights - start
    return PULL * drift @ drift - log_bleu, 2 * PULL * drift - (shares * gains) @ found.features


def _candidates(options: Options, lattice: Lattice, reference: Ints) -> dict[bytes, tuple[Doubles, Doubles]]:
    """The best derivation of each different translation among the lattice's best paths."""
    steps, starts = lattice.best_paths(PATHS)
    phrases = lattice.phrases[steps]
    features = lattice.path_features(options, steps, starts)
    lengths = options.phrases.lengths[phrases]
    words, bounds = (
        options.phrases.words[ranges(options.offsets[phrases], lengths)],
        offsets_of(lengths)[starts],
    )
    statistics = np.zeros((len(starts) - 1, 2 * ORDERS))
    count_matches(words, bounds, reference, statistics)
    text, edges = words.tobytes(), (bounds * words.itemsize).tolist()
    best = {text[edges[path] : edges[path + 1]]: path for path in reversed(range(len(statistics)))}
    paths = list(best.values())
    return dict(zip(best, zip(features[paths], statistics[paths], strict=True), strict=True))


@njit(cache=True, nogil=True)
def count_matches(words: Ints, bounds: Longs, reference: Ints, statistics: Doubles) -> None:
    """BLEU's clipped n-gram counts for each of several translations of one sentence."""
    used_by = np.zeros((ORDERS, len(reference)))
    for path in range(len(statistics)):
        for start in range(bounds[path], bounds[path + 1]):
            longest = min(ORDERS, bounds[path + 1] - start)
            matched = 0  # a bit for each order
            for place in range(len(reference)):
                for n in range(min(longest, len(reference) - place)):
                    if words[start + n] != reference[place + n]:
                        break
                    if used_by[n, place] != path + 1 and not matched >> n & 1:
                        used_by[n, place] = path + 1
                        matched |= 1 << n
            for n in range(longest):
                statistics[path, n] += matched >> n & 1
                statistics[path, ORDERS + n] += 1
