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
# Alone, these are read as words of other languages ("sad" is Serbian for "now") or as noise.
_UNMISTAKABLE = dict(
    pair.replace("_", " ").split("=")
    for pair in """
        sad=sadness die=dying sin=sinful dove=white_pigeon seal=sea_lion morn=morning pot=cooking_pot
        hen=chicken oak=oak_tree cedar=cedar_tree vine=grapevine mist=fog earth=the_earth far=far_away
        inn=hotel dig=digging pour=pouring mend=repair sob=weeping tale=story vale=valley hue=color
        mane=horse's_mane bay=sea_bay hearth=fireplace ogre=monster sleet=icy_rain sled=sledge hoe=farm_tool
        tease=teasing stem=stalk peony=peony_flower plover=sea_bird shrike=wild_bird louse=lice fart=farting
        fill=filling jest=joke lea=meadow sprout=seedling vain=in_vain gale=storm_wind roam=wander
        yore=long_ago azure=sky_blue
    """.split()
)


def spelling(token: Token) -> str | None:
    """The word that a token stands for: its lemma, or the noun that its kana usually mean.

    None for function words, and for a lone kana, which is nearly always a scrap of a word cut wrongly.
    """
    if not token.is_content or _LONE_KANA.fullmatch(token.base):
        return None
    return NOUNS.get(fold_kana(token.surface), token.lemma) if token.pos in _NOUNS else token.lemma


def familiar(word: str) -> str:
    """What to give the encoder for one `spelling`: the English for it, where that is known."""
    gloss = _english(word)
    return _UNMISTAKABLE.get(gloss, gloss)


def _english(word: str) -> str:
    return _glosses().get(word) or (source_of(word) if _KATAKANA_WORD.fullmatch(word) else "") or word


def translations(word: str) -> tuple[str, ...]:
    """The glossary's words for the same thing, in both languages."""
    gloss = _english(word)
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
