"""A song's words without what nobody sings: labels, chords, credits and a lyrics site's own words."""

import re
from collections import Counter
from typing import NamedTuple

from storage.readers.values import tidy

_SECTION = (
    r"(?:(?:pre|post)[- ]?)?(?:chorus|hook)|verse|intro|outro|bridge|refrain|interlude|instrumental|"
    r"(?:guitar )?solo|break(?:down)?|coda|ending|(?:大|落ち|ラス)?サビ|[A-DＡ-Ｄ]メロ|イントロ|アウトロ|"
    r"[間前後]奏|[1-9１-９]番|くり[返かえ]{1,2}し|繰り?返し"
)
_REFRAIN_MARKS = "※△☆★＊"  # each opens the lines that a label such as ※くり返し repeats
_TIMES = r"(?:[x×] ?\d+|\d+ ?x)"
# Any line in square brackets is a label. Within a line, only a section's name is.
_BRACKETED_LABEL = re.compile(
    rf"^ *\[[^\[\]\n]{{2,80}}\] *$|\[(?:{_SECTION}|/?tab)(?![a-z])[^\[\]\n]{{0,80}}\]", re.I | re.MULTILINE
)
_LABEL = re.compile(
    rf"[(（【<＜〈{{*{_REFRAIN_MARKS}]{{0,3}}(?:repeat )?(?:{_SECTION})(?: ?\d| one| two| three)?"
    rf"(?: ?\(?{_TIMES}\)?)?[)）】>＞〉}}*]?[:：.]?|[♪♫ ]+",
    re.IGNORECASE,
)
_MAY_BE_SUNG = re.compile(r"[a-zぁ-ゖ繰返]+|(?i:break(?:down)?|ending|hook|solo|bridge)\.?")
CREDIT = re.compile(
    r"(?:作[詞词曲]|[編编]曲|訳詞|[詞词曲歌唄]|歌手|演唱|制作人|混音|"
    r"lyrics|lyricist|composer|arranger|producer|(?:song)?writer(?:s|\(s\))?)"
    r"(?:[・･/、&][作編编詞词曲]{1,2}){0,2}(?: [a-z]+)? ?[:：]"
    r"|(?:lyrics|words|music|words and music|written|composed|arranged|produced) by"
    r"(?: ?[:：]|(?-i:(?: (?:[A-Z](?![A-Z]{2})[\w.'-]*+,?|and|&)){2,12})$)",
    re.IGNORECASE,
)
_ROLE = re.compile(r"[^:：]{1,24}[:：]")
_CHORD = re.compile(
    r"\(?(?:[A-G][#b♯♭]?(?:maj|min|dim|aug|sus|add|omit|[mM+°øΔ△]|[#b♯♭/-]?\d{1,2}|\([\w#♯♭,+-]{1,12}\)){0,5}+"
    r"(?:(?:/|on)[A-G][#b♯♭]?)?|N\.?C\.?)\)?\*?"
)
_NARROW = {code: code - 0xFEE0 for code in range(ord("！"), ord("～"))}
_INLINE_CHORD = re.compile(rf"\[{_CHORD.pattern}\]")
_SO_MANY_TIMES = re.compile(rf" ?[(（]{_TIMES}[)）]$", re.MULTILINE)
_BESIDE_CHORDS = re.compile(rf"[|/:.%→=-]+|{_TIMES}|\(\w+\)|[x\d]{{6}}")  # the last is a fingering
_FOR_PLAYERS = re.compile(
    r"(?i:(?:tuning|key|capo|tempo|bpm|chords|strumming|カポ|キー) ?(?:[:：\d]|on ))"
    r"|(?i:no capo|[\w ]{1,20} tuning)$|[A-Ga-g][#b]? ?[|:][-\d|hpbrx/\\~ ]{6,}$"  # tablature
)
# Most songs have nothing to leave out, and this finds that out in one pass.
_MAY_BE_NOTATION = re.compile(
    r"\n(?=[ -~\t（【＜〈※△☆★＊♪♫作编編訳詞词曲歌唄演制混サイア間前後大落ラ１-９Ａ-Ｇ])[ \t|]*+"
    rf"(?:[Ａ-Ｇ]|{_CHORD.pattern}(?![^\s|])(?! +[a-z]{{2}})|"
    rf"(?i:{_LABEL.pattern})(?: *$|(?<=:))|(?i:{CREDIT.pattern}))",
    re.MULTILINE,
)
_PAGE_SIGNS = ("Lyrics", "lyrics ©", "Musixmatch", "You might also like", "Submit Corrections")
_PAGE_HEADER = re.compile(r"\A\d++ Contributors?(?s:.{0,600}?) Lyrics(?:[^\[]{0,1000}?Read More\s?)?")
_PAGE_FURNITURE = re.compile(
    r"You might also like(?=[\[\dA-Z\n]|\Z)|See [^\n]{1,60} LiveGet tickets as low as \$\d+"
    r"|(?:\d{1,4}(?:\.\d)?K?)?(?:EmbedShare URLCopyEmbedCopy|Embed)\Z"
    r'|\A"[^\n]{1,200}" lyrics\n[^\n]{1,200} Lyrics\s++(?:"[^\n]{1,200}"\n)?|\n ?Submit Corrections\b(?s:.*)'
    r"|\*{3,7} This Lyrics is NOT for Commercial use \*{3,7}(?:\s\(\d+\))?"
    r"|Lyrics for this song have yet to be released.*"
    r"|\nSource: (?:Musixmatch|LyricFind)|\n.{1,200} lyrics © .*"
)


class Sung(NamedTuple):
    text: str
    left_out: str = ""  # the first thing that was
    credits: tuple[str, ...] = ()


def sung_words(text: str, title: str = "") -> Sung:
    left_out: list[str] = []

    def leave(found: re.Match[str]) -> str:
        left_out.append(found[0])
        return "\n" if found[0].startswith("[") else ""

    if "\\n" in text and "\n" not in text:  # line breaks that a script wrote out
        text = text.replace("\\n", "\n")
    if (" " in text and any(sign in text for sign in _PAGE_SIGNS)) or text.endswith(("Embed", "Copy")):
        text = _PAGE_FURNITURE.sub(leave, _PAGE_HEADER.sub(leave, text))
        before, header, after = text.partition(f"{title} Lyrics")
        if title and header and (not before or before.startswith("Translations")):
            left_out.append(before + header)
            text = after
    if "[" in text:
        text = _BRACKETED_LABEL.sub(leave, text.replace("[ch]", "").replace("[/ch]", ""))
        if len(chords := _INLINE_CHORD.findall(text)) > 1:
            left_out.append(chords[0])
            text = _INLINE_CHORD.sub("", text)
    if ")" in text or "）" in text:
        text = _SO_MANY_TIMES.sub(leave, text)
    if not left_out and not _MAY_BE_NOTATION.search("\n" + text):
        return Sung(text)
    lines = text.split("\n")
    credits = _credits(lines)
    first, *others = [number for number, line in enumerate(lines) if line] or [0]
    is_above_credits = others and others[0] in credits and len(others) > len(credits)
    if is_above_credits and ((title and title in lines[first]) or " - " in lines[first]):
        lines[first] = ""  # a heading
    chord_counts = list(map(_chords_on, lines))
    # A poem may have lines that are just “A”.
    has_chords = sum(count for _, count in set(zip(lines, chord_counts, strict=True))) > 1
    kept = []
    for number, line in enumerate(lines):
        bare = line.strip()
        if _LABEL.fullmatch(bare) and not _MAY_BE_SUNG.fullmatch(bare):
            left_out.append(bare)
            kept.append("")
        elif number in credits or (has_chords and (chord_counts[number] or _FOR_PLAYERS.match(bare))):
            left_out.append(bare)
        else:
            kept.append(line)
    if not left_out:
        return Sung(text)
    marks = "".join(mark for mark in _REFRAIN_MARKS if any(mark in label for label in left_out))
    return Sung(tidy(line.lstrip(marks) for line in kept), left_out[0], tuple(credits.values()))


def _credits(lines: list[str]) -> dict[int, str]:
    """By line number. A `role: name` just below a credit is one too, unless it recurs as a singer's does."""
    roles = Counter(role[0] for role in map(_ROLE.match, lines) if role)
    credits: dict[int, str] = {}
    for number, line in enumerate(lines):
        follows = number - 1 in credits and (role := _ROLE.match(line)) and roles[role[0]] == 1
        if follows or CREDIT.match(line.strip()):
            credits[number] = line.strip()
    return credits


def _chords_on(line: str) -> int:
    """How many chords a line of nothing else has, after a label such as “Intro:”."""
    line = line.translate(_NARROW)
    label, colon, rest = line.partition(":")
    words = (rest if colon and _LABEL.fullmatch(label.strip()) else line).replace("|", " ").split()
    chords = [word for word in words if _CHORD.fullmatch(word) or not _BESIDE_CHORDS.fullmatch(word)]
    return len(chords) if all(map(_CHORD.fullmatch, chords)) else 0
