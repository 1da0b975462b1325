"""EPUB and Word files, as the fields of a work."""

import contextlib
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from lxml import etree

from storage.errors import UnreadableFile
from storage.readers.files import MAX_ROW_CHARACTERS, MEGABYTE, Document, opened_zip, too_large, too_long
from storage.readers.markup import html_text
from storage.readers.values import tidy

# A tree of XML takes some ten times the memory of its text. Pictures do not count.
MAX_MARKUP_BYTES = 64 * MEGABYTE
_MARKUP = (".xml", ".rels", ".opf", ".xhtml", ".html", ".htm")
_RELATORS = {"ill": "illustrators", "trl": "translators"}
_ABOUT = {"title": "title", "description": "summary", "publisher": "publisher", "rights": "credit"}
_NOTE_NUMBER = re.compile(r"""<a (?=[^<>]{0,300}type=["']noteref)[^<>]*+>(?:<sup>)?[^<>]*+(?:</sup>)?</a>""")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_MARKS = {
    f"{_WORD}{tag}": mark for tag, mark in (("p", "\n"), ("br", "\n"), ("cr", "\n"), ("tab", "\t"))
}
# Ruby, settings, text that was moved away, and the second copy of a text box.
_WORD_UNREAD = (f"{_WORD}rt", f"{_WORD}pPr", f"{_WORD}moveFrom", "{*}Fallback")


@contextlib.contextmanager
def _opened(document: Document, what: str) -> Iterator[zipfile.ZipFile]:
    with opened_zip(document, document.unpacking_limit) as archive:
        if sum(m.file_size for m in archive.infolist() if m.filename.endswith(_MARKUP)) > MAX_MARKUP_BYTES:
            raise too_large(document, MAX_MARKUP_BYTES)
        try:
            yield archive
        except (LookupError, ValueError, AttributeError, etree.LxmlError) as error:
            raise UnreadableFile(f"{document.label}: not {what} that can be read ({error}).") from error


def xml_root(data: bytes | str) -> Any:
    """Entities stay unexpanded, so that a file can neither swell nor read another."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    parser.feed(data)
    return parser.close()


def parse_docx(document: Document) -> dict[str, Any]:
    """The body as it reads with every tracked change accepted."""
    import docx

    with _opened(document, "a Word file"), document.binary() as stream:
        body = docx.Document(stream).element.body
    etree.strip_elements(body, *_WORD_UNREAD)
    parts = body.iter(f"{_WORD}t", *_WORD_MARKS)
    text = "".join(_WORD_MARKS.get(part.tag) or part.text or "" for part in parts)
    if len(text) > MAX_ROW_CHARACTERS:
        raise too_long(document.label)
    return {"text": tidy(text.split("\n"))}


def parse_epub(document: Document) -> dict[str, Any]:
    """The chapters in reading order, without the table of contents."""
    with _opened(document, "an EPUB") as archive:
        path = xml_root(archive.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
        package = xml_root(archive.read(path))
        items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
        spine = (items[r.get("idref")] for r in package.iterfind(".//{*}itemref") if r.get("linear") != "no")
        contents = {part.get("href") for part in package.iterfind(".//{*}reference[@type='toc']")}
        names = dict.fromkeys(
            posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(item.get("href"))))
            for item in spine
            if "html" in item.get("media-type", "html")
            and "nav" not in item.get("properties", "").split()
            and item.get("href") not in contents
        )
        if "META-INF/encryption.xml" in archive.namelist():
            locked = xml_root(archive.read("META-INF/encryption.xml")).iterfind(".//{*}CipherReference")
            if any(unquote(part.get("URI", "")) in names for part in locked):
                raise UnreadableFile(f"{document.label}: locked by DRM, so its text cannot be read.")
        pages = (Document.of_bytes(document.label, archive.read(name)).text() for name in names)
        chapters = [html_text(_NOTE_NUMBER.sub("", page)) for page in pages]
    text = "\n\n".join(filter(None, chapters))
    if len(text) > MAX_ROW_CHARACTERS:
        raise too_long(document.label)
    return {**_metadata(package), "text": text}


def _metadata(package: Any) -> dict[str, Any]:
    fields: dict[str, Any] = {field: package.findtext(f".//{{*}}{tag}", "") for tag, field in _ABOUT.items()}
    fields["tags"] = [subject.text for subject in package.iterfind(".//{*}subject")]
    roles = {meta.get("refines"): meta.text for meta in package.iterfind(".//{*}meta[@property='role']")}
    for person in package.iter("{*}creator", "{*}contributor"):
        role = person.get("{http://www.idpf.org/2007/opf}role") or roles.get(f"#{person.get('id')}", "")
        if role in _RELATORS or person.tag.endswith("creator"):
            fields.setdefault(_RELATORS.get(role, "authors"), []).append(person.text)
    return fields
