"""Scoring every work of an index for a description, by a logistic model of whether it fits."""

import math

import numpy as np

from engines.search import settings
from engines.search.description import Description
from engines.search.model import Floats, Index, Weighted
from engines.search.needs import Need
from engines.search.ranking import Ranking, meaning_cosines, standardised, tempered
from engines.search.settings import Signs
from engines.search.tones import tone_scores, tone_words
from engines.search.wish import Wish, wish_of
from engines.vectors import top_k

_TONE_CUE = 1.5  # the weight of a tone's word in a quotation, beside the idf of a word that was asked for
_MENTION_AS_COSINE = 0.45  # stands in where there is no encoder


def by_description(index: Index, description: Description, is_broad: bool = False) -> Ranking:
    """Ranks by a mood, a subject or a remembered plot. `is_broad` takes even a long one for a mood."""
    wish = wish_of(index, description)
    found, detail = signs(index, wish), 0.0 if is_broad else wish.detail
    among_few = np.interp(math.log10(len(index)), settings.FEW_AND_MANY, [settings.AMONG_FEW, 0])
    leniency = among_few + settings.A_FURTHER_CLAUSE * min(len(description.clauses) - 1, 2)
    log_odds = np.full(len(index), leniency, np.float32)
    for sign, broad, specific in zip(found, settings.BROAD, settings.SPECIFIC, strict=True):
        log_odds += (broad + detail * (specific - broad)) * sign
    if any(need.words and need.wants for need in wish.needs):
        # Where nothing meets the need, what has the right tone is a kinder answer than what has its words.
        in_tone = sum(weight * sign for sign, weight in zip(found, settings.IN_TONE, strict=True))
        log_odds = np.maximum(log_odds, np.minimum(in_tone, settings.MOST_BY_TONE + in_tone / 10))
    if description.is_plot and not is_broad:  # the one work that is remembered stands far above the next few
        runners_up = log_odds[top_k(log_odds, settings.RUNNERS_UP + 1)].mean()
        log_odds -= settings.STANDING_OUT * runners_up + settings.PLOT_DOUBT
    closeness = 1 / (1 + np.exp(-log_odds))
    closeness = np.maximum(closeness, np.float32(settings.WEAK) * (found.mention >= settings.MENTIONED))
    absent = _absent(index, description, wish)
    if absent and len(absent) >= settings.MUCH_ABSENT * len(wish.concepts):
        closeness *= settings.GOOD  # at best a loose match
    cues = (
        *(
            one.words.times(one.weight * np.sqrt(settings.USUAL_IDF * index.idf[one.words.words]))
            for one in wish.concepts
        ),
        *(tone_words(index, tone).times(_TONE_CUE) for tone in wish.wanted),
    )
    unfit = Weighted.joined([tone_words(index, tone) for tone in wish.avoided])
    scores = tempered(standardised(log_odds))
    return Ranking(scores, closeness, cues, wish.direction, wish.theme, absent, unfit, wish.needs)


def signs(index: Index, wish: Wish) -> Signs[Floats | float]:
    """For each work, or one value for all."""
    half = settings.DWELLING * (max(index.mean_length, 1) / 100) ** settings.DWELLING_GROWTH
    dwelling, mention, label, lack, tone, unfitness = np.zeros((6, len(index)), np.float32)
    reach, whole = 0.0, 1e-6
    for concept in wish.concepts:
        need = concept.source if isinstance(concept.source, Need) else None
        # Several of a need's words show it better than one of them said often.
        saturation = settings.NEED_SATURATION * half if need else None
        counts = index.postings.total(concept.words.relative(), len(index), saturation) * (
            1 + (saturation or 0)
        )
        known = concept.weight * concept.likeness**0.5
        dwelling += known * counts / (counts + half)
        mentioned = counts / (counts + settings.PASSING * half)
        mention += known * mentioned
        label += concept.weight * np.minimum(index.labels.total(concept.words, len(index)), 1)
        if need and len(need.words) > 1:  # a poem on a dog is no poem on a dog's death
            np.maximum(lack, 1 - mentioned / settings.MENTIONED, out=lack)
        reach, whole = reach + known, whole + concept.weight
    for wanted in wish.wanted:
        scores = tone_scores(index, wanted)
        tone += scores.clip(*settings.TONE_RANGE) / len(wish.wanted)
        if any(need.is_mood and wanted in need.wants for need in wish.needs):  # it counts as a subject does
            shown = scores.clip(0, settings.FULL_MOOD) / settings.FULL_MOOD
            dwelling, mention, reach, whole = dwelling + shown, mention + shown, reach + 1, whole + 1
    for avoided in wish.avoided:
        np.maximum(unfitness, tone_scores(index, avoided), out=unfitness)
    mention /= whole
    topic = index.topic_of(Weighted.joined([one.words.times(one.weight) for one in wish.concepts]))
    return Signs(
        meaning=_MENTION_AS_COSINE * mention
        if wish.direction is None
        else meaning_cosines(index, [wish.direction])[0],
        topics=index.topics.works.cosines(topic),
        dwelling=dwelling / whole,
        mention=mention,
        label=label / whole,
        lack=lack,
        tone=tone,
        unfitness=unfitness,
        reach=reach / whole,
        bias=1.0,
    )


def _absent(index: Index, description: Description, wish: Wish) -> tuple[str, ...]:
    """A long description always has some words to spare, and so has one that states a need."""
    if wish.detail or not all(need.is_mood for need in wish.needs):
        return ()
    least = settings.ABSENT if description.lang == index.lang else settings.ABSENT_ABROAD
    lacking = [one.source for one in wish.concepts if one.likeness < least]
    return tuple(word for word in description.words if word in lacking and word in description.nouns)
