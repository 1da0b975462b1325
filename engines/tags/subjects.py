"""Which themes of the lexicon a text dwells on more than the catalogue's novels do."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from engines.tags.settings import SUBJECT_SPREADS, SUBJECT_WORDS, SUBJECTS
from engines.tags.words import Bag, Floats, Terms
from engines.themes import THEMES, Theme, centralities
from engines.vectors import top_k

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Subjects:
    words: csr_array  # words by THEMES: how central each is
    usual: Floats
    spread: Floats

    def of(self, bag: Bag) -> list[Theme]:
        words = self.words[bag.words]
        excess = (bag.weights @ words - self.usual) / self.spread
        excess[words.sum(axis=0) < SUBJECT_WORDS] = 0
        return [THEMES[theme] for theme in top_k(excess, SUBJECTS) if excess[theme] >= SUBJECT_SPREADS]


def fit_subjects(terms: Terms, texts: csr_array, lang: str) -> Subjects:
    from scipy import sparse

    numbers = terms.vocabulary.numbers
    links = sparse.dok_array((len(numbers), len(THEMES)), dtype=np.float32)
    for number, theme in enumerate(THEMES):
        for word, centrality in centralities(theme, lang).items():
            if word in numbers and terms.reasons[numbers[word]]:
                links[numbers[word], number] = centrality
    words = links.tocsr()
    scores = (texts @ words).toarray()
    # A theme that hardly any novel touches must not stand out by one word.
    spread = scores.std(axis=0)
    return Subjects(words, scores.mean(axis=0), spread + spread.mean() / 2 + np.finfo(np.float32).eps)
