"""Words and sentences in the form that a sentence encoder reads best.

It does not read hiragana or old spelling, and takes many everyday Japanese words for noise.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable
from importlib import resources

from engines.text.analyser import analyse
from engines.text.japanese import source_of
from engines.text.kana import NOUNS, respell
from engines.text.script import fold_kana, has_japanese
from engines.text.tokens import Pos, Token

_LONE_KANA = re.compile("[ぁ-ヿ]")
_KATAKANA_WORD = re.compile("[ァ-ヶー]{2,20}")
_SPACE_BY_JAPANESE = re.compile(r" (?=[^\x00-\x7f])|(?<=[^\x00-\x7f]) ")
_NOUNS = (Pos.NOUN, Pos.PROPER)


def spelling(token: Token) -> str | None:
    """The word that a token stands for: its lemma, or the noun that its kana usually mean.

    None for function words, and for a lone kana, which is nearly always a scrap of a word cut wrongly.
    """
    if not token.is_content or _LONE_KANA.fullmatch(token.base):
        return None
    return NOUNS.get(fold_kana(token.surface), token.lemma) if token.pos in _NOUNS else token.lemma


def familiar(word: str) -> str:
    """What to give the encoder for one `spelling`: the English for it, where that is known."""
    return _glosses().get(word) or (source_of(word) if _KATAKANA_WORD.fullmatch(word) else "") or word


def translations(word: str) -> tuple[str, ...]:
    """The glossary's words for the same thing, in both languages."""
    gloss = familiar(word)
    return (gloss, *_glossed().get(gloss, ())) if gloss != word or gloss in _glossed() else ()


def legible(text: str) -> str:
    """`ねこが ねています` and `猫が寝てゐます` become one sentence that the encoder reads. English stays."""
    return written(analyse(respell(text), "ja")) if has_japanese(text) else text


def written(tokens: Iterable[Token]) -> str:
    """`legible` for Japanese that has been analysed."""
    return _SPACE_BY_JAPANESE.sub("", " ".join(map(_written, tokens))).strip()


def _written(token: Token) -> str:
    word = spelling(token)
    if word is None or (token.base == word and token.pos not in _NOUNS):
        return token.surface
    if token.pos in _NOUNS:
        return word
    # The inflected ending goes onto the lemma's stem: ね(る) and 寝(る).
    shared = max(size for size in range(len(word) + 1) if token.base.endswith(word[len(word) - size :]))
    stem = token.base[: len(token.base) - shared]
    if shared and token.surface.startswith(stem):
        return word[:-shared] + token.surface[len(stem) :]
    return word


@functools.cache
def _glosses() -> dict[str, str]:
    lines = (resources.files("engines.text") / "glosses.txt").read_text("utf-8").splitlines()
    entries = (entry.split("=") for line in lines if not line.startswith("#") for entry in line.split())
    return {word: gloss.replace("_", " ") for words, gloss in entries for word in words.split(",")}


@functools.cache
def _glossed() -> dict[str, list[str]]:
    glossed = defaultdict(list)
    for word, gloss in _glosses().items():
        glossed[gloss].append(word)
    return dict(glossed)
