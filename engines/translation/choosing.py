"""Chooses among the decoder's best translations of a clause, and says how far the choice can be trusted."""

from typing import NamedTuple

import numpy as np

from engines.translation.decoder import decode
from engines.translation.doubt import negation_changed
from engines.translation.model import Direction
from engines.translation.options import gather
from engines.translation.rescoring import log_probabilities, padded
from engines.translation.sentences import Doubles
from engines.translation.settings import OPTION_FEATURES, SEARCH_FEATURES, WEIGHTS
from engines.translation.source import Source
from engines.translation.writing import write_words

_BEAM_A_CANDIDATE = 6  # a narrower search has fewer translations worth a second look
_PATHS_A_CANDIDATE = 8  # many paths spell the same translation
_RESCORER_WEIGHT = 3.0  # of each direction's log probability, in the decoder's score
_NEGATION_COST = 25.0  # of gaining or losing one
# In nats a word. Below these, most translations are wrong: by the two rescorers together, and where there
# are none, by the phrase table both ways and the language model.
_DOUBTFUL_RESCORE = -2.4
_DOUBTFUL_PHRASES = -6.2


class Choice(NamedTuple):
    words: list[str]
    missed: list[int]  # the places of the source words that were left as they stood
    margin: float  # how far its score is above the doubtful, in nats a word


def best_translation(direction: Direction, source: Source, beam: int) -> Choice:
    options, vocabulary = gather(direction, source), direction.target.vocabulary
    lattice, wanted = decode(options, direction.target, beam), max(beam // _BEAM_A_CANDIDATE, 1)
    steps, offsets = lattice.best_paths(wanted * _PATHS_A_CANDIDATE if wanted > 1 else 1)
    paths = [phrases.tolist() for phrases in np.split(lattice.phrases[steps], offsets[1:-1])]
    spelt = {phrase: options.spell(phrase, vocabulary) for phrase in set().union(*paths)}
    distinct: dict[tuple[str, ...], int] = {}
    for number, path in enumerate(paths):
        distinct.setdefault(tuple(word for phrase in path for word in spelt[phrase]), number)
    candidates = list(distinct)[:wanted]
    features = lattice.path_features(options, steps, offsets)[[distinct[words] for words in candidates]]
    scores, margins = _judged(direction, source, candidates, features)
    langs = direction.source.lang, direction.target.lang
    original = write_words([word.surface for word in source.words], langs[0])
    near = np.flatnonzero(scores > scores.max() - _NEGATION_COST)
    ranked = near[np.argsort(-scores[near], kind="stable")].tolist()
    faithful = (
        n for n in ranked if not negation_changed(original, write_words(candidates[n], langs[1]), *langs)
    )
    best = next(faithful, ranked[0])
    extras = filter(None, map(options.extra, paths[distinct[candidates[best]]]))
    missed = [extra.begin for extra in extras if not extra.understood]
    return Choice(list(candidates[best]), missed, float(margins[best]))


def _judged(
    direction: Direction, source: Source, candidates: list[tuple[str, ...]], features: Doubles
) -> tuple[Doubles, Doubles]:
    """Each candidate's score and margin."""
    scores, lengths = features @ WEIGHTS, np.array([*map(len, candidates)])
    forward, backward = direction.way.rescorer, direction.way_back.rescorer
    if forward is None or backward is None:
        totals = dict(zip(SEARCH_FEATURES | OPTION_FEATURES, features.T, strict=True))
        fit = (totals["phrase_direct"] + totals["phrase_inverse"]) / lengths + totals["word_lm"] / (
            lengths + 1
        )
        return scores, fit - _DOUBTFUL_PHRASES
    sources = padded([source.ids] * len(candidates))
    targets = padded([[*map(direction.target.vocabulary.find, words)] for words in candidates])
    there, back = log_probabilities(forward, sources, targets), log_probabilities(backward, targets, sources)
    fit = there / (lengths + 1) + back / (len(source.ids) + 1)
    return scores + _RESCORER_WEIGHT * (there + back), fit - _DOUBTFUL_RESCORE
