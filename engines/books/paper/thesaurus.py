"""Nouns as shares of semantic classes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from engines.books.terms import Shares, tabulate
from engines.text.tokens import Pos, Token
from engines.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class Thesaurus:
    nouns: Vocabulary
    classes: Vocabulary
    shares: csr_array  # noun by class

    def noun_of(self, token: Token) -> Shares:
        if token.pos not in (Pos.NOUN, Pos.PROPER):
            return ()
        return [(word, 1.0) for word in (token.lemma, token.base) if word in self.nouns.numbers][:1]


def build_thesaurus(senses: Iterable[tuple[str, str]], parents: Mapping[str, str]) -> Thesaurus:
    """A noun of n classes counts 1/n in each of them, and in every class above each."""
    classes_of = defaultdict(list)
    for word, semantic_class in senses:
        classes_of[word].append(semantic_class)
    nouns = sorted(classes_of)
    direct, shares = tabulate(
        [[(name, 1 / len(classes_of[noun])) for name in classes_of[noun]] for noun in nouns]
    )
    classes, above = tabulate([[(name, 1.0) for name in _lineage(first, parents)] for first in direct.words])
    return Thesaurus(Vocabulary(nouns), classes, csr_array(shares @ above, dtype=np.float32))


def _lineage(name: str, parents: Mapping[str, str]) -> list[str]:
    lineage = []
    while name and name not in lineage:  # an imported hierarchy may loop
        lineage.append(name)
        name = parents.get(name, "")
    return lineage
