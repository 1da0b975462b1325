"""Files that hold a work's text, with the rest told by their notation or their name."""

import re
from collections.abc import Iterator

from storage.readers import aozora, lyrics
from storage.readers.files import Document, too_long
from storage.readers.records import Note, Record, Remark
from storage.readers.storybooks import parse_storybook
from storage.rows import Kind

_CHORDPRO = (".cho", ".chopro", ".chordpro", ".crd", ".chord", ".pro")
_MARKDOWN = (".md", ".markdown")
TEXT_SUFFIXES = (".txt", ".text", ".lrc", *_CHORDPRO, *_MARKDOWN)
_DASH = re.compile(r"\s+[-–—－]\s+")
_TRACK_NUMBER = re.compile(r"^\d{1,2}(?:\s+-|\.)\s+(?=\S)")


def parse_text(document: Document, kind: Kind | None = None) -> list[dict[str, str]]:
    """The fields of each work in it. Only for songs is a collection split into its poems."""
    text = document.text()
    if document.suffix in _MARKDOWN:
        return [parse_storybook(text)]
    try:
        if document.suffix == ".lrc" or lyrics.is_lrc(text):
            return [lyrics.parse_lrc(text)]
        if document.suffix in _CHORDPRO or lyrics.is_chordpro(text):
            return lyrics.parse_chordpro(text) or [{"text": ""}]
    except lyrics.RepeatsTooLong as error:
        raise too_long(document.label) from error
    if not aozora.is_aozora(text):
        return [{"text": aozora.without_ruby(text)}]
    parsed = aozora.parse_aozora(text)
    about = {"authors": parsed.author, "translators": parsed.translator, "credit": parsed.credit}
    works = aozora.poems(parsed) if kind == "songs" else [(parsed.title, aozora.plain(parsed.body))]
    return [{**about, "title": title, "text": body} for title, body in works or [(parsed.title, "")]]


def read_text(document: Document, kind: Kind) -> Iterator[Record | Remark]:
    works = parse_text(document, kind)
    creator, title, doubt = _named_by_path(document, kind)
    for number, fields in enumerate(works, 1):
        place = document.label if len(works) == 1 else f"{document.label}, work {number}"
        stated = fields.pop("artist", "") or fields.pop("authors", "")
        if doubt and not stated:
            yield Note(place, doubt, creator)
        fields["title"] = fields.get("title") or title
        fields["artist" if kind == "songs" else "authors"] = stated or creator
        if kind == "books" and fields.get("illustrators"):
            fields["category"] = "picture_book"
        yield Record(place, fields)


def _named_by_path(document: Document, kind: Kind) -> tuple[str, str, str]:
    """The creator and the title, and a warning where the creator is a guess."""
    stem, parent = _TRACK_NUMBER.sub("", document.path.stem), document.path.parent.name
    *before, after = _DASH.split(stem, maxsplit=1)
    if before and (not parent or before[0] == parent):
        return before[0], after, ""
    if parent:
        is_clear = not before and len(document.path.parts) == 2
        return parent, stem, "" if is_clear else "the creator is taken from the nearest folder's name"
    if kind == "songs":
        return document.folder, stem, "the artist is taken from the folder's name"
    return "", stem, ""
