"""A description as words, themes and a vector, and the words of an index that stand for each."""

from __future__ import annotations

import functools
import itertools
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from engines.search import settings
from engines.search.model import Encode, Floats, Index, Meaning, Weighted
from engines.search.needs import Need, around_cues, need_for, need_in
from engines.text.analyser import analyse
from engines.text.kana import respell
from engines.text.legible import familiar, spelling, translations, written
from engines.text.script import fold_kana, has_japanese
from engines.text.tokens import LINE_BREAK, Pos, Token
from engines.themes import CLEAR, THEMES, Theme, centralities, find_theme, score_themes
from engines.vectors import top_k, unit

# These name the kind of thing wanted, not its subject.
_KINDS = frozenset(
    """poem poetry verse song lyric lyrics book story tale novel fiction storybook
    詩 歌 曲 歌詞 話 物語 童話 絵本 本 小説 作品 短編 長編 ソング ポエム""".split()
)
_ASKING = frozenset(
    """want need look find recommend suggest please pls read feel feeling kind sort type stuff bit
    really maybe theme set im vibe plot main character protagonist
    出る 登場 主人公 読む 向け 感じ 気分 欲しい 探す 教える 勧め テーマ 系 描く 書く 舞台 扱う
    合う 前 後""".split()
)
_SHORT = frozenset("short brief card 短い 短め".split())
_PET_NAMES = dict.fromkeys(("nan", "nana", "gran", "granny"), "grandmother") | {
    "mum": "mother",
    "mom": "mother",
}
_PERSONAL = frozenset("i i'm i've im me my we our 私 僕 俺 たい 欲しい です ます".split())
_PEOPLE = frozenset(
    """mother father mum mom dad sister brother son daughter friend colleague volunteer coworker
    boss teacher wife husband grandmother grandfather grandma grandpa grandchild aunt uncle card
    speech toast reading 同僚 上司 先輩 後輩 朗読 スピーチ""".split()
)
_WHEN = frozenset("yesterday today tomorrow day week month year years now".split())
_NAMED = 0.8 * CLEAR  # added to the score of a theme whose name is the whole description
_CENTRAL = 2  # a theme's first words stand for it as its names do
_HALF_CENTRAL_RANK = 6  # of a word in a need's aspect
_SURE_THEME = 0.75  # of clarity and of share, for a theme to bring its need
_BESIDE_A_NEED = 3  # the member's own words that are kept


@dataclass(frozen=True)
class Description:
    """What a member asks for. It lives in memory only."""

    text: str = field(repr=False)
    lang: str
    words: tuple[str, ...] = field(repr=False)
    sentence: str = field(repr=False)  # as the encoder is given it
    encode: Encode | None = field(repr=False)
    has_subject: bool = True  # more than "a story" or 絵本
    is_personal: bool = False  # it speaks of the member
    wants_short: bool = False
    need: Need | None = None  # stands for the words that it was known by

    @property
    def detail(self) -> float:
        """From 0 for a few words to 1 for as many as a plot takes."""
        return float(np.interp(len(self.words), [settings.BROAD_WORDS, settings.SPECIFIC_WORDS], [0, 1]))

    @property
    def is_plot(self) -> bool:
        return self.detail > 0.5 and not self.is_personal

    @functools.cached_property
    def vector(self) -> Floats | None:
        if self.encode is None:
            return None
        glosses = [familiar(word) for word in self.words]
        if self.need and self.sentence == self.need.says:
            own = self.encode([", ".join(glosses)])[0] if glosses else 0
            return unit(_vector_of(self.need.says, self.encode) + settings.OWN_WORDS * own)
        if len(glosses) > settings.BROAD_WORDS or glosses == list(self.words):
            return np.asarray(self.encode([self.sentence])[0])
        # With so little around it, a word that the encoder does not know would leave nothing.
        sentence, glossed = self.encode([self.sentence, ", ".join(glosses)])
        return unit(sentence + settings.GLOSSES / len(glosses) * glossed)

    def with_need(self, need: Need) -> Description:
        """The need, with those of the member's other words that say what a work should have."""
        said = {word for aspect in need.aspects for word in aspect} | _WHEN
        is_story = self.is_personal or self.detail > 0
        words = []
        # In both languages the backstory comes first, and the request last.
        for text, is_request in zip(around_cues(self.text), (False, True), strict=True):
            tokens = analyse(respell(text), self.lang)
            nouns = {spelling(token) for token in tokens if token.pos in (Pos.NOUN, Pos.PROPER)}
            for word in _subject_words(tokens):
                forms, theme = {word, *translations(word)}, _named_by(word)
                is_recipient = need.backstory and forms & _PEOPLE and not (is_request and self.lang == "ja")
                if not is_story:
                    is_wanted = True
                elif is_request or not need.backstory:
                    is_wanted = bool(theme or (word in nouns and translations(word)))
                else:
                    is_wanted = theme is not None and theme.kind == "scenery" and word in nouns
                if is_wanted and not is_recipient and not forms & said and word not in words:
                    words.append(word)
        return replace(self, words=tuple(words[-_BESIDE_A_NEED:]), sentence=need.says, need=need)


class Themes(NamedTuple):
    """The themes of the lexicon that a description is about."""

    shares: dict[Theme, float]  # adding up to one
    clarity: float  # from 0, where none is apt, to 1


class Concept(NamedTuple):
    """One thing that a description asks for, in an index."""

    words: Weighted  # its own, their translations and the nearest, each with a likeness of at most 1
    direction: Floats | None  # among the word vectors
    weight: float  # 1 for what is surely wanted for itself, less for a plain word of a sentence
    theme: Theme | None = None  # the one that its word names


def read_query(text: str, encode: Encode | None = None, literally: bool = False) -> Description:
    """A description in Japanese or English, for an index in either. `literally` looks for no need in it."""
    lang = "ja" if has_japanese(text) else "en"
    tokens = [token for token in analyse(respell(text), lang) if token.pos is not Pos.BREAK]
    subject = _subject_words(tokens)
    words = subject or list(dict.fromkeys(filter(None, map(spelling, tokens))))
    is_personal = any(token.lemma in _PERSONAL for token in tokens)
    wants_short = any(spelling(token) in _SHORT for token in tokens)
    if subject:
        tokens = [token for token in tokens if spelling(token) not in _KINDS | _SHORT]
    sentence = written(tokens) if lang == "ja" else " ".join(token.surface for token in tokens)
    kept = tuple(words[: settings.MOST_WORDS])
    description = Description(text, lang, kept, sentence, encode, bool(subject), is_personal, wants_short)
    need = None if literally or description.is_plot else need_in(text)
    return description.with_need(need) if need else description


def themes_of(index: Index, description: Description) -> Themes:
    if description.need and description.need.theme:
        # A work for an occasion is seldom about it.
        return Themes({description.need.theme: 1.0}, 0.5 if description.need.occasion else 1.0)
    vector, meaning = description.vector, index.meaning
    scores = score_themes(description.words, description.lang, vector, meaning.themes if meaning else None)
    said = f" {fold_kana(description.text.lower())} {description.sentence.lower()} "
    lengths = np.zeros(len(THEMES))
    for name, theme in _theme_names():
        if name in said:
            lengths[theme] = max(lengths[theme], len(name.strip()))
    scores = scores + _NAMED * np.sqrt(np.minimum(lengths / max(len(description.sentence), 1), 1))
    best = top_k(scores, settings.MOST_THEMES)
    best = best[scores[best] > 0]
    if not len(best):
        return Themes({}, 0.0)
    shares = np.exp((scores[best] - scores[best[0]]) / settings.THEME_TEMPERATURE)
    # The encoder adds to the scores, so that with it more is needed.
    least, enough = (CLEAR, 2 * CLEAR) if meaning and vector is not None else (0.3 * CLEAR, 1.3 * CLEAR)
    clarity = float(np.interp(scores[best[0]], [least, enough], [0, 1]))
    return Themes(dict(zip((THEMES[theme] for theme in best), shares / shares.sum(), strict=True)), clarity)


def interpreted(index: Index, description: Description) -> tuple[Description, Themes]:
    """With the need that its theme stands for, where it has one that no cue gave away."""
    themes = themes_of(index, description)
    if description.need or description.is_plot or not description.text:
        return description, themes
    theme, share = next(iter(themes.shares.items()), (None, 0.0))
    if theme and theme.kind != "mood" and len(description.words) == 1 and not _is_named(description):
        # Coffee is near the theme of drink, but is asked for by name.
        return description, themes._replace(clarity=settings.THING_CLARITY * themes.clarity)
    if theme and min(share, themes.clarity) >= _SURE_THEME and (need := need_for(theme)):
        return replace(description.with_need(need), sentence=f"{description.sentence}. {need.says}"), themes
    return description, themes


def concepts_of(index: Index, description: Description) -> list[Concept]:
    """One for each word, then for each aspect of the need, and for its theme."""
    meaning, words = index.meaning, description.words
    exact = [index.weighted(dict.fromkeys((word, *translations(word)), 1.0)) for word in words]
    concepts = [Concept(same, None, settings.PLAIN_WORD) for same in exact]
    if meaning and words:
        vectors = _word_vectors(meaning, description, exact)
        for place, cosines in enumerate((meaning.words @ vectors.T).T):
            same = exact[place]
            cosines[same.words[same.words < len(cosines)]] = 0
            near = Weighted.joined([same, _nearest(cosines, settings.NEIGHBOURS, settings.SHARPNESS)])
            concepts[place] = Concept(near, vectors[place], settings.PLAIN_WORD * near.weights.max(initial=0))
    for place, word in enumerate(words):
        if theme := _named_by(word):
            concepts[place] = concepts[place]._replace(weight=1.0, theme=theme)
    for place, aspect in enumerate(description.need.aspects if description.need else ()):
        known = index.vocabulary.encode(aspect)
        group = Weighted(known, 1 / (1 + np.arange(len(known), dtype=np.float32) / _HALF_CENTRAL_RANK))
        common = group.words[group.words < len(index.spellings)]
        direction = unit(meaning.words[common].sum(axis=0)) if meaning else None
        # The need's first aspect is its heart; the member's own words come before the rest.
        concepts.append(Concept(group, direction, settings.PLAIN_WORD / 2 if place and words else 1.0))
    if description.need and not description.need.occasion and (theme := description.need.theme):
        direction = theme_direction(meaning, theme) if meaning else None
        concepts.append(Concept(theme_words(index, {theme: 1.0}), direction, settings.PLAIN_WORD))
    return concepts


def widened(index: Index, concept: Concept) -> Concept:
    """With the words and the vector of its theme. A thing is not widened: any animal is not an elephant."""
    theme, meaning, direction = concept.theme, index.meaning, concept.direction
    if theme is None or theme.kind == "scenery":
        return concept
    if meaning and direction is not None:
        direction = unit(direction + theme_direction(meaning, theme))
    words = Weighted.joined([concept.words, theme_words(index, {theme: settings.WIDENING})])
    return concept._replace(words=words, direction=direction)


def theme_direction(meaning: Meaning, theme: Theme) -> Floats:
    return unit(meaning.themes[THEMES.index(theme)] @ meaning.projection)


def theme_words(index: Index, shares: dict[Theme, float]) -> Weighted:
    weights: defaultdict[str, float] = defaultdict(float)
    for theme, share in shares.items():
        for word, centrality in centralities(theme, index.lang).items():
            weights[word] += share * centrality
    return index.weighted(weights)


def words_near(meaning: Meaning, direction: Floats) -> Weighted:
    """The words nearest to a whole description, the first with a weight of 1."""
    near = _nearest(meaning.words @ direction, settings.FIELD_WORDS, settings.FIELD_SHARPNESS)
    return near.times(1 / near.weights.max(initial=1e-6))


def _subject_words(tokens: list[Token]) -> list[str]:
    meant = (
        token for before, token in itertools.pairwise([LINE_BREAK, *tokens]) if not _helps(token, before)
    )
    words = dict.fromkeys(_PET_NAMES.get(word, word) for word in map(spelling, meant) if word)
    return [word for word in words if word not in _KINDS | _ASKING | _SHORT]


def _helps(token: Token, before: Token) -> bool:
    """The second verb of 食べ過ぎる or 寝てしまう only colours the first."""
    return "非自立" in token.detail and (before.pos is Pos.VERB or "接続助詞" in before.detail)


def _word_vectors(meaning: Meaning, description: Description, exact: list[Weighted]) -> Floats:
    """Only words that the index has no vector for are encoded."""
    vectors = np.zeros((len(exact), meaning.words.shape[1]), np.float32)
    unknown = []
    for place, (words, _) in enumerate(exact):
        if len(words) and words[0] < len(meaning.words):
            vectors[place] = meaning.words[words[0]]
        else:
            unknown.append(place)
    if unknown and description.encode:
        vectors[unknown] = meaning.place(
            description.encode([familiar(description.words[n]) for n in unknown])
        )
    return vectors


def _nearest(cosines: Floats, count: int, sharpness: float) -> Weighted:
    related = np.flatnonzero(cosines > settings.UNRELATED_COSINE)
    words = related[top_k(cosines[related], count)]
    likeness = (cosines[words] - settings.UNRELATED_COSINE) / (1 - settings.UNRELATED_COSINE)
    return Weighted(words, likeness**sharpness)


def _is_named(description: Description) -> bool:
    return any(map(_named_by, (description.text, *description.words)))


def _named_by(word: str) -> Theme | None:
    theme = find_theme(word)
    return None if theme is None or any(word in words[_CENTRAL:] for words in theme.words.values()) else theme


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


@functools.lru_cache(maxsize=256)
def _vector_of(says: str, encode: Encode) -> Floats:
    """For what a need says, which is no member's text."""
    return np.asarray(encode([says])[0])
