"""A description as words and a vector, and the words of an index that stand for each."""

from __future__ import annotations

import functools
import itertools
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engines.search import settings
from engines.search.model import Encode, Floats, Index, Meaning, Weighted
from engines.text.analyser import analyse
from engines.text.kana import respell
from engines.text.legible import familiar, spelling, translations, written
from engines.text.script import fold_kana, has_japanese
from engines.text.tokens import LINE_BREAK, Pos, Token
from engines.themes import CLEAR, THEMES, Theme, score_themes
from engines.themes.reading import centralities
from engines.vectors import top_k, unit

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
_NAMED = 0.8 * CLEAR


@dataclass(frozen=True)
class Description:
    """What a member asks for. It lives in memory only."""

    text: str = field(repr=False)
    lang: str
    words: tuple[str, ...] = field(repr=False)
    sentence: str = field(repr=False)  # as the encoder is given it
    encode: Encode | None = field(repr=False)

    @functools.cached_property
    def vector(self) -> Floats | None:
        if self.encode is None:
            return None
        glosses = [familiar(word) for word in self.words]
        if len(glosses) > settings.BROAD_WORDS or glosses == list(self.words):
            return self.encode([self.sentence])[0]
        # With so little around it, a word that the encoder does not know would leave nothing.
        sentence, glossed = self.encode([self.sentence, ", ".join(glosses)])
        return unit(sentence + settings.GLOSS_WEIGHT / len(glosses) * glossed)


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
    # The second verb of 食べ過ぎる or 寝てしまう only colours the first.
    meant = [b for a, b in itertools.pairwise([LINE_BREAK, *tokens]) if not _is_auxiliary(b, a)]
    every = list(dict.fromkeys(filter(None, map(spelling, meant))))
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
    said = f" {fold_kana(description.text.lower())} {description.sentence.lower()} "
    lengths = np.zeros(len(THEMES))
    for name, theme in _theme_names():
        if name in said:
            lengths[theme] = max(lengths[theme], len(name.strip()))
    # A theme's name counts by how much of the description it is.
    scores = scores + _NAMED * np.sqrt(np.minimum(lengths / max(len(description.sentence), 1), 1))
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


def _is_auxiliary(token: Token, before: Token) -> bool:
    return "非自立" in token.detail and (before.pos is Pos.VERB or "接続助詞" in before.detail)


@functools.cache
def _theme_names() -> list[tuple[str, int]]:
    """As they are found in a sentence. A short name in kana would be found in other words."""
    return [
        (f" {name.lower()} " if name.isascii() else fold_kana(name), number)
        for number, theme in enumerate(THEMES)
        for lang, shown in theme.names.items()
        for name in (shown, *theme.other_names[lang])
        if not re.fullmatch("[ぁ-ヶ]{1,3}", name)
    ]
