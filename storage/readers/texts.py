"""Files that hold a work's text, with the rest told by their notation or their name."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from storage.readers import aozora, song_files
from storage.readers.files import MAX_ROW_CHARACTERS, Document, too_long
from storage.readers.markup import parse_gutenberg, parse_storybook
from storage.readers.records import Note, Record, Remark
from storage.readers.values import NUMERALS, in_digits
from storage.rows import Kind

_CHORDPRO = (".cho", ".chopro", ".chordpro", ".crd", ".chord", ".pro")
_MARKDOWN = (".md", ".markdown")
_SUBTITLES = (".srt", ".vtt")
TEXT_SUFFIXES = (".txt", ".text", ".lrc", ".epub", ".docx", *_SUBTITLES, *_CHORDPRO, *_MARKDOWN)

_DASH = re.compile(r"\s[-–—－]\s")
_TRACK = re.compile(r"(?:\d-)?(\d{1,2})(\s*+[-._．＿]\s*+|\s++)(?=\S)")
_SUBTITLES_LANGUAGE = re.compile(r"\.(?:en|ja|de|eng|jpn)(?:-\w{2,4})?$")
_COMPILATION = re.compile("various(?: artists)?|va|v.a.|compilations?|オムニバス", re.IGNORECASE)
# A folder's name that may be an artist's: capitalised words or Japanese, and no word for a collection.
_ARTIST_LIKE = re.compile(
    r"(?!.*(?i:lyric|songs|music|poe[mt]|collection|library|folder|歌詞|[曲詩]|音楽|フォルダ|\d\d))"
    r"(?:[A-Z]\S* [A-Z&]|[ぁ-ヿ㐀-鿿])"
)
_DATED = re.compile(r"^\d{4} - |[(\[]\d{4}[)\]]")  # an album's folder
_DISC = re.compile(r"(?:disc|disk|cd) ?\d+", re.IGNORECASE)
_CHAPTER = re.compile(
    r"(第|その|(?:chapter|chap|ch|episode|ep|part|vol(?:ume)?)[ ._-]{0,2})?"
    r"(\d{1,4}(?!\d)|[一二三四五六七八九十]{1,3}(?=[話章回部巻])"
    r"|(?<=[ ._-])[ivxl]{1,7}(?![a-z])|[上中下前後](?=[巻編篇]|$))"
)
_PART = re.compile(r"第\w{1,3}[章部巻]|(?:part|chapter|vol(?:ume)?)[ ._-]*+(?:\d|[ivx]+\b)", re.IGNORECASE)
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}
_HALVES = {"上": 1, "前": 1, "中": 2, "下": 3, "後": 3}
_FIRST_CHAPTER = re.compile("prologue|preface|foreword|プロローグ|序章?|まえがき|前書き?")
_LAST_CHAPTER = re.compile(
    "epilogue|afterword|エピローグ|終章|最終[話章回]|あとがき|後書き?|番外編|外伝|閑話"
)
_COLLECTIONS = ("novels", "stories", "texts", "books", "works", "小説")  # folders that are no novel's title

Fields = dict[str, Any]


def is_text(document: Document) -> bool:
    return document.suffix in TEXT_SUFFIXES or (
        document.suffix == ".xml" and song_files.is_openlyrics(document)
    )


def parse_text(document: Document, kind: Kind | None = None) -> list[Fields]:
    """The fields of each work in it. Only for songs is a collection split into its poems."""
    if document.suffix in (".epub", ".docx"):
        from storage.readers import ebooks

        return [ebooks.parse_epub(document) if document.suffix == ".epub" else ebooks.parse_docx(document)]
    if document.suffix == ".xml":
        return [song_files.parse_openlyrics(document)]
    text = document.text().replace("\xa0", " ")
    if document.suffix in _MARKDOWN:
        return [parse_storybook(text)]
    if document.suffix in _SUBTITLES:
        return [song_files.parse_subtitles(text)]
    if document.suffix == ".lrc" or song_files.is_lrc(text):
        return [song_files.parse_lrc(text, document.label)]
    if document.suffix in _CHORDPRO or song_files.is_chordpro(text):
        return song_files.parse_chordpro(text, document.label) or [{"text": ""}]
    if not aozora.is_aozora(text):
        return [parse_gutenberg(text) or {"text": text}]
    parsed = aozora.parse_aozora(text)
    about = {"authors": parsed.author, "translators": parsed.translator, "credit": parsed.credit}
    works = aozora.poems(parsed) if kind == "songs" else [(parsed.title, aozora.plain(parsed.body))]
    return [{**about, "title": title, "text": body} for title, body in works or [(parsed.title, "")]]


class _Chapter(NamedTuple):
    number: tuple[float, ...]  # after that of its part, if the parts have folders
    is_plain: bool  # whether its name can only be a chapter's, as “001” and 第1話 are and “1984” is not
    folder: PurePosixPath  # the novel's
    document: Document
    fields: Fields


def read_texts(documents: Iterable[Document], kind: Kind) -> Iterator[Record | Remark]:
    """The works in files that come in the order of their paths. A novel's chapters are joined."""
    chapters: dict[PurePosixPath, list[_Chapter]] = {}  # by folder
    albums: set[PurePosixPath] = set()  # folders whose files bear track numbers
    for document in documents:
        for folder in [folder for folder in chapters if folder not in document.path.parents]:
            yield from _novel(chapters.pop(folder))
        works = parse_text(document, kind)
        if kind == "novels" and (chapter := _as_chapter(document, works[0])):
            chapters.setdefault(chapter.folder, []).append(chapter)
        else:
            yield from _records(document, works, kind, albums)
    for held in chapters.values():
        yield from _novel(held)


def _as_chapter(document: Document, fields: Fields) -> _Chapter | None:
    folder, part = document.path.parent, []
    if _PART.match(folder.name) and (place := _place_in_novel(folder.name)):
        folder, part = folder.parent, [place[0]]
    title = folder.name or document.folder
    if not document.is_member or title.lower() in _COLLECTIONS or fields.get("authors"):
        return None
    stem = document.path.stem
    if place := _place_in_novel(stem) or _place_in_novel(stem.removeprefix(title).lstrip(" _-　")):
        return _Chapter((*part, place[0]), place[1], folder, document, fields)
    return None


def _place_in_novel(name: str) -> tuple[float, bool] | None:
    """The number that a file's or folder's name starts with, and whether it can only be a chapter's."""
    name = unicodedata.normalize("NFKC", name).lower()
    name = re.sub(r"(?<=^chapter )[a-z]++(?!-)", lambda word: NUMERALS.get(word[0], word[0]), name)
    if not (found := _CHAPTER.match(name)):
        if _FIRST_CHAPTER.match(name):
            return -1, False
        return (float("inf"), False) if _LAST_CHAPTER.match(name) else None
    label, numeral = found.groups()
    if numeral in _HALVES:
        return _HALVES[numeral], True
    if numeral[0] in _ROMAN:
        values = [_ROMAN[letter] for letter in numeral]
        return sum(-v if v < after else v for v, after in pairwise([*values, 0])), True
    return int(in_digits(numeral)), bool(label) or numeral.startswith("0")


def _novel(chapters: list[_Chapter]) -> Iterator[Record | Remark]:
    if not any(c.is_plain for c in chapters) and not {1, 2} <= {c.number[-1] for c in chapters}:
        for chapter in chapters:
            yield from _records(chapter.document, [chapter.fields], "novels", set())
        return
    chapters.sort(key=lambda chapter: chapter.number)
    first, folder = chapters[0].document, chapters[0].folder
    place = first.label.rsplit("/", len(first.path.relative_to(folder).parts))[0]
    # A chapter's copy, such as “003 (1).txt”, counts once.
    texts = dict.fromkeys((chapter.number, chapter.fields["text"].strip("\n")) for chapter in chapters)
    text = "\n\n".join(text for _, text in texts)
    if len(text) > MAX_ROW_CHARACTERS:
        raise too_long(place)
    *before, title = _DASH.split(folder.name or first.folder, maxsplit=1)
    reason = "numbered files are read as one novel's chapters (take the numbers off to keep them apart)"
    yield Note(place, reason, f"{len(chapters):,} files")
    author = before[0] if before else folder.parent.name
    yield Record(place, {"title": title, "authors": author, "text": text})


def _records(
    document: Document, works: list[Fields], kind: Kind, albums: set[PurePosixPath]
) -> Iterator[Record | Remark]:
    creator, title, doubt = _named_by_path(document, kind, albums)
    for number, fields in enumerate(works, 1):
        place = document.label if len(works) == 1 else f"{document.label}, work {number}"
        stated = fields.pop("artist", "") or fields.pop("authors", "")
        if doubt and not stated:
            yield Note(place, doubt, creator)
        if left_out := fields.pop("left_out", ""):
            yield Note(place, "a second line at one time stamp is left out as a translation", left_out)
        fields["title"] = fields.get("title") or title
        fields["artist" if kind == "songs" else "authors"] = stated or creator
        if kind == "books" and fields.get("illustrators"):
            fields["category"] = "picture_book"
        yield Record(place, fields)


def _named_by_path(document: Document, kind: Kind, albums: set[PurePosixPath]) -> tuple[str, str, str]:
    """The creator and the title, and a warning where the creator is a guess."""
    stem = _SUBTITLES_LANGUAGE.sub("", document.path.stem)
    folders = [name for name in document.path.parts[:-1] if not _DISC.fullmatch(name)]
    track = _TRACK.match(stem)
    # The 99 of “99 Red Kites” is a track number only in an album, or after files that began with 01.
    if track and (int(track[1][0]) == 0 or len(folders) > 1):
        albums.add(document.path.parent)
    if track and (document.path.parent in albums or (track[2].strip() and track[2].endswith(" "))):
        stem = stem[track.end() :]
    *before, after = map(str.strip, _DASH.split(stem, maxsplit=1))
    if before and (not folders or before[0] in folders or any(map(_COMPILATION.fullmatch, folders))):
        return before[0], after, ""
    if kind == "songs" and len(folders) > 1 and (track or _DATED.search(folders[-1])):
        return folders[-2], stem, ""
    is_album = kind == "songs" and document.path.parent in albums
    if is_album and folders and _ARTIST_LIKE.match(document.folder):
        return document.folder, stem, "the artist is taken from the folder above the album's"
    if folders:
        is_clear = not before and len(folders) == 1 and not is_album
        return folders[-1], stem, "" if is_clear else "the creator is taken from the nearest folder's name"
    if kind == "songs":
        return document.folder, stem, "the artist is taken from the folder's name"
    return "", stem, ""
