"""How much lines and songs have to do with a topic (L_rel and s_rel in the paper) or with a theme."""

from dataclasses import dataclass

import numpy as np

from engines.lyrics.bags import Floats, Ints
from engines.lyrics.model import Index, LyricModel
from engines.lyrics.subjects import Subject


@dataclass(frozen=True)
class ScoredLines:
    """Every line of some songs, song after song."""

    lines: Ints
    owners: Ints  # each line's song, as a place among the songs asked for
    scores: Floats

    def song_means(self, index: Index) -> Floats:
        """s_rel: the mean over lines that are not blank."""
        written = np.bincount(self.owners, index.line_widths[self.lines] > 0)
        return np.asarray(np.bincount(self.owners, self.scores) / np.maximum(written, 1))


def _spread(starts: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The members of the given runs, and for each the place of its run among them."""
    sizes = starts[rows + 1] - starts[rows]
    shifts = starts[rows] - (np.cumsum(sizes) - sizes)
    return np.arange(sizes.sum()) + np.repeat(shifts, sizes), np.repeat(np.arange(len(rows)), sizes)


def score_by_topics(index: Index, word_relevance: Ints, songs: Ints, topics: Ints) -> ScoredLines:
    """L_rel of each song's lines for the topic given beside it."""
    lines, owners = _spread(index.song_starts, songs)
    tokens, token_lines = _spread(index.line_starts, lines)
    weights = word_relevance[topics[owners][token_lines], index.line_words[tokens]]
    return ScoredLines(lines, owners, np.bincount(token_lines, weights, len(lines)).astype(np.float64))


def score_by_words(index: Index, weights: dict[int, float], songs: Ints) -> ScoredLines:
    """A word counts once a line: "falling, falling" is no nearer to rain than "falling"."""
    lines, owners = _spread(index.song_starts, songs)
    tokens, token_lines = _spread(index.line_starts, lines)
    table = np.zeros(len(index.words))
    table[list(weights)] = list(weights.values())
    words = index.line_words[tokens]
    hits = np.flatnonzero(table[words])
    hit_lines, hit_words = np.divmod(np.unique(token_lines[hits] * len(table) + words[hits]), len(table))
    scores = np.bincount(hit_lines, table[hit_words], len(lines)).astype(np.float64)
    return ScoredLines(lines, owners, scores)


def score_lines(model: LyricModel, songs: Ints, subject: Subject | None) -> ScoredLines:
    """With no subject, each song is read for its own topic."""
    if subject and subject.weights:
        return score_by_words(model.index, subject.weights, songs)
    topics = np.full(len(songs), subject.topic) if subject else model.topics.of_song[songs]
    return score_by_topics(model.index, model.word_relevance, songs, topics)


def emphasis(model: LyricModel, song: int, subject: Subject | None) -> Floats:
    """Each line's relevance, min-max scaled over the song's written lines."""
    scored = score_lines(model, np.array([song]), subject)
    written = scored.scores[model.index.line_widths[scored.lines] > 0]
    if not len(written) or written.min() == written.max():
        return np.zeros(len(scored.lines))
    return np.asarray(((scored.scores - written.min()) / np.ptp(written)).clip(min=0))
