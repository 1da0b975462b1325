"""What a description asks of one index: concepts in its words, a direction among its vectors, and tones."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from engines.search import settings
from engines.search.description import Clause, Description
from engines.search.model import Floats, Index, Meaning, Weighted
from engines.search.needs import Need, Tone, lemmas, needs
from engines.search.paraphrases import nearest_need
from engines.text.legible import familiar, translations
from engines.themes import CLEAR, THEMES, Theme, centralities, find_theme, score_themes, theme_named
from engines.vectors import idf, top_k, unit

_HALF_CENTRAL_RANK = 6  # of a word in a need's group


class Concept(NamedTuple):
    """One thing that a work should have."""

    words: Weighted  # those that show it, each with a likeness of at most 1
    weight: float
    asked_as: str = ""  # the member's word for it


class Wish(NamedTuple):
    concepts: list[Concept]
    needs: tuple[Need, ...]
    themes: dict[Theme, float]  # of the lexicon; at most 1 in all
    direction: Floats | None  # among the word vectors
    detail: float  # from 0 for a few words to 1 for as many as a plot takes

    @property
    def wanted(self) -> list[Tone]:
        return list(dict.fromkeys(tone for need in self.needs for tone in need.wants))

    @property
    def moods(self) -> list[Tone]:
        return [tone for need in self.needs if need.is_mood for tone in need.wants]

    @property
    def avoided(self) -> list[Tone]:
        tones = dict.fromkeys(tone for need in self.needs for tone in need.avoids)
        return [tone for tone in tones if tone not in self.wanted]


def wish_of(index: Index, description: Description) -> Wish:
    meaning = index.meaning
    vectors = description.vectors if meaning else None
    found: dict[Need, None] = {}
    words: dict[str, float] = {}
    plain = []  # the places of the clauses that mean just what they say
    for place, clause in enumerate(description.clauses):
        named = list(clause.needs)
        if meaning and vectors is not None and not description.is_literal:
            named += _meant_needs(meaning, clause, vectors[place])
        found |= dict.fromkeys(named)
        if not all(need.is_mood for need in named):
            # "My sister's wedding by the sea" wants no poem on a sister, but would like the sea.
            things = (word for word in clause.words if word in clause.nouns and _is_thing(word))
            words |= dict.fromkeys(things, settings.BESIDE_A_NEED)
        elif clause.words:
            words |= {word: 1.0 if word in clause.nouns else settings.NOT_A_NOUN for word in clause.words}
            plain.append(place)

    # Each need, and the plain clauses together, have an equal share.
    themes: defaultdict[Theme, float] = defaultdict(float)
    parts = [
        _themes(index, description, plain),
        *({need.theme: settings.NEED_THEME} for need in found if need.theme),
    ]
    for shares in parts:
        for theme, share in shares.items():
            themes[theme] += share / sum(map(bool, parts))
    concepts = word_concepts(index, description, words, settings.WIDENING)
    concepts += [concept for need in found for concept in _need_concepts(index, need)]
    longest = max((len(description.clauses[place].words) for place in plain), default=0)
    detail = float(np.interp(longest, [settings.BROAD_WORDS, settings.SPECIFIC_WORDS], [0, 1]))
    if meaning is None or vectors is None:
        return Wish(concepts, tuple(found), themes, None, detail)
    vector = vectors[plain].sum(axis=0)
    for theme, share in themes.items():  # they say in full what it only names
        pull = settings.THEME_PULL * (settings.SCENERY_PULL if theme.kind == "scenery" else 1)
        vector += pull * (1 - detail) * share * meaning.themes[THEMES.index(theme)]
    direction = meaning.place(unit(vector)) * max(len(plain) ** 0.5, settings.NEED_THEME_PULL * bool(themes))
    for need in found:
        direction += (settings.MOOD_PULL if need.is_mood else 1) * meaning.needs[needs().index(need)]
    return Wish(concepts, tuple(found), themes, unit(direction).astype(np.float32), detail)


def word_concepts(
    index: Index, description: Description, weights: dict[str, float], widening: float
) -> list[Concept]:
    """Each word with its translations, its nearest words and those of the theme that it names."""
    exact = [index.weighted(dict.fromkeys((word, *translations(word)), 1.0)) for word in weights]
    near = _neighbours(index.meaning, description, list(weights), exact) if index.meaning else exact
    concepts = []
    for (word, weight), synonyms in zip(weights.items(), near, strict=True):
        weight *= _rarity(index, synonyms)
        if theme := _named_by(word):
            synonyms = Weighted.joined([synonyms, theme_words(index, {theme: widening})])
        concepts.append(Concept(synonyms, weight, word))
    return concepts


def theme_words(index: Index, shares: dict[Theme, float]) -> Weighted:
    weights: defaultdict[str, float] = defaultdict(float)
    for theme, share in shares.items():
        for word, centrality in centralities(theme, index.lang).items():
            weights[word] += share * centrality
    return index.weighted(weights)


def _nearest_words(cosines: Floats) -> Weighted:
    related = np.flatnonzero(cosines > settings.UNRELATED_COSINE)
    words = related[top_k(cosines[related], settings.NEIGHBOURS)]
    likeness = (cosines[words] - settings.UNRELATED_COSINE) / (1 - settings.UNRELATED_COSINE)
    return Weighted(words, likeness**settings.SHARPNESS)


def _meant_needs(meaning: Meaning, clause: Clause, vector: Floats) -> list[Need]:
    """A word or two say little, and a clause that names one need seldom has another."""
    need, lead = nearest_need(meaning.paraphrases, vector)
    is_doubtful = len(clause.words) < 2 or clause.needs
    return (
        [need]
        if clause.words and lead >= (settings.SURE_NEED if is_doubtful else settings.LIKELY_NEED)
        else []
    )


def _need_concepts(index: Index, need: Need) -> list[Concept]:
    concepts = []
    for place, group in enumerate(need.words):
        ranked = enumerate(lemmas(group, index.lang))
        words = index.weighted({word: 1 / (1 + rank / _HALF_CENTRAL_RANK) for rank, word in ranked})
        concepts.append(Concept(words, settings.LATER_GROUP if place else 1.0))
    return concepts


def _themes(index: Index, description: Description, places: list[int]) -> dict[Theme, float]:
    """What these clauses are about."""
    if not places:
        return {}
    meaning, clauses = index.meaning, [description.clauses[place] for place in places]
    words = [word for clause in clauses for word in clause.words]
    if meaning and description.vectors is not None:
        scores = score_themes(
            words, description.lang, unit(description.vectors[places].sum(0)), meaning.themes
        )
    else:  # the encoder would have added to the scores
        scores = score_themes(words, description.lang) + settings.THEME_UNAIDED * CLEAR
    for named in filter(None, map(theme_named, {*words, *(clause.sentence for clause in clauses)})):
        scores[THEMES.index(named[0])] += settings.THEME_NAMED * CLEAR / len(words) ** 0.5
    best = top_k(scores, settings.MOST_THEMES)
    shares = np.exp((scores[best] - scores[best[0]]) / settings.THEME_TEMPERATURE)
    shares *= np.interp(scores[best[0]], [CLEAR, 2 * CLEAR], [0, 1]) / shares.sum()
    return {THEMES[theme]: share for theme, share in zip(best, shares.tolist(), strict=True) if share}


def _neighbours(
    meaning: Meaning, description: Description, words: list[str], exact: list[Weighted]
) -> list[Weighted]:
    """Only words that the index has no vector for are encoded."""
    vectors = np.zeros((len(words), meaning.words.shape[1]), np.float32)
    unknown = []
    for place, same in enumerate(exact):
        if len(same.words) and same.words[0] < len(meaning.words):
            vectors[place] = meaning.words[same.words[0]]
        else:
            unknown.append(place)
    if unknown and description.encode:
        vectors[unknown] = meaning.place(description.encode([familiar(words[place]) for place in unknown]))
    near = []
    for same, cosines in zip(exact, (meaning.words @ vectors.T).T, strict=True):
        cosines[same.words[same.words < len(cosines)]] = 0
        near.append(Weighted.joined([same, _nearest_words(cosines)]))
    return near


def _rarity(index: Index, synonyms: Weighted) -> float:
    """About 1 for a word that one work in twenty has."""
    likeness = synonyms.weights / synonyms.weights.max(initial=1e-6)
    lacking = np.prod(1 - likeness * index.postings.frequencies(synonyms.words) / len(index))
    rarity = float(idf(len(index) * (1 - lacking), len(index)))
    return float((rarity / settings.USUAL_IDF) ** settings.RARITY_POWER)


def _is_thing(word: str) -> bool:
    theme = find_theme(word)
    return theme is not None and theme.kind == "scenery"


def _named_by(word: str) -> Theme | None:
    """A thing names no theme: an elephant is not any animal."""
    theme = find_theme(word)
    is_member = theme and any(word in words[settings.CENTRAL_WORDS :] for words in theme.words.values())
    return None if is_member else theme
