"""Importing an operator's files."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from engines.text.script import detect_language, has_japanese
from storage.catalogue import Catalogue
from storage.errors import UnreadableFile
from storage.import_report import ImportReport
from storage.importer import import_entries, require_rows, writing
from storage.readers.files import plain_name
from storage.readers.headers import PAIR_KINDS, chosen_columns
from storage.readers.paths import read_path
from storage.readers.records import Entry, ReadOptions, Remark
from storage.readers.values import LANGUAGES, language_code
from storage.rows import Kind


def import_paths(
    catalogue: Catalogue,
    kind: Kind,
    paths: Iterable[Path],
    *,
    source: str | None = None,
    lang: str | None = None,
    columns: Mapping[str, str] | None = None,
    dry_run: bool = False,
    on_row: Callable[[], None] = lambda: None,
) -> ImportReport:
    """All of the files or none. `columns` maps fields to headers; `source` defaults to each path's name."""
    options = ReadOptions(kind, language_of, _languages(lang, kind), chosen_columns(columns or {}, kind))

    def entries(path: Path) -> Iterator[Entry | Remark]:
        for entry in read_path(path, options):
            on_row()
            yield entry

    batches = ((source or plain_name(path.resolve().name), entries(path)) for path in map(Path, paths))
    with writing(catalogue, dry_run=dry_run):
        report = import_entries(catalogue, kind, batches)
        require_rows([report])
    return report


def language_of(text: str) -> str:
    """Weighing words takes half of an import's time, and is needless where most characters are wide."""
    start = text[:2000]
    return "ja" if len(start.encode()) > 2 * len(start) and has_japanese(start) else detect_language(text)


def _languages(lang: str | None, kind: Kind) -> str | None:
    if lang is None:
        return None
    is_pair = kind in PAIR_KINDS
    codes = [language_code(name) or "" for name in (lang.split("-") if is_pair else [lang])]
    if not all(codes) or (is_pair and not len(codes) == len(set(codes)) == 2):
        wanted = "two, such as ja-en," if is_pair else "one"
        raise UnreadableFile(f"--lang {lang}: {kind} takes {wanted} of {', '.join(LANGUAGES)}.")
    return "-".join(codes)
