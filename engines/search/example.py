"""Scoring every work of an index for its likeness to an example."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from engines.search import settings
from engines.search.description import Description, read_query
from engines.search.fitting import meanings_of, subject_weights, topics_of
from engines.search.model import Directions, Document, Encode, Floats, Index, Numbers, Weighted
from engines.search.query import by_description
from engines.search.ranking import STRONG, Ranking, mixed, standardised, tempered
from engines.search.reading import Reading
from engines.text.analyser import analyse, analyse_corpus
from engines.text.kana import respell
from engines.text.legible import legible, spelling
from engines.text.script import sample_across
from engines.text.tokens import Pos
from engines.vectors import top_k, unit

# Characters of an example, in Japanese; English takes more to say as much.
_EXAMPLE_READ, _KEYWORDS_READ, _FEW_LINES = 6_000, 1_500, 100
_ENGLISH_LENGTH = 4
_SUMMING_WORDS, _FEWEST_SUBJECTS = 8, 3
_NAMED_THING = re.compile(r"[(\d]")  # a library's headings qualify people and places, and date periods
# The weights of keywords, title and tags, topics, meaning and tones. A poem's title is often a mere image.
_LONG_MIX, _SHORT_MIX = (0.12, 0.12, 0.5, 0.5, 0.15), (0.12, 0.0, 0.5, 0.5, 0.5)
_TONE_RANGE = (-2, 3)  # standard deviations
_STRONGEST_TONES = 3
_KEYWORDS, _SATURATION = 40, 2.0
_ON_THE_SUBJECT = 0.13  # the cosine of a word with the work
_STEERING = 1.05  # the weight of a description beside an example
_EXAMPLE_CUES = 0.3  # beside those of a description that steers


def by_example(
    index: Index, example: Document, lang: str, encode: Encode | None = None, oeuvre: float = 0.0
) -> Ranking:
    """Ranks by likeness to a work or a pasted text in `lang`. The index knows its own works by id.

    `oeuvre` is the weight of an author's works together, beside each work's own.
    """
    stretch = 1 if lang == "ja" else _ENGLISH_LENGTH
    rows, meaning = np.flatnonzero(index.ids == example.id), index.meaning
    is_long = len(example.text) >= stretch * _KEYWORDS_READ
    # A novel's own words say little beside poems or picture books, and nothing in another language.
    if lang != index.lang or (is_long and example.tags and not len(rows) and not oeuvre):
        return _relative(by_description(index, _summed_up(example, lang, stretch, encode), is_broad=True))
    text = sample_across(example.text, stretch * (_KEYWORDS_READ if len(rows) else _EXAMPLE_READ))
    reading = Reading.of([example._replace(text=text)], lang, analyse_corpus)
    counts = reading.counts(index.vocabulary)
    tf_idf = counts.tf_idf(subject_weights(index.idf, index.is_name))
    common = tf_idf[:, : len(index.spellings)]
    if len(rows):
        topic = _with_oeuvre(index, index.topics.works, rows[0], oeuvre)
        direction = _with_oeuvre(index, meaning.works, rows[0], oeuvre) if meaning else None
    else:
        topic = topics_of(index.topics, common)[0] * (common.nnz > 0)
        direction = unit(meanings_of(meaning, reading, common, encode)[0]) if meaning else None
    # In a long work, names are mostly places and a series' heroes, which do make works alike.
    names = np.zeros(0, np.int32) if is_long else _names(index, reading)
    label = np.unique(index.vocabulary.encode(map(spelling, reading.labels.types)))
    in_text = np.flatnonzero(np.isin(tf_idf.indices, np.setdiff1d(counts.body.indices, names)))
    best = in_text[top_k(tf_idf.data[in_text], _KEYWORDS)]
    keywords = Weighted(tf_idf.indices[best], tf_idf.data[best] * index.idf[tf_idf.indices[best]])
    channels = [
        # The root keeps one rare word in common from outweighing all else.
        np.sqrt(index.postings.total(keywords, len(index), _SATURATION)),
        index.postings.total(Weighted(label, index.idf[label]), len(index), 2 * settings.LABEL_WEIGHT),
        index.topics.works.cosines(topic),
        meaning.works.cosines(direction) if meaning and direction is not None else np.zeros(len(index)),
        _same_tones(index, rows),
    ]
    for channel in channels:  # the example itself would be much of the variance
        channel[rows] = channel.mean()
        if oeuvre:
            channel += oeuvre * index.oeuvre_means(channel)
    scores = mixed(_LONG_MIX if is_long else _SHORT_MIX, channels)
    cues = _cues(index, keywords, direction)
    if not example.title and len(text) <= stretch * _FEW_LINES:
        # A few lines have too few words to go by, so what they tell of counts as much.
        told = by_description(index, read_query(text, encode, literally=True), is_broad=True)
        scores, cues, direction = mixed((1, 2), [scores, told.scores]), told.cues, told.direction
    return _relative(Ranking(tempered(scores), scores, cues, direction))


def steered(alike: Ranking, described: Ranking) -> Ranking:
    """Like an example and as described: a work gains little from more of one than it has of the other."""
    likeness, fit = (STRONG * np.tanh(ranking.scores / STRONG) for ranking in (alike, described))
    scores = standardised(likeness + _STEERING * fit + np.minimum(likeness, fit))
    # Both at once is much to ask, so each is judged leniently.
    closeness = np.minimum(described.closeness, alike.closeness + settings.WEAK / 2) + settings.WEAK / 2
    cues = (*described.cues, *(cue.times(_EXAMPLE_CUES) for cue in alike.cues))
    return replace(described, scores=scores, closeness=closeness.clip(max=1), cues=cues)


def _cues(index: Index, keywords: Weighted, direction: Floats | None) -> tuple[Weighted, ...]:
    """One for each keyword, but for those beside what the example is about, such as "ago"."""
    words, weights = keywords
    shown = np.ones(len(words), bool)
    if index.meaning and direction is not None:
        has_vector = words < len(index.meaning.words)
        shown[has_vector] = index.meaning.words[words[has_vector]] @ direction > _ON_THE_SUBJECT
    return tuple(Weighted(words[[n]], np.sqrt(weights[[n]])) for n in np.flatnonzero(shown))


def _same_tones(index: Index, rows: Numbers) -> Floats:
    """How much each work has of the strongest tones of `rows`; zero for a text that is in none."""
    own = index.tones[:, rows].sum(axis=1)
    strongest = top_k(own, _STRONGEST_TONES)
    return np.asarray(own[strongest].clip(0) @ index.tones[strongest].clip(*_TONE_RANGE))


def _names(index: Index, reading: Reading) -> Numbers:
    """What the text only ever writes with a capital: Annabel Lee is like no poem on General Lee."""
    plain = {spelling(token) for token in reading.bodies.types if not token.surface[0].isupper()}
    return index.vocabulary.encode({spelling(token) for token in reading.bodies.types} - plain)


def _relative(ranking: Ranking) -> Ranking:
    """Any work has its nearest, so an example's closeness is only how far a work stands out."""
    reach = min(1.0, np.log(len(ranking.scores) + 1) / 5)  # nothing stands far out of a few
    closeness = np.interp(
        ranking.scores, reach * np.array([0, 0.8, 1.8, 5]), [0, settings.WEAK, settings.GOOD, 1]
    )
    return replace(ranking, closeness=closeness.astype(np.float32), theme=None, absent=())


def _summed_up(example: Document, lang: str, stretch: int, encode: Encode | None) -> Description:
    """A work as the subjects in its tags; with too few of those, its commonest nouns and its opening."""
    tags = ", ".join(tag for tag in example.tags if not _NAMED_THING.search(tag))
    subjects = read_query(tags, literally=True).words[:_SUMMING_WORDS] if tags else ()
    if len(subjects) >= _FEWEST_SUBJECTS:
        return Description.of(subjects, ", ".join(subjects), lang, encode)
    text = sample_across(example.text or example.summary, stretch * _KEYWORDS_READ)
    tokens = analyse(respell(f"{example.title}\n{example.title}\n{text}"), lang)
    nouns = Counter(filter(None, (spelling(token) for token in tokens if token.pos is Pos.NOUN)))
    opening = legible(f"{example.title}. {(example.summary or example.text)[: stretch * _FEW_LINES]}")
    return Description.of([word for word, _ in nouns.most_common(_SUMMING_WORDS)], opening, lang, encode)


def _with_oeuvre(index: Index, works: Directions, row: int, weight: float) -> Floats:
    if not weight:
        return works.at(row)
    theirs = works.at(np.flatnonzero(index.oeuvres == index.oeuvres[row]))
    return unit(works.at(row) + weight * theirs.sum(axis=0) / (len(theirs) + settings.UNKNOWN_AUTHOR_WORKS))
