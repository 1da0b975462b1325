"""The features of the log-linear model, and the weights that tuning starts from."""

import numpy as np

from engines.translation.sentences import Doubles

# Those that depend on what was said before, so that the search works them out.
SEARCH_FEATURES = {
    "word_lm": 0.6,
    "class_lm": 0.3,
    "distortion": 0.05,
    "order": 0.15,
    "jump": 0.4,
    "previous_monotone": 0.2,
    "previous_swap": 0.2,
    "previous_discontinuous": 0.2,
    "next_monotone": 0.2,
    "next_swap": 0.2,
    "next_discontinuous": 0.2,
}
OPTION_FEATURES = {
    "phrase_direct": 0.4,
    "phrase_inverse": 0.4,
    "lexical_direct": 0.2,
    "lexical_inverse": 0.2,
    "seen_once": -0.2,
    "content_dropped": -0.8,
    "content_added": -0.5,
    "unlinked_source": 0.0,
    "unlinked_target": 0.0,
    "words": 1.8,
    "phrases": 0.0,
    "rarity": 0.0,
    "inner_order": 0.15,
    "inner_jump": 0.4,
}
WORD_LM, CLASS_LM, DISTORTION, ORDER, JUMP, ORIENTATION = range(6)


def default_weights() -> Doubles:
    return np.array([*SEARCH_FEATURES.values(), *OPTION_FEATURES.values()])
