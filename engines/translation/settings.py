"""How widely the decoder searches, and the features of its model with their weights."""

import numpy as np

BEAM = 80  # hypotheses that a stack keeps
NARROWEST_BEAM = 4
POPS_PER_SLOT = 8  # hypotheses scored in full for each one that is kept
# Words times beam, over a text and its route. Time follows that product, so a long text gets a narrow beam.
SEARCH_BUDGET = 8000

# Features that depend on what was said before, so that the search works them out.
SEARCH_FEATURES = {
    "word_lm": 2.2,
    "class_lm": 1.1,
    "distortion": 0.1,
    "order": 0.9,
    "jump": 1.3,
    "previous_monotone": 0.9,
    "previous_swap": 0.5,
    "previous_discontinuous": 0.7,
    "next_monotone": 0.9,
    "next_swap": 0.3,
    "next_discontinuous": 0.8,
}
OPTION_FEATURES = {
    "phrase_direct": 1.7,
    "phrase_inverse": 1.7,
    "lexical_direct": 0.2,
    "lexical_inverse": 0.7,
    "content_dropped": -2.2,
    "content_added": -1.2,
    "negation_changed": -40.0,
    "words": 4.6,
}
WORD_LM, CLASS_LM, DISTORTION, ORDER, JUMP, ORIENTATION = range(6)
# One set serves every direction: beside the rescorer, tuning each gains nothing.
WEIGHTS = np.array([*SEARCH_FEATURES.values(), *OPTION_FEATURES.values()])
