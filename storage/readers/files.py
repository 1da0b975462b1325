"""Folders and archives opened into documents, and a document's bytes as text."""

import codecs
import contextlib
import gzip
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, cast

from charset_normalizer import from_bytes

from storage.errors import TooLarge, UnreadableFile

MEGABYTE = 1 << 20
MAX_FILE_BYTES = 4096 * MEGABYTE
MAX_ROW_CHARACTERS = 32_000_000
# Text packs to about a third, so only a damaged or hostile archive comes near this ratio.
MAX_PACKING_RATIO = 300
_ALWAYS_UNPACKED = 64 * MEGABYTE
_MAX_NESTING = 3

_ENCODINGS = ["utf_8", "utf_16", "cp932", "euc_jp", "cp1252"]
_SAMPLE_BYTES = 1 << 16
_MAX_SAMPLE_CHUNKS = 4 * MAX_ROW_CHARACTERS // _SAMPLE_BYTES
# No byte below "@" is ever the second half of a character in CP932, EUC-JP or UTF-8.
_MAYBE_CUT_SHORT = bytes(range(0x40, 0x100))
_HALF_A_PAIR = re.compile(rb"(?:.[\xd8-\xdb]|[\xd8-\xdb].)\Z", re.DOTALL)  # of UTF-16 surrogates
_BINARY = re.compile("[\x00-\x08\x0e-\x19\x1b-\x1f]")
_ZIP_NAME_IS_UTF8, _ZIP_ENCRYPTED = 0x800, 0x1


def _encoding_of(sample: bytes, label: str) -> str:
    # Lyrics full of symbols look like noise to the default threshold, and valid UTF-8 is never an accident.
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False)
    best = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if best is None or len(_BINARY.findall(str(best))) > len(sample) * 0.03:
        raise UnreadableFile(f"{label}: not text in UTF-8, UTF-16, CP932, EUC-JP or CP1252.")
    return "utf_8_sig" if "utf_8" in best.could_be_from_charset else best.encoding


@contextlib.contextmanager
def _explained(label: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise UnreadableFile(f"{label}: the archive is damaged or cut short ({error}).") from error
    except OSError as error:
        raise UnreadableFile(f"{label}: {error.strerror or error}.") from error


@dataclass(frozen=True)
class Document:
    """One file, on disk or in an archive. It can be read any number of times."""

    label: str  # its name in messages
    path: PurePosixPath  # below the folder or archive that was given
    size: int
    opener: Callable[[], IO[bytes]]
    folder: str = ""  # the name of what `path` starts from
    is_member: bool = False
    allowance: int = MAX_FILE_BYTES  # the most that it may unpack to

    @classmethod
    def of_bytes(cls, name: str, data: bytes, allowance: int = MAX_FILE_BYTES) -> "Document":
        return cls(name, PurePosixPath(name), len(data), partial(io.BytesIO, data), allowance=allowance)

    @property
    def unpacking_limit(self) -> int:
        return min(self.allowance, max(_ALWAYS_UNPACKED, self.size * MAX_PACKING_RATIO))

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @contextlib.contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        with _explained(self.label), self.opener() as stream:
            yield stream

    @cached_property
    def _encoding(self) -> str:
        """Judged on the first stretch that is not plain ASCII, so that a large file is never held whole."""
        with self.binary() as stream:
            chunks = iter(partial(stream.read, _SAMPLE_BYTES), b"")
            sample = next((chunk for chunk in chunks if not chunk.isascii() or b"\0" in chunk), b"ascii")
            if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                sample = _HALF_A_PAIR.sub(b"", sample)
            else:
                pieces = [sample]
                for chunk in islice(chunks, _MAX_SAMPLE_CHUNKS):  # up to a place where no character is cut
                    if whole := chunk.rstrip(_MAYBE_CUT_SHORT):
                        pieces.append(whole if stream.read(1) else chunk)
                        break
                    pieces.append(chunk)
                sample = b"".join(pieces)
        return _encoding_of(sample, self.label)

    @contextlib.contextmanager
    def stream(self) -> Iterator[io.TextIOWrapper]:
        """Every kind of line ending reads as a line feed."""
        with self.binary() as stream:
            try:
                yield io.TextIOWrapper(stream, self._encoding)
            except UnicodeError as error:
                raise UnreadableFile(
                    f"{self.label}, line {self._first_bad_line()}: the text stops being {self._encoding} "
                    "here. Save the whole file as UTF-8."
                ) from error

    def _first_bad_line(self) -> int:
        with self.binary() as stream:
            lines = io.TextIOWrapper(stream, self._encoding, errors="replace")
            return next((number for number, line in enumerate(lines, 1) if "\ufffd" in line), 1)

    def lines(self) -> Iterator[str]:
        with self.stream() as stream:
            for number, line in enumerate(iter(partial(stream.readline, MAX_ROW_CHARACTERS + 1), ""), 1):
                if len(line) > MAX_ROW_CHARACTERS:
                    raise too_long(f"{self.label}, line {number}")
                yield line

    def text(self) -> str:
        with self.stream() as stream:
            text = stream.read(MAX_ROW_CHARACTERS + 1)
        if len(text) > MAX_ROW_CHARACTERS:
            raise too_long(self.label)
        return text.rstrip("\x1a")  # the end-of-file mark of MS-DOS


def too_long(place: str) -> TooLarge:
    return TooLarge(f"{place}: longer than the limit of {MAX_ROW_CHARACTERS:,} characters for one row.")


def documents_at(path: Path) -> Iterator[Document]:
    """A file, or every file below a folder, with archives opened."""
    with _explained(str(path)):
        if not path.is_dir():
            yield from unpack(_on_disk(path, path.parent))
            return
        for file in _files_below(path):
            yield from unpack(replace(_on_disk(file, path), is_member=True))


def _files_below(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """`rglob` would pass over linked and unreadable folders without a word."""
    above = (*above, folder.resolve())
    with _explained(str(folder)):
        entries = sorted(entry for entry in folder.iterdir() if not _is_litter((entry.name,)))
    for entry in entries:
        if entry.is_file():
            yield entry
        elif entry.is_dir() and entry.resolve() not in above:
            yield from _files_below(entry, above)


def _on_disk(file: Path, root: Path) -> Document:
    size = file.stat().st_size
    if not file.is_file():
        raise UnreadableFile(f"{file}: not a regular file. Save it to disk first.")
    if size > MAX_FILE_BYTES:
        raise UnreadableFile(f"{file}: over the limit of {MAX_FILE_BYTES // MEGABYTE:,} MB. Split it.")
    path = PurePosixPath(plain_name(file.relative_to(root).as_posix()))
    return Document(
        plain_name(str(file)), path, size, lambda: file.open("rb"), plain_name(root.resolve().name)
    )


def plain_name(name: str) -> str:
    """macOS keeps ガ as カ and a mark, and Linux allows bytes that are no text at all."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def _is_litter(parts: tuple[str, ...]) -> bool:
    return any(
        part.startswith((".", "~$")) or part in ("__MACOSX", "Thumbs.db", "desktop.ini") for part in parts
    )


def unpack(document: Document, depth: int = 0) -> Iterator[Document]:
    """The document itself, or what it holds if it is an archive."""
    if document.suffix not in (".gz", ".zip"):
        yield document
        return
    if depth == _MAX_NESTING:
        raise UnreadableFile(f"{document.label}: archives are nested too deeply.")
    limit = document.unpacking_limit
    for inner in _gunzipped(document, limit) if document.suffix == ".gz" else _unzipped(document, limit):
        # An inner archive gets its share of the limit, so that nesting cannot multiply it.
        share = min(limit, max(limit * inner.size // max(document.size, 1), inner.size))
        yield from unpack(replace(inner, allowance=share), depth + 1)


def too_large(document: Document, limit: int) -> TooLarge:
    return TooLarge(f"{document.label}: unpacks to more than the limit of {limit // MEGABYTE:,} MB.")


def _gunzipped(document: Document, limit: int) -> Iterator[Document]:
    with contextlib.ExitStack() as opened:

        def opener() -> IO[bytes]:
            return cast(IO[bytes], gzip.GzipFile(fileobj=opened.enter_context(document.opener())))

        # gzip's own record of the size wraps at 4 GB, so the only way to know is to read it.
        with _explained(document.label), opener() as stream:
            size = stream.seek(limit + 1)
        if size > limit:
            raise too_large(document, limit)
        yield replace(document, path=document.path.with_suffix(""), size=size, opener=opener)


@contextlib.contextmanager
def opened_zip(document: Document, limit: int) -> Iterator[zipfile.ZipFile]:
    with document.binary() as stream, zipfile.ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise too_large(document, limit)
        if any(member.flag_bits & _ZIP_ENCRYPTED for member in archive.infolist()):
            raise UnreadableFile(f"{document.label}: locked with a password. Unpack it first.")
        yield archive


def _unzipped(document: Document, limit: int) -> Iterator[Document]:
    with opened_zip(document, limit) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        named = zip(_member_paths(members, document.label), members, strict=True)
        kept = sorted(((p, m) for p, m in named if not _is_litter(p.parts)), key=lambda pair: pair[0])
        # Zipping a folder puts that folder at the top.
        tops = {path.parts[0] if len(path.parts) > 1 else "" for path, _ in kept}
        top = tops.pop() if len(tops) == 1 else ""
        for path, member in kept:
            yield Document(
                label=f"{document.label}/{path}",
                path=path.relative_to(top),
                size=member.file_size,
                opener=partial(archive.open, member),
                folder=top or document.path.stem,
                is_member=document.is_member or len(kept) > 1,
            )


def _member_paths(members: list[zipfile.ZipInfo], label: str) -> list[PurePosixPath]:
    """Windows and macOS write names in their own encodings, and zipfile reads those as CP437."""
    raw = {m: m.filename.encode("cp437") for m in members if not m.flag_bits & _ZIP_NAME_IS_UTF8}
    encoding = _encoding_of(b"\n".join(raw.values()) or b"ascii", label)
    names = (raw[member].decode(encoding) if member in raw else member.filename for member in members)
    return [PurePosixPath(plain_name(name).replace("\\", "/").lstrip("/")) for name in names]
