"""Every change to the catalogue's rows: imports and removals, each in one transaction."""

import contextlib
import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from storage.catalogue import Catalogue
from storage.errors import StorageError, UnreadableFile
from storage.import_report import ImportReport
from storage.listings import mirror
from storage.readers.records import Batch, Entry, Note, Skipped
from storage.rows import SAMPLE_SOURCE, WORK_KINDS, Alias, Kind, Pair, SemanticClass, Sense
from storage.work_writer import FileWriter

# An import that drops more than both of these is more often a cut-off or filtered file than a wish.
_LARGE_SHARE = 0.25
_FEW_ROWS = 1
_CACHE_KILOBYTES = 32_000  # holds the indexes, whose pages are otherwise written again and again

_TABLES: dict[type, tuple[str, tuple[str, ...]]] = {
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


def import_entries(catalogue: Catalogue, kind: Kind, batches: Iterable[tuple[Any, ...]]) -> ImportReport:
    """Writes each `Batch`, and drops what has left those that have a root."""
    report = ImportReport(kind)
    with writing(catalogue) as connection:
        connection.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
        write = _write_works if kind in WORK_KINDS else _write_resources
        write(catalogue, connection, report, (Batch(*batch) for batch in batches))
        if report.has_changes:
            catalogue.mark_changed(kind)
    return report


def require_rows(reports: list[ImportReport]) -> None:
    """Call it inside the transaction: an import that brings nothing must not end the sample."""
    if not any(report.accepted or report.withheld for report in reports):
        why = [line for report in reports if report.skipped for line in report.remarks()]
        raise UnreadableFile("\n".join(["Nothing could be imported.", *(why or ["There are no rows."])]))


def _weigh_drop(report: ImportReport, source: str, dropped: int, held: int) -> None:
    if dropped > max(_FEW_ROWS, held * _LARGE_SHARE):
        report.large_drops.append(f"{dropped:,} of the {held:,} rows of {source}")


def _write_works(
    catalogue: Catalogue, connection: sqlite3.Connection, report: ImportReport, batches: Iterable[Batch]
) -> None:
    """Real works end the built-in sample, so that fiction never mixes with them."""
    left: dict[str, set[int]] = {}  # by file
    roots: dict[str, str] = {}
    joined = Counter[str]()  # by root: chapters that go, but whose text stays
    (last_stored,) = connection.execute("SELECT coalesce(max(id), 0) FROM works").fetchone()
    for batch in batches:
        if batch.source != SAMPLE_SOURCE and catalogue.holds_sample():
            report.ended_sample = remove_source(catalogue, SAMPLE_SOURCE) > 0
        writer = FileWriter(catalogue, report, batch, left.keys())
        left[batch.origin] = writer.write()
        joined[batch.root] += writer.joined
        if batch.root:
            roots[batch.root] = batch.source
    # Only now, so that a work may move from one file to another.
    for root, source in roots.items() if last_stored else ():
        before = report.dropped
        held = mirror(connection, report, root, left, last_stored)
        _weigh_drop(report, source, report.dropped - before - joined[root], held)


def _write_resources(
    catalogue: Catalogue, connection: sqlite3.Connection, report: ImportReport, batches: Iterable[Batch]
) -> None:
    """A pair, a sense or an alias is its own key. A semantic class is known by its id."""
    held = Counter[str]()
    for holding in catalogue.holdings():
        held[holding.source] += holding.rows if holding.kind == report.kind else 0
    met: set[int] = set()  # the rows' hashes, where a source may have lost some
    classes: set[str] = set()
    mirrored = set()
    for batch in batches:
        if is_mirrored := bool(batch.root and held[batch.source]):
            mirrored.add(batch.source)
        for entry in batch.entries:
            if isinstance(entry, Entry):
                values = _write_resource(connection, report, entry, batch.source, classes)
                if is_mirrored:
                    met.add(hash(values))
            else:
                report.record(entry)
    for source in sorted(mirrored):
        left = [
            (table, columns, row)
            for table, columns in _TABLES.values()
            for row in connection.execute(
                f"SELECT {', '.join(columns)} FROM {table} WHERE source = ? AND {_KIND_IN[table]} = ?",
                (source, report.kind),
            )
            if hash(row) not in met
        ]
        if len(left) == held[source]:  # with no row in common, it is another file of that name
            report.record(Note(source, "earlier rows of this name stay, since this file has none of them"))
            continue
        for table, columns, row in left:
            connection.execute(f"DELETE FROM {table} WHERE {' = ? AND '.join(columns)} = ?", row)
            report.count("dropped", [" / ".join(row[-2:])])
        _weigh_drop(report, source, len(left), held[source])


def _write_resource(
    connection: sqlite3.Connection, report: ImportReport, entry: Entry, source: str, classes: set[str]
) -> tuple[str, ...]:
    """Gives the row as it is stored. `classes` are the ids met so far."""
    row = entry.row
    assert isinstance(row, tuple)
    table, columns = _TABLES[type(row)]
    values = (report.kind, *row) if isinstance(row, Pair) else tuple(row)
    key = 1 if isinstance(row, SemanticClass) else len(columns)
    insert = f"INTO {table} ({', '.join(columns)}, source) VALUES ({'?, ' * len(columns)}?)"
    if connection.execute(f"INSERT OR IGNORE {insert}", (*values, source)).rowcount:
        report.count("added", [f"{values[-2]} / {values[-1]}"])
    else:
        sql = f"SELECT {', '.join(columns)}, source FROM {table} WHERE {' = ? AND '.join(columns[:key])} = ?"
        *stored, owner = connection.execute(sql, values[:key]).fetchone()
        differs = tuple(stored) != values
        if differs and values[0] in classes:
            reason = "the class is on an earlier row, and has one parent"
            report.record(Skipped(entry.place, reason, values[0]))
        # A real row takes the place of the sample's, or it would go when the sample ends.
        elif source != SAMPLE_SOURCE and (differs or owner == SAMPLE_SOURCE):
            connection.execute(f"REPLACE {insert}", (*values, source))
            report.count("changed", [" / ".join(values[-2:])])
        else:
            report.unchanged += 1
    if isinstance(row, SemanticClass):
        classes.add(row.id)
    return values


def rename_artist(catalogue: Catalogue, old: str, new: str) -> None:
    with writing(catalogue) as connection:
        catalogue.mark_changed("songs")
        sql = "UPDATE works SET creator = ?, changed = ? WHERE creator = ? AND +kind = 'songs'"
        connection.execute(sql, (new, catalogue.clock(), old))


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


def resources_of(catalogue: Catalogue, source: str, kind: Kind | None = None) -> Iterator[tuple[str, ...]]:
    """A source's pairs, senses, classes and aliases, each as the values of its `Resource`."""
    for table, columns in _TABLES.values():
        values = ", ".join(column for column in columns if column != "kind")
        sql = f"SELECT {values} FROM {table} WHERE source = ? AND coalesce({_KIND_IN[table]} = ?, 1)"
        yield from catalogue.query(sql, [source, kind])


def forget_copies(catalogue: Catalogue, source: str, kind: Kind | None = None) -> int:
    """Ends a source's hold on the works that others brought. Returns how many it listed."""
    with writing(catalogue) as connection:
        sql = """DELETE FROM copies WHERE source = ?
            AND coalesce((SELECT kind FROM works WHERE id = work) = ?, 1)"""
        return connection.execute(sql, (source, kind)).rowcount


def _delete(catalogue: Catalogue, table: str, condition: str, values: list[str | None]) -> int:
    with writing(catalogue) as connection:
        rows = f"FROM {table} WHERE {condition}"
        for (kind,) in connection.execute(f"SELECT DISTINCT {_KIND_IN[table]} {rows}", values).fetchall():
            catalogue.mark_changed(kind)
        if table == "works":
            connection.execute(f"DELETE FROM texts WHERE id IN (SELECT id {rows})", values)
            connection.execute(f"DELETE FROM copies WHERE work IN (SELECT id {rows})", values)
        return connection.execute(f"DELETE {rows}", values).rowcount
