"""Scoring every work of an index for a description."""

import math

import numpy as np

from engines.search import settings
from engines.search.description import Description
from engines.search.model import Floats, Index, Weighted
from engines.search.ranking import Ranking, meaning_cosines, saturated, standardised, tempered
from engines.search.settings import Signs
from engines.search.tones import tone_scores, tone_words
from engines.search.wish import Wish, wish_of

_TONE_CUE = 1.5  # the weight of a tone's word in a quotation, beside the idf of a word that was asked for
_MENTION_AS_COSINE = 0.45  # stands in where there is no encoder


def by_description(index: Index, description: Description, is_broad: bool = False) -> Ranking:
    """Ranks by a mood, a subject or a remembered plot. `is_broad` takes even a long one for a mood."""
    wish = wish_of(index, description)
    detail = 0.0 if is_broad else wish.detail
    evidence = np.zeros(len(index), np.float32)
    found = signs(index, wish)
    for sign, broad, specific in zip(found, settings.BROAD, settings.SPECIFIC, strict=True):
        evidence += (broad + detail * (specific - broad)) * sign
    # Among few works, less is close by chance.
    evidence += float(np.interp(math.log10(len(index)), settings.FEW_AND_MANY, [settings.AMONG_FEW, 0]))
    closeness = 1 / (1 + np.exp(-evidence))
    closeness = np.maximum(closeness, np.float32(settings.WEAK) * (found.mention >= settings.MENTIONED))
    absent = _absent(index, description, wish)
    if absent and len(absent) >= settings.MUCH_ABSENT * len(wish.concepts):
        closeness *= settings.GOOD  # at best a loose match
    unfit = Weighted.joined([tone_words(index, tone) for tone in wish.avoided])
    scores = tempered(standardised(evidence))
    return Ranking(
        scores, closeness, _cues(index, wish), wish.direction, wish.theme, absent, unfit, wish.needs
    )


def signs(index: Index, wish: Wish) -> Signs[Floats | float]:
    """What bears on whether each work fits."""
    half = settings.DWELLING * (max(index.mean_length, 1) / 100) ** settings.DWELLING_GROWTH
    dwelling, mention, label, tone, unfitness = np.zeros((5, len(index)), np.float32)
    reach, whole = 0.0, 1e-6
    for concept in wish.concepts:
        likeness = float(concept.words.weights.max(initial=1e-6))
        # Several of a need's words show it better than one of them said often.
        saturation = None if concept.asked_as else settings.NEED_SATURATION * half
        counts = index.postings.total(concept.words.times(1 / likeness), len(index), saturation)
        counts *= 1 + (saturation or 0)
        known = concept.weight * likeness**0.5
        dwelling += known * saturated(counts, half)
        mention += known * saturated(counts, settings.PASSING * half)
        label += concept.weight * np.minimum(index.labels.total(concept.words, len(index)), 1)
        reach, whole = reach + known, whole + concept.weight
    for wanted in wish.wanted:
        scores = tone_scores(index, wanted)
        tone += scores.clip(*settings.TONE_RANGE) / len(wish.wanted)
        if wanted in wish.moods:  # asked for as a subject would be
            shown = scores.clip(0, settings.FULL_MOOD) / settings.FULL_MOOD
            dwelling, mention = dwelling + shown, mention + shown
            reach, whole = reach + 1, whole + 1
    for avoided in wish.avoided:
        np.maximum(unfitness, tone_scores(index, avoided), out=unfitness)
    topic = index.topic_of(Weighted.joined([one.words.times(one.weight) for one in wish.concepts]))
    has_encoder = wish.direction is not None
    return Signs(
        meaning=meaning_cosines(index, [wish.direction])[0]
        if has_encoder
        else _MENTION_AS_COSINE * mention / whole,
        topics=index.topics.works.cosines(topic),
        dwelling=dwelling / whole,
        mention=mention / whole,
        label=label / whole,
        tone=tone,
        unfitness=unfitness,
        reach=reach / whole,
        bias=1.0,
    )


def _cues(index: Index, wish: Wish) -> tuple[Weighted, ...]:
    def by_rarity(words: Weighted, weight: float) -> Weighted:
        return words.times(weight * np.sqrt(settings.USUAL_IDF * index.idf[words.words]))

    return (
        *(by_rarity(concept.words, concept.weight) for concept in wish.concepts),
        *(tone_words(index, tone).times(_TONE_CUE) for tone in wish.wanted),
    )


def _absent(index: Index, description: Description, wish: Wish) -> tuple[str, ...]:
    """A long description always has some words to spare, and so has one that states a need."""
    if wish.detail or not all(need.is_mood for need in wish.needs):
        return ()
    least = settings.ABSENT if description.lang == index.lang else settings.ABSENT_ABROAD
    nouns = {noun for clause in description.clauses if not clause.is_personal for noun in clause.nouns}
    lacking = (one.asked_as for one in wish.concepts if one.words.weights.max(initial=0) < least)
    return tuple(word for word in lacking if word in nouns)
