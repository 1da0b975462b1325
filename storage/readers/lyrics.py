"""The words of a song, from LRC, ChordPro, subtitles, OpenLyrics, chord sheets and copied web pages."""

import re
from itertools import groupby
from typing import NamedTuple

from storage.errors import UnreadableFile
from storage.readers.files import MAX_ROW_CHARACTERS, Document, too_long
from storage.readers.values import tidy

_SECTION = (
    r"(?:(?:pre|post)[- ]?)?(?:chorus|hook)|verse|intro|outro|bridge|refrain|interlude|instrumental|"
    r"strophe|skit|spoken|"
    r"(?:guitar )?solo|break(?:down)?|coda|ending|(?:大|落ち|ラス)?サビ|[A-DＡ-Ｄ]メロ|イントロ|アウトロ|"
    r"[間前後]奏|[1-9１-９]番|くり[返かえ]{1,2}し|繰り?返し"
)
_REFRAIN_MARKS = "※△☆★＊"  # each opens the lines that a label such as ※くり返し repeats
_TIMES = r"(?:[x×] ?\d+|\d+ ?x)"
_BRACKETED_LABEL = rf"\[(?:repeat )?(?:{_SECTION}|produced by|part \w)(?![a-z])[^\[\]\n]{{0,80}}\]"
_BRACKETED_LINE = re.compile(r"^\[[^\[\]\n]{2,80}\]$", re.MULTILINE)
_LABEL = re.compile(
    rf"{_BRACKETED_LABEL}|[(（【<＜〈*{_REFRAIN_MARKS}]{{0,3}}(?:repeat )?(?:{_SECTION}) ?\d?"
    rf"(?: ?\(?{_TIMES}\)?)?[)）】>＞〉*]?[:：.]?|[♪♫ ]+|\[(?:music|applause|音楽|拍手)\]",
    re.IGNORECASE,
)
_ALSO_SUNG = (
    "break",
    "breakdown",
    "ending",
    "hook",
    "solo",
    "bridge",
    "くりかえし",
    "くり返し",
    "繰り返し",
    "繰返し",
)
_CREDIT = re.compile(
    r"(?:作[詞词曲]|[編编]曲|訳詞|[詞词曲歌唄]|歌手|演唱|制作人|混音|录音|母带|和声|监制|吉他|贝斯|出品|发行|"
    r"lyrics|lyricist|composer|arranger|producer|(?:song)?writer(?:s|\(s\))?)"
    r"(?:[・･/、&][作編编詞词曲]{1,2}){0,2} ?[:：]"
    r"|(?:lyrics|words|music|words and music|written|composed|arranged|produced) by"
    r"(?: ?[:：]|(?-i:(?: (?:[A-Z](?![A-Z]{2})[\w.'-]*+,?|and|&)){2,12})$)",
    re.IGNORECASE,
)
_CHORD_NAME = r"[A-G][#b♯♭]?(?:maj|min|dim|aug|sus|add|[mM+°Δ△]|[#b♯♭-]?\d{1,2}|\([#b\d,+-]+\)){0,5}+"
_CHORD = re.compile(rf"\(?(?:{_CHORD_NAME}(?:(?:/|on)[A-G][#b♯♭]?)?|N\.?C\.?)\)?\*?")
_NARROW = {code: code - 0xFEE0 for code in range(ord("！"), ord("～"))}
_INLINE_CHORD = re.compile(rf"\[{_CHORD.pattern}\]")
_SO_MANY_TIMES = re.compile(rf" ?[(（]{_TIMES}[)）]$", re.MULTILINE)
_BESIDE_CHORDS = re.compile(rf"[|/:.%→=-]+|\(?{_TIMES}\)?|[x\d]{{6}}")  # the last is a fingering
_SETTING = re.compile(r"(?:tuning|key|capo|tempo|bpm|chords|strumming|カポ|キー) ?[:：\d]|no capo$", re.I)
_TABLATURE = re.compile(r"[A-Ga-g][#b]? ?[|:][-\d|hpbrx/\\~ ]{6,}")
# Most songs have nothing to leave out, and this finds that out in one pass.
_MAY_BE_NOTATION = re.compile(
    r"\n(?=[ -~\t（【＜〈※△☆★＊♪♫作编編訳詞词曲歌唄制サイア間前後大落ラ繰く１-９Ａ-Ｇ])[ \t|]*+"
    rf"(?:[Ａ-Ｇ]|{_CHORD.pattern}(?![^\s|])(?! +[a-z]{{2}})|"
    rf"(?i:{_LABEL.pattern})(?: *$|(?<=:))|(?i:{_CREDIT.pattern}))",
    re.MULTILINE,
)
_PAGE_SIGNS = (" Lyrics", "You might also like", "Submit Corrections")
_PAGE_HEADER = re.compile(r"\A\d++ Contributors?[^\n]{0,600}? Lyrics(?:[^\[]{0,1000}?Read More\s?)?")
_PAGE_FURNITURE = re.compile(
    r"You might also like(?=[\[\dA-Z\n]|\Z)|See [^\n]{1,60} LiveGet tickets as low as \$\d+"
    r"|(?<![\d.])[\d.]{0,6}K?(?:EmbedShare URLCopyEmbedCopy|Embed)\Z"
    r'|\A"[^\n]{1,200}" lyrics\n[^\n]{1,200} Lyrics\s++(?:"[^\n]{1,200}"\n)?|\n ?Submit Corrections\b(?s:.*)'
    r"|\*{3,7} This Lyrics is NOT for Commercial use \*{3,7}(?:\s\(\d+\))?"
)

_LRC_TAG = re.compile(r"\[([a-z#]+):((?:[^\[\]]|\[[^\[\]]*+\])*+)\]\s*", re.IGNORECASE)
_SINGER = re.compile(r"^(?:v\d+|[MFD男女合])[:：] ?")
_LRC_FIELDS = {"ar": "artist", "ti": "title", "au": "credit"}
_TIME = r"(\d{1,4}):(\d\d?)(?:[.:](\d{1,3}))?"
_STAMP = re.compile(rf"\[{_TIME}\]\s*")
_STAMPS = re.compile(rf"(?:\[{_TIME}\]\s*)+")
_WORD_STAMP = re.compile(rf"[<\[](?:\d\d:)?{_TIME}[>\]]")
_ROMAJI = re.compile(r"(?:[kgsztdnhbpmrjfwyc]{0,3}+[aiueoāīūēō]|n|[ ,.'!?-])++", re.IGNORECASE)
_KANA = re.compile("[ぁ-ヿ]")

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


class Sung(NamedTuple):
    text: str
    left_out: str = ""  # the first thing that was
    credits: tuple[str, ...] = ()


def sung_words(text: str, title: str = "") -> Sung:
    """Without what nobody sings: section labels, chords, credits, and the words of a lyrics site."""
    left_out: list[str] = []

    def leave(found: re.Match[str]) -> str:
        left_out.append(found[0])
        return "\n" if found[0].startswith("[") else ""

    if (" " in text and any(sign in text for sign in _PAGE_SIGNS)) or text.endswith(("Embed", "Copy")):
        text = _PAGE_FURNITURE.sub(leave, _PAGE_HEADER.sub(leave, text))
        before, header, after = text.partition(f"{title} Lyrics")
        if title and header and (not before or before.startswith("Translations")):
            left_out.append(before + header)
            text = after
    if "[" in text:
        text = re.sub(rf"{_BRACKETED_LABEL}|\[/?(?:tab)\]", leave, text, flags=re.IGNORECASE)
        if left_out:  # where some labels are known, the other lines in brackets are labels too
            text = _BRACKETED_LINE.sub(leave, text)
        text = text.replace("[ch]", "").replace("[/ch]", "")
        if len(chords := _INLINE_CHORD.findall(text)) > 1:
            left_out.append(chords[0])
            text = _INLINE_CHORD.sub("", text)
    if ")" in text or "）" in text:
        text = _SO_MANY_TIMES.sub(leave, text)
    if not left_out and not _MAY_BE_NOTATION.search("\n" + text):
        return Sung(text)
    lines = text.split("\n")
    chord_counts = list(map(_chords_on, lines))
    has_chords = max(chord_counts) > 1 or sum(chord_counts) > 2  # a poem may have a line that is just “A”
    kept, credits = [], []
    for line, chord_count in zip(lines, chord_counts, strict=True):
        bare = line.strip()
        if _is_label(bare):
            kept.append("")
        elif _CREDIT.match(bare):
            credits.append(bare)
        elif not (has_chords and (chord_count or _SETTING.match(bare) or _TABLATURE.fullmatch(bare))):
            kept.append(line)
            continue
        left_out.append(bare)
    marks = "".join(mark for mark in _REFRAIN_MARKS if any(mark in label for label in left_out))
    kept = [line.lstrip(marks) for line in kept]
    if credits and kept[:1] == [title] and _CREDIT.match(next(filter(None, lines[1:]), "")):
        del kept[0]  # a heading
    return Sung(tidy(kept), left_out[0], tuple(credits)) if left_out else Sung(text)


def _is_label(line: str) -> bool:
    """“Break” and “ending” alone on a line may well be sung."""
    is_word = line.islower() and line.isalpha()
    return bool(_LABEL.fullmatch(line)) and not is_word and line.lower().rstrip(".") not in _ALSO_SUNG


def _chords_on(line: str) -> int:
    """How many chords a line of nothing else has, after a label such as “Intro:”."""
    line = line.translate(_NARROW)
    label, colon, rest = line.partition(":")
    words = (rest if colon and _LABEL.fullmatch(label.strip()) else line).replace("|", " ").split()
    count = 0
    for word in words:
        if _CHORD.fullmatch(word):
            count += 1
        elif not _BESIDE_CHORDS.fullmatch(word):
            return 0
    return count


def is_lrc(text: str) -> bool:
    return sum(bool(_STAMP.match(line)) for line in text[:5000].split("\n")) > 1


def parse_lrc(text: str, label: str) -> dict[str, str]:
    """Lines go in the order in which they are sung; one with several time stamps is sung at each."""
    fields: dict[str, str] = {}
    timed: list[tuple[float, bool, str]] = []  # when, whether a stamp says so, and the words
    latest = 0.0
    for line in map(str.strip, text.strip().split("\n")):
        start = 0
        while tag := _LRC_TAG.match(line, start):
            if tag[1].lower() in _LRC_FIELDS and tag[2].strip():
                fields[_LRC_FIELDS[tag[1].lower()]] = tag[2].strip()
            start = tag.end()
        if stamps := _STAMPS.match(line, start):
            times = [60 * int(m) + float(f"{s}.{part or 0}") for m, s, part in _STAMP.findall(stamps[0])]
            words = _SINGER.sub("", re.sub(" +", " ", _WORD_STAMP.sub("", line[stamps.end() :])).strip())
            timed += [(time, True, words) for time in times]
            latest = min(times)
        elif not start and not line.startswith('{"'):  # some players write their credits as JSON
            timed.append((latest, False, line))
    if sum(len(words) for _, _, words in timed) > MAX_ROW_CHARACTERS:
        raise too_long(label)
    timed.sort(key=lambda line: line[0])
    names = fields.get("title", ""), fields.get("artist", "")
    title_lines = (" - ".join(names), " - ".join(names[::-1]), " / ".join(names))
    lines, translations = _without_translations([line for line in timed if line[2] not in title_lines])
    return {**fields, "text": tidy(lines), "left_out": translations[0][:40] if translations else ""}


def _without_translations(timed: list[tuple[float, bool, str]]) -> tuple[list[str], list[str]]:
    """Lines that share a time stamp are translations if most stamps have one, or its script is another."""
    sung = [(time, words) for time, is_stamped, words in timed if is_stamped and words]
    at: dict[float, list[str]] = {}
    for time, words in sung:
        if not _CREDIT.match(words):
            at.setdefault(time, []).append(words)
    doubled = {time: group for time, group in at.items() if len(group) in (2, 3)}
    is_bilingual = len(doubled) > max(1, len(at) / 2)
    # The first is the song's own, unless it only spells out the Japanese below it.
    is_romanised = 2 * sum(_romanises(*group[:2]) for group in doubled.values()) > len(doubled)
    translations = {
        (time, words): None
        for time, group in doubled.items()
        for words in group
        if words != (own := group[is_romanised]) and (is_bilingual or words.isascii() != own.isascii())
    }
    lines = [words for time, _, words in timed if (time, words) not in translations]
    return lines, [words for _, words in translations]


def _romanises(latin: str, japanese: str) -> bool:
    return bool(_ROMAJI.fullmatch(latin) and _KANA.search(japanese))


def parse_subtitles(text: str) -> dict[str, str]:
    """SRT and WebVTT: the lines of each cue that follow its times."""
    # Captions that roll up show each line again, and stamp its words only the first time.
    is_rolling = "><c>" in text
    cues = (
        cue.partition("-->")[2].split("\n")[1:]
        for cue in re.split(r"\n\n" if is_rolling else r"\n[ \t]*+\n", text)
    )
    lines = filter(
        None, (_STYLE.sub("", _WORD_STAMP.sub("", line)).strip("♪♫ ") for cue in cues for line in cue)
    )
    return {"text": "\n".join((line for line, _ in groupby(lines)) if is_rolling else lines)}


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
    fields = {
        "title": about.get("title", ""),
        "artist": dated[1] if dated else artist,
        "year": about.get("year", dated[2] if dated else ""),
        "credit": about.get("copyright", ""),
    }
    return {**{name: value for name, value in fields.items() if value}, "text": tidy(lines)}
