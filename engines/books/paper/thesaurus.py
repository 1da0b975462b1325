"""Nouns as shares of semantic classes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from engines.books.sparse import Sparse, count_lists
from engines.text.tokens import Pos, Token
from engines.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class Thesaurus:
    nouns: Vocabulary
    shares: Sparse  # noun by class

    def noun_of(self, token: Token) -> str | None:
        words = (token.lemma, token.base) if token.pos in (Pos.NOUN, Pos.PROPER) else ()
        return next((word for word in words if word in self.nouns.numbers), None)


def build_thesaurus(senses: Iterable[tuple[str, str]], parents: Mapping[str, str]) -> Thesaurus:
    """A noun of n classes counts 1/n in each of them, and in every class above each."""
    classes_of = defaultdict(list)
    for word, semantic_class in senses:
        classes_of[word].append(semantic_class)
    nouns = sorted(classes_of)
    direct, counts = count_lists([classes_of[noun] for noun in nouns])
    _, above = count_lists([_lineage(name, parents) for name in direct.words])
    shares = (counts / counts.sum(axis=1)[:, None]) @ above
    return Thesaurus(Vocabulary(nouns), Sparse.of(shares.tocsr()))


def _lineage(name: str, parents: Mapping[str, str]) -> list[str]:
    lineage = []
    while name and name not in lineage:  # an imported hierarchy may loop
        lineage.append(name)
        name = parents.get(name, "")
    return lineage
