"""The text of a file that a member attached."""

from storage.errors import TooLarge, UnreadableFile
from storage.readers.files import MAX_ROW_CHARACTERS, MEGABYTE, Document, too_long, unpack
from storage.readers.lyrics import sung_words
from storage.readers.markup import without_markup
from storage.readers.texts import is_text, parse_text

MAX_UNPACKED_BYTES = 64 * MEGABYTE
_MAX_FILES = 2000


def read_attachment(name: str, data: bytes) -> str:
    """The text of a member's file without its notation, or an archive's texts in order."""
    texts: list[str] = []
    length = 0
    for count, document in enumerate(unpack(Document.of_bytes(name, data, MAX_UNPACKED_BYTES)), 1):
        if count > _MAX_FILES:
            raise TooLarge(f"{name}: more than the limit of {_MAX_FILES:,} files.")
        for fields in parse_text(document) if is_text(document) or not document.suffix else ():
            texts.append(sung_words(without_markup(fields["text"])).text)
            length += len(texts[-1])
        if length > MAX_ROW_CHARACTERS:
            raise too_long(name)
    if not texts:
        raise UnreadableFile(f"{name}: not a text file.")
    text = "\n\n".join(texts).replace("\0", "").strip("\n")
    if not text.strip():
        raise UnreadableFile(f"{name}: it is empty.")
    return text
