"""A description as words and a vector, and the words of an index that stand for each."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engines.search import settings
from engines.search.model import Encode, Floats, Index, Meaning, Weighted
from engines.text.analyser import analyse
from engines.text.kana import respell
from engines.text.legible import familiar, spelling, translations, written
from engines.text.script import has_japanese
from engines.text.tokens import Pos
from engines.themes import CLEAR, THEMES, Theme, find_theme, score_themes
from engines.themes.reading import centralities
from engines.vectors import top_k

# These name the kind of thing wanted, not its subject.
_KINDS = frozenset(
    """poem poetry verse song lyric lyrics book story tale novel fiction storybook
    詩 歌 曲 歌詞 話 物語 童話 絵本 本 小説 作品 短編 長編 ソング ポエム""".split()
)
_ASKING = frozenset(
    """want need look find recommend suggest please read feel kind sort type stuff bit really maybe theme set
    出る 登場 主人公 読む 向け 感じ 気分 欲しい 探す 教える
    勧め テーマ 系 描く 書く 扱う 合う ぴったり""".split()
)


@dataclass(frozen=True)
class Description:
    """What a member asks for. It lives in memory only."""

    text: str = field(repr=False)
    lang: str
    words: tuple[str, ...] = field(repr=False)
    sentence: str = field(repr=False)  # as the encoder is given it
    encode: Encode | None = field(repr=False)

    @cached_property
    def vector(self) -> Floats | None:
        return self.encode([self.sentence])[0] if self.encode else None


class Themes(NamedTuple):
    """The themes of the lexicon that a description is about."""

    shares: dict[Theme, float]  # adding up to one
    clarity: float  # from 0, where none is apt, to 1

    def words(self, index: Index) -> Weighted:
        weights: Counter[str] = Counter()
        for theme, share in self.shares.items():
            weights.update({word: share * weight for word, weight in centralities(theme, index.lang).items()})
        return index.weighted(dict(weights))


def read_query(text: str, encode: Encode | None = None) -> Description:
    """A description in Japanese or English, for an index in either."""
    lang = "ja" if has_japanese(text) else "en"
    tokens = [token for token in analyse(respell(text), lang) if token.pos is not Pos.BREAK]
    every = list(dict.fromkeys(filter(None, map(spelling, tokens))))
    words = [word for word in every if word not in _KINDS | _ASKING]
    if words:
        tokens = [token for token in tokens if spelling(token) not in _KINDS]
    sentence = written(tokens) if lang == "ja" else " ".join(token.surface for token in tokens)
    return Description(text, lang, tuple(words or every)[: settings.MOST_WORDS], sentence, encode)


def synonyms(index: Index, description: Description) -> list[Weighted]:
    """For each word: itself, its translations and its nearest words, each with a likeness of at most 1."""
    exact = [index.weighted(dict.fromkeys((word, *translations(word)), 1.0)) for word in description.words]
    meaning = index.meaning
    if meaning is None or not exact:
        return exact
    vectors = np.zeros((len(exact), meaning.words.shape[1]), np.float32)
    unknown = []
    for place, (words, _) in enumerate(exact):
        if len(words) and words[0] < len(meaning.words):
            vectors[place] = meaning.words[words[0]]
        else:
            unknown.append(place)
    if unknown and description.encode:
        texts = [familiar(description.words[place]) for place in unknown]
        vectors[unknown] = meaning.place(description.encode(texts))
    found = []
    for (words, weights), cosines in zip(exact, vectors @ meaning.words.T, strict=True):
        cosines[words[words < len(cosines)]] = 0
        near = _nearest(cosines, settings.NEIGHBOURS, settings.SHARPNESS)
        found.append(Weighted(np.concatenate([words, near.words]), np.concatenate([weights, near.weights])))
    return found


def words_near(meaning: Meaning, direction: Floats) -> Weighted:
    """The words nearest to a whole description, the first with a weight of 1."""
    words, weights = _nearest(meaning.words @ direction, settings.SENTENCE_NEIGHBOURS, 1.5)
    return Weighted(words, weights / weights.max(initial=1e-6))


def themes_of(index: Index, description: Description) -> Themes:
    vector, meaning = description.vector, index.meaning
    scores = score_themes(description.words, description.lang, vector, meaning.themes if meaning else None)
    if named := find_theme(description.text):
        place = THEMES.index(named)
        scores[place] = scores[place] + CLEAR / 2
    best = top_k(scores, settings.MOST_THEMES)
    best = best[scores[best] > 0]
    if not len(best):
        return Themes({}, 0.0)
    shares = np.exp((scores[best] - scores[best[0]]) / settings.THEME_TEMPERATURE)
    # The encoder adds to the scores, so that with it more is needed.
    least, enough = (CLEAR, 2 * CLEAR) if meaning and vector is not None else (0.3 * CLEAR, 1.3 * CLEAR)
    clarity = float(np.interp(scores[best[0]], [least, enough], [0, 1]))
    return Themes(
        {THEMES[theme]: share for theme, share in zip(best, shares / shares.sum(), strict=True)}, clarity
    )


def _nearest(cosines: Floats, count: int, sharpness: float) -> Weighted:
    related = np.flatnonzero(cosines > settings.UNRELATED_COSINE)
    words = related[top_k(cosines[related], count)]
    likeness = (cosines[words] - settings.UNRELATED_COSINE) / (1 - settings.UNRELATED_COSINE)
    return Weighted(words, likeness**sharpness)
