"""Ages as libraries and publishers write them: years, months, school years and stages, alone or in ranges."""

import datetime
import re
from typing import NamedTuple

from storage.readers.values import NUMERALS, BadValue, in_digits, narrow

_OLDEST = 20
_LONGEST_CELL = 200
# The age at which year 1 of each kind of school starts, less one.
_GRADE, _JUNIOR_HIGH, _SENIOR_HIGH, _UNIVERSITY, _BRITISH_YEAR = 5, 11, 14, 17, 4
_YEARS, _MONTHS = 0, -1
# A stage's youngest and oldest age, and the unit of a bare number after it: the 2 of "K-2" is a grade.
_STAGES = {
    r"赤ちゃん|あかちゃん|新生児|乳児|birth|newborns?|bab(?:y|ies)|infants?": (0, 1, _YEARS),
    r"乳幼児|未就学児?|就学前": (0, 6, _YEARS),
    r"toddlers?": (1, 3, _YEARS),
    r"幼児|幼稚園児?|保育園児?|園児": (3, 6, _YEARS),
    r"ps|eyfs|pre-?(?:school(?:ers?)?|k(?:indergarten)?|s)|[pj]k|p(?= ?[-–] ?[\dk])|tk|nursery": (
        3,
        5,
        _GRADE,
    ),
    r"年少": (3, 4, _YEARS),
    r"年中": (4, 5, _YEARS),
    r"年長": (5, 6, _YEARS),
    r"reception": (4, 5, _BRITISH_YEAR),
    r"kindergarten|k": (5, 6, _GRADE),
    r"(?:ks|key stage) ?1": (5, 7, _YEARS),
    r"(?:ks|key stage) ?2": (7, 11, _YEARS),
    r"(?:ks|key stage) ?3": (11, 14, _YEARS),
    r"(?:小学?[校生]?\W*)?(?:低・?中学年)": (6, 10, _GRADE),
    r"(?:小学?[校生]?\W*)?(?:中・?高学年)": (8, 12, _GRADE),
    r"(?:小学?[校生]?\W*)?(?:低学年|初級)": (6, 8, _GRADE),
    r"(?:小学?[校生]?\W*)?(?:中学年|中級)": (8, 10, _GRADE),
    r"(?:小学?[校生]?\W*)?(?:高学年|上級)": (10, 12, _GRADE),
    r"小・?中学[校生]": (6, 15, _YEARS),
    r"小学[校生部]?|初等部|(?:elementary|primary)(?: school)?": (6, 12, _GRADE),
    r"middle[- ]grades?": (8, 12, _YEARS),
    r"中学?[・、]?高校?生?(?!学年)|ティーン|ヤングアダルト|ya|young adults?|teen(?:ager)?s?": (
        12,
        18,
        _YEARS,
    ),
    r"中学[校生部]?|中等部|middle school|junior high(?: school)?": (12, 15, _JUNIOR_HIGH),
    r"高校生?|高等学校|高等部|high school": (15, 18, _SENIOR_HIGH),
    r"大学生?": (18, None, _UNIVERSITY),
    r"大人|おとな|一般|成人|adults?": (18, None, _YEARS),
    r"全年齢|all ages": (0, None, _YEARS),
}
_UNITS_BEFORE = {
    r"小(?:学[校生]?)?|grade levels?|grades?|gr\.?|g": _GRADE,
    r"中(?:学[校生]?)?": _JUNIOR_HIGH,
    r"高(?:校生?|等学校)?": _SENIOR_HIGH,
    r"^years?|year|yr|y": _BRITISH_YEAR,
    r"ages?|aged|r-?(?=1[58])": _YEARS,
}
_UNITS_AFTER = {
    r"[歳才]|さい|years?|yrs?|yo|y|s|jahren?": _YEARS,
    r"[かヶカケヵ箇]月|months?|mos?|m": _MONTHS,
    r"年生?|st|nd|rd|th|grade(?:r?s?)": _GRADE,
}
_TERM = re.compile(
    "|".join(
        [
            r"(\d++(?:\.\d++)?+)(?:[歳才]\d++[かヶカケヵ]月| ?(?:years?|yrs?|y) ?\d++ ?m(?:onths?|os?)?)?",
            *(rf"(?<![a-z])({unit})(?=[ :第]*+(?:\d|k|p))" for unit in _UNITS_BEFORE),
            *(rf"(?<![a-z])({words})(?![a-z])" for words in (*_STAGES, *_UNITS_AFTER)),
        ]
    )
)
_MEANINGS = [None, *_UNITS_BEFORE.values(), *_STAGES.values(), *_UNITS_AFTER.values()]
_KANJI_NUMBER = re.compile("[〇一二三四五六七八九十]+(?=[歳才年・、〜~]|$)")
_RANGE_MARK = re.compile(r"[-‐–—―−ー→~〜・、,/&]|から|to|and|through")
# “Level 2”, 第3巻 and 高専1年 hold numbers that are no ages, or years of a school that is not known.
_UNKNOWN_WORD = re.compile("[a-z]|レベル|[学校部専巻級]")
_FILLER = re.compile(
    r"(?<![a-z])(?:to|and|or|up|under|over|from|for|old(?:er)?|younger|above|plus|about|through|ab|ages?|"
    r"reading|interest|recommended)(?![a-z])"
)
_NO_YOUNGEST = re.compile(r"^(?:[-~〜<≤]|up to|under)|(?:まで|以下|未満|under|younger)\W*$")
_NO_OLDEST = re.compile(r"(?:[-~〜+]|up|over|older|above|plus)[ .)]*$|(?:から|以上|より)\D{0,6}$")


class Ages(NamedTuple):
    youngest: int
    oldest: int | None  # None where it is open, or where one age stands alone


def ages_of(value: object, *, unit: str = "years") -> Ages:
    """`unit` is that of a bare number: years, months or grades."""
    text = _KANJI_NUMBER.sub(lambda numeral: in_digits(numeral[0]), narrow(value).lower()[:_LONGEST_CELL])
    text = re.sub("[a-z]+", lambda word: NUMERALS.get(word[0], word[0]), text)
    if isinstance(value, datetime.date) or re.search(r"\d月\d+日|^\d+/\d|\d{4}-\d", text):
        raise BadValue("the spreadsheet turned the age into a date")
    spans = _spans(text, {"years": _YEARS, "months": _MONTHS, "grades": _GRADE}[unit])
    if not spans or _UNKNOWN_WORD.search(_FILLER.sub("", _TERM.sub(" ", text))):
        raise BadValue("not an age")
    youngest = min(low for low, _ in spans)
    ends = [high for _, high in spans if high is not None]
    if youngest > _OLDEST:
        raise BadValue("not an age")
    if len(spans) == 1 and ends and _NO_YOUNGEST.search(text):
        return Ages(0, ends[0])
    is_one_age = len(spans) == 1 and ends == [youngest]
    is_open = len(ends) < len(spans) or _NO_OLDEST.search(text) or max(ends) > _OLDEST
    return Ages(youngest, None if is_one_age or is_open else max(ends))


def _spans(text: str, unit: int) -> list[tuple[int, int | None]]:
    """The ages that each term covers. A number takes the unit after it, or else the last one before it."""
    spans: list[tuple[int, int | None]] = []
    numbers: list[float] = []
    stage_end = None

    def settle(own: int) -> None:
        for number in numbers:
            age = int(number) // 12 if own == _MONTHS else int(number) + own
            spans.append((age, age + 1 if own > 0 else age))
        numbers.clear()

    for term in _TERM.finditer(text):
        index = (term.lastindex or 1) - 1
        meaning = _MEANINGS[index]
        if meaning is None:
            # In “Teen (14+)” the number narrows the stage, where in “K-2” it ends a range.
            if stage_end and not _RANGE_MARK.search(text, stage_end, term.start()):
                spans.pop()
            stage_end = None
            numbers.append(float(term[1]))
        elif isinstance(meaning, tuple):
            settle(unit)
            *span, unit = meaning
            spans.append((span[0] or 0, span[1]))
            stage_end = term.end()
        elif index <= len(_UNITS_BEFORE):
            settle(unit)
            unit = meaning
        else:
            settle(unit if meaning == _GRADE and unit > 0 else meaning)
    settle(unit)
    return spans
