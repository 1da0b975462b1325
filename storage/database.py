"""Opening, migrating and scrubbing the SQLite files."""

import contextlib
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar

from storage.errors import DamagedStore, StorageError

_CHECKPOINT_PATIENCE = 5.0
_ACCESS = "It and its folder must be writable by this user, on a disk with room."


def is_busy(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")


def has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


class Store:
    """One SQLite file, readable by its owner alone, with a connection for each thread.

    Step n of `MIGRATIONS` takes the file from format version n to n + 1. A released step never changes.
    """

    MIGRATIONS: ClassVar[Sequence[Sequence[str | Callable[[sqlite3.Connection], None]]]]
    BUSY_SECONDS: ClassVar[float] = 30.0
    PAGE_BYTES: ClassVar[int] = 4096  # of a new file
    REMEDY: ClassVar[str] = (
        "Restore a backup into a new MEGURI_HOME with `meguri restore`, or stop the bot and run "
        "`meguri repair {name}` to go on with what is left."
    )

    def __init__(self, path: Path, *, existed: bool = False) -> None:
        """With `existed`, a file that is missing or empty is a loss, and is not made anew."""
        self.path = path
        self._local = threading.local()
        self._opened: list[sqlite3.Connection] = []
        # SQLite's own lock makes a waiting thread sleep for milliseconds; this one wakes it at once.
        self._writing = threading.RLock()
        if existed and not has_content(path):
            raise DamagedStore(self._explained("is empty" if path.exists() else "is missing"))
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
        try:
            if existed and not self.format_version:
                raise DamagedStore(self._explained("is empty"))
            self._migrate()
        except sqlite3.OperationalError as error:
            raise StorageError(f"Cannot open {path}: {error}. {_ACCESS}") from error
        except sqlite3.DatabaseError as error:
            self.close()
            raise DamagedStore(self._damage(str(error))) from error

    @property
    def connection(self) -> sqlite3.Connection:
        """This thread's."""
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            connection = self._local.connection = sqlite3.connect(
                self.path, timeout=self.BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._opened.append(connection)
            connection.execute(f"PRAGMA page_size = {self.PAGE_BYTES}")
            self._use_write_ahead_log(connection)
            for pragma in ("synchronous = NORMAL", "secure_delete = ON"):
                connection.execute(f"PRAGMA {pragma}")
        return connection

    def _use_write_ahead_log(self, connection: sqlite3.Connection) -> None:
        """SQLite does not wait for this lock, for which two first runs compete."""
        deadline = time.monotonic() + self.BUSY_SECONDS
        while True:
            try:
                connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if not is_busy(error) or time.monotonic() > deadline:
                    raise
            time.sleep(0.01)

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> sqlite3.Cursor:
        return self.connection.execute(sql, parameters)

    def write(self, sql: str, parameters: Sequence[Any]) -> sqlite3.Cursor:
        """One statement, which is a transaction by itself."""
        with self._writing:
            return self.query(sql, parameters)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing. The write lock is taken first, so that what is read inside stays true."""
        connection = self.connection
        with self._writing:
            if connection.in_transaction:
                yield connection
                return
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield connection

    @property
    def format_version(self) -> int:
        return int(self.query("PRAGMA user_version").fetchone()[0])

    def _migrate(self) -> None:
        if self.format_version > len(self.MIGRATIONS):
            raise StorageError(f"{self.path} was written by a newer meguri. Upgrade meguri to open it.")
        if self.format_version == len(self.MIGRATIONS):
            return
        with self.transaction() as connection:
            for step in self.MIGRATIONS[self.format_version :]:
                for statement in step:
                    if callable(statement):
                        statement(connection)
                    else:
                        connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(self.MIGRATIONS)}")

    def scrub(self) -> None:
        """Rewrite the file and empty its write-ahead log, so that deleted rows leave no bytes behind."""
        with self._writing:
            self.query("PRAGMA temp_store = MEMORY")  # or the copy would be written outside the home
            self.query("VACUUM")
        deadline = time.monotonic() + _CHECKPOINT_PATIENCE
        while not self._checkpoint():
            if time.monotonic() > deadline:
                raise StorageError(f"Another program is still reading {self.path}.")
            time.sleep(0.05)

    def _checkpoint(self) -> bool:
        """Before SQLite 3.51.3, a checkpoint that races a commit can lose it (the “WAL-reset bug”)."""
        with self._writing:
            return not self.query("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def copy_to(self, path: Path) -> None:
        """A consistent copy, safe to take while others write."""
        path.touch(mode=0o600)
        with contextlib.closing(sqlite3.connect(path)) as copy:
            self.connection.backup(copy)

    def problem(self) -> str | None:
        """What is wrong with the file, and how to mend it."""
        try:
            verdict = str(self.query("PRAGMA quick_check(1)").fetchone()[0])
        except sqlite3.DatabaseError as error:
            verdict = str(error)
        return None if verdict == "ok" else self._damage(verdict)

    def _damage(self, cause: str) -> str:
        return self._explained(f"is damaged ({cause.splitlines()[-1]})")

    def _explained(self, fault: str) -> str:
        return f"{self.path} {fault}. {self.REMEDY.format(name=self.path.name)}"

    def close(self) -> None:
        for connection in self._opened:
            connection.close()
        self._opened.clear()
        self._local = threading.local()
