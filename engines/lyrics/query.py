"""What a request is about, and how much each song and line has to do with it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engines.lyrics.bags import Floats, Ints, Mask, presence
from engines.lyrics.features import theme_words
from engines.lyrics.model import LyricModel
from engines.lyrics.paper import line_relevance
from engines.text.folding import modern_kanji, name_key
from engines.themes import Theme
from engines.vectors import unit_rows

_TELLING_WEIGHT = 0.55  # of a topic's first telling word, beside the words of the themes that name it
_SECOND_THEME = 0.9
_FURTHER_FACETS = 0.9  # autumn and dusk together are worth more than autumn twice
_REPRINTS_SOUGHT = 200
_REPRINT_COSINE = 0.85
_FURTHER_WORDS = 0.3  # how much a line's other words add to its best one


@dataclass(frozen=True)
class Subject:
    """A topic, or anything that a search can rank songs for."""

    songs: Ints  # those about it, the most relevant first
    facets: Sequence[
        Mapping[int, float]
    ] = ()  # for each thing in it, how surely each word shows that, up to 1
    topic: int | None = None
    tone: Floats | None = None  # how well each word suits the subject, from −1 to 1

    def within(self, kept: Mask) -> "Subject":
        """`kept` has a value for every song."""
        return replace(self, songs=self.songs[kept[self.songs]])


def find_topic(model: LyricModel, text: str) -> int | None:
    """By id, or by name in either language."""
    wanted = name_key(text)
    numbers = range(len(model.topics))
    shown = [(model.topic_id(k), model.topic_name(k, "ja"), model.topic_name(k, "en")) for k in numbers]
    return next((topic for topic, labels in enumerate(shown) if wanted in map(name_key, labels)), None)


def topic_subject(model: LyricModel, topic: int) -> Subject:
    """Its songs by s_rel."""
    described = model.topics[topic]
    words = {word: _TELLING_WEIGHT * (1 - rank / 50) for rank, word in enumerate(described.telling_words)}
    for rank, theme in enumerate(described.name.themes):
        for word, centrality in theme_words(model.index, theme).items():
            words[word] = max(words.get(word, 0), centrality * _SECOND_THEME**rank)
    return Subject(model.ranked_songs[topic], [words], topic)


def theme_subject(model: LyricModel, theme: Theme, among: Ints) -> Subject:
    """Of the songs `among`, those that dwell on the theme, the ones that it leads first."""
    _, songs = np.nonzero(np.equal(model.themes.ids.index(theme.id), model.themes.of_song[among].T))
    return Subject(among[songs], [theme_words(model.index, theme)])


def word_subject(model: LyricModel, word: int, among: Ints) -> Subject:
    """Of the songs `among`, those that have the word."""
    lines = model.index.lines.select(among)
    songs = np.unique(lines.line_songs[lines.word_lines[lines.words == word]])
    return Subject(among[songs], [{word: 1.0}])


def word_weights(model: LyricModel, lemmas: Iterable[tuple[str, float]]) -> dict[int, float]:
    """One of `Subject.facets`, from weighted lemmas. A lemma takes its greatest weight."""
    numbers, weights = model.index.vocabulary.numbers, {}
    for lemma, weight in sorted(lemmas, key=lambda pair: pair[1]):
        if (word := numbers.get(modern_kanji(lemma))) is not None:
            weights[word] = weight
    return weights


def without_reprints(model: LyricModel, songs: Ints) -> Ints:
    """Of the leading songs that have nearly all the same words, only the first."""
    words = unit_rows(
        presence(model.index.lines.select(songs[:_REPRINTS_SOUGHT]).counts(len(model.frequencies)))
    )
    is_reprint = np.tril((words @ words.T).toarray() >= _REPRINT_COSINE, -1).any(axis=1)
    return np.delete(songs, np.flatnonzero(is_reprint))


def distinct(texts: Ints, words: Ints, n_words: int) -> tuple[Ints, Ints]:
    """Pairs of a text and a word, each once."""
    texts, words = np.divmod(np.unique(texts.astype(np.int64) * n_words + words), n_words)
    return texts, words


def word_relevance(
    texts: Ints, words: Ints, facets: Sequence[Mapping[int, float]], n_texts: int, n_words: int
) -> tuple[Floats, Floats]:
    """Each text's greatest weight, and its relevance: one telling word counts for more than several vague."""
    greatest, totals = np.zeros((2, max(1, len(facets)), n_texts))
    for facet, its_greatest, its_total in zip(facets, greatest, totals, strict=False):
        table = np.zeros(n_words)
        table[list(facet)] = list(facet.values())
        np.maximum.at(its_greatest, texts, table[words])
        its_total += np.bincount(texts, table[words], n_texts)
    best, covered = greatest.max(axis=0), greatest.sum(axis=0)
    further_words = np.minimum(totals.sum(axis=0) - covered, 2 * best)
    return best, best + _FURTHER_FACETS * (covered - best) + _FURTHER_WORDS * further_words


def emphasis(model: LyricModel, song: int, subject: Subject | None = None) -> Floats:
    """Each line's relevance, min-max scaled from 0 to 1. For a topic, or the song's own, it is L_rel."""
    lines, n_words = model.index.lines.select(np.array([song])), len(model.index.vocabulary)
    if subject and subject.topic is None:
        pairs = distinct(lines.word_lines, lines.words, n_words)
        _, scores = word_relevance(*pairs, subject.facets, len(lines.keys), n_words)
    else:
        topic = subject.topic if subject else model.clustering.of_song[song]
        scores = line_relevance(lines, model.topics, np.array([topic]), n_words)
    written = scores[lines.widths > 0]
    if not len(written) or written.min() == written.max():
        return np.zeros(len(scores))
    return np.asarray(((scores - written.min()) / np.ptp(written)).clip(min=0))
