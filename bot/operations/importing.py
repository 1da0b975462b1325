"""Importing an operator's files."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from bot.core.errors import OperatorError
from bot.operations.artists import Spellings
from bot.operations.removing import TakedownFilter
from engines.text.script import detect_language, has_japanese
from storage.catalogue import Catalogue
from storage.errors import UnreadableFile
from storage.import_report import ImportReport
from storage.importer import import_entries, require_rows, writing
from storage.readers.files import plain_name
from storage.readers.headers import PAIR_KINDS, chosen_columns
from storage.readers.paths import read_path
from storage.readers.records import Batch, Entry, Note, ReadOptions, Remark, Skipped
from storage.readers.values import LANGUAGES, language_code
from storage.rows import Kind, Work
from storage.takedowns import Takedown

Step = Callable[[str], None]  # is told how far the work has come

_ROWS_A_STEP = 500
_TAKEN_DOWN = "taken down (`meguri takedowns lift NUMBER` lets it back in)"


def import_paths(
    catalogue: Catalogue,
    kind: Kind,
    paths: Iterable[Path],
    *,
    source: str | None = None,
    lang: str | None = None,
    columns: Mapping[str, str] | None = None,
    add_only: bool = False,
    allow_drop: bool = False,
    dry_run: bool = False,
    step: Step = lambda doing: None,
) -> ImportReport:
    """All of the files or none. `columns` maps fields to headers; `source` defaults to each path's name.

    Rows that have left a file leave the catalogue, unless `add_only`. A large share needs `allow_drop`.
    """
    options = ReadOptions(kind, language_of, _languages(lang, kind), chosen_columns(columns or {}, kind))
    batches = (
        batch._replace(root="") if add_only else batch
        for path in dict.fromkeys(map(Path, paths))
        for batch in read_path(path, source or plain_name(path.resolve().name), options)
    )
    with writing(catalogue, dry_run=dry_run):
        report = import_batches(catalogue, kind, batches, step)
        require_rows([report])
        if report.large_drops and not allow_drop:
            refusal = (
                f"This would drop {' and '.join(report.large_drops)}, so nothing was changed. Pass "
                "--allow-drop if they are meant to go, or --add-only to keep them and import the rest."
            )
            raise OperatorError("\n".join([refusal, *report.changes(["dropped"]), *report.remarks()]))
    return report


def import_batches(catalogue: Catalogue, kind: Kind, batches: Iterable[Batch], step: Step) -> ImportReport:
    """Without what was taken down, and with one spelling for each artist. Call it inside a transaction."""
    taken_down = TakedownFilter(catalogue, kind)
    spellings = Spellings(catalogue) if kind in ("songs", "aliases") else None
    withheld = 0

    def admitted(batch: Batch) -> Iterator[Entry | Remark]:
        nonlocal withheld
        for done, entry in enumerate(batch.entries, 1):
            if done % _ROWS_A_STEP == 0:
                step(f"{done:,} rows of {batch.source}")
            if not isinstance(entry, Entry):
                yield entry
            elif taken_down.is_needed and (takedown := taken_down.takedown_of(entry.row, batch.source)):
                withheld += 1
                yield _withheld(entry, takedown)
            elif spellings and isinstance(song := entry.row, Work):
                yield entry if (respelt := spellings.respelt(song)) is song else Entry(entry.place, respelt)
            else:
                yield entry

    report = import_entries(catalogue, kind, (batch._replace(entries=admitted(batch)) for batch in batches))
    report.withheld = withheld
    for other, kept in spellings.settle() if spellings else ():
        report.record(Note(other, "one artist's songs are filed under one spelling", kept))
    return report


def _withheld(entry: Entry, takedown: Takedown) -> Skipped:
    title = entry.row.title if isinstance(entry.row, Work) else ""
    if takedown.scope != "source":
        return Skipped(entry.place, _TAKEN_DOWN, f"{title} (takedown {takedown.id}, {takedown.name})")
    command = f"meguri takedowns lift {shlex.quote(takedown.name)}"
    return Skipped(entry.place, f"taken down with its source (`{command}` lets it back in)", title)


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
