"""Finds a sentence's best translation among its options."""

from dataclasses import dataclass

import numpy as np

from engines.text.tokens import offsets_of
from engines.translation.kernels import OPTION, WINNER, Problem, complete, score_alone, search, trace
from engines.translation.model import Side
from engines.translation.options import Options
from engines.translation.phrase_table import LONGEST_PHRASE
from engines.translation.sentences import END, Doubles, Longs
from engines.translation.settings import BEAM, CLASS_LM, POPS_PER_SLOT, SEARCH_FEATURES, WEIGHTS, WORD_LM


@dataclass(frozen=True)
class Lattice:
    """Every hypothesis that the search made; hypothesis 0 is the empty one."""

    rows: Longs
    scores: Doubles
    features: Doubles  # the search's features of each hypothesis's last step
    phrases: Longs  # the phrase that each one added
    best: int
    length: int  # of the source

    def best_paths(self, most: int) -> tuple[Longs, Longs]:
        """The hypotheses along the best path and its closest rivals, end to end, and each path's offset."""
        totals, following = np.full(len(self.rows), -np.inf), np.zeros(len(self.rows), np.int64)
        complete(self.rows, self.scores, self.best, totals, following)
        losers = np.flatnonzero((self.rows[:, WINNER] != np.arange(len(totals))) & np.isfinite(totals))
        through = np.append(self.best, losers[np.argsort(-totals[losers], kind="stable")[: most - 1]])
        steps, counts = np.empty(len(through) * self.length, np.int64), np.empty_like(through)
        trace(self.rows, following, through, steps, counts)
        return steps[: counts.sum()], offsets_of(counts)

    def path_features(self, options: Options, steps: Longs, offsets: Longs) -> Doubles:
        """[path, feature], in the order of the weights."""
        by_step = np.hstack((self.features[steps], options.features[self.phrases[steps]]))
        return np.add.reduceat(by_step, offsets[:-1])


def decode(options: Options, target: Side, beam: int = BEAM) -> Lattice:
    problem, ranked = _pose(options, target)
    length = len(options.regrets)
    room = length * beam * POPS_PER_SLOT + 1
    stacks, rows = np.zeros((length + 1, beam), np.int64), np.zeros((room, WINNER + 1), np.int64)
    scores, features = np.zeros(room), np.zeros((room, len(SEARCH_FEATURES)))
    lms = target.word_lm.trie, target.class_lm.trie
    made = search(problem, *lms, WEIGHTS, stacks, rows, scores, features)
    phrases = ranked.take(rows[:made, OPTION], mode="clip")
    return Lattice(rows[:made], scores[:made], features[:made], phrases, int(stacks[length, 0]), length)


def _pose(options: Options, target: Side) -> tuple[Problem, Longs]:
    """The search's view of the options, and the phrase that each of its options stands for."""
    phrases, length = options.phrases, len(options.regrets)
    text = np.append(phrases.words, np.int32(END))
    words = np.stack((text, target.classes[text]))
    scores = options.features @ WEIGHTS[len(SEARCH_FEATURES) :]
    alone = np.empty((2, len(scores)))
    for layer, lm in enumerate((target.word_lm, target.class_lm)):
        score_alone(lm.trie, words[layer], options.offsets, alone[layer])
    alone += target.opening_gains[:, text[options.offsets[:-1]]]
    estimates = scores + WEIGHTS[[WORD_LM, CLASS_LM]] @ alone
    spans = phrases.begins * LONGEST_PHRASE + phrases.sizes - 1
    ranked = np.lexsort((-estimates, spans))
    bounds = offsets_of(np.bincount(spans, minlength=length * LONGEST_PHRASE))
    places = phrases.begins + np.vstack((np.zeros_like(phrases.sizes), phrases.sizes, phrases.ends.T))
    table = np.vstack((places, options.offsets[:-1], options.offsets[1:])).T[ranked]
    markers = [[-1, 0, -1, -1, 0, 0], [length, length + 1, length, length, len(text) - 1, len(text)]]
    problem = Problem(
        np.ascontiguousarray(np.vstack((table, markers))),
        words,
        scores[ranked],
        estimates[ranked],
        np.vstack((phrases.orientations[ranked], np.zeros((2, 6), np.float32))),
        np.column_stack((bounds[:-1], bounds[1:])).reshape(length, LONGEST_PHRASE, 2),
        options.regrets,
        options.jumps,
    )
    return problem, ranked
