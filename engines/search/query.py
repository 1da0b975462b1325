"""Scoring every work of an index for a description, by a logistic model of whether it fits."""

import math
from collections.abc import Iterable

import numpy as np

from engines.search import settings
from engines.search.description import Description
from engines.search.model import Floats, Index, Weighted
from engines.search.needs import Need
from engines.search.ranking import Ranking, standardised, tempered
from engines.search.settings import Signs
from engines.search.tones import tone_scores, tone_words
from engines.search.wish import Wish, wish_of
from engines.vectors import top_k

_CUE = settings.USUAL_IDF  # the weight in a quotation of a word of usual rarity
_MENTION_AS_COSINE = 0.45  # stands in where there is no encoder


def by_description(index: Index, description: Description, is_broad: bool = False) -> Ranking:
    """Ranks by a mood, a subject or a remembered plot. `is_broad` takes even a long one for a mood."""
    wish = wish_of(index, description)
    found = signs(index, wish)
    detail = 0.0 if is_broad else wish.detail
    log_odds = _weighed(
        found, ((1 - detail) * np.array(settings.BROAD) + detail * np.array(settings.SPECIFIC))
    )
    log_odds += float(np.interp(math.log10(len(index)), settings.FEW_AND_MANY, [settings.AMONG_FEW, 0]))
    log_odds += settings.A_FURTHER_CLAUSE * min(len(description.clauses) - 1, 2)
    if any(need.words and need.wants for need in wish.needs):
        # Where nothing meets the need, what has the right tone is a kinder answer than what has its words.
        in_tone = _weighed(found, settings.IN_TONE)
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
            words.times(weight * np.sqrt(_CUE * index.idf[words.words]))
            for words, weight, *_ in wish.concepts
        ),
        *(tone_words(index, tone).times(_CUE / 2) for tone in wish.wanted),
    )
    unfit = Weighted.joined([tone_words(index, tone) for tone in wish.avoided])
    scores = tempered(standardised(log_odds))
    # Across languages, a word that finds no translation may still have one.
    named = absent if description.lang == index.lang else ()
    return Ranking(scores, closeness, cues, wish.direction, wish.theme, named, unfit, wish.needs)


def signs(index: Index, wish: Wish) -> Signs[Floats | float]:
    """For each work, or one value for all."""
    half = settings.DWELLING * (max(index.mean_length, 1) / 100) ** settings.DWELLING_GROWTH
    dwelling, mention, label, lack, tone, unfitness = np.zeros((6, len(index)), np.float32)
    reach, whole = 0.0, 1e-6
    for concept in wish.concepts:
        # Several of a need's words show it better than one of them said often.
        saturation = settings.NEED_SATURATION * half if isinstance(concept.source, Need) else None
        counts = index.postings.total(concept.words.relative(), len(index), saturation)
        counts *= settings.NEED_WORD * half / settings.DWELLING if saturation else 1
        known = concept.weight * concept.likeness**0.5
        dwelling += known * counts / (counts + half)
        mentioned = counts / (counts + settings.PASSING * half)
        mention += known * mentioned
        label += concept.weight * np.minimum(index.labels.total(concept.words, len(index)), 1)
        if concept.is_vital:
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
    meaning = _MENTION_AS_COSINE * mention
    if index.meaning and wish.direction is not None:
        meaning = index.meaning.works.cosines(wish.direction)
    topic = index.topic_of(Weighted.joined([one.words.times(one.weight) for one in wish.concepts]))
    return Signs(
        meaning=meaning,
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


def _weighed(found: Signs[Floats | float], weights: Iterable[float]) -> Floats:
    return np.asarray(sum(float(weight) * sign for weight, sign in zip(weights, found, strict=True)))


def _absent(index: Index, description: Description, wish: Wish) -> tuple[str, ...]:
    """A long description always has some words to spare, and so has one that states a need."""
    if wish.detail or not all(need.is_mood for need in wish.needs):
        return ()
    least = settings.ABSENT if description.lang == index.lang else settings.ABSENT_ABROAD
    lacking = [one.source for one in wish.concepts if one.likeness < least]
    return tuple(word for word in description.words if word in lacking and word in description.nouns)
