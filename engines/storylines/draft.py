"""What a writer's draft is about, whether it goes anywhere, and the things that it names."""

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
from engines.storylines.words import Encode
from engines.text.analyser import analyse
from engines.text.script import detect_language
from engines.text.tokens import Token
from engines.themes import THEMES, centralities, says_something, theme_named
from engines.vectors import top_k, unit

Shape = Literal["unclear", "still", "level", "loose", "turning"]

_MOST_CLASSIFIED = 12  # stanzas; a longer text is read by its words
_SURE = 0.24  # the score from which a theme is named without a "perhaps"
_LATEST = 1.5  # the weight of the stanza that the next one follows, beside the whole draft
_TOLD = 1.5  # and of what the writer says that it is about
_RIVAL = 0.12  # the score from which another reading is offered
_RIVALS = 2
_TELLING = 0.38  # the support from which a word is given as a reason


@dataclass(frozen=True)
class Draft:
    lyrics: Lyrics
    path: list[int]  # each stanza's theme in THEMES, or UNCLEAR
    sure: list[bool]  # of each of those
    theme: int  # that the next stanza goes on from, or UNCLEAR
    is_sure: bool  # of that
    rivals: list[int]  # other themes that it might be, and that there is advice for
    gist: Floats  # among the catalogue's words, mostly of the stanza that the next one follows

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
        linked = max(len(themes.intersection(story)) for story in stories())
        if len(themes) > 2 and linked < 2:
            return "loose"
        moods = set(map(mood_of, themes))
        return "level" if moods == {"neutral"} or (len(moods) == 1 and linked == len(themes)) else "turning"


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
    context = [told.clip(max=_SURE)] if about else []
    in_context = subjects.in_context(np.vstack([scores, *context]))[: len(texts)]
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
