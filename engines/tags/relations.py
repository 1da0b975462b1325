"""Which tags repeat one another, and which narrow the catalogue together."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer

from engines.tags.selection import HANDFUL, Relations

# Cosines up to the first are chance company; from the second, the tags are one tag.
UNRELATED, SAME = 0.45, 0.85
_MOST_OVERLAP = 0.99  # repeats still keep their order once nothing else is left


def relate(labels: csr_array, name_words: Sequence[set[str]]) -> Relations:
    together = (labels.T @ labels).tocsr()
    scale = together.diagonal() ** -0.5
    overlap = csr_array(together * scale * scale[:, None])
    if any(name_words):
        names = csr_array(TfidfVectorizer(analyzer=sorted).fit_transform(name_words))
        overlap = overlap.maximum(names @ names.T)
    overlap.data = np.clip((overlap.data - UNRELATED) / (SAME - UNRELATED), 0, _MOST_OVERLAP)
    overlap.eliminate_zeros()
    together.data *= together.data <= HANDFUL
    together.eliminate_zeros()
    return Relations(overlap.astype(np.float32), together)
