"""Scoring every work of an index, for a description or an example."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engines.search import settings
from engines.search.description import Description, Themes, read_query, synonyms, themes_of, words_near
from engines.search.fitting import meanings_of, subject_weights, topics_of
from engines.search.model import Directions, Document, Encode, Floats, Index, Weighted
from engines.search.reading import Reading
from engines.search.settings import Mix
from engines.text.analyser import analyse, analyse_corpus
from engines.text.kana import respell
from engines.text.legible import legible, spelling
from engines.text.script import sample_across
from engines.text.tokens import Pos
from engines.themes import THEMES, Theme
from engines.vectors import idf, top_k, unit

_STRONG = 3.0  # standard deviations; beyond this a score grows slowly, so that a caller's prior still counts
_ONE_MENTION = 0.25  # the count at which a word is half present
_FIELD_AS_COSINE = 0.55  # without an encoder, a work full of a theme's words stands for this cosine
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


def by_description(index: Index, description: Description, mix: Mix | None = None) -> Ranking:
    """Ranks by a mood, a subject or a remembered plot. The mix follows from the description by default."""
    concepts, themes = synonyms(index, description), themes_of(index, description)
    words, coverage, cues = _match_words(index, concepts)
    theme_words, direction = themes.words(index), _direction(index, description, themes)
    around = [theme_words.times(themes.clarity)]
    if index.meaning and direction is not None:
        around.append(words_near(index.meaning, direction))
    in_field = _saturated(index.postings.total(Weighted.joined(around), len(index)), settings.SATURATION)
    topic = index.topic_of(Weighted.joined(concepts)) + themes.clarity * index.topic_of(theme_words)
    cosines = _cosines(index, direction)
    detail = float(np.interp(len(description.words), [settings.BROAD_WORDS, settings.SPECIFIC_WORDS], [0, 1]))
    channels = [words, in_field, index.topics.works.cosines(topic), cosines]
    scores = _mixed(mix or _mix_for(detail, themes.clarity), channels)
    nearness = cosines if direction is not None else _FIELD_AS_COSINE * np.maximum(in_field, coverage / 2)
    cues.append(theme_words.times(themes.clarity * index.idf[theme_words.words]))
    return Ranking(
        scores,
        _closeness(scores, nearness, coverage, detail, themes.clarity),
        tuple(cues),
        direction,
        next(iter(themes.shares)) if themes.clarity >= _CLEAR_THEME else None,
    )


def by_example(
    index: Index, example: Document, lang: str, encode: Encode | None = None, oeuvre: float = 0.0
) -> Ranking:
    """Ranks by likeness to a work or a pasted text in `lang`. The index knows its own works by id.

    `oeuvre` is the weight of an author's works together, beside each work's own.
    """
    stretch = 1 if lang == "ja" else _ENGLISH_LENGTH
    if lang != index.lang:
        return _relative(by_description(index, _summed_up(example, lang, stretch, encode), settings.BROAD))
    rows, meaning = np.flatnonzero(index.ids == example.id), index.meaning
    text = sample_across(example.text, stretch * (_KEYWORDS_READ if len(rows) else _EXAMPLE_READ))
    reading = Reading.of([example._replace(text=text)], lang, analyse_corpus)
    tf_idf = reading.counts(index.vocabulary).tf_idf(subject_weights(index.idf, index.is_name))
    best = top_k(tf_idf.data, settings.KEYWORDS)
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
    channels = [words, np.zeros_like(words), index.topics.works.cosines(topic), _cosines(index, direction)]
    for channel in channels:  # the example itself would be much of the variance
        channel[rows] = channel.mean()
        if oeuvre:
            works = np.bincount(index.oeuvres) + settings.UNKNOWN_AUTHOR_WORKS
            channel += oeuvre * (np.bincount(index.oeuvres, channel - channel.mean()) / works)[index.oeuvres]
    scores = _mixed(settings.ALIKE, channels)
    cues = tuple(Weighted(keywords.words[[n]], np.sqrt(keywords.weights[[n]])) for n in range(len(best)))
    if not example.title and len(text) <= stretch * _FEW_LINES:
        # A few lines have too few words to go by, so what they tell of counts as much.
        told = by_description(index, read_query(text, encode), settings.BROAD)
        scores, cues, direction = _mixed((1, 2), [scores, told.scores]), told.cues, told.direction
    return _relative(Ranking(scores, scores, cues, direction))


def steered(alike: Ranking, described: Ranking) -> Ranking:
    """Like an example and as described: a work gains little from more of one than it has of the other."""
    likeness, fit = (_STRONG * np.tanh(ranking.scores / _STRONG) for ranking in (alike, described))
    scores = _standardised(likeness + settings.STEERING * fit + np.minimum(likeness, fit))
    # Both at once is much to ask, so each is judged leniently.
    closeness = np.minimum(described.closeness, alike.closeness + settings.WEAK / 2) + settings.WEAK / 2
    cues = (*described.cues, *(cue.times(_EXAMPLE_CUES) for cue in alike.cues))
    return replace(described, scores=scores, closeness=closeness.clip(max=1), cues=cues)


def _match_words(index: Index, concepts: list[Weighted]) -> tuple[Floats, Floats, list[Weighted]]:
    """BM25 in which a word and its synonyms share one count; the share of the words that each work has."""
    scores, coverage = np.zeros((2, len(index)), np.float32)
    cues, whole = [], 1e-6
    for concept in concepts:
        likeness = float(concept.weights.max(initial=1e-6))
        pooled = concept.times(1 / likeness)
        lacking = np.prod(1 - pooled.weights * index.postings.frequencies(pooled.words) / len(index))
        rarity = float(idf(len(index) * (1 - lacking), len(index)))
        counts = index.postings.total(pooled, len(index))
        scores += rarity * likeness**0.5 * _saturated(counts, settings.SATURATION)
        coverage += rarity * likeness * _saturated(counts, _ONE_MENTION)
        cues.append(concept.times(rarity))
        whole += rarity
    return scores, coverage / whole, cues


def _direction(index: Index, description: Description, themes: Themes) -> Floats | None:
    meaning, vector = index.meaning, description.vector
    if meaning is None or vector is None:
        return None
    for theme, share in themes.shares.items():
        vector = vector + settings.THEME_PULL * themes.clarity * share * meaning.themes[THEMES.index(theme)]
    return meaning.place(vector).astype(np.float32)


def _mix_for(detail: float, clarity: float) -> Mix:
    share = max(detail * (1 - settings.CLARITY_DISCOUNT * clarity), settings.LEAST_SPECIFIC * (1 - clarity))
    return Mix(*(share * np.array(settings.SPECIFIC) + (1 - share) * np.array(settings.BROAD)).tolist())


def _closeness(scores: Floats, cosines: Floats, coverage: Floats, detail: float, clarity: float) -> Floats:
    """Scores cannot tell: the best work stands out as far for an absent subject as for any other."""
    weights = settings.EVIDENCE
    evidence = weights.cosine * cosines + coverage * (weights.coverage * coverage + weights.detail * detail)
    # In long works most words turn up somewhere, so a close one must also stand out as the index allows.
    ordinary = np.maximum(min(2.0, np.log(len(scores)) / 2) - scores, 0)
    odds = np.exp(evidence + weights.clarity * clarity - weights.good - ordinary)
    return np.asarray(odds / (1 + odds), np.float32)


def _relative(ranking: Ranking) -> Ranking:
    """Any work has its nearest, so an example's closeness is only how far a work stands out."""
    reach = min(1.0, np.log(len(ranking.scores) + 1) / 5)  # nothing stands far out of a few
    closeness = np.interp(
        ranking.scores, reach * np.array([0, 0.8, 1.8, 5]), [0, settings.WEAK, settings.GOOD, 1]
    )
    return replace(ranking, closeness=closeness.astype(np.float32), theme=None)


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


def _cosines(index: Index, direction: Floats | None) -> Floats:
    if index.meaning is None or direction is None:
        return np.zeros(len(index), np.float32)
    return index.meaning.works.cosines(direction)


def _saturated(counts: Floats, half: float) -> Floats:
    return counts / (counts + half)


def _mixed(weights: Sequence[float], channels: Sequence[Floats]) -> Floats:
    total = sum(weight * _standardised(channel) for weight, channel in zip(weights, channels, strict=True))
    scores = _standardised(np.asarray(total, np.float32))
    strong = scores > _STRONG
    scores[strong] = _STRONG + 2 * np.log1p((scores[strong] - _STRONG) / 2)
    return scores


def _standardised(scores: Floats) -> Floats:
    return np.asarray((scores - scores.mean()) / (scores.std() + 1e-6), np.float32)
