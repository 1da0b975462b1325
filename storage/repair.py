"""Salvaging what can be read of a damaged file, and setting the file aside."""

import contextlib
import sqlite3
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from storage.catalogue import Catalogue
from storage.database import Store, has_content
from storage.errors import StorageError
from storage.home import DATABASES, KEY, Home
from storage.rows import KINDS

_TABLES = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'sqlite_sequence'"
_MAX_PROBED_ROWS = 20_000_000  # a damaged page may claim any number


class Salvage(NamedTuple):
    rows: int
    incomplete: list[str]  # the tables that may have lost rows


def salvage(damaged: Path, target: Path) -> Salvage:
    """Fills a new database at `target` with every row that can still be read."""
    kind = DATABASES[damaged.name]
    with contextlib.closing(kind(target)) as store, store.transaction() as connection:
        tables = [name for (name,) in store.query(_TABLES)]
        if not has_content(damaged):
            found = Salvage(0, tables)
        else:
            read_only = f"{damaged.resolve().as_uri()}?mode=ro"
            with contextlib.closing(sqlite3.connect(read_only, uri=True)) as old:
                found = _copy_tables(old, store, tables)
        if isinstance(store, Catalogue):
            _make_consistent(store, connection)
    return found


def _copy_tables(old: sqlite3.Connection, store: Store, tables: list[str]) -> Salvage:
    with contextlib.suppress(sqlite3.DatabaseError):  # lets a file that was cut short be opened
        old.execute("PRAGMA writable_schema = ON")
    count, incomplete = 0, []
    for table in tables:
        (key,) = store.query("SELECT name FROM pragma_table_info(?) ORDER BY pk != 1", [table]).fetchone()
        faults: list[sqlite3.DatabaseError] = []
        for columns, row in _readable_rows(old, table, key, faults):
            with contextlib.suppress(sqlite3.DatabaseError):
                sql = f"INSERT OR IGNORE INTO {table} ({columns}) VALUES ({', '.join('?' * len(row))})"
                count += store.query(sql, row).rowcount
        if faults:
            incomplete.append(table)
    with contextlib.suppress(sqlite3.DatabaseError):  # so that no number is used twice
        for name, last in old.execute("SELECT name, seq FROM sqlite_sequence").fetchall():
            store.query("DELETE FROM sqlite_sequence WHERE name = ?", [name])
            store.query("INSERT INTO sqlite_sequence VALUES (?, ?)", (name, last))
    return Salvage(count, incomplete)


def _readable_rows(
    old: sqlite3.Connection, table: str, key: str, faults: list[sqlite3.DatabaseError]
) -> Iterator[tuple[str, tuple[Any, ...]]]:
    """A scan ends at the first bad page. The rest is read from the other end, and then number by number."""

    def read(clause: str, *values: int) -> Iterator[tuple[str, tuple[Any, ...]]]:
        try:
            rows = old.execute(f"SELECT * FROM {table} {clause}", values)
            columns = ", ".join(column[0] for column in rows.description)
            yield from ((columns, row) for row in rows)
        except sqlite3.DatabaseError as error:
            faults[:] = [error]

    yield from read("NOT INDEXED")
    if not faults:
        return
    yield from read(f"ORDER BY {key} DESC")
    last = 0
    for sql in (f"SELECT max(id) FROM {table}", "SELECT max(seq) FROM sqlite_sequence"):
        with contextlib.suppress(sqlite3.DatabaseError):
            last = last or old.execute(sql).fetchone()[0] or 0
    for number in range(1, min(last, _MAX_PROBED_ROWS) + 1) if key == "id" else ():
        yield from read("WHERE id = ?", number)


def _make_consistent(catalogue: Catalogue, connection: sqlite3.Connection) -> None:
    connection.execute("DELETE FROM works WHERE id NOT IN (SELECT id FROM texts)")
    connection.execute("DELETE FROM texts WHERE id NOT IN (SELECT id FROM works)")
    connection.execute("DELETE FROM copies WHERE work NOT IN (SELECT id FROM works)")
    sql = "SELECT max(now) FROM (SELECT now FROM clock UNION ALL SELECT changed FROM works)"
    (now,) = connection.execute(sql).fetchone()
    connection.execute("DELETE FROM clock")
    connection.execute("INSERT INTO clock VALUES (?)", [now])
    for kind in KINDS:  # which also keeps the built-in sample out
        catalogue.mark_changed(kind)


def repair(home: Home, name: str) -> tuple[Salvage, Path]:
    """Replaces one damaged or missing file, and closes the home. Gives the folder that holds the old one."""
    if not home.problem(name):
        raise StorageError(f"{home.folder / name} is sound, so nothing was changed.")
    home.close()
    aside = home.folder / "damaged" / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
    aside.mkdir(mode=0o700, parents=True)
    with tempfile.TemporaryDirectory(dir=home.folder, prefix=".repairing-") as scratch:
        if name == KEY:
            # Under a new key no member could erase their old rows, so those leave with it.
            found = Salvage(0, ["members"])
            for fresh in ("log.db", "state.db"):
                DATABASES[fresh](Path(scratch, fresh)).close()
        else:
            found = salvage(home.folder / name, Path(scratch, name))
        # The models know works by numbers that a mended catalogue may lack, or give out again.
        leaving = [name, "models"] if name == "catalogue.db" else [name]
        mended = list(Path(scratch).iterdir())
        for old in {*leaving, *(path.name for path in mended)}:
            for path in home.folder.glob(f"{old}*"):
                path.rename(aside / path.name)
        for path in mended:
            path.rename(home.folder / path.name)
    return found, aside
