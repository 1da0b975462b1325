"""Titles and names: what an item is called, and which name in one script sounds like a name in the other."""

import bisect
import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from engines.opinions.one_liners import Encode
from engines.text.analyser import analyse
from engines.text.folding import fold, letters, name_key
from engines.text.script import has_japanese, normalise
from engines.text.tokens import Corpus, Pos, Token
from engines.text.wordlists import FUNCTION_WORDS

_EDITION = re.compile(r"[(\[【〈<][^(\[【〈<)\]】〉>]*[)\]】〉>]")
_TITLE_PARTS = re.compile(r": |(?<=\w{4})\. | [-–/] |[~〜―「」『』\"]")
_ARTICLE = re.compile(r"^(?:the|an?|der|die|das) ", re.IGNORECASE)
_KATAKANA_RUN = re.compile("[ァ-ヺ][ァ-ヺー]{0,20}(?:・[ァ-ヺ][ァ-ヺー]{0,20}){0,5}")
_CAPITAL = r"[A-ZÄÖÜ][\w']{1,20}"
_CAPITALISED_RUN = re.compile(rf"\b{_CAPITAL}(?: (?:(?:of|the|in|and|der|des) ){{0,2}}{_CAPITAL}){{0,4}}")
_INSIDE_A_SENTENCE = re.compile(r"[^\s.!?] [\"']?$")
# From English spelling, and from romanised katakana, towards what the two have in common. In this order.
_SOUND_RULES = [
    (re.compile(spelling), sound)
    for spelling, sound in (
        (r"\bof\b", "ob"),
        (r"(?<=[a-z]{2}[^aeiouy ])e(?=s?\b)|gh|'|(?<=[aeiouy])[rhw](?![aeiouyr])", ""),
        ("ph", "f"),
        ("ch(?=ae|r|l)", "k"),
        ("t?ch|dg|g(?=[ei])", "j"),
        ("s?[st]h|c(?=[eiy])|z", "s"),
        ("x", "ks"),
        ("[cq]", "k"),
        ("l", "r"),
        ("v", "b"),
        ("y|ee|ea", "i"),
        ("wh?", "u"),
        ("m(?=[bp])", "n"),
        ("[^a-z0-9]", ""),
        (r"(.)\1+", r"\1"),
        # Japanese puts a vowel after each consonant.
        ("(?<=[^aeiou])u|(?<=[td])o", ""),
    )
]
_V_SOUNDS = {"ヴァ": "バ", "ヴィ": "ビ", "ヴ": "ブ", "ヴェ": "ベ", "ヴォ": "ボ"}
_VOWELS = re.compile("[aeiou]")
_FEWEST_USES = 2
_FEWEST_CONSONANTS = 3
_FEWEST_SOUNDS = 5
_ALIKE_CONSONANTS = 90  # of 100: under five consonants, all must agree
_ALIKE_SOUNDS = 82
_ALIKE_PHRASES = 55
_LONG_NAME = 6  # consonants, which tell a name whatever its vowels
_VARIANT_SLACK = 6  # below the best likeness, as ダ・ヴィンチ beside ダビンチ
_MOST_VARIANTS = 3
_SHORTEST_STEM = 4  # letters; a longer word loses its last, which may be an ending
_MOST_READ = 12  # names that are compared word by word
_MOST_CANDIDATES = 6  # and by the encoder
_SAME_MEANING = 0.94  # a cosine; different titles on one theme reach 0.92
_LONGEST_GERMAN_NAME = 10  # letters; a longer unknown noun is a compound
_NUMBER = re.compile(r"\d|\b[IVX]{1,4}\b")
_ALIKE_SPELLINGS = 85  # for a slip of the finger, within one script


@dataclass(frozen=True)
class Names:
    """The names that one language's reviews use, the commonest first."""

    spellings: list[str]
    consonants: list[str]

    @functools.cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(map(title_key, self.spellings))

    def joined(self, more: "Names") -> "Names":
        every = dict(zip(self.spellings + more.spellings, self.consonants + more.consonants, strict=True))
        return Names(list(every), list(every.values()))

    def sounding_like(self, name: str) -> list[str]:
        """ハリー・ポッター for Harry Potter and the reverse, or in one script the name that was mistyped."""
        consonants = _consonants(name)
        if len(consonants) < _FEWEST_CONSONANTS:  # too few to go by, so every sound must agree
            sound = _sound(name)
            same = (self.spellings[row] for row, own in enumerate(self.consonants) if own == consonants)
            return [other for other in same if _sound(other) == sound] if len(sound) >= _FEWEST_SOUNDS else []
        near = process.extract(
            consonants, self.consonants, scorer=fuzz.ratio, score_cutoff=_ALIKE_CONSONANTS, limit=30
        )
        scores = {self.spellings[row]: _likeness(name, self.spellings[row]) for _, _, row in near}
        alike = []
        for in_kana in (True, False):
            own = {
                spelling: score
                for spelling, score in scores.items()
                if score and has_japanese(spelling) == in_kana
            }
            least = max(own.values(), default=0) - _VARIANT_SLACK
            best = [spelling for spelling, score in own.items() if score >= least]
            # Katakana has many spellings of one name. "Stars" beside "Star Wars" is another name.
            alike += (
                best[:_MOST_VARIANTS] if in_kana else sorted(best, key=lambda name: -len(name.split()))[:1]
            )
        return alike

    def meaning(self, title: str, words: list[list[str]], lang: str, encode: Encode | None) -> str | None:
        """Der Herr der Ringe for The Lord of the Rings. `words` has the translations of each of its words.

        A name will do if it has each word, translated or in the other script, and no other; or if it has half
        of them and the encoder agrees.
        """
        stems = [
            [word.lower()[: max(_SHORTEST_STEM, len(word) - 1)] for word in options] for options in words
        ]
        holders = [{row for stem in options for row in self._holding(stem)} for options in stems]
        shared = Counter(row for holding in holders for row in holding)
        rows = sorted(shared, key=lambda row: (-shared[row], abs(len(self.spellings[row]) - len(title)), row))
        near = [
            row
            for row in rows[:_MOST_READ]
            if 2 * shared[row] >= len(words)
            and _NUMBER.findall(self.spellings[row]) == _NUMBER.findall(title)
        ]
        for row in near:
            own = [token.surface for token in analyse(self.spellings[row], lang) if token.is_content]
            sounds = {_consonants(word) for word in own if has_japanese(word) != has_japanese(title)} - {""}
            borrowed = sum(
                _consonants(options[0].removesuffix("'s")) in sounds and row not in holding
                for options, holding in zip(words, holders, strict=True)
            )
            if len(own) == len(words) == shared[row] + borrowed:
                return self.spellings[row]
        near = near[:_MOST_CANDIDATES]
        if not near or encode is None:
            return None
        vectors = encode([title, *(self.spellings[row] for row in near)])
        cosines = vectors[1:] @ vectors[0]
        return self.spellings[near[cosines.argmax()]] if cosines.max() >= _SAME_MEANING else None

    def _holding(self, stem: str) -> list[int]:
        """The names that have a word which starts so."""
        text, starts = self._joined
        found = re.finditer(re.escape(stem if has_japanese(stem) else f" {stem}"), text)
        return [bisect.bisect_right(starts, match.start()) - 1 for match in found]

    @functools.cached_property
    def _joined(self) -> tuple[str, list[int]]:
        lines = [f" {name.lower()}\n" for name in self.spellings]
        return "".join(lines), [0, *itertools.accumulate(map(len, lines))]


def _likeness(one: str, other: str) -> float:
    """0 unless they are alike enough."""
    if _NUMBER.findall(one) != _NUMBER.findall(other):
        return 0  # another part of the series
    if "・" in one and other.isascii() and other.isalnum():
        return 0  # several words against one
    if FUNCTION_WORDS["en"] & {one.lower(), other.lower()}:
        return 0  # capitalised in a headline: "Must" is not ミスト
    if has_japanese(one) == has_japanese(other):
        return fuzz.ratio(name_key(one), name_key(other), score_cutoff=_ALIKE_SPELLINGS)
    # Vowels change much on the way, and may where many consonants agree.
    is_long = all(re.search("[ ・]", name) for name in (one, other)) or len(_consonants(one)) >= _LONG_NAME
    least = _ALIKE_PHRASES if is_long else _ALIKE_SOUNDS
    return fuzz.ratio(_sound(one), _sound(other), score_cutoff=least)


def _sound(name: str) -> str:
    """Empty for a name with kanji, which has no one sound."""
    sound = fold(name)
    if has_japanese(name):
        import jaconv

        sound = jaconv.kana2alphabet(
            letters(jaconv.kata2hira(_respelt(name))).replace("ー", "").replace("っ", "")
        )
    if not sound.isascii():
        return ""
    for spelling, replacement in _SOUND_RULES:
        sound = spelling.sub(replacement, sound)
    return sound


def _respelt(katakana: str) -> str:
    """Without the sounds that only loanwords have, which romanise badly."""
    return re.sub("ヴ[ァィェォ]?", lambda found: _V_SOUNDS[found[0]], normalise(katakana))


def _consonants(name: str) -> str:
    return re.sub(r"(.)\1+", r"\1", _VOWELS.sub("", _sound(name)).replace("j", "s"))


def collect_names(items: Iterable[str], texts: Iterable[str], lang: str) -> Names:
    """The items' titles, and the runs of katakana or capitals that an item or two reviews have."""
    uses: Counter[str] = Counter()
    for item in items:
        title = short_title(item)
        for name in (_TITLE_PARTS.split(title)[0].strip(), *_runs(title, lang, is_title=True)):
            uses[_ARTICLE.sub("", name)] += _FEWEST_USES
    for text in texts:
        uses.update(set(_runs(text, lang, is_title=False)))
    spellings = sorted(
        (name for name, count in uses.items() if name and count >= _FEWEST_USES),
        key=lambda name: (-uses[name], name),
    )
    return Names(spellings, [*map(_consonants, spellings)])


def _runs(text: str, lang: str, is_title: bool) -> Iterator[str]:
    """Each run, and its first two words, which name a series or its maker."""
    for found in (_KATAKANA_RUN if lang == "ja" else _CAPITALISED_RUN).finditer(text):
        joiner = "・" if lang == "ja" else " "
        words = found[0].split(joiner)
        # One capital says nothing at the start of a sentence, or anywhere in German.
        is_inside = lang == "en" and _INSIDE_A_SENTENCE.search(text, max(found.start() - 3, 0), found.start())
        if is_title or lang == "ja" or len(words) > 1 or is_inside:
            yield _ARTICLE.sub("", found[0])
        if len(words) > 2 and not words[1].islower():
            yield joiner.join(words[:2])


def is_name(token: Token, lang: str) -> bool:
    """German capitalises every noun, so there a name is a short one that the dictionary lacks."""
    import simplemma

    word = token.surface
    if lang == "de" and word.istitle() and word.isalpha():
        return token.is_content and len(word) <= _LONGEST_GERMAN_NAME and not simplemma.is_known(word, lang)
    return token.pos is Pos.PROPER or (lang == "ja" and word.isascii() and word.isalpha() and len(word) > 3)


def most_name_uses(texts: Corpus, items: Corpus, lang: str) -> NDArray[np.int32]:
    """How often each text uses its commonest name, its item aside. A use in the headline counts thrice."""
    named = np.array([is_name(token, lang) for token in texts.types], bool)
    breaks = np.array([token.pos is Pos.BREAK for token in texts.types], bool)
    most = np.zeros(len(texts), np.int32)
    for row in range(len(texts)):
        ids, own = texts.row(row), {token.lemma for token in items.tokens(row)}
        headline = ids[: np.argmax(breaks[ids])]
        counted = np.concatenate((ids, headline, headline))
        uses = Counter(texts.types[name].lemma for name in counted[named[counted]].tolist())
        most[row] = max((count for name, count in uses.items() if name not in own), default=0)
    return most


def short_title(item: str) -> str:
    """Without the edition: "Troja (2 DVDs)" is "Troja"."""
    return " ".join(_EDITION.sub(" ", normalise(item)).split()) or item


def title_key(title: str) -> str:
    return name_key(_ARTICLE.sub("", title.strip()))


@functools.lru_cache(maxsize=4096)
def title_keys(item: str) -> list[str]:
    """Of an item's whole title, and of its main title and subtitles."""
    title = short_title(item)
    return [title_key(title), *filter(None, map(title_key, _TITLE_PARTS.split(title)))]


def bears(item: str, keys: Set[str], beginnings: Set[str] = frozenset()) -> bool:
    """Whether an item's title or subtitle has one of these `title_key`s, or starts with one of those."""
    return any(part in keys or part.startswith(tuple(beginnings)) for part in title_keys(item))
