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

_FAINT = 0.05  # of a theme's share
_HALF_CENTRAL_RANK = 6  # of a word in a need's group


class Concept(NamedTuple):
    """One thing that a work should have."""

    words: Weighted  # those that show it, each with a likeness of at most 1
    weight: float
    asked_as: str = ""  # the member's word for it


class Wish(NamedTuple):
    concepts: list[Concept]
    needs: tuple[Need, ...]
    theme: Theme | None  # the one of the lexicon that it clearly has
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
    """Each clause states a need, or else means just what it says."""
    found: dict[Need, None] = {}
    words: dict[str, float] = {}
    plain = np.zeros(len(description.clauses), np.float32)  # the weight of each clause that states none
    for place, clause in enumerate(description.clauses):
        stated = [*clause.needs, *_meant_needs(index, description, place)]
        found |= dict.fromkeys(stated)
        if not all(need.is_mood for need in stated):
            words |= dict.fromkeys(_beside_a_need(clause), settings.BESIDE_A_NEED)
        elif clause.words:
            is_backstory = clause.is_personal and not all(one.is_personal for one in description.clauses)
            plain[place] = settings.BACKSTORY if is_backstory else 1
            for word in clause.words:
                words[word] = float(plain[place]) * (1 if word in clause.nouns else settings.NOT_A_NOUN)

    main = np.flatnonzero(plain == 1).tolist()
    themes = _themes(index, description, main)
    concepts = word_concepts(index, description, words, settings.WIDENING)
    concepts += [concept for need in found for concept in _need_concepts(index, need)]
    longest = max((len(description.clauses[place].words) for place in main), default=0)
    detail = float(np.interp(longest, [settings.BROAD_WORDS, settings.SPECIFIC_WORDS], [0, 1]))
    named = set(map(_named_by, words))
    if implied := {theme: share for theme, share in themes.items() if theme not in named and share > _FAINT}:
        weight = settings.IMPLIED * sum(implied.values()) * (1 - detail) * len(words)
        concepts.append(Concept(_relative(theme_words(index, implied)), weight))
    direction = None
    if (meaning := index.meaning) and description.encode:
        vector = np.zeros_like(meaning.centre)
        if plain.any() and description.vectors is not None:  # a need alone takes no encoding
            vector += plain @ description.vectors
        for theme, share in themes.items():  # they say in full what it only names
            vector += settings.THEME_PULL * (1 - detail) * share * meaning.themes[THEMES.index(theme)]
        pulls = [
            (settings.MOOD_PULL if need.is_mood else 1) * meaning.needs[needs().index(need)] for need in found
        ]
        direction = unit(sum(pulls, meaning.place(unit(vector)) * plain.sum() ** 0.5)).astype(np.float32)
    clear = [theme for theme, share in themes.items() if share >= settings.CLEAR_SHARE]
    theme = next(filter(None, [*(need.theme for need in found), *clear]), None)
    return Wish(concepts, tuple(found), theme, direction, detail)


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


def _relative(words: Weighted) -> Weighted:
    return words.times(1 / words.weights.max(initial=1e-6))


def _meant_needs(index: Index, description: Description, place: int) -> list[Need]:
    """Beside a need that the clause names, another can only be a kind of it: a mother's funeral."""
    clause = description.clauses[place]
    if description.is_literal or not clause.words or index.meaning is None or description.vectors is None:
        return []
    need, lead = nearest_need(index.meaning.paraphrases, description.vectors[place])
    agrees = all(named.is_mood or named.theme is need.theme for named in clause.needs)
    least = settings.LIKELY_NEED if clause.tells and len(clause.words) > 1 else settings.SURE_NEED
    return [need] if agrees and lead >= least else []


def _beside_a_need(clause: Clause) -> list[str]:
    """For my sister's wedding by the sea, only the sea; for a tale of quarrelling frogs, every noun."""
    nouns = [word for word in clause.words if word in clause.nouns]
    things = list(filter(_is_thing, nouns))
    return nouns if things and not clause.is_personal else things


def _need_concepts(index: Index, need: Need) -> list[Concept]:
    """One for each group of its words. Those of its theme join the first."""
    groups = [
        index.weighted(
            {word: 1 / (1 + rank / _HALF_CENTRAL_RANK) for rank, word in enumerate(lemmas(words, index.lang))}
        )
        for words in need.words
    ]
    if need.theme:
        groups[0] = Weighted.joined([groups[0], theme_words(index, {need.theme: settings.NEED_WIDENING})])
    return [Concept(words, 1.0) for words in groups]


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
    # One theme is not all of a request that names several things.
    shares /= (
        max(sum(word in clause.nouns for clause in clauses for word in clause.words), 1)
        ** settings.THEME_DILUTION
    )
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
    lacking = np.prod(
        1 - _relative(synonyms).weights * index.postings.frequencies(synonyms.words) / len(index)
    )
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
