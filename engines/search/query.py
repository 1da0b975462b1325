"""Scoring every work of an index, for a description or an example."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from engines.search import settings
from engines.search.description import (
    Concept,
    Description,
    Themes,
    concepts_of,
    interpreted,
    read_query,
    theme_direction,
    theme_words,
    widened,
    words_near,
)
from engines.search.fitting import meanings_of, subject_weights, topics_of
from engines.search.model import Directions, Document, Encode, Floats, Index, Weighted
from engines.search.reading import Reading
from engines.text.analyser import analyse, analyse_corpus
from engines.text.kana import respell
from engines.text.legible import legible, spelling
from engines.text.script import sample_across
from engines.text.tokens import Pos
from engines.themes import THEMES, Theme
from engines.vectors import idf, top_k, unit

_STRONG = 3.0  # standard deviations; beyond this a score grows slowly, so that a caller's prior still counts
_PASSING_MENTION = 0.5  # the count at which a word is half present
_FIELD_AS_COSINE = 0.55  # without an encoder, a work full of a theme's words stands for this cosine
_EVERY_WORD = 0.55  # the share of a work that mentions each word once; it is always a weak match at least
_FEW_AND_MANY = (2, 3)  # works, as powers of ten
_CLEAR_THEME = 0.5
# Characters of an example, in Japanese; English takes more to say as much.
_EXAMPLE_READ, _KEYWORDS_READ, _FEW_LINES = 6_000, 1_500, 100
_ENGLISH_LENGTH = 4
_FOREIGN_KEYWORDS = 8
_EXAMPLE_CUES = 0.3  # beside those of a description that steers


@dataclass(frozen=True)
class Ranking:
    """One score and one closeness for each row of the index."""

    scores: Floats  # in standard deviations: 0 for an average work, 3 or more for a strong match
    closeness: Floats  # from 0 to 1, and comparable between queries: see GOOD and WEAK
    cues: tuple[Weighted, ...] = field(default=(), repr=False)  # the words that show each thing asked for
    direction: Floats | None = field(default=None, repr=False)  # what was asked, among the word vectors
    theme: Theme | None = None  # the one that a description clearly has
    absent: tuple[str, ...] = field(default=(), repr=False)  # its words that no work has, in any form
    unfit: Weighted | None = field(default=None, repr=False)  # words that do not suit what was asked


class _WordMatch(NamedTuple):
    scores: Floats
    shares: Floats  # of a description's words, weighted by rarity, that each work has
    reach: float  # the share that any work has
    cues: list[Weighted]


def by_description(index: Index, description: Description, is_broad: bool = False) -> Ranking:
    """Ranks by a mood, a subject or a remembered plot. `is_broad` takes even a long one for a mood."""
    description, themes = interpreted(index, description)
    concepts, meaning, need = concepts_of(index, description), index.meaning, description.need
    clarity = 1.0 if need else themes.clarity
    specific = 0.0 if is_broad else _specificity(description, clarity)
    words = _match_words(index, concepts)
    of_themes = theme_words(index, themes.shares).times(themes.clarity)
    direction = _direction(index, description, themes, 0 if need else settings.THEME_PULL * (1 - specific))
    aspects = [widened(index, one) for one in concepts] if 1 < len(concepts) <= settings.MOST_ASPECTS else []
    avoided = [theme_direction(meaning, theme) for theme in need.avoid] if need and meaning else []
    unfit = theme_words(index, dict.fromkeys(need.avoid if need else (), 1.0))
    cosines, *others = _cosines(index, [direction, *(aspect.direction for aspect in aspects), *avoided])
    around = [of_themes, words_near(meaning, direction)] if meaning and direction is not None else [of_themes]
    in_field = _saturated(index.postings.total(Weighted.joined(around), len(index)), settings.SATURATION)
    topic = index.topic_of(Weighted.joined([concept.words for concept in concepts]))
    topics = index.topics.works.cosines(topic + themes.clarity * index.topic_of(of_themes))
    mix = specific * np.array(settings.SPECIFIC) + (1 - specific) * np.array(settings.BROAD)
    scores = _mixed(mix.tolist(), [words.scores, in_field, topics, cosines])
    if aspects:
        together = _all_at_once(index, aspects, others[: len(aspects)])
        scores = _mixed((1, 1 if need else _separateness(aspects)), [scores, together])
    if avoided:
        nearest = np.max([*map(_standardised, others[len(aspects) :])], axis=0)
        spoken = _saturated(index.postings.total(unfit, len(index)), settings.SATURATION)
        scores -= settings.AVOIDANCE * _mixed((1, 1), [nearest, spoken]).clip(0)
    nearness = cosines if direction is not None else _FIELD_AS_COSINE * np.maximum(in_field, words.shares / 2)
    closeness = _closeness(scores, nearness, words, description.detail, clarity)
    absent = _absent(index, description, concepts)
    if len(absent) >= len(concepts) / 3 and absent:
        closeness *= settings.GOOD
    cues = (*words.cues, of_themes.times(index.idf[of_themes.words]))
    theme = next(iter(themes.shares)) if themes.clarity >= _CLEAR_THEME else None
    return Ranking(_tempered(scores), closeness, cues, direction, theme, absent, unfit)


def by_example(
    index: Index, example: Document, lang: str, encode: Encode | None = None, oeuvre: float = 0.0
) -> Ranking:
    """Ranks by likeness to a work or a pasted text in `lang`. The index knows its own works by id.

    `oeuvre` is the weight of an author's works together, beside each work's own.
    """
    stretch = 1 if lang == "ja" else _ENGLISH_LENGTH
    if lang != index.lang:
        return _relative(by_description(index, _summed_up(example, lang, stretch, encode), is_broad=True))
    rows, meaning = np.flatnonzero(index.ids == example.id), index.meaning
    text = sample_across(example.text, stretch * (_KEYWORDS_READ if len(rows) else _EXAMPLE_READ))
    reading = Reading.of([example._replace(text=text)], lang, analyse_corpus)
    counts = reading.counts(index.vocabulary)
    tf_idf = counts.tf_idf(subject_weights(index.idf, index.is_name))
    in_body = np.flatnonzero(np.isin(tf_idf.indices, counts.body.indices))
    best = in_body[top_k(tf_idf.data[in_body], settings.KEYWORDS)]
    keywords = Weighted(tf_idf.indices[best], tf_idf.data[best]).times(index.idf[tf_idf.indices[best]])
    if len(rows):
        topic = _with_oeuvre(index, index.topics.works, rows[0], oeuvre)
        direction = _with_oeuvre(index, meaning.works, rows[0], oeuvre) if meaning else None
    else:
        common = tf_idf[:, : len(index.spellings)]
        topic = topics_of(index.topics, common)[0] * (common.nnz > 0)
        direction = unit(meanings_of(meaning, reading, common, encode)[0]) if meaning else None
    # The root keeps one rare word in common from outweighing all else.
    words = np.sqrt(index.postings.total(keywords, len(index), settings.SATURATION / 2))
    label = index.weighted(dict.fromkeys(filter(None, map(spelling, reading.labels.types)), 1.0))
    labelled = index.postings.total(
        label.times(index.idf[label.words]), len(index), 2 * settings.LABEL_WEIGHT
    )
    channels = [words, labelled, index.topics.works.cosines(topic), *_cosines(index, [direction])]
    for channel in channels:  # the example itself would be much of the variance
        channel[rows] = channel.mean()
        if oeuvre:
            works = np.bincount(index.oeuvres) + settings.UNKNOWN_AUTHOR_WORKS
            channel += oeuvre * (np.bincount(index.oeuvres, channel - channel.mean()) / works)[index.oeuvres]
    scores = _mixed(settings.ALIKE, channels)
    cues = tuple(Weighted(keywords.words[[n]], np.sqrt(keywords.weights[[n]])) for n in range(len(best)))
    if not example.title and len(text) <= stretch * _FEW_LINES:
        # A few lines have too few words to go by, so what they tell of counts as much.
        told = by_description(index, read_query(text, encode, literally=True), is_broad=True)
        scores, cues, direction = _mixed((1, 2), [scores, told.scores]), told.cues, told.direction
    return _relative(Ranking(_tempered(scores), scores, cues, direction))


def steered(alike: Ranking, described: Ranking) -> Ranking:
    """Like an example and as described: a work gains little from more of one than it has of the other."""
    likeness, fit = (_STRONG * np.tanh(ranking.scores / _STRONG) for ranking in (alike, described))
    scores = _standardised(likeness + settings.STEERING * fit + np.minimum(likeness, fit))
    # Both at once is much to ask, so each is judged leniently.
    closeness = np.minimum(described.closeness, alike.closeness + settings.WEAK / 2) + settings.WEAK / 2
    cues = (*described.cues, *(cue.times(_EXAMPLE_CUES) for cue in alike.cues))
    return replace(described, scores=scores, closeness=closeness.clip(max=1), cues=cues)


def _match_words(index: Index, concepts: list[Concept]) -> _WordMatch:
    """BM25 in which a word and its synonyms share one count."""
    scores, shares = np.zeros((2, len(index)), np.float32)
    cues, reach, whole = [], 0.0, 1e-6
    for synonyms in (concept.words for concept in concepts):
        likeness = float(synonyms.weights.max(initial=1e-6))
        pooled = synonyms.times(1 / likeness)
        lacking = np.prod(1 - pooled.weights * index.postings.frequencies(pooled.words) / len(index))
        rarity = float(idf(len(index) * (1 - lacking), len(index)))
        counts = index.postings.total(pooled, len(index))
        scores += rarity**settings.RARITY_POWER * likeness**0.5 * _saturated(counts, settings.SATURATION)
        shares += rarity * likeness * _saturated(counts, _PASSING_MENTION)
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


def _absent(index: Index, description: Description, concepts: list[Concept]) -> tuple[str, ...]:
    """A long description always has some words to spare, and a theme is shown by other words."""
    if description.detail:
        return ()
    least = settings.ABSENT if description.lang == index.lang else settings.ABSENT_ABROAD
    lacking = (not one.theme and one.words.weights.max(initial=0) < least for one in concepts)
    return tuple(itertools.compress(description.words, lacking))


def _separateness(aspects: list[Concept]) -> float:
    """Many plain words are one way of putting a thing, and not several things that are each wanted."""
    return float(np.mean([aspect.weight for aspect in aspects])) ** 3 * min(1, 2 / len(aspects)) ** 1.5


def _closeness(scores: Floats, cosines: Floats, words: _WordMatch, detail: float, clarity: float) -> Floats:
    """Scores cannot tell: the best work stands out as far for an absent subject as for any other."""
    weights = settings.EVIDENCE
    evidence = weights.cosine * cosines + weights.clarity * clarity
    evidence += words.shares * (weights.coverage * words.shares + weights.detail * detail)
    evidence -= weights.unknown * (1 - words.reach) * (1 - clarity) * (1 - detail)
    # In long works most words turn up somewhere, so a close one must also stand out as the index allows.
    evidence -= np.maximum(min(2.0, math.log(len(scores)) / 2) - scores, 0)
    # Among few works, less is close by chance.
    evidence += weights.few * float(np.interp(math.log10(len(scores)), _FEW_AND_MANY, [1, 0]))
    closeness = 1 / (1 + np.exp(weights.good - evidence))
    return np.maximum(closeness, settings.WEAK * (words.shares >= _EVERY_WORD), dtype=np.float32)


def _relative(ranking: Ranking) -> Ranking:
    """Any work has its nearest, so an example's closeness is only how far a work stands out."""
    reach = min(1.0, np.log(len(ranking.scores) + 1) / 5)  # nothing stands far out of a few
    closeness = np.interp(
        ranking.scores, reach * np.array([0, 0.8, 1.8, 5]), [0, settings.WEAK, settings.GOOD, 1]
    )
    return replace(ranking, closeness=closeness.astype(np.float32), theme=None, absent=())


def _summed_up(example: Document, lang: str, stretch: int, encode: Encode | None) -> Description:
    """A work in another language, as its commonest nouns and its opening."""
    text = sample_across(example.text or example.summary, stretch * _KEYWORDS_READ)
    tokens = analyse(respell("\n".join([example.title, example.title, *example.tags, text])), lang)
    nouns = Counter(filter(None, (spelling(token) for token in tokens if token.pos is Pos.NOUN)))
    words = tuple(word for word, _ in nouns.most_common(_FOREIGN_KEYWORDS))
    opening = legible(f"{example.title}. {(example.summary or example.text)[: stretch * _FEW_LINES]}")
    return Description("", lang, words, opening, encode)


def _with_oeuvre(index: Index, works: Directions, row: int, weight: float) -> Floats:
    if not weight:
        return works.at(row)
    theirs = works.at(np.flatnonzero(index.oeuvres == index.oeuvres[row]))
    return unit(works.at(row) + weight * theirs.sum(axis=0) / (len(theirs) + settings.UNKNOWN_AUTHOR_WORKS))


def _all_at_once(index: Index, aspects: list[Concept], cosines: list[Floats]) -> Floats:
    """A soft minimum of how well a work has each aspect."""
    shortfall = np.zeros(len(index), np.float32)
    for aspect, nearness in zip(aspects, cosines, strict=True):
        counts = _saturated(index.postings.total(aspect.words, len(index)), settings.SATURATION / 2)
        shortfall += aspect.weight * np.exp(-settings.STRICTNESS * _mixed((1, 1), [counts, nearness]))
    return -np.log(shortfall + settings.ENOUGH)


def _cosines(index: Index, directions: list[Floats | None]) -> list[Floats]:
    if index.meaning is None:
        return list(np.zeros((len(directions), len(index)), np.float32))
    nowhere = np.zeros(index.meaning.words.shape[1], np.float32)
    return list(
        index.meaning.works.cosines(np.array([nowhere if one is None else one for one in directions]))
    )


def _saturated(counts: Floats, half: float) -> Floats:
    return counts / (counts + half)


def _mixed(weights: Sequence[float], channels: Sequence[Floats]) -> Floats:
    total = sum(weight * _standardised(channel) for weight, channel in zip(weights, channels, strict=True))
    return _standardised(np.asarray(total, np.float32))


def _tempered(scores: Floats) -> Floats:
    return np.minimum(scores, _STRONG) + 2 * np.log1p(np.maximum(scores - _STRONG, 0) / 2)


def _standardised(scores: Floats) -> Floats:
    centred = (scores - scores.mean()).astype(np.float32, copy=False)
    centred /= math.sqrt(centred @ centred / len(centred)) + 1e-6
    return centred
