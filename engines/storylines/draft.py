"""What a writer's draft is about, whether it goes anywhere, and the things that it names."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engines.arrays import Floats
from engines.storylines import subjects
from engines.storylines.classifier import encode_verse
from engines.storylines.lexicon import THEME_NUMBERS, advice, mood_of, stories
from engines.storylines.model import Storylines
from engines.storylines.paths import UNCLEAR, turns
from engines.storylines.stanzas import Lyrics, texts_of
from engines.storylines.words import BYTE, Encode
from engines.text.analyser import analyse
from engines.text.legible import spelling
from engines.text.script import detect_language
from engines.text.tokens import LINE_BREAK, Pos, Token
from engines.themes import BY_ID, THEMES, centralities, says_something, theme_named
from engines.vectors import top_k, unit

Shape = Literal["unclear", "still", "level", "loose", "turning"]

_MOST_CLASSIFIED = 12  # stanzas; a longer text is read by its words
_SURE = 0.24  # the score from which a theme is right four times in five
_LATEST = 1.5  # the weight of the stanza that the next one follows, beside the whole draft
_TOLD = 1.5  # and of what the writer says that it is about
_RIVAL = 0.12  # the score from which another reading is offered
_RIVALS = 2
_TELLING = 0.38  # the support from which a word is given as a reason
_THINGS = {
    "en": "coat shoe cup key ring letter photograph chair box guitar truck umbrella lamp bread window",
    "ja": "上着 靴 茶碗 鍵 指輪 手紙 写真 椅子 箱 ギター 自転車 傘 ランプ 弁当 窓",
}
_LEAST_TANGIBLE = 0.25  # a noun's cosine with one of those, less where it is common
_UNKNOWN_NOUN = 0.35  # one that the catalogue lacks is mostly a thing of today
_SHORT_WORD = 4  # bytes; an unknown word no longer than this is a scrap or an oath
_DETERMINERS = frozenset("the a an my your his her our their that this old".split())


@dataclass(frozen=True)
class Draft:
    lyrics: Lyrics
    path: list[int]  # each stanza's theme in THEMES, or UNCLEAR
    sure: list[bool]  # of each of those
    before: int  # the place of the stanza beside the first gap, or else of the last
    theme: int  # that the next stanza goes on from, or UNCLEAR
    is_sure: bool  # of that
    rivals: list[int]  # other themes that it might be, and that there is advice for
    gist: Floats  # among the catalogue's words, mostly of that stanza

    @property
    def ahead(self) -> int:
        """The theme of the stanza after the first gap, or UNCLEAR."""
        gaps = self.lyrics.gaps
        return [*self.path, UNCLEAR][gaps[0] + 1] if gaps else UNCLEAR

    @property
    def shape(self) -> Shape:
        """It keeps to one theme, or to one mood, or has stanzas of no one story, or turns."""
        if len(self.path) - self.path.count(UNCLEAR) < 2:
            return "unclear"
        themes = set(turns(self.path))
        if len(themes) == 1:
            return "still"
        if len(themes) > 2 and all(len(themes.intersection(story)) < 2 for story in stories()):
            return "loose"
        return "level" if len(set(map(mood_of, themes))) == 1 else "turning"


def read_draft(model: Storylines, lyrics: Lyrics, encode: Encode | None = None, about: str = "") -> Draft:
    """`encode` is the one that the model was fitted with, and `about` is the writer's word on the subject."""
    texts = texts_of(lyrics.stanzas.corpus)
    written = [place for place in range(len(texts)) if place not in lyrics.gaps]
    gists = model.words.gists(lyrics.stanzas.corpus)
    if len(written) <= _MOST_CLASSIFIED:
        encoded = encode_verse(texts, encode)
        scores = model.classifier.scores(texts, model.lang, encoded)
        gists = unit(gists + model.words.project(encoded - model.classifier.centre))
    else:
        scores = subjects.score_by_words(model.words, lyrics.stanzas, model.lang)
    scores[lyrics.gaps] = 0
    told = _told(model, about, encode) if about else np.zeros(scores.shape[1])
    # The writer's word is context for each stanza, but a song for a mother is not all about her.
    in_context = subjects.in_context(np.vstack([scores, told.clip(max=_SURE)]) if about else scores)[
        : len(texts)
    ]
    path = subjects.choose_themes(in_context)
    beside = [place for gap in lyrics.gaps[:1] for place in (gap - 1, gap + 1) if place in written]
    before = beside[0] if beside else written[-1]
    overall = (_LATEST * in_context[before] + in_context[written].mean(axis=0)) / (_LATEST + 1) + _TOLD * told
    best, *others = top_k(overall, len(overall)).tolist()
    rivals = [theme for theme in others if theme in advice() and overall[theme] >= _RIVAL]
    return Draft(
        lyrics,
        path.tolist(),
        (in_context.max(axis=1) >= _SURE).tolist(),
        before,
        best if overall[best] >= subjects.CLEAR else UNCLEAR,
        bool(overall[best] >= _SURE),
        rivals[:_RIVALS],
        unit(_LATEST * gists[before] + gists[written].mean(axis=0)),
    )


def _told(model: Storylines, about: str, encode: Encode | None) -> Floats:
    """A score for each theme. A theme's name leaves no doubt."""
    lang = "ja" if detect_language(about) == "ja" else "en"
    texts = [analyse(about, lang)]
    scores: Floats = model.classifier.scores(texts, lang, encode_verse(texts, encode))[0]
    if named := theme_named(about):
        scores[THEME_NUMBERS[named[0].id]] = 1
    return scores


def telling_words(model: Storylines, tokens: Sequence[Token], theme: int) -> list[str]:
    """A stanza's own words that speak for the theme, by the lexicon, their vectors or the examples."""
    words, classifier = model.words, model.classifier
    central, support = centralities(THEMES[theme], model.lang), {}
    for token in tokens:
        if token.is_content and says_something(token.lemma):
            cosine = words.mean([token.lemma]) @ words.themes[theme]
            by_examples = classifier.terms.cosines([token]) @ classifier.weights[:, theme]
            shown = token.base if model.lang == "ja" else token.surface.lower()
            support[shown] = central.get(token.lemma, 0) + cosine + by_examples
    return sorted((word for word in support if support[word] > _TELLING), key=lambda word: -support[word])


def images(model: Storylines, draft: Draft) -> list[str]:
    """The things that the draft names, which a later stanza might bring back; the most tangible first."""
    words, corpus = model.words, draft.lyrics.stanzas.corpus
    things = words.vectors[words.vocabulary.encode(_THINGS[model.lang].split())] / BYTE
    text = "\n".join(map("\n".join, draft.lyrics.lines))
    space, merits, before = "" if model.lang == "ja" else " ", {}, LINE_BREAK
    for is_noun, group in itertools.groupby((corpus.types[token] for token in corpus.ids), _is_noun):
        run = list(group)
        thing = space.join(token.surface for token in run)
        is_body = run[-1].lemma in BY_ID["body"].words.get(model.lang, ())
        if is_noun and thing in text and not is_body and _is_whole_noun(before, run, model.lang):
            merits[thing] = _UNKNOWN_NOUN * (len(thing.encode()) > _SHORT_WORD)
            for word in words.vocabulary.encode(
                [spelling(next(noun for noun in run[::-1] if spelling(noun)))]
            ):
                cosine = (things @ words.vectors[word]).max(initial=0) / BYTE
                merits[thing] = cosine * words.idf[word] / words.idf.max()
        before = run[-1]
    return sorted((thing for thing in merits if merits[thing] >= _LEAST_TANGIBLE), key=lambda t: -merits[t])


def _is_noun(token: Token) -> bool:
    return token.pos is Pos.NOUN or token.detail.startswith(("接頭辞", "接尾辞-名詞"))


def _is_whole_noun(before: Token, nouns: list[Token], lang: str) -> bool:
    is_whole = all(spelling(noun) and says_something(noun.lemma) for noun in nouns if noun.pos is Pos.NOUN)
    if not is_whole or not any(map(spelling, nouns)):
        return False
    if lang == "ja":
        return len(nouns) <= 2 and before.pos is not Pos.NUMBER and "副詞可能" not in nouns[-1].detail
    # English parts of speech are guessed: "the porch light" is a thing, and "your face freezes" is not.
    is_compound = len(nouns) == 2 and nouns[1].surface == nouns[1].lemma
    return before.lemma in _DETERMINERS and "'" not in nouns[0].surface and (len(nouns) == 1 or is_compound)
