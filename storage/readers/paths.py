"""Choosing the reader for each file."""

from collections.abc import Iterator
from pathlib import Path

from storage.errors import UnreadableFile
from storage.readers import dictionaries, tables
from storage.readers.entries import entries_of
from storage.readers.files import Document, documents_at, plain_name
from storage.readers.objects import read_json
from storage.readers.records import Entry, ReadOptions, Record, Remark, Skipped
from storage.readers.texts import TEXT_SUFFIXES, read_text

_JSON = (".json", ".jsonl", ".ndjson")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_DELIMITED = (".csv", ".tsv", ".tab")
_ABOUT_THE_FOLDER = ("readme", "license", "licence", "copying")


def read_path(path: Path, options: ReadOptions) -> Iterator[Entry | Remark]:
    """Every row of a file, a folder or an archive."""
    root, is_empty = plain_name(str(path.resolve())), True
    for document in documents_at(path):
        is_empty = False
        # Each table numbers its own rows, while a folder's texts are together one list of works.
        is_table = document.is_member and document.suffix not in TEXT_SUFFIXES
        origin = f"{root}/{document.path}" if is_table else root
        yield from entries_of(read_document(document, options), options, origin)
    if is_empty:
        raise UnreadableFile(f"{path}: there is no file in it.")


def read_document(document: Document, options: ReadOptions) -> Iterator[Record | Remark]:
    suffix = document.suffix
    is_text = suffix in TEXT_SUFFIXES and options.kind in ("songs", "novels", "books")
    if suffix in _JSON:
        yield from read_json(document, options)
    elif suffix in _WORKBOOKS:
        yield from tables.read_workbook(document, options)
    elif document.is_member and document.path.with_suffix("").as_posix().lower() in _ABOUT_THE_FOLDER:
        yield Skipped(document.label, "a file about the folder, not a work")
    elif document.is_member and suffix not in (*_DELIMITED, *TEXT_SUFFIXES) and options.kind != "dictionary":
        yield Skipped(document.label, "not a kind of file that can be imported")
    elif is_text and not (suffix == ".txt" and tables.has_header(document, options)):
        yield from read_text(document, options.kind)
    elif options.kind == "dictionary" and dictionaries.is_word_list(document):
        yield from dictionaries.read_word_list(document)
    elif suffix in (*_DELIMITED, ".txt", ""):
        yield from tables.read_delimited(document, options)
    else:
        raise UnreadableFile(
            f"{document.label}: {options.kind} cannot be read from a {suffix} file. "
            "Save it as CSV, TSV, XLSX, JSON or JSON Lines."
        )
