"""What a request is about, and how much each song and line has to do with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engines.arrays import Floats, Ints, Mask, span_sums
from engines.lyrics.index import Index, Lines
from engines.lyrics.model import LyricModel, Topic
from engines.lyrics.paper import line_relevance
from engines.text.folding import modern_kanji
from engines.themes import centralities, says_something

_TELLING_WEIGHTS = (0.55, 0.3)  # of a topic's first and last telling word
_BESIDE_A_NAME = 0.8  # so that a line shows a named topic only by the words of its name
_SECOND_THEME = 0.9
_FURTHER_FACETS = 0.9  # autumn and dusk together are worth more than autumn twice
_FURTHER_WORDS = 0.3  # how much a text's other words add to its best one
_REPRINTS_SOUGHT = 60  # songs
_REPRINT_SHARE = 0.7  # of a song's lines


@dataclass(frozen=True)
class Subject:
    """A topic, or anything that a search can rank songs for."""

    songs: Ints  # those about it, the most relevant first
    facets: Sequence[Floats] = ()  # for each thing in it, how surely each word shows that, up to 1
    topic: int | None = None
    nearness: Floats | None = None  # of each thought of the anthology, in standard deviations

    def within(self, kept: Mask) -> "Subject":
        """`kept` has a value for every song."""
        return replace(self, songs=self.songs[kept[self.songs]])


def topic_subject(model: LyricModel, topic: int) -> Subject:
    """Its songs by s_rel."""
    return Subject(model.ranked_songs[topic], [topic_facet(model.index, model.topics[topic])], topic)


def topic_facet(index: Index, topic: Topic) -> Floats:
    facet = np.zeros(len(index.vocabulary), np.float32)
    facet[topic.telling_words] = np.linspace(*_TELLING_WEIGHTS, len(topic.telling_words))
    facet *= _BESIDE_A_NAME if topic.name.themes else 1
    for rank, theme in enumerate(topic.name.themes):
        facet = np.maximum(facet, _SECOND_THEME**rank * facet_of(index, centralities(theme, index.lang)))
    return facet


def facet_of(index: Index, weights: Mapping[str, float]) -> Floats:
    """One of `Subject.facets`, from weighted lemmas."""
    facet, numbers = np.zeros(len(index.vocabulary), np.float32), index.vocabulary.numbers
    for lemma, weight in weights.items():
        if (word := numbers.get(modern_kanji(lemma))) is not None and (weight >= 1 or says_something(lemma)):
            facet[word] = weight
    return facet


def relevance(weights: Sequence[Floats], starts: Ints, ends: Ints) -> tuple[Floats, Floats]:
    """For each run of words, its greatest weight and its relevance. `weights` has a row for each facet.

    One telling word counts for more than several vague ones.
    """
    greatest, total = np.zeros((max(1, len(weights)), len(starts)), np.float32), np.zeros(len(starts))
    for row, facet in zip(greatest, weights, strict=False):
        row[:] = np.maximum.reduceat(np.append(facet, 0), np.column_stack([starts, ends]).ravel())[::2]
        total += span_sums(facet, starts, ends)
    greatest *= ends > starts
    best, covered = greatest.max(axis=0), greatest.sum(axis=0)
    further_words = np.minimum(total - covered, 2 * best)
    return best, best + _FURTHER_FACETS * (covered - best) + _FURTHER_WORDS * further_words


def without_reprints(lines: Lines, songs: Ints) -> Ints:
    """Of the leading songs that have nearly all the same lines, only the first."""
    leading, seen, reprints = lines.select(songs[:_REPRINTS_SOUGHT]), set[int](), []
    for place, keys in enumerate(np.split(leading.keys, leading.song_starts[1:-1])):
        own = set(keys.tolist()) - {0}
        if own and len(own & seen) >= _REPRINT_SHARE * len(own):
            reprints.append(place)
        seen |= own
    return np.delete(songs, reprints)


def emphasis(model: LyricModel, song: int, subject: Subject | None = None) -> Floats:
    """Each line's relevance, min-max scaled from 0 to 1. For a topic, or the song's own, it is L_rel."""
    lines = model.index.lines.select(np.array([song]))
    if subject and subject.topic is None:
        weights = [facet[lines.words] for facet in subject.facets]
        _, scores = relevance(weights, lines.word_starts[:-1], lines.word_starts[1:])
    else:
        topic = subject.topic if subject else model.clustering.of_song[song]
        scores = line_relevance(lines, model.topics, np.array([topic]), len(model.index.vocabulary))
    written = scores[lines.spans > 0]
    if not len(written) or written.min() == written.max():
        return np.zeros(len(scores))
    return np.asarray(((scores - written.min()) / np.ptp(written)).clip(min=0))
