"""A song's fields from LRC, subtitles, OpenLyrics and ChordPro."""

import re
from itertools import groupby

from storage.errors import UnreadableFile
from storage.readers.files import MAX_ROW_CHARACTERS, Document, too_long
from storage.readers.lyrics import CREDIT
from storage.readers.values import tidy

_LRC_TAG = re.compile(r"\[([a-z#]+):((?:[^\[\]]|\[[^\[\]]*+\])*+)\]\s*", re.IGNORECASE)
_SINGER = re.compile(
    r"^(?:(?:[vV]\d+|[MFD男女合]|Male|Female|Duet|Both)[:：]|[(（\[](?:v\d+|[男女合])[)）\]]) ?"
)
_LRC_FIELDS = {"ar": "artist", "ti": "title", "au": "credit"}
_TIME = r"(\d{1,4}):(\d\d?)(?:[.:](\d{1,3}))?"
_STAMP = re.compile(rf"\[{_TIME}\]\s*")
_STAMPS = re.compile(rf"(?:\[{_TIME}\]\s*)+")
_WORD_STAMP = re.compile(rf"[<\[](?:\d\d:)?{_TIME}[>\]]")
_ROMAJI = re.compile(r"(?:[kgsztdnhbpmrjfwyc]{0,3}+[aiueoāīūēō]|n|[ ,.'!?-])++", re.IGNORECASE)
_KANA = re.compile("[ぁ-ヿ]")

_CUE_TIMES = re.compile(r"^(?:\d+ *\n)?[^\n>]*+(?<=--)>.*", re.MULTILINE)
_DIRECTIVE = re.compile(r"\{\s*([\w!-]++)[:\s]*+(.*)\}")
_BRACKETED = re.compile(r"\[[^\[\]]*\]")
_STYLE = re.compile(
    r"</?(?:[bisu]|span|big|small|su[bp]|tt|font|[cv]|strut|sym)(?:[ .][^<>]*)?/?>|\{\\[^{}]*\}"
)
_NEW_SONG = re.compile(r"^[ \t]*+\{(?:new_song|ns)(?:[ :][^{}\n]*)?\}[ \t]*$", re.MULTILINE | re.IGNORECASE)
_WITHOUT_WORDS = ("tab", "grid", "abc", "ly", "svg", "textblock")
_SHORT_DIRECTIVES = {
    "t": "title", "st": "subtitle", "ns": "new_song", "soc": "start_of_chorus", "eoc": "end_of_chorus",
    "sov": "start_of_verse", "eov": "end_of_verse", "sob": "start_of_bridge", "eob": "end_of_bridge",
    "sot": "start_of_tab", "eot": "end_of_tab", "sog": "start_of_grid", "eog": "end_of_grid",
}  # fmt: skip
# Hymns and carols name no performer, so whoever wrote the words stands in.
_ARTIST_DIRECTIVES = ("artist", "lyricist", "text", "author", "subtitle", "composer")


def is_lrc(text: str) -> bool:
    return sum(bool(_STAMP.match(line)) for line in text[:5000].split("\n")) > 1


def parse_lrc(text: str, label: str) -> dict[str, str]:
    """Lines go in the order in which they are sung; one with several time stamps is sung at each."""
    fields: dict[str, str] = {}
    timed: list[tuple[float, str]] = []
    latest = -1.0
    for line in map(str.strip, text.strip().split("\n")):
        start = 0
        while tag := _LRC_TAG.match(line, start):
            if tag[1].lower() in _LRC_FIELDS and tag[2].strip():
                fields[_LRC_FIELDS[tag[1].lower()]] = tag[2].strip()
            start = tag.end()
        if stamps := _STAMPS.match(line, start):
            times = [60 * int(m) + float(f"{s}.{part or 0}") for m, s, part in _STAMP.findall(stamps[0])]
            words = _SINGER.sub("", re.sub(" +", " ", _WORD_STAMP.sub("", line[stamps.end() :])).strip())
            timed += [(time, words) for time in times]
            latest = min(times)
        elif not start and not line.startswith('{"'):  # some players write their credits as JSON
            timed.append((latest, line))
    if sum(len(words) for _, words in timed) > MAX_ROW_CHARACTERS:
        raise too_long(label)
    timed.sort(key=lambda line: line[0])
    names = fields.get("title", ""), fields.get("artist", "")
    title_lines = (" - ".join(names), " - ".join(names[::-1]), " / ".join(names))
    lines, translations = _without_translations([line for line in timed if line[1] not in title_lines])
    return {**fields, "text": tidy(lines), "left_out": translations[0][:40] if translations else ""}


def _without_translations(timed: list[tuple[float, str]]) -> tuple[list[str], list[str]]:
    """Lines that share a time stamp are translations if most stamps have one, or its script is another."""
    at: dict[float, list[str]] = {}
    for time, words in timed:
        if words and not CREDIT.match(words):
            at.setdefault(time, []).append(words)
    doubled = {time: group for time, group in at.items() if len(group) in (2, 3)}
    is_bilingual = len(doubled) > max(1, len(at) / 2)
    # The first is the song's own, unless it only spells out the Japanese below it.
    romanised = sum(
        bool(_ROMAJI.fullmatch(group[0]) and _KANA.search(group[1])) for group in doubled.values()
    )
    own = 1 if 2 * romanised > len(doubled) else 0
    translations = {
        (time, words): None
        for time, group in doubled.items()
        for words in group
        if words != group[own] and (is_bilingual or _script(words) != _script(group[own]))
    }
    return [line[1] for line in timed if line not in translations], [words for _, words in translations]


def _script(words: str) -> str:
    return "latin" if words.isascii() else "japanese" if _KANA.search(words) else "other"


def parse_subtitles(text: str) -> dict[str, str]:
    """SRT and WebVTT: the lines of each cue that follow its times."""
    cues = (cue.partition("\n\n")[0] for cue in _CUE_TIMES.split(text)[1:])
    bare = _STYLE.sub("", _WORD_STAMP.sub("", "\n".join(cues)))
    lines = filter(None, (line.removeprefix("- ").strip("♪♫ ") for line in bare.split("\n")))
    # Captions that roll up show each line again, and stamp its words only the first time.
    return {"text": "\n".join((line for line, _ in groupby(lines)) if "><c>" in text else lines)}


def is_openlyrics(document: Document) -> bool:
    with document.stream() as stream:
        return "openlyrics.info" in stream.read(2000)


def parse_openlyrics(document: Document) -> dict[str, str]:
    """Each verse once, in the first of the song's languages."""
    from lxml import etree

    from storage.readers.ebooks import xml_root

    try:
        song = xml_root(re.sub(r"\A\s*+<\?xml[^>]*>", "", document.text()))
    except etree.LxmlError as error:
        raise UnreadableFile(f"{document.label}: not valid XML ({error}).") from error
    etree.strip_elements(song, "{*}comment", with_tail=False)
    for mark in song.iter("{*}br", "{*}line", "{*}lines"):
        mark.text = "\u2028" + (mark.text or "")
    verses = song.findall(".//{*}verse")
    own = (
        " ".join(re.split("[ \t\n]+", "".join(v.itertext())))
        for v in verses
        if v.get("lang") == verses[0].get("lang")
    )
    stanzas = ("\n".join(filter(None, map(str.strip, verse.split("\u2028")))) for verse in own)
    writers = sorted(song.iterfind(".//{*}author"), key=lambda one: one.get("type", "words") != "words")
    return {
        "title": song.findtext(".//{*}title", ""),
        "artist": (writers[0].text or "") if writers else "",
        "credit": song.findtext(".//{*}copyright", ""),
        "text": "\n\n".join(stanzas),
    }


def is_chordpro(text: str) -> bool:
    return re.search(r"^\{(title|t|artist)[: ].*\}", text[:5000], re.MULTILINE | re.IGNORECASE) is not None


def parse_chordpro(text: str, label: str) -> list[dict[str, str]]:
    """A songbook holds several songs, set apart by `{new_song}`."""
    songs = _NEW_SONG.split(re.sub(r"\\\n[ \t]*", "", text))  # a backslash continues its line
    if sum(len(song) * song.lower().count("chorus") for song in songs) > MAX_ROW_CHARACTERS:
        raise too_long(label)  # a small file can repeat a long chorus until it fills the memory
    return [_chordpro_song(song) for song in songs if song.strip()]


def _chordpro_song(text: str) -> dict[str, str]:
    about: dict[str, str] = {}
    lines: list[str] = []
    chorus: list[str] = []
    section = ""
    for line in map(str.strip, _STYLE.sub("", text).split("\n")):
        if directive := _DIRECTIVE.fullmatch(line):
            name, value = directive[1].lower().partition("-")[0], directive[2].strip()  # “-guitar” selects
            if name == "meta":
                name, _, value = value.partition(" ")
            name = _SHORT_DIRECTIVES.get(name, name)
            if name.startswith(("start_of_", "end_of_")):
                section = name.removeprefix("start_of_") if name.startswith("start") else ""
                chorus = [] if section == "chorus" else chorus
                lines.append("")
            elif name == "chorus":
                lines += ["", *chorus, ""]
            elif value:
                about.setdefault(name, value)
        elif not line.startswith("#") and section not in _WITHOUT_WORDS:
            words = re.sub(" +", " ", _BRACKETED.sub("", line)).strip()
            if words.strip("|/-. ") or not line:
                lines.append(words)
                chorus += [words] if section == "chorus" else []
    artist = next((about[name] for name in _ARTIST_DIRECTIVES if name in about), "")
    dated = re.fullmatch(r"(.+), (\d{4})", artist)
    return {
        "title": about.get("title", ""),
        "artist": dated[1] if dated else artist,
        "year": about.get("year", dated[2] if dated else ""),
        "credit": about.get("copyright", ""),
        "text": tidy(lines),
    }
