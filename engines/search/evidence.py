"""The lines or the sentence of a work that show why it was found."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engines.search.model import Floats, Index, Numbers
from engines.search.ranking import Ranking
from engines.search.reading import numbered
from engines.text.analyser import analyse
from engines.text.kana import respell
from engines.text.script import fold_kana
from engines.text.tokens import Corpus, Token, offsets_of
from engines.text.verse import MOST_LINES, SURE, read_verse
from engines.vectors import top_k

_LONGEST_VERSE = {"ja": 1_200, "en": 4_000}  # characters searched
_LONGEST_PROSE = 60_000
_SHORTLIST = 4  # sentences that are analysed
_WEAKEST_CUE = 0.15  # of its concept's best word
_NEARNESS_WEIGHT = 6.0  # of a word's squared cosine to the query, beside the idf of a word that was asked for
_BROKEN_SHARE = 0.45  # of its score, that a line which is no whole thought keeps
_UNFIT_SHARE = 0.2  # and a line with a word that does not suit the occasion
_LINE_COST = 0.93  # or the longest thought would always win
_OPENING = 1.25  # the first lines need nothing before them
_BREAK_WIDTH = 3  # characters, as a line break is quoted
_PREFERENCE = 0.1  # added to every score, so that form decides where nothing bears on the query
_STOPS = frozenset("。！？!?.」』）\"”’'")
_TITLE = r"(?<!\bMr)(?<!\bMrs)(?<!\bDr)(?<!\bSt)(?<!\b[A-Z])"
_SENTENCE_END = {
    "ja": re.compile(r"[。！？!?]+[」』）]*(?![とっ])|\n"),
    "en": re.compile(rf"(?=[.!?])(?<![.!?]){_TITLE}[.!?]++[\"”’']*+(?=\s+[^a-z\s])|\n\s*?\n"),
}


class Passage(NamedTuple):
    text: str  # lines of verse keep their breaks
    line: int  # where it starts, from 0
    score: float  # 0 where nothing in it bears on the query


def best_passages(
    index: Index, ranking: Ranking, text: str, is_verse: bool, count: int = 1, longest: int = 200
) -> list[Passage]:
    """Up to `count` sentences, or whole thoughts of one to three lines, best first and not overlapping.

    Those of at most `longest` characters are preferred.
    """
    if is_verse:
        return best_thoughts(index, ranking, [text], count, [longest])[0]
    return _best_sentences(index, ranking, text[:_LONGEST_PROSE], count, longest)


def best_thoughts(
    index: Index, ranking: Ranking, songs: Sequence[str], count: int, longest: Sequence[int]
) -> list[list[Passage]]:
    """`best_passages` for several songs, which takes far less time than one by one."""
    texts = [song[: _LONGEST_VERSE.get(index.lang, _LONGEST_VERSE["en"])] for song in songs]
    lines = [line.strip() for text in texts for line in text.split("\n")]
    corpus = _corpus(list(map(respell, texts)), index.lang)
    by_line, first_lines = corpus.by_line()
    verse, strengths = read_verse(corpus, index.lang), _cue_strengths(index, ranking, by_line)
    starts = np.arange(len(lines))
    ends = np.minimum(starts + verse.spans, len(lines))
    thoughts = [strengths[np.minimum(starts + more, ends - 1)] for more in range(MOST_LINES)]
    scores = np.max(thoughts, axis=0).sum(axis=1)
    edges = offsets_of([len(line) + _BREAK_WIDTH for line in lines])
    fullness = (edges[ends] - edges[starts] - _BREAK_WIDTH) / np.repeat(longest, np.diff(first_lines))
    merits = (scores + _PREFERENCE) * np.interp(verse.wholeness, [0, SURE], [_BROKEN_SHARE, 1])
    merits *= _LINE_COST**verse.spans * _aptness(fullness) * (verse.widths > 0)
    merits[first_lines[:-1]] *= _OPENING

    def best(first: int, last: int) -> Iterator[Passage]:
        taken: set[int] = set()
        for start in (first + top_k(merits[first:last], last - first)).tolist():
            if merits[start] > 0 and taken.isdisjoint(rows := range(start, ends[start])):
                taken.update(rows)
                yield Passage("\n".join(lines[start : ends[start]]), start - first, float(scores[start]))

    return [list(itertools.islice(best(*song), count)) for song in itertools.pairwise(first_lines.tolist())]


def _best_sentences(index: Index, ranking: Ranking, text: str, count: int, longest: int) -> list[Passage]:
    lang = index.lang if index.lang == "ja" else "en"
    ends = np.array([0, *(found.end() for found in _SENTENCE_END[lang].finditer(text)), len(text)])
    aptness = _aptness(np.diff(ends) / longest)
    # Analysing a whole story would take longer than the search did.
    rough = (_sightings(index, ranking, text, ends) + _PREFERENCE) * aptness
    shortlist = np.sort(top_k(rough, max(_SHORTLIST, count)))
    sentences = [" ".join(text[ends[place] : ends[place + 1]].split()) for place in shortlist]
    scores = _cue_strengths(index, ranking, _corpus(list(map(respell, sentences)), index.lang)).sum(axis=1)
    # A heading or a caption has no end of a sentence.
    whole = [sentence[-1:] in _STOPS and not sentence.isupper() for sentence in sentences]
    merits = (scores + _PREFERENCE) * aptness[shortlist] * np.where(whole, 1, _BROKEN_SHARE)
    return [
        Passage(sentences[place], text.count("\n", 0, ends[shortlist[place]] + 1), float(scores[place]))
        for place in top_k(merits, count).tolist()
        if sentences[place]
    ]


def _sightings(index: Index, ranking: Ranking, text: str, ends: Numbers) -> Floats:
    """For each sentence, roughly how much of what was asked it has, by the stems of the words alone."""
    folded = fold_kana(text) if index.lang == "ja" else text.lower()
    seen = np.zeros((len(ranking.cues) + 1, len(ends)), np.float32)
    for cue, (words, weights) in enumerate(ranking.cues):
        strong = weights >= _WEAKEST_CUE * weights.max(initial=0)
        for word, weight in zip(words[strong].tolist(), weights[strong].tolist(), strict=True):
            for stem in {_stem(index.vocabulary.words[word]), _stem(index.spelt(word))}:
                if stem in folded:
                    places = np.cumsum([len(run) + len(stem) for run in folded.split(stem)[:-1]]) - len(stem)
                    sentences = np.searchsorted(ends, places, "right") - 1
                    seen[cue, sentences] = np.maximum(seen[cue, sentences], weight)
    return np.asarray(seen.sum(axis=0)[:-1])


def _stem(word: str) -> str:
    if word.isascii():
        return word.lower().removesuffix("e").removesuffix("y") if len(word) > 4 else word.lower()
    return fold_kana(word[:-1] if len(word) > 1 and word[-1] in "いうくぐすつぬぶむる" else word)


def _corpus(texts: list[str], lang: str) -> Corpus:
    types: defaultdict[Token, int] = defaultdict()
    types.default_factory = types.__len__
    rows = [np.array([types[token] for token in analyse(text, lang)], np.int32) for text in texts]
    return Corpus.of_rows(list(types), rows)


def _cue_strengths(index: Index, ranking: Ranking, corpus: Corpus) -> Floats:
    """(texts, cues + 1): each text's best word for each cue, then its nearness to the whole query."""
    words = numbered(corpus, index.vocabulary)
    by_type = np.zeros((len(words), len(ranking.cues) + 1), np.float32)
    for cue, (cue_words, weights) in enumerate(ranking.cues):
        by_type[:, cue] = ((words[:, None] == cue_words) * weights).max(axis=1, initial=0)
    strengths = np.maximum.reduceat(by_type[corpus.ids], corpus.offsets[:-1])
    if ranking.unfit is not None:
        is_unfit = np.isin(words, ranking.unfit.words)
        strengths[np.maximum.reduceat(is_unfit[corpus.ids], corpus.offsets[:-1])] *= _UNFIT_SHARE
    if index.meaning and ranking.direction is not None:
        common = (words >= 0) & (words < len(index.meaning.words))
        nearness = np.zeros(len(words), np.float32)
        nearness[common] = (index.meaning.words[words[common]] @ ranking.direction).clip(0) ** 2
        squares = np.add.reduceat(nearness[corpus.ids] ** 2, corpus.offsets[:-1])
        strengths[:, -1] = _NEARNESS_WEIGHT * np.sqrt(squares)
    return strengths


def _aptness(fullness: Floats) -> Floats:
    """By the share of the longest excerpt: a scrap says nothing, and what is too long will be cut."""
    return np.interp(fullness, [0.04, 0.35, 1, 1.05, 3], [0.1, 1, 1, 0.6, 0.3]).astype(np.float32)
