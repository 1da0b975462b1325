"""The text of a file that a member attached."""

from storage.errors import UnreadableFile
from storage.readers.files import MEGABYTE, Document, unpack
from storage.readers.texts import TEXT_SUFFIXES, parse_text

_MAX_UNPACKED_BYTES = 64 * MEGABYTE
_READABLE = (*TEXT_SUFFIXES, "")


def read_attachment(name: str, data: bytes) -> str:
    """Text, Markdown, Aozora Bunko, LRC or ChordPro without its notation; an archive's texts in order."""
    texts = [
        fields["text"]
        for document in unpack(Document.of_bytes(name, data), _MAX_UNPACKED_BYTES)
        if document.suffix in _READABLE
        for fields in parse_text(document)
    ]
    if not texts:
        raise UnreadableFile(f"{name}: not a text file.")
    text = "\n\n".join(texts).replace("\0", "").strip("\n")
    if not text.strip():
        raise UnreadableFile(f"{name}: it is empty.")
    return text
