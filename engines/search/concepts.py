"""The words of an index that stand for a member's word, a need or a theme."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engines.search import settings
from engines.search.model import Encode, Floats, Index, Numbers, Weighted
from engines.search.needs import Need, lemmas
from engines.text.legible import familiar, translations
from engines.themes import Theme, centralities, find_theme, theme_named
from engines.vectors import idf, top_k

_HALF_CENTRAL_RANK = 6  # a group's seventh word counts half as much as its first
_NAMING_WORDS = 2  # a theme's first words name it too
_UNRELATED_COSINE = 0.2
_SHORTEST_SLIP, _COMMONEST = 5, 8_000  # letters, and words


class Concept(NamedTuple):
    """One thing that a work should have."""

    words: Weighted  # those that show it, each with a likeness of at most 1
    weight: float
    source: str | Need | None = None  # the member's word or need
    is_vital: bool = False  # a poem on a dog is no poem on a dog's death

    @property
    def likeness(self) -> float:
        """Of its best word; next to none where the index has no word for it."""
        return float(self.words.weights.max(initial=1e-6))


def word_concepts(index: Index, weights: dict[str, float], encode: Encode | None) -> list[Concept]:
    """Each word with its translations, its nearest words and those of the theme that it names."""
    concepts = []
    for word, (same, near) in zip(weights, synonyms(index, list(weights), encode), strict=True):
        words = Weighted.joined([same, near.times(settings.BESIDE_ITSELF if len(same.words) else 1)])
        related = theme_words(index, {theme: settings.WIDENING} if (theme := theme_named_by(word)) else {})
        concepts.append(
            Concept(Weighted.joined([words, related]), weights[word] * _rarity(index, words), word)
        )
    return concepts


def synonyms(index: Index, words: Sequence[str], encode: Encode | None) -> list[tuple[Weighted, Weighted]]:
    """For each word, its own forms and translations in the index, and its nearest other words."""
    exact = [index.weighted(dict.fromkeys((_respelt(index, w), *translations(w)), 1.0)) for w in words]
    if (meaning := index.meaning) is None:
        return [(same, Weighted.joined([])) for same in exact]
    known = [same.words[same.words < len(meaning.words)] for same in exact]
    vectors = np.zeros((len(words), meaning.words.shape[1]), np.float32)
    for place, numbers in enumerate(known):
        vectors[place] = meaning.words[numbers[:1]].sum(axis=0)
    if encode and (unknown := [place for place, numbers in enumerate(known) if not len(numbers)]):
        vectors[unknown] = meaning.place(encode([familiar(words[place]) for place in unknown]))
    return list(zip(exact, map(_nearest, (meaning.words @ vectors.T).T, known), strict=True))


def need_concepts(index: Index, need: Need) -> list[Concept]:
    """One for each group of its words. Those of its theme join the first."""
    if need.is_mood:
        return []
    groups = [
        index.weighted({word: 1 / (1 + rank / _HALF_CENTRAL_RANK) for rank, word in enumerate(group)})
        for group in (lemmas(words, index.lang) for words in need.words)
    ]
    if need.theme:
        groups[0] = Weighted.joined([groups[0], theme_words(index, {need.theme: settings.NEED_WIDENING})])
    others = [Concept(words, settings.LATER_GROUP, need, need.every_group) for words in groups[1:]]
    return [Concept(groups[0], 1.0, need, is_vital=bool(others)), *others]


def theme_words(index: Index, shares: dict[Theme, float]) -> Weighted:
    weights: defaultdict[str, float] = defaultdict(float)
    for theme, share in shares.items():
        for word, centrality in centralities(theme, index.lang).items():
            weights[word] += share * centrality
    return index.weighted(weights)


def theme_named_by(word: str) -> Theme | None:
    """A thing names no theme: an elephant is not any animal."""
    theme = find_theme(word)
    if theme is None or (theme.kind != "scenery" and theme_named(word)):
        return theme
    return None if any(word in words[_NAMING_WORDS:] for words in theme.words.values()) else theme


def _respelt(index: Index, word: str) -> str:
    """A common word of the index, for what is no English word but only one slip away from it."""
    if word in index.vocabulary.numbers or not word.isascii() or len(word) < _SHORTEST_SLIP:
        return word
    import simplemma
    from rapidfuzz import distance, process

    common = [] if simplemma.is_known(word, "en") else index.vocabulary.words[:_COMMONEST]
    return (process.extractOne(word, common, scorer=distance.OSA.distance, score_cutoff=1) or [word])[0]


def _nearest(cosines: Floats, itself: Numbers) -> Weighted:
    cosines[itself] = 0
    related = np.flatnonzero(cosines > _UNRELATED_COSINE)
    words = related[top_k(cosines[related], settings.NEIGHBOURS)]
    likeness = (cosines[words] - _UNRELATED_COSINE) / (1 - _UNRELATED_COSINE)
    return Weighted(words, likeness**settings.SHARPNESS)


def _rarity(index: Index, words: Weighted) -> float:
    """About 1 for a thing that one work in twenty has."""
    lacking = np.prod(1 - words.relative().weights * index.postings.frequencies(words.words) / len(index))
    return float((idf(len(index) * (1 - lacking), len(index)) / settings.USUAL_IDF) ** settings.RARITY_POWER)
