"""Aozora Bunko's notation, which Narou.rb also writes."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

from storage.readers.values import tidy

_LEGEND = re.compile(r"^-{20,}\n(?=【|［表記|\s*《》).*?^-{20,}$", re.MULTILINE | re.DOTALL)
_COLOPHON = re.compile(r"^(?:底本[：:]|［＃本文終わり］)", re.MULTILINE)
_SIGNS = re.compile(r"［＃|^底本：|【テキスト中に現れる記号について】", re.MULTILINE)
_OUTSIDE_CHARACTER = re.compile(r"※［＃([^［］\n]*)］")
_NOTE = re.compile(r"［＃(?:[^［］\n]|［[^［］\n]*］)*］")
_RUBY = re.compile(
    r"(?:｜([^｜《》\n]++)|\|([^|｜《》。\n]++))《[^《》\n]*》"
    r"|(?<=[^\s、。「『（|｜])(?!(?<=[ぁ-ゖ])《[^《》\n㐀-鿿]*+[㐀-鿿])《[^《》\n]*》"
)
_PLAIN_RUBY = re.compile(
    r"[｜|]([^｜|《》。\n]++)《[^《》\n]++》|[｜|](《)|(?<=[㐀-鿿々Ａ-ｚ])《[ぁ-ヿ 　]++》"
)
# Narou's ruby in parentheses is certain only after a bar, and a bar just before a bracket means no ruby.
_BRACKETED_RUBY = re.compile(
    r"[｜|]([^｜|《》()（）\s]{1,20}+)[(（][ぁ-ヿ 　]{1,30}+[)）](?!《)|[｜|](?=[(（][ぁ-ヿ])"
)
_EMPHASIS = re.compile(r"《《([^《》\n]*+)》》")  # Kakuyomu's dots beside a word
_HEADING = re.compile(r"［＃(?:「.{1,300}」は|ここから)?(?:同行|窓)?([大中小])見出し］")
_HEADING_END = re.compile(r"［＃(?:ここで)?(?:同行|窓)?[大中小]見出し終わり］")
_NUMBER = re.compile(r"[\W\d]*+(?:その|其の?|第)?[\W\dⅠ-ⅻIVX一二三四五六七八九十〇]*[章節]?")
_NAMED_CHARACTERS = {
    "始め二重山括弧": "《", "終わり二重山括弧": "》", "始め角括弧": "［", "終わり角括弧": "］", "縦線": "｜",
    "井げた": "＃", "米印": "※", "始めきっこう（亀甲）括弧": "〔", "終わりきっこう（亀甲）括弧": "〕",
}  # fmt: skip
# Characters that are themselves notation wait in the private use area until the notation is gone.
_HIDDEN = {mark: chr(0xF8F0 + index) for index, mark in enumerate(_NAMED_CHARACTERS.values())}
_SHOWN = str.maketrans({hidden: mark for mark, hidden in _HIDDEN.items()})
_ACCENTS = dict(zip("`'^~_:&,", "\u0300\u0301\u0302\u0303\u0304\u0308\u030a\u0327", strict=True))
_LIGATURES = dict(zip("ae& AE& oe& OE& s& o/ O/ !@ ?@".split(), "æÆœŒßøØ¡¿", strict=True))
_ACCENTED = re.compile(
    "|".join([*map(re.escape, _LIGATURES), "[aeiouAEIOU][`'^_:]|[yY][':]|[anoANO]~|[cC],|[auAU]&"])
)
_IN_ACCENT_BRACKETS = re.compile("〔([^〔〕ぁ-ヿ㐀-鿿]++)〕")
_REPEAT_MARK = re.compile("(／″＼|／＼|〳〵|〴〵)")
# What the mark repeats is not written down. It is two beats, but for these shapes of word.
_REPEATED = re.compile(
    r"(?:か[はわ]る|か[へえ]す|ところ|ちぎれ|はなれ|あぶない|おいしい|ひとつ|ひとり|それは|これは|どうして|"
    r"[ぁ-ゖ][かくたつらるろわ]り|[㐀-鿿][ぁ-ゖ]?しい|(?<![ァ-ー])(?:[ァ-ヴ][ァィゥェォャュョ]?[ァ-ー]{1,2})|"
    r"(?:[ぁ-ー㐀-鿿][ぁぃぅぇぉゃゅょァィゥェォャュョ]?){1,2})$"
)
_LONGEST_REPEAT = 6
_UNKNOWN_CHARACTER = "〓"
_MAX_HEADING_LINES = 10


class AozoraText(NamedTuple):
    title: str
    author: str
    translator: str
    body: str  # still in the notation
    credit: str


def is_aozora(text: str) -> bool:
    return _SIGNS.search(text) is not None


def parse_aozora(text: str) -> AozoraText:
    """The title and author are empty where the text does not open with them."""
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    colophon = _COLOPHON.search(text)
    text, closing = (text[: colophon.start()], text[colophon.start() :]) if colophon else (text, "")
    parts = re.split(r"\n\s*\n|\n(?=［＃)", _LEGEND.sub("\n", text, count=1).lstrip(), maxsplit=1)
    head = [line.strip() for line in plain(parts[0]).split("\n")]
    is_prose = any(len(line) > 150 or line.endswith("。") for line in head) and not _LEGEND.search(text)
    if len(parts) == 1 or len(head) > 6 or is_prose or _HEADING.search(parts[0]):
        return AozoraText("", "", "", _LEGEND.sub("", text, count=1), _credit(closing))
    translator = head.pop().removesuffix("訳").strip() if len(head) > 2 and head[-1].endswith("訳") else ""
    author = head.pop() if len(head) > 1 else ""
    return AozoraText(head[0], author, translator, parts[1], _credit(closing))


def _credit(colophon: str) -> str:
    lines = re.findall(r"^(?:底本|入力|校正)：.*", plain(colophon), re.MULTILINE)
    return " ".join(["青空文庫"] * ("青空文庫" in colophon) + lines)


def plain(marked: str) -> str:
    """The text as it is read: no ruby and no notes, and rare characters in place of their descriptions."""
    text = _OUTSIDE_CHARACTER.sub(_outside_character, marked)
    lines = []
    for line in text.split("\n"):
        bare = _NOTE.sub("", line) if "［＃" in line else line
        # A line of notes alone is layout, not a gap between stanzas; a new page is one.
        if bare or not line or "改" in line:
            lines.append(bare)
    text = _RUBY.sub(r"\1\2", _EMPHASIS.sub(r"\1", tidy(lines)))
    return without_ruby(text).translate(_SHOWN)


def without_ruby(text: str) -> str:
    """For text that shows no other sign of the notation, where 《》 may be ordinary brackets."""
    if text.isascii():
        return text
    if "｜" in text or "|" in text:
        text = _BRACKETED_RUBY.sub(r"\1", text)
    if "《" in text:
        text = _PLAIN_RUBY.sub(r"\1\2", _EMPHASIS.sub(r"\1", text))
    if "〔" in text:
        text = _IN_ACCENT_BRACKETS.sub(_accented, text)
    return _spelt_out(text) if "＼" in text or "〵" in text else text


def _spelt_out(text: str) -> str:
    """いろ／＼ is いろいろ, and とき／″＼ ときどき."""
    first, *rest = _REPEAT_MARK.split(text)
    pieces, before = [first], first
    for mark, after in zip(rest[::2], rest[1::2], strict=True):
        before = before[-_LONGEST_REPEAT:]
        word = found[0] if (found := _REPEATED.search(before)) else mark
        voiced = unicodedata.normalize("NFC", word[0] + "\u3099")
        if mark in ("／″＼", "〴〵") and len(voiced) == 1:
            word = voiced + word[1:]
        pieces += [word, after]
        before += word + after
    return "".join(pieces)


def _outside_character(note: re.Match[str]) -> str:
    if named := _NAMED_CHARACTERS.get(note[1].split("、")[0]):
        return _HIDDEN[named]
    if code := re.search(r"U\+((?!D[89A-F])[0-9A-F]{4}|[12][0-9A-F]{4})\b", note[1]):
        return chr(int(code[1], 16))
    if cell := re.search(r"(?<![\d-])([12])-(\d\d?)-(\d\d?)(?![\d-])", note[1]):
        # JIS X 0213's plane, row and cell are EUC's bytes less 0xA0.
        packed = b"\x8f" * (cell[1] == "2") + bytes(min(0xA0 + int(cell[i]), 0xFF) for i in (2, 3))
        return packed.decode("euc_jis_2004", errors="ignore") or _UNKNOWN_CHARACTER
    return _UNKNOWN_CHARACTER


def _accented(bracketed: re.Match[str]) -> str:
    """`〔cafe'〕` is café."""

    def letter(found: re.Match[str]) -> str:
        return _LIGATURES.get(found[0]) or unicodedata.normalize("NFC", found[0][0] + _ACCENTS[found[0][1]])

    text, count = _ACCENTED.subn(letter, bracketed[1])
    return text if count else bracketed[0]


@dataclass
class _Section:
    level: int
    title: str
    lines: list[str] = field(default_factory=list)


def poems(text: AozoraText) -> list[tuple[str, str]]:
    """The title and text of each poem. A heading that is only a number starts a stanza, not a poem."""
    found: list[tuple[str, list[str]]] = []
    above: list[_Section] = []
    for section in _sections(text):
        while above and above[-1].level >= section.level:
            above.pop()
        # Parts such as “Ⅱ 酔生” belong to the poem above them, unless that is a whole chapter.
        is_part = len(above) > 1 and above[-1].level == 2 and _NUMBER.fullmatch(section.title.split("　")[0])
        if found and (is_part or _NUMBER.fullmatch(section.title)):
            found[-1][1].extend(["", *section.lines])
        else:
            found.append((section.title, section.lines))
        above.append(section)
    titled = ((title, plain("\n".join(lines))) for title, lines in found)
    return [(title, poem) for title, poem in titled if poem]


def _sections(text: AozoraText) -> list[_Section]:
    sections = [_Section(0, text.title)]
    lines = iter(text.body.split("\n"))
    for line in lines:
        heading = _HEADING.search(line) if "見出し］" in line else None
        if heading is None:
            sections[-1].lines.append(line)
            continue
        if "ここから" in heading[0]:
            while not _HEADING_END.search(line) and line.count("\n") < _MAX_HEADING_LINES:
                line += "\n" + next(lines, "")
        rest = ""
        if "同行" in heading[0] or "窓" in heading[0]:
            cut = (_HEADING_END.search(line) or heading).end()
            line, rest = line[:cut], line[cut:]
        # A second line is a dedication or a subtitle.
        title = plain(line).strip().split("\n")[0].strip()
        sections.append(_Section(1 + "大中小".index(heading[1]), title, [rest]))
    return sections
