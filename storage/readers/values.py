"""The meaning of a cell: texts, lists, years, ids, ratings and languages as people write them."""

import ast
import datetime
import functools
import html
import json
import re
import unicodedata
from collections.abc import Iterable
from html.entities import html5

from storage.identifiers import isbn13
from storage.rows import CONTENT_NOTES

_LANGUAGE_NAMES = {
    "ja": "ja jp jpn japanese 日本語 和文",
    "en": "en eng english 英語 英文",
    "de": "de deu ger german deutsch ドイツ語",
}
LANGUAGES = tuple(_LANGUAGE_NAMES)
_LANGUAGE_CODES = {name: code for code, names in _LANGUAGE_NAMES.items() for name in names.split()}

_NEEDS_CARE = re.compile("[\0\r\x1b\xa0\ufeff\ud800-\udfff\u0300-\u036f\u3099\u309a]")
_UNSEEN = re.compile(r"[\0\ufeff]|\x1b(?:\[[\d;]*+m)?")  # the last is a terminal's colour
# Unicode's stream-safe limit: sorting a longer run of marks takes quadratic time.
_MARKED_LETTER = re.compile("(.[\u0300-\u036f\u3099\u309a]{1,30})[\u0300-\u036f\u3099\u309a]*")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,6}|#[xX][\da-fA-F]{1,5});")
_BLANK_FIRST_LINES = re.compile(r"\A\s*\n")
JAPANESE = re.compile("[ぁ-ヿ㐀-鿿ｦ-ﾟ]")
_LIST_MARKS = re.compile("[、，;；|\n]")
_ERA_YEAR = re.compile(r"(明治|大正|昭和|平成|令和|^[MTSHR](?=\d+[./]))\s*(\d+|元)")
_YEAR_BEFORE_ERA = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018}
_YEAR_BEFORE_ERA |= dict(zip("MTSHR", _YEAR_BEFORE_ERA.values(), strict=True))
_YEAR = re.compile(r"(?<!\d)(1\d{3}|20\d\d)(?:[01]\d[0-3]\d)?(?!\d)")
_NONE = re.compile(
    r"|n[/.]?a\.?|none|null|nil|nan|tb[ad]|no (?:isbn|id)|(?:isbn|該当)?(?:なし|無し?)|ない|未定|未設定"
)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()
_CARDINALS = "one two three four five six seven eight nine ten eleven twelve".split()
NUMERALS = {word: f"{number}th" for number, word in enumerate(_ORDINALS, 1)}
NUMERALS |= {word: str(number) for number, word in enumerate(_CARDINALS, 1)}
_ISBN = re.compile(r"(?<![\d-])\d[\d -]{7,15}[\dXx](?![\d-])")
_NOTE_WORDS = {
    "death": "death deaths dying dies bereavement 死 死亡 死別 死の描写 死ぬ",
    "violence": "violence violent war 暴力 暴力描写 暴力表現 戦争 残酷",
    "fright": "fright frightening scary scare fear peril horror 恐怖 怖い こわい 怖さ こわさ ホラー",
}
_NOTE_NAMED = {word: note for note, words in _NOTE_WORDS.items() for word in words.split()}
_RATING = re.compile(r"[★星]?\s*(\d(?:[.,]\d+)?)\s*(?:/\s*5|(?:out )?of 5)?\s*(?:stars?|点|つ)?")


class BadValue(ValueError):
    """Its text says what is wrong with the value, in words that suit every such row."""


def text_of(value: object) -> str:
    """Lines stay as they are, and so does a Japanese paragraph's opening space."""
    if isinstance(value, str):
        text = _ENTITY.sub(_unescaped, value) if "&" in value else value
        text = (_repaired(text) if _NEEDS_CARE.search(text) else text).rstrip()
        return _BLANK_FIRST_LINES.sub("", text).lstrip(" \t") if text[:1].isspace() else text
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list):
        return "\n".join(map(text_of, value)).strip("\n")
    if isinstance(value, dict):
        raise BadValue("an object stands where text belongs")
    return str(value)


def _unescaped(entity: re.Match[str]) -> str:
    """Only a whole name counts, so the “&not” of “&notes;” stays."""
    name = entity[0][1:]
    return html.unescape(entity[0]) if name.startswith("#") else html5.get(name, entity[0])


def _repaired(text: str) -> str:
    if re.search("[\ud800-\udfff]", text):
        raise BadValue("half of a character is missing")
    text = _UNSEEN.sub("", re.sub("\r\n?", "\n", text)).replace("\xa0", " ")
    # Only letters with marks are composed: NFC on the whole would also swap old kanji for new.
    return _MARKED_LETTER.sub(lambda found: unicodedata.normalize("NFC", found[1]), text)


def line_of(value: object) -> str:
    text = text_of(value).strip()
    if "\n" not in text:
        return text
    return (", " if isinstance(value, list) else " ").join(filter(None, map(str.strip, text.split("\n"))))


def id_of(value: object) -> str:
    """A column of whole numbers with a gap in it comes out of pandas as 1.0, 2.0 and so on."""
    text = line_of(value)
    if text.startswith('="') and text.endswith('"'):  # keeps a spreadsheet from reading a number
        text = text[2:-1]
    if re.fullmatch(r"\d(?:[.,]\d+)?[Ee]\+\d+", text):  # what Excel makes of an ISBN, alike for many books
        raise BadValue("the spreadsheet rounded it; format the column as text")
    is_unknown = re.fullmatch("(?i:unknown)|不明|未登録|0{8,}", text)
    return "" if is_unknown else re.sub(r"^(\d+)\.0$", r"\1", text)


def isbn_of(value: object) -> str:
    """The cell's first ISBN, as 13 digits. A spreadsheet drops the zero that one of ten may start with."""
    text = narrow(id_of(value))[:200]
    found = (isbn13(typed.zfill(10)) for typed in (text, *_ISBN.findall(text)) if typed.strip("0"))
    if (isbn := next(filter(None, found), "")) or not text:
        return isbn
    raise BadValue("not an ISBN, or its check digit is wrong")


def says_none(cell: str) -> bool:
    """`N/A`, なし or a dash, where an empty cell would do."""
    return len(cell) < 12 and bool(_NONE.fullmatch(narrow(cell).lower().strip("-‐–—―−ー?()#×")))


def is_untitled(title: str) -> bool:
    """Such a title tells no work from another."""
    return bool(re.fullmatch(r"\W*(?:untitled|no title|無題|題なし|ohne titel)?\W*", title[:30].lower()))


def in_digits(numeral: str) -> str:
    """`12` for 十二."""
    digits = numeral.translate(str.maketrans("〇一二三四五六七八九", "0123456789"))
    tens, ten, ones = digits.partition("十")
    return f"{tens or 1}{ones.strip('十') or 0}" if ten else digits


def tidy(lines: Iterable[str]) -> str:
    """One blank line between stanzas, and none around them."""
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip("\n")


def narrow(value: object) -> str:
    return unicodedata.normalize("NFKC", line_of(value))


def as_list(value: object) -> list[object] | None:
    """A list, or one written out in a cell by JSON or Python."""
    if isinstance(value, str) and re.fullmatch(r"""\s*\[\s*(["'].*)?\]\s*""", value, re.DOTALL):
        try:
            value = ast.literal_eval(value.strip()) if re.search(r"[\[,]\s*'", value) else json.loads(value)
        except (ValueError, SyntaxError, RecursionError) as error:
            raise BadValue("a list is not closed or quoted properly") from error
    return value if isinstance(value, list) else None


def distinct(entries: Iterable[object]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(line_of, entries))))


def tags_of(value: object) -> tuple[str, ...]:
    if (listed := as_list(value)) is not None:
        return distinct(listed)
    text = text_of(value)
    # Library subjects hold commas of their own, and are then set apart by something stronger.
    if re.search("[;|]", text):
        return distinct(_LIST_MARKS.split(text))
    parts = _LIST_MARKS.split(text.replace(",", "、"))
    return distinct(text.split() if len(parts) == 1 and JAPANESE.search(text) else parts)


def notes_of(value: object) -> tuple[str, ...]:
    """Content notes; none at all where the cell says so."""
    listed, text = as_list(value), narrow(value).lower()
    if listed == [] or text in ("none", "なし", "無し", "特になし"):
        return ()
    words = map(narrow, listed) if listed else re.split("[,、;|/・&]| and ", text)
    if text.count(" ") and not text.isascii():
        words = re.split(r"[\s,、;|/・]", text)
    named = {_NOTE_NAMED.get(word.lower().strip().removesuffix("あり")) for word in words}
    if notes := tuple(note for note in CONTENT_NOTES if note in named):
        return notes
    raise BadValue(f"not {', '.join(CONTENT_NOTES)} or none")


def year_of(value: object) -> int:
    if isinstance(value, datetime.date):
        return value.year
    text = narrow(value)
    if found := _YEAR.search(re.sub(r"^(\d),(\d{3})$", r"\1\2", text)):
        return int(found[1])
    if found := _ERA_YEAR.search(text):
        return _YEAR_BEFORE_ERA[found[1]] + (1 if found[2] == "元" else int(found[2]))
    if re.fullmatch(r"[1-9]\d\d年?", text):
        return int(text[:3])
    raise BadValue("no year of four digits")


def pages_of(value: object) -> int:
    """The count in `32`, `32p` or a cataloguer's `[32] p. ; 27 cm`."""
    text = narrow(value).lower()
    found = re.search(r"(?<![\d.,])([1-9]\d{0,3})(?:\.0+)?\]? ?(?:$|p|ページ|頁|unnumbered)", text)
    if not found:
        raise BadValue("not a number of pages")
    return int(found[1])


def level_of(value: object) -> int:
    if found := re.fullmatch(r"\D*(\d{1,3})(?:[.,]0+)?", narrow(value)):
        return int(found[1])
    raise BadValue("not a whole number")


def rating_of(value: object) -> float:
    text = narrow(value).lower()
    if re.fullmatch("★{1,5}☆{0,4}", text):
        return float(text.count("★"))
    if (found := _RATING.fullmatch(text)) and 0 < (rating := float(found[1].replace(",", "."))) <= 5:
        return rating
    raise BadValue("not a rating of 1 to 5 stars")


@functools.lru_cache(maxsize=256)
def language_code(name: str) -> str | None:
    """`ja` for `JA`, `ja-JP`, `Japanese` or `日本語`."""
    return _LANGUAGE_CODES.get(
        re.sub("[-_][a-z]{2}$", "", unicodedata.normalize("NFKC", name).strip().lower())
    )
