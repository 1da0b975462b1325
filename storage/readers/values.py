"""The meaning of a cell: texts, lists, years, ages, ratings and languages as people write them."""

import ast
import datetime
import json
import re
import unicodedata

_LANGUAGE_NAMES = {
    "ja": "ja jp jpn japanese 日本語 和文",
    "en": "en eng english 英語 英文",
    "de": "de deu ger german deutsch ドイツ語",
}
LANGUAGES = tuple(_LANGUAGE_NAMES)
_LANGUAGE_CODES = {name: code for code, names in _LANGUAGE_NAMES.items() for name in names.split()}

_NEEDS_CARE = re.compile("[\0\r\ufeff\ud800-\udfff\u0300-\u036f\u3099\u309a]")
_BLANK_FIRST_LINES = re.compile(r"\A\s*\n")
_JAPANESE = re.compile("[ぁ-ヿ㐀-鿿ｦ-ﾟ]")
_LIST_MARKS = re.compile("[、，;；|\n]")
_ERA_YEAR = re.compile(r"(明治|大正|昭和|平成|令和|^[MTSHR](?=\d+[./]))\s*(\d+|元)")
_YEAR_BEFORE_ERA = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018}
_YEAR_BEFORE_ERA |= dict(zip("MTSHR", _YEAR_BEFORE_ERA.values(), strict=True))
_YEAR = re.compile(r"(?<!\d)(1\d{3}|20\d\d)(?:[01]\d[0-3]\d)?(?!\d)")
_AGE_OF_STAGE = {
    "赤ちゃん": 0, "あかちゃん": 0, "乳児": 0, "baby": 0, "toddler": 1, "幼児": 3, "preschool": 3, "年少": 3,
    "年中": 4, "年長": 5, "低学年": 6, "初級": 6, "中学年": 8, "中級": 8, "高学年": 10, "上級": 10, "小学": 6,
    "中学": 12,
}  # fmt: skip
_SCHOOL_YEAR = re.compile(r"小学?校?\s*([1-6])|([1-6])\s*年生|grades?\s*([1-6])")
_AGE = re.compile(
    r"(?<![\d.+/])(\d++)(?:\.\d++)?+(?!e[+\d])(?:\s*[-~〜–]\s*\d+)?\s*([かヶカケヵ]月|months?)?"
)
_RATING = re.compile(r"[★星]?\s*(\d(?:[.,]\d+)?)\s*(?:/\s*5|(?:out )?of 5)?\s*(?:stars?|点|つ)?")


class BadValue(ValueError):
    """Its text says what is wrong with the value, in words that suit every such row."""


def text_of(value: object) -> str:
    """Lines stay as they are, and so does a Japanese paragraph's opening space."""
    if isinstance(value, str):
        text = _repaired(value) if _NEEDS_CARE.search(value) else value
        return _BLANK_FIRST_LINES.sub("", text.rstrip()).lstrip(" \t")
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list):
        return "\n".join(map(text_of, value)).strip("\n")
    if isinstance(value, dict):
        raise BadValue("an object stands where text belongs")
    return str(value)


def _repaired(text: str) -> str:
    if re.search("[\ud800-\udfff]", text):
        raise BadValue("half of a character is missing")
    text = re.sub("[\0\ufeff]", "", re.sub("\r\n?", "\n", text))
    # Only letters with marks are composed: NFC on the whole would also swap old kanji for new.
    return re.sub(".[\u0300-\u036f\u3099\u309a]+", lambda found: unicodedata.normalize("NFC", found[0]), text)


def line_of(value: object) -> str:
    text = text_of(value).strip()
    if "\n" not in text:
        return text
    return (", " if isinstance(value, list) else " ").join(filter(None, map(str.strip, text.split("\n"))))


def id_of(value: object) -> str:
    """A column of whole numbers with a gap in it comes out of pandas as 1.0, 2.0 and so on."""
    text = line_of(value)
    if re.fullmatch(r"\d(?:[.,]\d+)?[Ee]\+\d+", text):  # what Excel makes of an ISBN, alike for many books
        raise BadValue("the spreadsheet rounded it; format the column as text")
    return re.sub(r"^(\d+)\.0$", r"\1", text)


def _narrow(value: object) -> str:
    return unicodedata.normalize("NFKC", line_of(value))


def _as_list(value: object) -> list[object] | None:
    """A list, or one written out in a cell by JSON or Python."""
    if isinstance(value, str) and re.fullmatch(r"""\s*\[\s*(["'].*)?\]\s*""", value, re.DOTALL):
        try:
            value = ast.literal_eval(value.strip()) if re.search(r"[\[,]\s*'", value) else json.loads(value)
        except (ValueError, SyntaxError, RecursionError) as error:
            raise BadValue("a list is not closed or quoted properly") from error
    return value if isinstance(value, list) else None


def _distinct(entries: list[object] | list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(line_of, entries))))


def tags_of(value: object) -> tuple[str, ...]:
    if (listed := _as_list(value)) is not None:
        return _distinct(listed)
    text = text_of(value)
    # Library subjects hold commas of their own, and are then set apart by something stronger.
    if re.search("[;|]", text):
        return _distinct(_LIST_MARKS.split(text))
    parts = _LIST_MARKS.split(text.replace(",", "、"))
    return _distinct(text.split() if len(parts) == 1 and _JAPANESE.search(text) else parts)


def people_of(value: object) -> tuple[str, ...]:
    if (listed := _as_list(value)) is not None:
        return _distinct(listed)
    return _distinct([name for part in _LIST_MARKS.split(text_of(value)) for name in _split_at_commas(part)])


def _split_at_commas(text: str) -> list[str]:
    """“Ann Lee, Bo Kim” is two people, but “Lee, Ann” is one."""
    names = [name.strip() for name in text.split(",")]
    whole = all(" " in name or (len(name) > 2 and _JAPANESE.search(name)) for name in names)
    return names if whole else [text]


def year_of(value: object) -> int:
    if isinstance(value, datetime.date):
        return value.year
    text = _narrow(value)
    if found := _YEAR.search(re.sub(r"^(\d),(\d{3})$", r"\1\2", text)):
        return int(found[1])
    if found := _ERA_YEAR.search(text):
        return _YEAR_BEFORE_ERA[found[1]] + (1 if found[2] == "元" else int(found[2]))
    if re.fullmatch(r"[1-9]\d\d年?", text):
        return int(text[:3])
    raise BadValue("no year of four digits")


def age_of(value: object) -> int:
    """The youngest age of a range such as `3〜5歳`."""
    if isinstance(value, datetime.date):
        raise BadValue("the spreadsheet turned the age into a date")
    text = _narrow(value).lower()
    if found := _SCHOOL_YEAR.search(text):
        return 5 + int(found[found.lastindex or 0])
    if found := _AGE.search(text):
        age = int(found[1]) // (12 if found[2] else 1)
        if age <= 20 and not re.search(r"\d月\d+日", text):
            return 0 if re.match("[~〜]|up to|under", text) or text.endswith("まで") else age
    elif ages := [age for stage, age in _AGE_OF_STAGE.items() if stage in text]:
        return ages[0]
    raise BadValue("not an age")


def level_of(value: object) -> int:
    if found := re.fullmatch(r"\D*(\d{1,3})(?:[.,]0+)?", _narrow(value)):
        return int(found[1])
    raise BadValue("not a whole number")


def rating_of(value: object) -> float:
    text = _narrow(value).lower()
    if re.fullmatch("★{1,5}☆{0,4}", text):
        return float(text.count("★"))
    if (found := _RATING.fullmatch(text)) and 0 < (rating := float(found[1].replace(",", "."))) <= 5:
        return rating
    raise BadValue("not a rating of 1 to 5 stars")


def language_code(name: str) -> str | None:
    """`ja` for `JA`, `ja-JP`, `Japanese` or `日本語`."""
    return _LANGUAGE_CODES.get(
        re.sub("[-_][a-z]{2}$", "", unicodedata.normalize("NFKC", name).strip().lower())
    )
