"""What a stanza is about: a score, in logits, for each theme of the lexicon.

The weights come from a conditional logistic regression on model-written, model-labelled stanzas.
"""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engines.storylines.lexicon import THEME_NUMBERS, sounds
from engines.storylines.paths import UNCLEAR
from engines.storylines.stanzas import Floats, Indices, owners
from engines.storylines.words import BYTE, Encode, WordSpace
from engines.text.cues import CueFinder
from engines.text.tokens import Corpus, Pos, Token
from engines.themes import THEMES, centralities, embed_themes
from engines.vectors import unit

CLEAR = 4.0  # the score from which a theme is named

_LEXICON = 5.2  # times the log of one plus the theme's words
_CUES = 5.0  # the same for its cues
_ADDRESSED = 3.0
KIN = ("father", "mother", "grandparents", "dogs", "cats")
_KIN_MISSED = 2.0
_NO_WORD = 1.5  # taken from a theme that no word or cue speaks for
_DESCRIPTION = 6.5  # times the cosine with the theme's description
_SOUND = 9.5  # and with its example lines
_GIST = 9.0  # in place of both, for a stanza that is not encoded whole
_CONTEXT = 0.6  # of the song's mean scores, added to each stanza's
_TELLING = 0.2  # of cosine and centrality, from which a word is given as a reason
_YOU = frozenset("you your yours you're you've you'll you'd 君 きみ キミ あなた 貴方".split())


@dataclass(frozen=True)
class ThemeSpace:
    places: Floats  # among the catalogue's words
    descriptions: Floats  # these three are in the encoder's own space, and empty without one
    sounds: Floats
    usual_line: Floats

    @functools.cached_property
    def kinship(self) -> Floats:
        """Themes by themes: 1 for the same, and up to a half for a near one."""
        near: Floats = np.maximum(self.places @ self.places.T, 0) ** 2 / 2
        np.fill_diagonal(near, 1)
        return near


def fit_themes(words: WordSpace, lang: str, encode: Encode | None) -> ThemeSpace:
    places = np.array([words.mean(theme.words.get(lang, ())) for theme in THEMES])
    if not encode:
        nothing = np.zeros((len(THEMES), 0), np.float32)
        return ThemeSpace(places, nothing, nothing, nothing[0])
    descriptions = embed_themes(encode)
    lines = encode([line for sound in sounds().values() for line in sound.lines])
    themes = [theme for theme, sound in sounds().items() for _ in sound.lines]
    usual_line, heard = lines.mean(axis=0), np.zeros_like(descriptions)
    np.add.at(heard, themes, lines - usual_line)
    places = unit(places + words.project(descriptions))
    return ThemeSpace(places, descriptions, unit(heard), usual_line)


def score_by_words(themes: ThemeSpace, words: WordSpace, stanzas: Corpus, lang: str, cues: bool) -> Floats:
    """Stanzas by themes. Without `cues` it is fast enough for a catalogue of any size."""
    scores = _by_phrases(stanzas, lang) if cues else _by_lexicon(stanzas, lang)
    if words.is_encoded:
        scores += _GIST * words.gists(words.bags(stanzas)) @ themes.places.T
    return scores


def score_closely(themes: ThemeSpace, stanzas: Corpus, lang: str, encoded: Floats | None) -> Floats:
    """Stanzas by themes, for one text: by its phrases too, and by each stanza as `encoded` whole."""
    scores = _by_phrases(stanzas, lang)
    if encoded is not None:
        scores += _DESCRIPTION * encoded @ themes.descriptions.T
        scores += _SOUND * unit(encoded - themes.usual_line) @ themes.sounds.T
    return scores


def choose_themes(scores: Floats, songs: Indices) -> NDArray[np.int16]:
    """Each stanza's theme, helped by the rest of its song; UNCLEAR where its own score for that is low."""
    song = owners(songs)
    shares = (1 / np.diff(songs)[song]).astype(np.float32)
    means = csr_array((shares, np.arange(len(song)), songs), (len(songs) - 1, len(song))) @ scores
    best = (scores + _CONTEXT * means[song]).argmax(axis=1)
    own = scores[np.arange(len(best)), best]
    return np.where(own + _CONTEXT * means[song, best] >= CLEAR * (1 + _CONTEXT), best, UNCLEAR).astype(
        np.int16
    )


def telling(
    themes: ThemeSpace, words: WordSpace, tokens: Sequence[Token], theme: int, lang: str
) -> list[str]:
    """The stanza's own phrases and words that speak for the theme, best first."""
    central, numbers = centralities(THEMES[theme], lang), words.vocabulary.numbers
    support = {
        token.base: central.get(token.lemma, 0)
        + _cosine(words, numbers.get(token.lemma), themes.places[theme])
        for token in tokens
        if token.is_content
    }
    cues = _cues_in(CueFinder(tokens, lang), theme, lang)
    if lang == "ja":
        cues = list(dict.fromkeys(_in_whole_words(cue, tokens) for cue in cues))
    best = sorted((word for word in support if support[word] > _TELLING), key=lambda word: -support[word])
    if cues:  # beside them, a verb without its phrase is only noise
        nouns = {token.base for token in tokens if token.pos is Pos.NOUN}
        best = [word for word in best if word in nouns and not any(word in cue for cue in cues)]
    return [*cues, *best]


def _in_whole_words(cue: str, tokens: Sequence[Token]) -> str:
    """A Japanese cue may stop at a stem."""
    text = "".join(token.surface.lower() for token in tokens)
    start = text.index(cue.lower())
    ends = itertools.accumulate(len(token.surface.lower()) for token in tokens)
    return text[start : next(end for end in ends if end >= start + len(cue))]


def _cosine(words: WordSpace, word: int | None, place: Floats) -> float:
    return 0.0 if word is None else float(words.vectors[word] @ place) / BYTE


def _cues_in(finder: CueFinder, theme: int, lang: str) -> list[str]:
    return list(finder.count(sounds()[theme].cues.get(lang, ()))) if theme in sounds() else []


def _by_phrases(stanzas: Corpus, lang: str) -> Floats:
    scores = _by_lexicon(stanzas, lang)
    has_you = np.zeros(len(stanzas), bool)
    for stanza, row in enumerate(scores):
        tokens = stanzas.tokens(stanza)
        finder = CueFinder(tokens, lang)
        row[list(sounds())] += _CUES * np.log1p([len(_cues_in(finder, theme, lang)) for theme in sounds()])
        has_you[stanza] = any(token.surface.lower() in _YOU for token in tokens)
    missing, grief = THEME_NUMBERS["missing"], THEME_NUMBERS["grief"]
    # To miss a parent or a pet is mostly to mourn one.
    of_kin = np.minimum(scores[:, missing], scores[:, [THEME_NUMBERS[theme] for theme in KIN]].max(axis=1))
    scores[:, grief] += _KIN_MISSED * of_kin
    scores[scores == 0] = -_NO_WORD
    addressed = [theme for theme, sound in sounds().items() if sound.addressed]
    scores[:, addressed] += _ADDRESSED * has_you[:, None]
    return scores


def _by_lexicon(stanzas: Corpus, lang: str) -> Floats:
    lemmas, memberships = _memberships(lang)
    present = stanzas.counts(
        np.array([lemmas.get(t.lemma, -1) for t in stanzas.types], np.int32), len(lemmas)
    )
    present.data[:] = 1
    return np.asarray((_LEXICON * (present @ memberships).log1p()).toarray())


@functools.cache
def _memberships(lang: str) -> tuple[dict[str, int], csr_array]:
    """The lexicon's lemmas, numbered, and how central each is to each theme."""
    lemmas: dict[str, int] = {}
    members = [
        (centrality, lemmas.setdefault(lemma, len(lemmas)), number)
        for number, theme in enumerate(THEMES)
        for lemma, centrality in centralities(theme, lang).items()
    ]
    weights, *places = np.reshape(members, (-1, 3)).T
    return lemmas, csr_array((weights, np.array(places, int)), (len(lemmas), len(THEMES)), np.float32)
