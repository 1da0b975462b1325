"""The arguments that have a fixed form: numbers, ages, times, languages and places in a list.

Every repetition in these patterns is bounded, so they take time in step with the text.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from kanjize import kanji2number

from bot.core.command import LONGEST_LIST
from bot.understand.parser import Parse
from engines.text.script import normalise

_CARDINALS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_NATIVE = "ひと ふた みっ よっ いつ むっ なな やっ ここの".split()
_IN_KANA = "いち に さん よん ご ろく なな はち きゅう じゅう".split()
_WORDS = {
    **{word: number for number, word in enumerate(_CARDINALS)},
    **{word: 10 * tens for tens, word in enumerate(_TENS, 2)},
    **{word: number for words in (_ORDINALS, _NATIVE, _IN_KANA) for number, word in enumerate(words, 1)},
    **{"いっ": 1, "ろっ": 6, "はっ": 8, "じゅっ": 10, "じっ": 10},
}
# Numbers in words are written out in digits first, so that each form below is stated once.
_SPELT = re.compile(
    rf"\b(?:(?P<tens>{'|'.join(_TENS)})(?:[- ](?P<ones>{'|'.join(_CARDINALS[1:10])}))?"
    rf"|(?P<word>{'|'.join(_CARDINALS)}))\b|\b(?P<ordinal>{'|'.join(_ORDINALS)})\b"
    rf"|(?P<native>{'|'.join(_NATIVE)})(?=つ)|(?P<people>ひと|ふた)り(?=目|め|$)"
    r"|(?P<kana>いっ|に|さん|よん|ご|ろく|なな|はっ|じゅっ|じっ)(?=さい|ふん|ぷん|さつ|こ$)"
    r"|(?P<kanji>[〇一二三四五六七八九十百]{1,5})(?!番(?![目め])[^のでをがは。、\s]|節|行|言|緒|覧|文|日中|(?<=十)分(?:です|だ(?!け)|[になす]))"
)
_IN_ORDER = re.compile("([^十百]?百)?([^十百]?十)?[^十百]?|[^十百]{1,5}")
_IDIOMS = {
    "an hour and a half": "90 min",
    "half an hour": "30 min",
    "half hour": "30 min",
    "half-hour": "30 min",
    "quarter of an hour": "15 min",
    "an hour": "1 hour",
    "a minute": "1 min",
    "半時間": "30分",
    "half a dozen": "6",
    "a dozen": "12",
    "couple": "2",
    "a single": "1",
    "ください": "下さい",
    "noon": "12 pm",
    "midnight": "12 am",
    "正午": "12時",
}
_IDIOM = re.compile("|".join(rf"\b{idiom}\b" if idiom.isascii() else idiom for idiom in _IDIOMS))
_N = r"(?<![\d.:])(\d{1,4}(?:\.\d{1,2})?)"
_OR_SO = r"(?: ?(?:-|~|〜|to|or|and|、|,|と|か|から) ?\d{1,3})?"


class _Form(NamedTuple):
    pattern: str
    value: Callable[[float], Any] = lambda number: number  # of the first number that the pattern captures


def _always(value: Any) -> Callable[[float], Any]:
    return lambda number: value


# The first form that matches gives the value. Of two ages the lower counts.
_YEARS_OLD = (
    _Form(rf"{_N}{_OR_SO}(?: and a half)? ?(?:歳|才|さい|[- ]?(?:years?|yrs?)[- ]?olds?|-?y/?o\b|y\.o)", int),
)
_OTHER_AGES = (
    _Form(
        rf"{_N}[- ]?(?:months?[- ]?old|mo\b)|(?:生後)?{_N}[かヶケカヵ]月(?:の|児|向)", lambda n: int(n // 12)
    ),
    _Form(rf"(?:中学|中){_N}(?:年|の|向)", lambda year: int(year) + 11),
    _Form(rf"(?:小学校?|小){_N}|{_N}年生|{_N}(?:st|nd|rd|th)[- ]grade|\bgrade {_N}", lambda y: int(y) + 5),
    _Form(rf"\byear {_N}\b", lambda year: int(year) + 4),  # of an English school
)
_STAGES = (
    _Form(r"年少|ねんしょう|\bnursery\b(?! rhyme)", _always(3)),
    _Form(r"年中(?!行事)|ねんちゅう|\bpre-?school|\bpre-?k\b|\breception\b", _always(4)),
    _Form(r"年長|ねんちょう|\bkinderg[ae]r[td]", _always(5)),
    _Form(r"\btoddler", _always(2)),
    _Form(
        r"\b(?:for|to|my|a) (?:a |my |our |the )?(?:baby|babies|infant|newborn)\b(?! (?:bro|sis|is))"
        r"|\bbaby book|赤ちゃん|あかちゃん|乳児",
        _always(0),
    ),
    _Form("園児|幼児|未就学|保育園|幼稚園", _always(4)),
    _Form("低学年", _always(7)),
    _Form("中学年", _always(9)),
    _Form("高学年", _always(11)),
)
_MINUTES = (
    _Form(rf"{_N}時間半", lambda hours: 60 * hours + 30),
    _Form(rf"{_N} ?(?:時間|-?hours?\b|-?hrs?\b)", lambda hours: 60 * hours),
    _Form(rf"(?<!時){_N} ?(?:分|ふん|ぷん|-?min(?:s|utes?|uts|ites)?\b)"),
)
# One phrase is the default, so a plural asks for more.
_SOME_PHRASES = re.compile(
    r"(?<!the )(?<!these )(?<!those )(?<!same )(?<!my )\b(?:lines|phrases|quotes)\b"
    r"|(?:フレーズ|一節|言い回し|言葉|表現).{0,12}(?:いくつか|何個か|集めて)"
)
_SOME = 3
_PAGES = (_Form(rf"{_N} ?ページ|\bpage {_N}"),)
_PLACES = (
    _Form(
        r"\blast\b(?! (?:night|week|time|year|thing|lot))|最後(?!まで|にもう)|さいごの|[1一]番下|\bbottom 1",
        _always(-1),
    ),
    _Form(r"\btop 1\b(?! )|\bthe top 1|最初|さいしょ|先頭|[1一]番上", _always(1)),
    _Form(
        rf"{_N} ?(?:[番つ冊曲人個件本行]|ばん|こ|さつ)[目め]|{_N} ?(?:番|位)|(?:#|no\. ?|number ){_N}", int
    ),
    _Form(rf"{_N}(?:st|nd|rd|th)\b(?![- ](?:grade|time|verse|stanza))|^\W{{0,3}}{_N}(?:\W{{0,3}}$|で)", int),
)
_LANGUAGES = {
    "ja": "日本語|にほんご|和(?=[訳文])|邦(?=訳)|japanese|japanisch|\\bja\\b|\\bjp\\b",
    "en": "英語|えいご|英(?=[訳文詩])|english|englisch|\\ben\\b",
    "de": "ドイツ語|どいつ語|どいつご|独語|独(?=訳)|german\\b|deutsch|\\bde\\b",
}
_LANGUAGE = re.compile(
    "(?P<from>from )?(?:"
    + "|".join(f"(?P<{code}>{pattern})" for code, pattern in _LANGUAGES.items())
    + ")(?P<of>から|の文|を)?"
)
_NO_WISH = re.compile("語でも(?:ok|いい|可|大丈夫)|(?:can['’]?t|don['’]?t) (?:read|speak) [a-z]{1,9}")
_FLAGS = {
    "shorter": r"(?<!too )\bshort(?:er|est|ish)?\b|(?:too|not|nothing|not as) long\b"
    r"|\bquick(?:er)?\b(?! q| 1[.,:])|短(?!歌)|掌編|みじか|長すぎ|長くない"
    r"|長い(?:な|の[はが]無理)|(?:ちょっと|どれも)長い|^ながい|[さサ][くク][っッ]と|すぐ(?:読め|終わ)",
    "bright": r"\b(?:keep|make|stay|end)s? (?:it )?(?:happy|upbeat|light|hopeful|positive|cheerful|bright)"
    r"|\b(?:nothing|not) (?:too )?(?:sad|dark|gloomy)"
    r"|暗くは?(?:したくない|しない|ない|ならない)|明る[くめい]|前向き",
    "stop": r"\b(?:stop|cancel|off|disable|end|pause|kill|no more|enough|unsubscribe|don['’]?t)\b"
    r"|止め|やめ|とめて|停止|中止|解除|オフ|いらない|ストップ|終わりに",
    "picture_books": r"(?:only|just|real) picture books|絵本(?:だけ|のみ|に絞)|絵のある",
}
_METHOD = re.compile(
    r"(?P<paper>\bpaper(?:['’]s)? method|(?:the|using) paper\b|論文)|(?:method |手法 ?)(?P<named>[a-z]{1,9})"
)
_CLOCK = re.compile(
    r"(?:(?P<past>half|quarter) past |(?P<at>\b(?:at|around|to|for) ))?(?<![\d.:])(?P<hour>\d{1,2})(?!\d)"
    r"(?P<sure>[:.](?P<minute>\d\d)|時(?!間)(?:(?P<fun>\d{1,2})分|(?P<half>半))?| o['’]?clock)?"
    r" ?(?:(?P<meridiem>[ap])\.?m\b)?"
)
_LATE = re.compile(r"午後|夜(?!中)|晩|夕|\b(?:evening|night|nightly|afternoon)\b")
_EARLY = re.compile("午前|深夜|夜中")
_REACH = 1000  # characters at each end of a message


def in_digits(text: str) -> str:
    """Lower case, with its numbers as digits."""
    ends = text if len(text) <= 2 * _REACH else f"{text[:_REACH]}|{text[-_REACH:]}"
    plain = " ".join(normalise(ends).lower().split())
    return _SPELT.sub(_digits, _IDIOM.sub(lambda found: _IDIOMS[found[0]], plain))


def _digits(found: re.Match[str]) -> str:
    if numerals := found["kanji"]:
        if not set(numerals) & set("〇十百"):  # 二三 is "two or three"
            return "、".join(str(kanji2number(numeral)) for numeral in numerals)
        return str(kanji2number(numerals)) if _IN_ORDER.fullmatch(numerals) else numerals
    number = sum(_WORDS[word] for word in found.groups() if word)
    return f"{number}{'th' if found['ordinal'] else '人' if found['people'] else ''}"


def _first(forms: tuple[_Form, ...], plain: str) -> Any:
    for form in forms:
        if found := re.search(form.pattern, plain):
            value = form.value(float(next(filter(None, found.groups()), 0)))
            return int(value) if value == int(value) else value
    return None


def _numbers_in(parts: Iterable[str]) -> list[int]:
    return [int(number) for part in parts for number in re.findall(r"\d{1,4}", in_digits(part))]


def place_in(words: str) -> int | None:
    """The position in a list that the words point at; -1 for the last."""
    place: int | None = _first(_PLACES, in_digits(words))
    return place


def target_in(words: str) -> str | None:
    """The language that the words ask to have something in."""
    return dict(_languages_in(in_digits(words))).get("target")


def _time_in(plain: str) -> str | None:
    """A time of day as HH:MM."""
    clocks = _CLOCK.finditer(plain)
    # A bare number is an hour only where nothing is more like one.
    found = max(
        clocks, key=lambda c: (bool(c["sure"] or c["meridiem"] or c["past"]), bool(c["at"])), default=None
    )
    if found is None or not (any(found.group("sure", "meridiem", "past", "at")) or found.end() == len(plain)):
        return None
    hour = int(found["hour"])
    is_late = found["meridiem"] == "p" or (not found["meridiem"] and _LATE.search(plain))
    if hour == 12 and (
        found["meridiem"] == "a" or _EARLY.search(plain) or (is_late and not found["meridiem"])
    ):
        hour = 0
    elif is_late and 0 < hour < 12:
        hour += 12
    past = 15 if found["past"] == "quarter" else 30 if found["past"] or found["half"] else 0
    return f"{hour:02}:{int(found['minute'] or found['fun'] or past):02}"


def _languages_in(plain: str) -> Iterator[tuple[str, str]]:
    """Each language that is named, as the `source` or the `target` of a translation."""
    for found in _LANGUAGE.finditer(_NO_WISH.sub("|", plain)):
        code = next(code for code in _LANGUAGES if found[code])
        yield "source" if found["from"] or found["of"] else "target", code


def forms_in(read: Parse) -> dict[str, Any]:
    """Every argument that the words could give.

    Of what the message is about, only an age or a length in figures is read: "a short giraffe" and
    "a new baby" set nothing. The model has told which bare numbers are ages and which are counts.
    """
    plain, wider = in_digits(read.rest), in_digits(read.unnamed)
    said_ages = _numbers_in(read.slots.get("age", ()))
    ages = (
        _first(_OTHER_AGES, wider),
        min(said_ages, default=None),
        _first(_YEARS_OLD, wider),
        _first(_STAGES, plain),
    )
    counts = [count for count in _numbers_in(read.slots.get("count", ())) if 0 < count <= LONGEST_LIST]
    languages = dict(_languages_in(plain))
    named = (code for _, code in _languages_in(plain))
    method = _METHOD.search(plain)
    found = {
        "age": next((age for age in ages if age is not None), None),
        "max_minutes": _first(_MINUTES, wider) or None,
        "limit": max(counts, default=_SOME if _SOME_PHRASES.search(plain) else None),
        "page": _first(_PAGES, plain),
        "time": _time_in(plain),
        "lang": next(iter(languages.values())) if len({*named}) == 1 else None,
        "method": method and (method["named"] or "paper"),
        **{flag: True for flag, pattern in _FLAGS.items() if re.search(pattern, plain)},
        **languages,
    }
    return {name: value for name, value in found.items() if value is not None}
