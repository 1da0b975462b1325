"""The things that a draft names, which a later stanza might bring back."""

import itertools

from engines.storylines.stanzas import Lyrics
from engines.storylines.words import BYTE, WordSpace
from engines.text.legible import spelling
from engines.text.tokens import LINE_BREAK, Pos, Token
from engines.themes import BY_ID, says_something

_THINGS = {
    "en": "coat shoe cup key ring letter photograph chair box guitar truck umbrella lamp bread window",
    "ja": "上着 靴 茶碗 鍵 指輪 手紙 写真 椅子 箱 ギター 自転車 傘 ランプ 弁当 窓",
}
_LEAST_TANGIBLE = 0.25  # a noun's cosine with one of those, less where it is common
_UNKNOWN_NOUN = 0.35  # one that the catalogue lacks is mostly a thing of today
_SHORT_WORD = 4  # bytes; an unknown word no longer than this is a scrap or an oath
_DETERMINERS = frozenset("the a an my your his her our their that this old".split())


def best_image(words: WordSpace, lyrics: Lyrics, lang: str) -> str:
    """The most tangible noun or compound, as it is written; empty where there is none."""
    text, space = "\n".join(map("\n".join, lyrics.lines)), "" if lang == "ja" else " "
    corpus, before = lyrics.stanzas.corpus, LINE_BREAK
    merits = {"": _LEAST_TANGIBLE}
    for is_noun, group in itertools.groupby((corpus.types[token] for token in corpus.ids), _is_noun):
        run = list(group)
        thing = space.join(token.surface for token in run)
        if is_noun and _is_whole_noun(before, run, lang) and thing not in merits and thing in text:
            merits[thing] = _tangibility(words, [word for word in map(spelling, run) if word][-1], lang)
        before = run[-1]
    return max(merits, key=merits.__getitem__)


def _tangibility(words: WordSpace, noun: str, lang: str) -> float:
    if noun in BY_ID["body"].words[lang]:
        return 0
    if (number := words.vocabulary.numbers.get(noun)) is None:
        return _UNKNOWN_NOUN if len(noun.encode()) > _SHORT_WORD else 0
    things = words.vectors[words.vocabulary.encode(_THINGS[lang].split())] / BYTE
    cosine = (things @ words.vectors[number]).max(initial=0) / BYTE
    return float(cosine * words.idf[number] / words.idf.max())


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
