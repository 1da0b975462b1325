"""Scoring every work of an index, for a description or an example."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engines.search import settings
from engines.search.description import Description, Themes, synonyms, themes_of, words_near
from engines.search.fitting import meanings_of, subject_weights, topics_of
from engines.search.model import Document, Encode, Floats, Index, Weighted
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
_EXAMPLE_READ = {"ja": 6_000, "en": 24_000}  # characters
_KNOWN_EXAMPLE_READ = {"ja": 1_500, "en": 6_000}  # its keywords alone are wanted
_FOREIGN_KEYWORDS = 8
_ONE_MENTION = 0.25  # the count at which a word is half present


@dataclass(frozen=True)
class Ranking:
    """One score and one closeness for each row of the index."""

    scores: Floats  # in standard deviations: 0 for an average work, 3 or more for a strong match
    closeness: Floats  # from 0 to 1, and comparable between queries: see GOOD and WEAK
    cues: tuple[Weighted, ...] = field(default=(), repr=False)  # the words that show each thing asked for
    direction: Floats | None = field(default=None, repr=False)  # what was asked, among the word vectors
    theme: Theme | None = None  # the one that a description clearly has


def by_description(index: Index, description: Description) -> Ranking:
    """Ranks by a mood, a subject or a remembered plot."""
    concepts, themes = synonyms(index, description), themes_of(index, description)
    words, coverage, cues = _match_words(index, concepts)
    theme_words, direction = themes.words(index), _direction(index, description, themes)
    nearby = words_near(index.meaning, direction) if index.meaning and direction is not None else _NO_WORDS
    around = _joined([nearby, _scaled(theme_words, themes.clarity)])
    counts = index.postings.total(around, len(index))
    topic = index.topic_of(_joined(concepts)) + themes.clarity * index.topic_of(theme_words)
    cosines = _cosines(index, direction)
    scores = _mixed(
        _mix_for(description, themes),
        [words, counts / (counts + settings.SATURATION), index.topics.works.cosines(topic), cosines],
    )
    closeness = _closeness(scores, coverage, cosines if direction is not None else None, themes.clarity)
    cues.append(
        _scaled(
            theme_words,
            themes.clarity * float(np.median(index.idf[theme_words.words]) if len(theme_words.words) else 0),
        )
    )
    theme = next(iter(themes.shares)) if themes.clarity >= 0.5 else None
    return Ranking(scores, closeness, tuple(cues), direction, theme)


def by_example(index: Index, example: Document, lang: str, encode: Encode | None = None) -> Ranking:
    """Ranks by likeness to a work or a pasted text in `lang`. The index knows its own works by id."""
    if lang != index.lang:
        return _by_foreign_example(index, example, lang, encode)
    rows, meaning = np.flatnonzero(index.ids == example.id), index.meaning
    limits = _KNOWN_EXAMPLE_READ if len(rows) else _EXAMPLE_READ
    example = example._replace(text=sample_across(example.text, limits.get(lang, limits["en"])))
    reading = Reading.of([example], lang, analyse_corpus)
    tf_idf = reading.counts(index.vocabulary).tf_idf(subject_weights(index.idf, index.is_name))
    best = top_k(tf_idf.data, settings.KEYWORDS)
    keywords = Weighted(tf_idf.indices[best], tf_idf.data[best] * index.idf[tf_idf.indices[best]])
    if len(rows):
        topic, direction = index.topics.works.at(rows[0]), meaning.works.at(rows[0]) if meaning else None
    else:
        common = tf_idf[:, : len(index.spellings)]
        topic = topics_of(index.topics, common)[0] * (common.nnz > 0)
        direction = unit(meanings_of(meaning, reading, common, encode)[0]) if meaning else None
    words = index.postings.total(keywords, len(index), settings.SATURATION / 2)
    cosines = _cosines(index, direction)
    channels = [words, np.zeros_like(words), index.topics.works.cosines(topic), cosines]
    for channel in channels:  # the example itself would be most of the variance
        channel[rows] = channel.mean()
    scores = _mixed(settings.ALIKE, channels)
    cues = tuple(Weighted(keywords.words[[n]], np.sqrt(keywords.weights[[n]])) for n in range(len(best)))
    return Ranking(scores, _likeness(scores), cues, direction)


def steered(alike: Ranking, described: Ranking) -> Ranking:
    """Like an example and as described: a work gains little from more of one than it has of the other."""
    both = [_STRONG * np.tanh(ranking.scores / _STRONG) for ranking in (alike, described)]
    scores = _standardised(both[0] + settings.STEERING * both[1] + np.minimum(*both))
    closeness = np.minimum(described.closeness + settings.WEAK / 2, _likeness(alike.scores + 1))
    cues = (*described.cues, *(_scaled(cue, 0.3) for cue in alike.cues))
    return replace(described, scores=scores, closeness=closeness, cues=cues)


_NO_WORDS = Weighted(np.zeros(0, np.int64), np.zeros(0, np.float32))


def _match_words(index: Index, concepts: list[Weighted]) -> tuple[Floats, Floats, list[Weighted]]:
    """BM25 in which a word and its synonyms share one count; the share of the words that each work has."""
    scores, coverage = np.zeros((2, len(index)), np.float32)
    cues, whole = [], 1e-6
    for concept in concepts:
        likeness = float(concept.weights.max(initial=1e-6))
        pooled = _scaled(concept, 1 / likeness)
        lacking = np.prod(1 - pooled.weights * index.postings.frequencies(pooled.words) / len(index))
        rarity = float(idf(len(index) * (1 - lacking), len(index)))
        counts = index.postings.total(pooled, len(index))
        scores += rarity * likeness**0.5 * counts / (counts + settings.SATURATION)
        coverage += rarity * likeness * counts / (counts + _ONE_MENTION)
        cues.append(_scaled(concept, rarity))
        whole += rarity
    return scores, coverage / whole, cues


def _direction(index: Index, description: Description, themes: Themes) -> Floats | None:
    meaning, vector = index.meaning, description.vector
    if meaning is None or vector is None:
        return None
    for theme, share in themes.shares.items():
        vector = vector + settings.THEME_PULL * themes.clarity * share * meaning.themes[THEMES.index(theme)]
    return meaning.place(vector).astype(np.float32)


def _mix_for(description: Description, themes: Themes) -> Mix:
    detail = np.interp(len(description.words), [settings.BROAD_WORDS, settings.SPECIFIC_WORDS], [0, 1])
    share = max(
        detail * (1 - settings.CLARITY_DISCOUNT * themes.clarity), settings.UNTHEMED * (1 - themes.clarity)
    )
    return Mix(*(share * np.array(settings.SPECIFIC) + (1 - share) * np.array(settings.BROAD)).tolist())


def _closeness(scores: Floats, coverage: Floats, cosines: Floats | None, clarity: float) -> Floats:
    _closeness.last = (scores, coverage, cosines, clarity)
    odds = -5.5 + 0.7 * scores + 3 * coverage + 2 * clarity + (4 * cosines if cosines is not None else 1.2)
    return np.asarray(1 / (1 + np.exp(-odds)), np.float32)


def _likeness(scores: Floats) -> Floats:
    """Any work has its nearest, so an example's closeness is only how far a work stands out."""
    return np.interp(scores, [0, 1, 2, 5], [0, settings.WEAK, settings.GOOD, 1]).astype(np.float32)


def _by_foreign_example(index: Index, example: Document, lang: str, encode: Encode | None) -> Ranking:
    """Its commonest nouns and its opening stand for it."""
    text = sample_across(example.text or example.summary, _KNOWN_EXAMPLE_READ.get(lang, 6_000))
    tokens = analyse(respell("\n".join([example.title, example.title, *example.tags, text])), lang)
    nouns = Counter(filter(None, (spelling(token) for token in tokens if token.pos is Pos.NOUN)))
    words = tuple(word for word, _ in nouns.most_common(_FOREIGN_KEYWORDS))
    opening = legible(f"{example.title}. {(example.summary or example.text)[:200]}")
    ranking = by_description(index, Description("", lang, words, opening, encode))
    return replace(ranking, closeness=_likeness(ranking.scores), theme=None)


def _cosines(index: Index, direction: Floats | None) -> Floats:
    if index.meaning is None or direction is None:
        return np.zeros(len(index), np.float32)
    return index.meaning.works.cosines(direction)


def _mixed(mix: Mix, channels: Sequence[Floats]) -> Floats:
    total = sum(weight * _standardised(channel) for weight, channel in zip(mix, channels, strict=True))
    scores = _standardised(np.asarray(total, np.float32))
    strong = scores > _STRONG
    scores[strong] = _STRONG + 2 * np.log1p((scores[strong] - _STRONG) / 2)
    return scores


def _standardised(scores: Floats) -> Floats:
    return np.asarray((scores - scores.mean()) / (scores.std() + 1e-9), np.float32)


def _scaled(weighted: Weighted, factor: float) -> Weighted:
    return Weighted(weighted.words, weighted.weights * np.float32(factor))


def _joined(several: Sequence[Weighted]) -> Weighted:
    return Weighted(*map(np.concatenate, zip(_NO_WORDS, *several, strict=True)))
