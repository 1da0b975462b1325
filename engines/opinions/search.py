"""One query, searched in every language (Sadamitsu et al., section 4.1)."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.opinions.index import Pattern, Rows
from engines.opinions.model import OpinionModel, Reviews
from engines.text.analyser import analyse
from engines.text.tokens import Pos, Token

# A term, its language and another: its translations, best first, and none where it has none.
Dictionary = Callable[[str, str, str], list[str]]

# "the rice cooker" asks about rice cookers, but "The Doors" is a name.
_ARTICLE = re.compile(r"^(?:[Tt]he|[Aa]n?|my|this) (?=[a-z])|^the (?=[A-Z])")


@dataclass(frozen=True)
class Hits:
    tried: list[str]  # the query as typed, its translations, or both
    patterns: dict[str, Pattern]  # those that matched a review
    rows: Rows

    @property
    def adjacent(self) -> bool:
        return all(pattern.adjacent for pattern in self.patterns.values())


def search(
    model: OpinionModel,
    query: str,
    source: str,
    dictionary: Dictionary,
    alive: Mapping[str, NDArray[np.bool_]],
) -> dict[str, Hits]:
    """The query as a phrase or, where no language has that, as words anywhere in a review."""
    bare = _ARTICLE.sub("", query)
    if source == "en" and any(map(_carries_meaning, analyse(bare, source))):
        query = bare
    wordings = {lang: _wordings(query, source, lang, dictionary) for lang in model.languages}
    for adjacent in (True, False):
        found = {
            lang: _hits(reviews, wordings[lang], lang, adjacent, alive[lang])
            for lang, reviews in model.languages.items()
        }
        if any(hits.patterns for hits in found.values()):
            break
    return found


def matching(reviews: Reviews, patterns: Iterable[Pattern], alive: NDArray[np.bool_]) -> Rows:
    matched = np.zeros(len(alive), bool)
    for pattern in patterns:
        matched[reviews.index.find(pattern)] = True
    return np.flatnonzero(matched & alive)


def _wordings(query: str, source: str, target: str, dictionary: Dictionary) -> list[str]:
    if source == target:
        return [query]
    # A translation that is all particles or articles would match nearly every review.
    translations = [
        term
        for term in dictionary(query, source, target)
        if any(map(_carries_meaning, analyse(term, target)))
    ]
    # Names are spelt alike everywhere, but the English "war" is not the German one.
    meanings = [term.lower() for term in dictionary(query, target, source)]
    false_friend = translations and meanings and query.lower() not in meanings
    wordings = translations if false_friend or (translations and source == "ja") else [query, *translations]
    return list({wording.lower(): wording for wording in wordings}.values())


def _hits(reviews: Reviews, wordings: list[str], lang: str, adjacent: bool, alive: NDArray[np.bool_]) -> Hits:
    patterns = {}
    for wording in wordings:
        tokens = [token for token in analyse(wording, lang) if adjacent or _carries_meaning(token)]
        pattern = reviews.index.pattern(tokens, adjacent)
        # One word left over from a phrase is another query: C is not C++.
        if (adjacent or len(tokens) > 1) and len(matching(reviews, [pattern], alive)):
            patterns[wording] = pattern
    return Hits(wordings, patterns, matching(reviews, patterns.values(), alive))


def _carries_meaning(token: Token) -> bool:
    return token.pos not in (Pos.FUNCTION, Pos.PRONOUN, Pos.SYMBOL, Pos.BREAK)
