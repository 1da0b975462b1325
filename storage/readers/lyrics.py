"""LRC and ChordPro files, as the fields of a song."""

import re

from storage.readers.files import MAX_ROW_CHARACTERS

_LRC_TAG = re.compile(r"\[([a-z#]+):(.*)\]", re.IGNORECASE)
_LRC_FIELDS = {"ar": "artist", "ti": "title", "au": "credit"}
_TIME = r"(\d{1,4}):(\d\d?)(?:[.:](\d{1,3}))?"
_STAMP = re.compile(rf"\[{_TIME}\]\s*")
_STAMPS = re.compile(rf"(?:\[{_TIME}\]\s*)+")
_WORD_STAMP = re.compile(rf"[<\[]{_TIME}[>\]]")

_DIRECTIVE = re.compile(r"\{\s*([\w-]++)[:\s]*+(.*)\}")
_CHORD = re.compile(r"\[[^\[\]]*\]")
_WITHOUT_WORDS = ("tab", "grid", "abc", "ly", "svg")
_SHORT_DIRECTIVES = {
    "t": "title", "st": "subtitle", "ns": "new_song", "soc": "start_of_chorus", "eoc": "end_of_chorus",
    "sov": "start_of_verse", "eov": "end_of_verse", "sob": "start_of_bridge", "eob": "end_of_bridge",
    "sot": "start_of_tab", "eot": "end_of_tab", "sog": "start_of_grid", "eog": "end_of_grid",
}  # fmt: skip
# Hymns and carols name no performer, so whoever wrote the words stands in.
_ARTIST_DIRECTIVES = ("artist", "lyricist", "text", "author", "subtitle", "composer")


class RepeatsTooLong(ValueError):
    """A small file can repeat a long chorus so often that it would fill the memory."""


def tidy(lines: list[str]) -> str:
    """One blank line between stanzas, and none around them."""
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip("\n")


def is_lrc(text: str) -> bool:
    return sum(bool(_STAMP.match(line)) for line in text[:5000].split("\n")) > 1


def parse_lrc(text: str) -> dict[str, str]:
    """Lines go in the order in which they are sung; one with several time stamps is sung at each."""
    fields: dict[str, str] = {}
    timed: list[tuple[float, str]] = []
    latest = 0.0
    for line in map(str.strip, text.strip().split("\n")):
        if stamps := _STAMPS.match(line):
            times = [60 * int(m) + float(f"{s}.{part or 0}") for m, s, part in _STAMP.findall(stamps[0])]
            words = re.sub(" +", " ", _WORD_STAMP.sub("", line[stamps.end() :])).strip()
            timed += [(time, words) for time in times]
            latest = min(times)
        elif tag := _LRC_TAG.fullmatch(line):
            if tag[1].lower() in _LRC_FIELDS and tag[2].strip():
                fields[_LRC_FIELDS[tag[1].lower()]] = tag[2].strip()
        else:
            timed.append((latest, line))
    if sum(len(words) for _, words in timed) > MAX_ROW_CHARACTERS:
        raise RepeatsTooLong
    return {**fields, "text": tidy([words for _, words in sorted(timed, key=lambda pair: pair[0])])}


def is_chordpro(text: str) -> bool:
    return re.search(r"^\{(title|t|artist):.*\}", text[:5000], re.MULTILINE | re.IGNORECASE) is not None


def parse_chordpro(text: str) -> list[dict[str, str]]:
    """A songbook holds several songs, set apart by `{new_song}`."""
    songs = re.split(r"^[ \t]*\{(?:new_song|ns)\}[ \t]*$", text, flags=re.MULTILINE | re.IGNORECASE)
    if sum(len(song) * song.lower().count("chorus") for song in songs) > MAX_ROW_CHARACTERS:
        raise RepeatsTooLong
    return [_chordpro_song(song) for song in songs if song.strip()]


def _chordpro_song(text: str) -> dict[str, str]:
    about: dict[str, str] = {}
    lines: list[str] = []
    chorus: list[str] = []
    section = ""
    for line in map(str.strip, text.split("\n")):
        if directive := _DIRECTIVE.fullmatch(line):
            name, value = directive[1].lower(), directive[2].strip()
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
            words = re.sub(" +", " ", _CHORD.sub("", line)).strip()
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
