"""English and German: lemmas from simplemma, parts of speech from word lists and endings."""

import functools
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engines.text.tokens import LINE_BREAK, Pos, Token
from engines.text.wordlists import ENGLISH_ADJECTIVES, ENGLISH_VERBS, FUNCTION_WORDS, PRONOUNS

_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+(?:'[^\W_]+)*|\n|\S")
_ADJECTIVE_ENDINGS = ("ful", "less", "ous", "able", "ible", "ical", "ive")
_POETIC = {"o'er": "over", "e'er": "ever", "ne'er": "never", "e'en": "even"}
# Where simplemma gives an obsolete word, or takes a common word for a form of a rarer one.
_LEMMAS = {"gone": "go", "bade": "bid", "swore": "swear", "worse": "bad", "quoth": "say", "lying": "lie"}
_LEMMAS |= {"skies": "sky", "leaves": "leaf"}
_LEMMAS |= {
    verb + ending: verb
    for verb in "sing think grow play spring swing wing thank guard long smooth swear fix develop".split()
    for ending in ("ing", "ed")
}
_LEMMAS |= {
    word: word for word in "bare wan span spade bloke laden elder unseen untold unbroken unspoken".split()
}


def _english_pos(surface: str, word: str, lemma: str) -> Pos:
    import simplemma

    if word in ENGLISH_ADJECTIVES or lemma in ENGLISH_ADJECTIVES:
        return Pos.ADJECTIVE
    if lemma in ENGLISH_VERBS or (lemma != word and word.endswith(("ed", "ing", "eth"))):
        return Pos.VERB
    if len(word) > 6 and word.endswith(_ADJECTIVE_ENDINGS):
        return Pos.ADJECTIVE
    if word.endswith("ly") and len(word) > 4 and not word.endswith(("fly", "amily", "elly", "olly")):
        return Pos.ADVERB
    is_name = surface[0].isupper() and (
        not simplemma.is_known(word, "en") or simplemma.lemmatize(word, "en")[0].isupper()
    )
    return Pos.PROPER if is_name else Pos.NOUN


def _german_pos(lemma: str) -> Pos:
    if lemma[0].isupper():
        return Pos.NOUN
    return Pos.VERB if lemma.endswith(("en", "ern", "eln")) else Pos.ADJECTIVE


def _closed_class(word: str, lang: str) -> Pos | None:
    if not word[0].isalnum():
        return Pos.SYMBOL
    if word[0].isdigit():
        return Pos.NUMBER
    stem = word.partition("'")[0]
    if stem in PRONOUNS[lang]:
        return Pos.PRONOUN
    if stem in FUNCTION_WORDS[lang] or word in _POETIC or word.endswith("n't"):
        return Pos.FUNCTION
    return None


@functools.lru_cache(maxsize=30_000)
def _token(surface: str, lang: str) -> Token:
    import simplemma

    if surface == "\n":
        return LINE_BREAK
    lowered = surface.lower()
    if pos := _closed_class(lowered, lang):
        word = _POETIC.get(lowered, lowered)
        return Token(surface, word, word, lowered, word, pos, pos.value)
    if lang == "de":
        base = simplemma.lemmatize(surface, lang)
        pos = _german_pos(base)
    else:
        word = re.sub("'d$", "ed", lowered.removesuffix("'s"))
        base = _LEMMAS.get(word) or simplemma.lemmatize(word, lang).lower()
        pos = _english_pos(surface, word, base)
        base = base.capitalize() if pos is Pos.PROPER else base
    return Token(surface, base.lower(), base, lowered, base.lower(), pos, pos.value)


def _split(lines: Sequence[str]) -> list[str]:
    return _WORD.findall("\n".join([*lines, ""]).replace("’", "'"))


def analyse_lines(lines: Sequence[str], lang: str) -> list[Token]:
    return [_token(surface, lang) for surface in _split(lines)]


class Numberer:
    """Numbers the tokens of many lines, analysing each spelling once."""

    def __init__(self, lang: str) -> None:
        self._lang = lang
        self._numbers: defaultdict[str, int] = defaultdict()
        self._numbers.default_factory = self._numbers.__len__
        self._numbers["\n"] = 0

    @property
    def types(self) -> list[Token]:
        return [_token(surface, self._lang) for surface in self._numbers]

    def number(self, lines: Sequence[str]) -> NDArray[np.int32]:
        return np.fromiter(map(self._numbers.__getitem__, _split(lines)), np.int32)
