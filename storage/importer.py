"""Every change to the catalogue's rows: imports and removals, each in one transaction."""

import contextlib
import json
import sqlite3
from collections.abc import Iterable, Iterator

from storage.catalogue import Catalogue
from storage.errors import StorageError, UnreadableFile
from storage.import_report import ImportReport
from storage.matching import WorkWriter
from storage.readers.records import Entry, Remark, Skipped
from storage.rows import SAMPLE_SOURCE, WORK_KINDS, Alias, Kind, Pair, Resource, SemanticClass, Sense, Work

Batch = tuple[str, Iterable[Entry | Remark]]  # a source's name and its rows

_TABLES = {
    Pair: ("pairs", ("kind", "left_lang", "right_lang", "left_text", "right_text")),
    Sense: ("senses", ("word", "class")),
    Alias: ("aliases", ("name", "alias")),
    SemanticClass: ("classes", ("id", "parent", "label")),
}
# The SQL that gives a row's kind.
_KIND_IN = {
    "works": "kind",
    "pairs": "kind",
    "senses": "'thesaurus'",
    "classes": "'thesaurus'",
    "aliases": "'aliases'",
}


@contextlib.contextmanager
def writing(catalogue: Catalogue, *, dry_run: bool = False) -> Iterator[sqlite3.Connection]:
    try:
        with catalogue.transaction() as connection:
            yield connection
            if dry_run:
                connection.rollback()
    except sqlite3.OperationalError as error:
        raise StorageError(f"Cannot write to {catalogue.path}: {error}. Nothing was changed.") from error


def import_entries(catalogue: Catalogue, kind: Kind, batches: Iterable[Batch]) -> ImportReport:
    """Real songs, novels, books or reviews end the built-in sample, so that fiction never mixes with them."""
    report = ImportReport(kind)
    with writing(catalogue) as connection:
        works, resources = WorkWriter(connection, report), _ResourceWriter(connection, report)
        for source, entries in batches:
            if kind in WORK_KINDS and source != SAMPLE_SOURCE and catalogue.holds_sample():
                report.ended_sample = remove_source(catalogue, SAMPLE_SOURCE) > 0
            for entry in entries:
                if not isinstance(entry, Entry):
                    report.record(entry)
                elif isinstance(entry.row, Work):
                    works.write(entry.row, source, entry.origin, entry.place)
                else:
                    resources.write(entry.row, source, entry.place)
        works.finish()
        if report.added or report.changed:
            catalogue.mark_changed(kind)
    return report


def require_rows(reports: list[ImportReport]) -> None:
    """Call it inside the transaction: an import that brings nothing must not end the sample."""
    if not any(report.accepted for report in reports):
        why = [line for report in reports if report.skipped for line in report.remarks()]
        raise UnreadableFile("\n".join(["Nothing could be imported.", *(why or ["There are no rows."])]))


class _ResourceWriter:
    """A pair, a sense or an alias is its own key. A semantic class is known by its id."""

    def __init__(self, connection: sqlite3.Connection, report: ImportReport) -> None:
        self._run = connection.execute
        self._report = report
        self._classes_met: set[str] = set()

    def write(self, row: Resource, source: str, place: str) -> None:
        table, columns = _TABLES[type(row)]
        values = (self._report.kind, *row) if isinstance(row, Pair) else tuple(row)
        is_class = isinstance(row, SemanticClass)
        key = 1 if is_class else len(columns)
        insert = f"INTO {table} ({', '.join(columns)}, source) VALUES ({'?, ' * len(columns)}?)"
        if self._run(f"INSERT OR IGNORE {insert}", (*values, source)).rowcount:
            self._report.added += 1
        else:
            where = " AND ".join(f"{column} = ?" for column in columns[:key])
            sql = f"SELECT {', '.join(columns)}, source FROM {table} WHERE {where}"
            *stored, owner = self._run(sql, values[:key]).fetchone()
            differs = tuple(stored) != values
            if differs and values[0] in self._classes_met:
                self._report.record(
                    Skipped(place, "the class is on an earlier row, and has one parent", values[0])
                )
            # A real row takes the place of the sample's, or it would go when the sample ends.
            elif source != SAMPLE_SOURCE and (differs or owner == SAMPLE_SOURCE):
                self._run(f"REPLACE {insert}", (*values, source))
                self._report.changed += 1
            else:
                self._report.unchanged += 1
        if is_class:
            self._classes_met.add(values[0])


def remove_works(catalogue: Catalogue, ids: Iterable[int]) -> int:
    """Returns how many there were."""
    return _delete(catalogue, "works", "id IN (SELECT value FROM json_each(?))", [json.dumps(list(ids))])


def remove_source(catalogue: Catalogue, source: str, kind: Kind | None = None) -> int:
    """Returns how many rows it had."""
    with writing(catalogue):
        return sum(
            _delete(catalogue, table, f"source = ? AND coalesce({own} = ?, 1)", [source, kind])
            for table, own in _KIND_IN.items()
        )


def _delete(catalogue: Catalogue, table: str, condition: str, values: list[str | None]) -> int:
    with writing(catalogue) as connection:
        rows = f"FROM {table} WHERE {condition}"
        for (kind,) in connection.execute(f"SELECT DISTINCT {_KIND_IN[table]} {rows}", values).fetchall():
            catalogue.mark_changed(kind)
        if table == "works":
            connection.execute(f"DELETE FROM texts WHERE id IN (SELECT id {rows})", values)
        return connection.execute(f"DELETE {rows}", values).rowcount
