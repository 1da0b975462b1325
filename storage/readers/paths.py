"""Choosing the reader for each file."""

from collections.abc import Iterator
from pathlib import Path

from storage.errors import UnreadableFile
from storage.readers import dictionaries, tables
from storage.readers.entries import entries_of
from storage.readers.files import Document, documents_at, plain_name
from storage.readers.objects import read_json
from storage.readers.records import Batch, ReadOptions, Record, Remark, Skipped
from storage.readers.texts import TEXT_SUFFIXES, is_text, read_texts

_JSON = (".json", ".jsonl", ".ndjson")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_DELIMITED = (".csv", ".tsv", ".tab")
_ABOUT_THE_FOLDER = ("readme", "license", "licence", "copying")
_TEXT_KINDS = ("songs", "novels", "books")


def read_path(path: Path, source: str, options: ReadOptions) -> Iterator[Batch]:
    """The lists of works in a file, folder or archive: one for each table, and one of all the texts."""
    root = plain_name(str(path.resolve()))
    texts, is_empty = set(), True
    for document in documents_at(path):
        is_empty = False
        if holds_a_text(document, options):
            texts.add(document.label)
        else:
            origin = f"{root}/{document.path}" if document.is_member else root
            yield Batch(source, entries_of(read_table(document, options), options), origin, root)
    if is_empty:
        raise UnreadableFile(f"{path}: there is no file in it.")
    if texts:
        records = read_texts((found for found in documents_at(path) if found.label in texts), options.kind)
        yield Batch(source, entries_of(records, options), root, root, of_texts=True)


def _is_about_the_folder(document: Document) -> bool:
    return document.is_member and (
        document.path.with_suffix("").as_posix().lower() in _ABOUT_THE_FOLDER
        or document.path.stem == "README"
    )


def holds_a_text(document: Document, options: ReadOptions) -> bool:
    if options.kind not in _TEXT_KINDS or _is_about_the_folder(document) or not is_text(document):
        return False
    return document.suffix != ".txt" or not tables.has_header(document, options)


def read_table(document: Document, options: ReadOptions) -> Iterator[Record | Remark]:
    suffix = document.suffix
    if suffix in _JSON:
        yield from read_json(document, options)
    elif suffix in _WORKBOOKS:
        yield from tables.read_workbook(document, options)
    elif _is_about_the_folder(document):
        yield Skipped(document.label, "a file about the folder, not a work")
    elif document.is_member and suffix not in (*_DELIMITED, *TEXT_SUFFIXES) and options.kind != "dictionary":
        yield Skipped(document.label, "not a kind of file that can be imported")
    elif options.kind == "dictionary" and dictionaries.is_word_list(document):
        yield from dictionaries.read_word_list(document)
    elif suffix in (*_DELIMITED, ".txt", ""):
        yield from tables.read_delimited(document, options)
    else:
        texts = "plain text (.txt), .docx or EPUB, or as " if options.kind in _TEXT_KINDS else ""
        raise UnreadableFile(
            f"{document.label}: {options.kind} cannot be read from a {suffix} file. "
            f"Save it as {texts}CSV, TSV, XLSX, JSON or JSON Lines."
        )
