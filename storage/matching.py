"""Writing works: which stored work, if any, each incoming row is a new version of.

A row that has an id, or has not changed, is found at once. The rest wait in a temporary table until every
file has been read, and are then paired with the stored works that no row has claimed.
"""

import dataclasses
import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz import fuzz

from storage.identifiers import isbn13
from storage.import_report import ImportReport
from storage.readers.records import Note, Skipped
from storage.rows import Work

_IN_COLUMNS = ("kind", "lang", "title", "text", "creator", "id", "external_id", "source", "isbn")
_DETAILS = [(f.name, f.default) for f in dataclasses.fields(Work) if f.name not in _IN_COLUMNS]
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_LIKENESS = 65
_MAX_RIVALS = 50


class _Row(NamedTuple):
    lang: str
    external_id: str | None
    source: str
    title: str
    creator: str
    details: str
    text_hash: bytes
    origin: str
    text: str
    place: str


class _Stored(NamedTuple):
    id: int
    lang: str
    title: str
    creator: str
    details: str
    text_hash: bytes
    origin: str


_STORED = ", ".join(_Stored._fields)
_TEMPORARY = {
    "met": "(key BLOB PRIMARY KEY, digest BLOB, place TEXT) WITHOUT ROWID",
    "claimed": "(id INTEGER PRIMARY KEY)",
    "waiting": f"({', '.join(_Row._fields)})",
    "unclaimed": f"(id INTEGER PRIMARY KEY, {', '.join(_Stored._fields[1:])}, source, external_id)",
}
_BY_CONTENT = ("source", "title", "creator", "text_hash")
_BY_NAME = ("source", "title", "creator", "lang")
_BY_TEXT = ("source", "text_hash")


def _hash(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def _equal(columns: tuple[str, ...]) -> str:
    return " AND ".join(f"{column} = ?" for column in columns)


class WorkWriter:
    """Call `write` for each row and then `finish`, all inside one transaction."""

    def __init__(self, connection: sqlite3.Connection, report: ImportReport) -> None:
        self._run = connection.execute
        self._report = report
        self._kind = report.kind
        self._last_stored = self._run("SELECT coalesce(max(id), 0) FROM works").fetchone()[0]
        self._is_known: dict[str, bool] = {}  # by source: did it have rows before?
        self._rows_from: Counter[str] = Counter()
        self._rows_shared: Counter[tuple[str, str]] = Counter()  # by incoming and stored origin
        for name, columns in _TEMPORARY.items():
            self._run(f"CREATE TEMP TABLE {name} {columns}")

    def write(self, work: Work, source: str, origin: str, place: str) -> None:
        details = _encode({name: v for name, unset in _DETAILS if (v := getattr(work, name)) != unset})
        row = _Row(
            work.lang, work.external_id, source, work.title, work.creator, details, _hash(work.body), origin,
            work.text, place,
        )  # fmt: skip
        if self._is_repeat(row):
            return
        if source not in self._is_known:
            sql = "SELECT 1 FROM works WHERE source = ? AND kind = ?"
            self._is_known[source] = self._run(sql, (source, self._kind)).fetchone() is not None
        self._rows_from[origin] += 1
        stored = self._by_id(row) if row.external_id else self._identical(row)
        if stored and self._is_plainly(stored, row):
            self._update(stored, row)
        elif stored or self._is_known[source]:
            self._run(f"INSERT INTO waiting VALUES ({', '.join('?' * len(row))})", row)
        else:
            self._insert(row)

    def finish(self) -> None:
        self._settle_ids()
        self._list_unclaimed()
        for columns in (_BY_CONTENT, _BY_NAME, _BY_TEXT):
            for number, row in self._waiting():
                if stored := self._earlier_version(row, columns):
                    self._update(stored, row)
                    self._run("DELETE FROM unclaimed WHERE id = ?", [stored.id])
                    self._run("DELETE FROM waiting WHERE rowid = ?", [number])
        for _, row in self._waiting():
            if not row.external_id and self._rivals(row, _BY_NAME):
                reason = "ambiguous, so added beside an earlier row of that name (ids would settle it)"
                self._report.record(Note(row.place, reason, f"{row.creator} / {row.title}"))
            self._insert(row)
        self._note_the_rest()
        for name in _TEMPORARY:
            self._run(f"DROP TABLE temp.{name}")

    def _is_repeat(self, row: _Row) -> bool:
        digest = _hash(f"{row.lang}\0{row.title}\0{row.creator}\0{row.details}\0{row.text_hash.hex()}")
        key = _hash(f"{row.lang}\0{row.external_id}") if row.external_id else digest + row.source.encode()
        if self._run("INSERT OR IGNORE INTO met VALUES (?, ?, ?)", (key, digest, row.place)).rowcount:
            return False
        first_digest, first_place = self._run("SELECT digest, place FROM met WHERE key = ?", [key]).fetchone()
        if digest == first_digest:
            self._report.record(Skipped(row.place, "a duplicate of an earlier row", f"same as {first_place}"))
        else:
            reason = "its id is on an earlier row too (--column id= ignores ids)"
            self._report.record(Skipped(row.place, reason, f"{row.external_id}, as on {first_place}"))
        return True

    def _find(self, condition: str, *values: object) -> _Stored | None:
        sql = f"SELECT {_STORED} FROM works WHERE kind = ? AND {condition}"
        found = self._run(sql, (self._kind, *values)).fetchone()
        return _Stored(*found) if found else None

    def _by_id(self, row: _Row) -> _Stored | None:
        return self._find("external_id = ? AND lang = ?", row.external_id, row.lang)

    def _identical(self, row: _Row) -> _Stored | None:
        if not self._is_known[row.source]:
            return None
        columns = (*_BY_CONTENT, "lang", "details")
        return self._find(f"{_equal(columns)} AND external_id IS NULL", *(getattr(row, c) for c in columns))

    def _waiting(self) -> Iterator[tuple[int, _Row]]:
        """One at a time, so that the table may change meanwhile."""
        number, sql = 0, "SELECT rowid, * FROM waiting WHERE rowid > ? ORDER BY rowid LIMIT 1"
        while found := self._run(sql, [number]).fetchone():
            number = found[0]
            yield number, _Row(*found[1:])

    def _settle_ids(self) -> None:
        """Two files may each number their rows from 1, and neither may overwrite the other."""
        for number, row in self._waiting():
            if row.external_id and (stored := self._by_id(row)):
                # Short reviews resemble each other by chance.
                if self._is_same_file(stored, row) or (
                    self._kind != "reviews" and self._resembles(stored, row)
                ):
                    self._update(stored, row)
                else:
                    reason = "its id belongs to a work from another file (--column id= ignores ids)"
                    self._report.record(Skipped(row.place, reason, f"{row.external_id} is “{stored.title}”"))
                self._run("DELETE FROM waiting WHERE rowid = ?", [number])

    def _list_unclaimed(self) -> None:
        known = _encode([source for source, is_known in self._is_known.items() if is_known])
        self._run(
            f"""INSERT INTO unclaimed SELECT {_STORED}, source, external_id FROM works
            WHERE source IN (SELECT value FROM json_each(?)) AND kind = ? AND id <= ?
            AND id NOT IN claimed""",
            (known, self._kind, self._last_stored),
        )
        for table in ("unclaimed", "waiting"):
            self._run(f"CREATE INDEX temp.{table}_by_name ON {table} ({', '.join(_BY_CONTENT)})")
            self._run(f"CREATE INDEX temp.{table}_by_text ON {table} ({', '.join(_BY_TEXT)})")

    def _rivals(self, row: _Row, columns: tuple[str, ...]) -> list[_Stored]:
        """The unclaimed works that agree with the row in these columns. Two ids are two works."""
        sql = f"""SELECT {_STORED} FROM unclaimed WHERE {_equal(columns)}
            AND (external_id IS NULL OR ? IS NULL) LIMIT {_MAX_RIVALS + 1}"""
        found = self._run(sql, (*(getattr(row, column) for column in columns), row.external_id))
        return list(map(_Stored._make, found))

    def _earlier_version(self, row: _Row, columns: tuple[str, ...]) -> _Stored | None:
        rivals = self._rivals(row, columns)
        if not rivals or columns == _BY_CONTENT:
            return min(rivals, key=lambda stored: (stored.origin != row.origin, stored.id), default=None)
        if len(rivals) > _MAX_RIVALS:
            return None
        rivals = [stored for stored in rivals if self._is_same_file(stored, row)]
        sql = f"SELECT count(*) FROM (SELECT 1 FROM waiting WHERE {_equal(columns)} LIMIT 2)"
        is_alone = self._run(sql, [getattr(row, column) for column in columns]).fetchone()[0] == 1
        if columns == _BY_TEXT:  # a misspelt artist or title put right
            rivals = [s for s in rivals if is_alone and (s.title == row.title or s.creator == row.creator)]
        elif len(rivals) > 1 or not is_alone or self._kind == "reviews":  # “Great!” names no one review
            rivals = [stored for stored in rivals if self._resembles(stored, row)]
        return rivals[0] if len(rivals) == 1 else None

    def _is_plainly(self, stored: _Stored, row: _Row) -> bool:
        """An id alone does not say so across files, nor does a review's title, which is often empty."""
        same_name = self._kind != "reviews" and (stored.title, stored.creator) == (row.title, row.creator)
        return same_name or stored.origin == row.origin or stored.text_hash == row.text_hash

    def _is_same_file(self, stored: _Stored, row: _Row) -> bool:
        """A file that has moved is known by holding mostly the same works."""
        shared = self._rows_shared[row.origin, stored.origin]
        return stored.origin == row.origin or 2 * shared >= self._rows_from[row.origin]

    def _resembles(self, stored: _Stored, row: _Row) -> bool:
        (text,) = self._run("SELECT substr(text, 1, 2000) FROM texts WHERE id = ?", [stored.id]).fetchone()
        old, new = (
            text or json.loads(stored.details)["summary"],
            row.text or json.loads(row.details)["summary"],
        )
        return old in new or fuzz.ratio(old[:2000], new[:2000]) >= _LIKENESS

    def _insert(self, row: _Row) -> None:
        sql = f"""INSERT INTO works (kind, {", ".join(_Row._fields[:8])}, isbn, changed)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, (SELECT now + 1 FROM clock))"""
        number = self._run(sql, (self._kind, *row[:8], isbn13(row.external_id or ""))).lastrowid
        self._run("INSERT INTO texts VALUES (?, ?)", (number, row.text))
        self._report.added += 1

    def _update(self, stored: _Stored, row: _Row) -> None:
        self._run("INSERT INTO claimed VALUES (?)", [stored.id])
        if stored.text_hash == row.text_hash:
            self._rows_shared[row.origin, stored.origin] += 1
        elif not self._resembles(stored, row):
            self._report.record(Note(row.place, "the text was replaced by a quite different one", row.title))
        values = (row.lang, row.title, row.creator, row.details, row.text_hash)
        if values == stored[1:6] and not (row.external_id and self._by_id(row) is None):
            self._report.unchanged += 1
            return
        self._run(
            """UPDATE works SET lang = ?, title = ?, creator = ?, details = ?, text_hash = ?, source = ?,
            origin = ?, external_id = coalesce(?, external_id), changed = (SELECT now + 1 FROM clock)
            WHERE id = ?""",
            (*values, row.source, row.origin, row.external_id, stored.id),
        )
        self._run("UPDATE texts SET text = ? WHERE id = ?", (row.text, stored.id))
        self._report.changed += 1

    def _note_the_rest(self) -> None:
        for source, count in self._run("SELECT source, count(*) FROM unclaimed GROUP BY 1").fetchall():
            reason = "earlier rows of this source stay (`meguri remove` takes rows down)"
            self._report.record(Note(source, reason, f"{count:,} not in this import"))
        if not (self._report.added and self._last_stored):
            return
        sql = """SELECT source, count(*) FROM works WHERE kind = ?1 AND id <= ?2
            AND (text_hash, title, creator) IN (SELECT text_hash, title, creator FROM works WHERE id > ?2)
            GROUP BY 1"""
        for source, count in self._run(sql, (self._kind, self._last_stored)).fetchall():
            if source not in self._is_known:
                reason = "another source has the same works (--source NAME updates a renamed file)"
                self._report.record(Note(source, reason, f"{count:,} of them"))
