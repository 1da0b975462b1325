"""The text of a file that a member attached."""

from storage.errors import UnreadableFile
from storage.readers.files import MAX_ROW_CHARACTERS, MEGABYTE, Document, too_long, unpack
from storage.readers.texts import TEXT_SUFFIXES, parse_text

_MAX_UNPACKED_BYTES = 64 * MEGABYTE
_MAX_FILES = 2000
_READABLE = (*TEXT_SUFFIXES, "")


def read_attachment(name: str, data: bytes) -> str:
    """Text, Markdown, Aozora Bunko, LRC or ChordPro without its notation; an archive's texts in order."""
    texts: list[str] = []
    for count, document in enumerate(unpack(Document.of_bytes(name, data), _MAX_UNPACKED_BYTES), 1):
        if document.suffix in _READABLE:
            texts += [fields["text"] for fields in parse_text(document)]
        if count > _MAX_FILES:
            raise UnreadableFile(f"{name}: more than the limit of {_MAX_FILES:,} files.")
        if sum(map(len, texts)) > MAX_ROW_CHARACTERS:
            raise too_long(name)
    if not texts:
        raise UnreadableFile(f"{name}: not a text file.")
    text = "\n\n".join(texts).replace("\0", "").strip("\n")
    if not text.strip():
        raise UnreadableFile(f"{name}: it is empty.")
    return text
