"""Whether a translated sentence can be trusted, and what it lost on the way."""

import itertools
import re
from typing import NamedTuple

from engines.text.script import normalise
from engines.text.tokens import Pos
from engines.translation.writing import NEGATIONS, read_words

# Negative in form alone: must, may, surely, only, and polite requests.
_NO_DENIAL = re.compile(
    "な(?:ければ|くては|くちゃ|きゃ|いと)(?:なら|なり|いけ)(?:ない|なかっ|ません)|なければ|なくちゃ"
    "|かも[し知]れ(?:ない|ません)|違い(?:ない|ありません)|しか[^、。]{0,8}?(?:ない|なかっ|ません)"
    "|(?:ません|ない(?:でしょう|です)?)か(?![らっ])|(?:くれ|もらえ)ない(?=[?？])|間もなく|す[みい]ません"
    "|申し訳(?:ない|ありません|ございません)|つまら(?:ない|なかっ|なく)|くだらない|もったいない"
    r"|[Nn]ot only|[Nn]icht nur|nicht wahr|[Nn]othing but|(?<=, )\w+n't \w+(?=\?)"
)
_OTHER_DENIALS = frozenset(
    {"nowhere", "dont", "nirgendwo", "nirgends", "keins", "無し", "否", "まい", "いいえ"}
)


def _numbered(words: str, first: int, step: int = 1) -> dict[str, int]:
    return {word: first + step * place for place, word in enumerate(words.split())}


_NUMERALS = {
    "en": _numbered("one two three four five six seven eight nine ten eleven twelve", 1)
    | _numbered("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 13)
    | _numbered("twenty thirty forty fifty sixty seventy eighty ninety hundred", 20, 10)
    | {"thousand": 10**3, "million": 10**6, "billion": 10**9},
    "de": _numbered("ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf", 1)
    | _numbered("zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig hundert", 20, 10)
    | {"eins": 1, "sechzehn": 16, "siebzehn": 17, "und": 0}
    | {"tausend": 10**3, "million": 10**6, "millionen": 10**6, "milliarden": 10**9},
    "ja": _numbered("一 二 三 四 五 六 七 八 九 十", 1)
    | {"百": 100, "千": 10**3, "万": 10**4, "億": 10**8, "つ": 0, "人": 0, "日": 0},
}
_NUMERAL = {
    lang: re.compile("|".join([r"\d+", *sorted(words, key=len, reverse=True)]))
    for lang, words in _NUMERALS.items()
}
# These may stand for a number in a translation, though no translation owes a number for them.
_IMPLIED = (
    _numbered("january february march april may june july august september october november december", 1)
    | _numbered("januar februar märz april mai juni juli august september oktober november dezember", 1)
    | _numbered("first second third fourth fifth sixth seventh eighth ninth tenth", 1)
    | _numbered("ersten zweiten dritten vierten fünften", 1)
    | dict.fromkeys(("a", "an", "once", "eine", "einen", "einem", "einer"), 1)
    | dict.fromkeys(("twice", "zweimal", "both", "couple", "beide", "beiden", "ふたり", "ふたつ"), 2)
)
_THOUSANDS_MARK = re.compile(r"(?<=\d)[.,](?=\d{3}(?!\d))")
_LONGEST_NUMBER = 30  # characters


class Sentence(NamedTuple):
    """One sentence beside its translation."""

    original: str
    text: str
    margin: float  # how far its score is above the doubtful, in nats a word
    unknown: list[str]  # words that were left as they stood
    negation_changed: bool
    lost_numbers: list[int]

    @property
    def faulty(self) -> bool:
        return bool(self.unknown or self.negation_changed or self.lost_numbers)

    @property
    def sure(self) -> bool:
        return self.margin >= 0 and not self.faulty


def checked(
    original: str, text: str, source: str, target: str, margin: float, unknown: list[str]
) -> Sentence:
    changed = negation_changed(original, text, source, target)
    implied = {_IMPLIED.get(word.surface.lower()) for word in read_words(text, target)}
    lost = sorted(numbers(original, source) - numbers(text, target, ones=True) - implied)
    return Sentence(original, text, margin, unknown, changed, lost)


def negation_changed(original: str, text: str, source: str, target: str) -> bool:
    before, after = negations(original, source), negations(text, target)
    return after < before or (after > 0 and before == 0)


def negations(text: str, lang: str) -> int:
    words = read_words(_NO_DENIAL.sub(" ", text), lang)
    prohibitions = sum(
        (verb.pos, verb.surface, particle.surface) == (Pos.VERB, verb.base, "な")
        for verb, particle in itertools.pairwise(words)
    )
    return prohibitions + sum(word.lemma in NEGATIONS or word.lemma in _OTHER_DENIALS for word in words)


def numbers(text: str, lang: str, ones: bool = False) -> set[int]:
    """In digits or in words. A spelt "one" is mostly an article or a pronoun, and counts only with `ones`."""
    runs: list[list[str]] = [[]]
    for word in read_words(_THOUSANDS_MARK.sub("", normalise(text)), lang):
        spelling = word.surface.lower()[:_LONGEST_NUMBER]
        parts = _NUMERAL[lang].findall(spelling)
        if spelling[0].isdecimal():  # 7:30 and 2.5 are two numbers each, in any language
            runs += [[part] for part in parts if part.isdecimal()]
        elif "".join(parts) == spelling and word.pos is not Pos.ADJECTIVAL_NOUN and _value(parts, lang):
            runs[-1] += parts
        elif spelling != "-":
            runs.append([])
    found = {(_value(run, lang), run[0].isdecimal()) for run in runs if run}
    return {value for value, in_digits in found if value != 1 or in_digits or ones}


def _value(parts: list[str], lang: str) -> int:
    """Large units multiply all that stands before them, small ones the last digit, and the rest add up."""
    small_units = (10, 100, 1000) if lang == "ja" else (100,)
    total = group = digit = 0
    for part in parts:
        number = int(part) if part.isdecimal() else _NUMERALS[lang][part]
        if part.isdecimal() or (number < 1000 and number not in small_units):
            digit += number
        elif number in small_units:
            group, digit = group + max(digit, 1) * number, 0
        else:
            total, group, digit = total + max(group + digit, 1) * number, 0, 0
    return total + group + digit
