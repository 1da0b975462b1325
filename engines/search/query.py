"""Scoring every work of an index for a description."""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np

from engines.search import settings
from engines.search.description import (
    Concept,
    Description,
    Themes,
    concepts_of,
    interpreted,
    theme_direction,
    theme_words,
    widened,
    words_near,
)
from engines.search.model import Floats, Index, Weighted
from engines.search.ranking import STRONG, Ranking, meaning_cosines, mixed, saturated, tempered
from engines.themes import THEMES
from engines.vectors import idf

_PASSING_MENTION = 0.5  # the count at which a word is half present
_PASSING_FOR_A_NEED = 1.5  # one of its many words turns up easily
_NEED_CLARITY = 0.8
_FIELD_AS_COSINE = 0.55  # without an encoder, a work full of a theme's words stands for this cosine
_MENTIONED = 0.55  # the share of a work that mentions each word once; it is always a weak match at least
_FEW_AND_MANY = (2, 3)  # works, as powers of ten
_CLEAR_THEME = 0.5
_MUCH_ABSENT = 1 / 3  # of what was asked


class _WordMatch(NamedTuple):
    scores: Floats
    shares: Floats  # of a description's words, weighted by rarity, that each work has
    reach: float  # the share that any work has
    cues: list[Weighted]


def by_description(index: Index, description: Description, is_broad: bool = False) -> Ranking:
    """Ranks by a mood, a subject or a remembered plot. `is_broad` takes even a long one for a mood."""
    description, themes = interpreted(index, description)
    concepts, meaning, need = concepts_of(index, description), index.meaning, description.need
    clarity = _NEED_CLARITY if need else themes.clarity
    specific = 0.0 if is_broad or need else _specificity(description, clarity)
    words = _match_words(index, concepts, _PASSING_FOR_A_NEED if need else _PASSING_MENTION)
    of_themes = theme_words(index, themes.shares).times(themes.clarity)
    direction = _direction(index, description, themes, 0 if need else settings.THEME_PULL * (1 - specific))
    aspects = [widened(index, one) for one in concepts] if 1 < len(concepts) <= settings.MOST_ASPECTS else []
    avoided = [theme_direction(meaning, theme) for theme in need.avoid] if need and meaning else []
    unfit = theme_words(index, dict.fromkeys(need.avoid if need else (), 1.0))
    # One pass over the works' vectors serves the description, its aspects and what it avoids.
    cosines, *others = meaning_cosines(
        index, [direction, *(aspect.direction for aspect in aspects), *avoided]
    )

    around = [of_themes, words_near(meaning, direction)] if meaning and direction is not None else [of_themes]
    in_field = saturated(index.postings.total(Weighted.joined(around), len(index)), settings.SATURATION)
    topic = index.topic_of(Weighted.joined([concept.words for concept in concepts]))
    topics = index.topics.works.cosines(topic + themes.clarity * index.topic_of(of_themes))
    mix = specific * np.array(settings.SPECIFIC) + (1 - specific) * np.array(settings.BROAD)
    scores = mixed(mix.tolist(), [words.scores, in_field, topics, cosines])
    if aspects:
        together = _all_at_once(index, aspects, others[: len(aspects)])
        scores = mixed((1, 1 if need else _separateness(aspects)), [scores, together])
    scores += settings.EVERY_WORD * _fewness(len(index)) * words.shares**2
    if need and need.genre:
        scores = mixed((1, settings.GENRE), [scores, index.oeuvre_means(np.minimum(scores, STRONG))])
    unfitness = np.zeros_like(scores)
    if avoided:
        nearest = functools.reduce(np.maximum, others[len(aspects) :])
        spoken = saturated(index.postings.total(unfit, len(index)), settings.SATURATION)
        unfitness = mixed((1, 1), [nearest, spoken]).clip(settings.UNFIT_FROM) - settings.UNFIT_FROM
        scores -= settings.AVOIDANCE * unfitness

    nearness = cosines if direction is not None else _FIELD_AS_COSINE * np.maximum(in_field, words.shares / 2)
    closeness = _closeness(
        scores, nearness - settings.UNFIT_COSINE * unfitness, words, description.detail, clarity
    )
    if need and description.words and not need.genre:
        # A poem on a dog is no poem on a dog's death.
        beside_the_need = index.postings.total(concepts[len(description.words)].words, len(index)) == 0
        scores -= settings.BESIDE_THE_NEED * beside_the_need
        closeness[beside_the_need] *= settings.WEAK
    absent = _absent(index, description, concepts)
    if absent and len(absent) >= _MUCH_ABSENT * len(concepts):
        closeness *= settings.GOOD  # at best a loose match
    cues = (*words.cues, of_themes.times(index.idf[of_themes.words]))
    theme = next(iter(themes.shares)) if themes.clarity >= _CLEAR_THEME else None
    return Ranking(tempered(scores), closeness, cues, direction, theme, absent, unfit)


def _match_words(index: Index, concepts: list[Concept], passing: float) -> _WordMatch:
    """BM25 in which a word and its synonyms share one count."""
    scores, shares = np.zeros((2, len(index)), np.float32)
    cues, reach, whole = [], 0.0, 1e-6
    for synonyms in (concept.words for concept in concepts):
        likeness = float(synonyms.weights.max(initial=1e-6))
        pooled = synonyms.times(1 / likeness)
        lacking = np.prod(1 - pooled.weights * index.postings.frequencies(pooled.words) / len(index))
        rarity = float(idf(len(index) * (1 - lacking), len(index)))
        counts = index.postings.total(pooled, len(index))
        scores += rarity**settings.RARITY_POWER * likeness**0.5 * saturated(counts, settings.SATURATION)
        shares += rarity * likeness * saturated(counts, passing)
        cues.append(synonyms.times(np.sqrt(rarity * index.idf[synonyms.words])))
        reach += rarity * likeness
        whole += rarity
    return _WordMatch(scores, shares / whole, reach / whole, cues)


def _direction(index: Index, description: Description, themes: Themes, pull: float) -> Floats | None:
    """The description's vector, drawn towards its themes: they say in full what it only names."""
    meaning, vector = index.meaning, description.vector
    if meaning is None or vector is None:
        return None
    for theme, share in themes.shares.items():
        weight = settings.SCENERY_PULL if theme.kind == "scenery" else 1
        vector = vector + pull * weight * themes.clarity * share * meaning.themes[THEMES.index(theme)]
    return meaning.place(vector).astype(np.float32)


def _specificity(description: Description, clarity: float) -> float:
    """From 0 for a mood to 1 for a plot."""
    discount = settings.PERSONAL_DISCOUNT if description.is_personal else settings.CLARITY_DISCOUNT
    return max(description.detail * (1 - discount * clarity), settings.LEAST_SPECIFIC * (1 - clarity))


def _all_at_once(index: Index, aspects: list[Concept], cosines: list[Floats]) -> Floats:
    """A soft minimum of how well a work has each aspect."""
    shortfall = np.zeros(len(index), np.float32)
    for aspect, nearness in zip(aspects, cosines, strict=True):
        counts = saturated(index.postings.total(aspect.words, len(index)), settings.SATURATION / 2)
        shortfall += aspect.weight * np.exp(-settings.STRICTNESS * mixed((1, 1), [counts, nearness]))
    return np.asarray(-np.log(shortfall + settings.ENOUGH))


def _separateness(aspects: list[Concept]) -> float:
    """Many plain words are one way of putting a thing, and not several things that are each wanted."""
    return float(np.mean([aspect.weight for aspect in aspects]) ** 3 * (2 / len(aspects)) ** 1.5)


def _closeness(scores: Floats, cosines: Floats, words: _WordMatch, detail: float, clarity: float) -> Floats:
    """Scores cannot tell: the best work stands out as far for an absent subject as for any other."""
    weights = settings.EVIDENCE
    evidence = weights.cosine * cosines + weights.clarity * clarity
    evidence += words.shares * (weights.coverage * words.shares + weights.detail * detail)
    evidence -= weights.unknown * (1 - words.reach) * (1 - clarity) * (1 - detail)
    # In long works most words turn up somewhere, so a close one must also stand out as the index allows.
    evidence -= np.maximum(min(2.0, math.log(len(scores)) / 2) - scores, 0)
    # Among few works, less is close by chance.
    evidence += weights.few * _fewness(len(scores))
    closeness = 1 / (1 + np.exp(weights.good - evidence))
    return np.asarray(np.maximum(closeness, settings.WEAK * (words.shares >= _MENTIONED)), np.float32)


def _fewness(works: int) -> float:
    return float(np.interp(math.log10(works), _FEW_AND_MANY, [1, 0]))


def _absent(index: Index, description: Description, concepts: list[Concept]) -> tuple[str, ...]:
    """A long description always has some words to spare, and a mood is shown by other words."""
    if description.detail:
        return ()
    abroad = description.lang != index.lang
    least = settings.ABSENT_ABROAD if abroad else settings.ABSENT
    lacking = (
        words.weights.max(initial=0) < least and not (theme and (abroad or theme.kind == "mood"))
        for words, _, _, theme in concepts
    )
    return tuple(itertools.compress(description.words, lacking))
