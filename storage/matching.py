"""Writing one file's works: which stored work, if any, each row is a new version of.

A file *lists* the works that it brought, and as a copy those that another file brought first. A row that has
not changed, or is like nothing stored, is settled at once. The rest wait in a temporary table until the file
has been read, and are then paired with unclaimed works, on the surest evidence first.
"""

import dataclasses
import functools
import hashlib
import json
import operator
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from storage.catalogue import Catalogue
from storage.exporting import as_read_today
from storage.identifiers import isbn13, isbn_digits
from storage.import_report import ImportReport
from storage.readers.records import Batch, Entry, Note, Skipped
from storage.rows import Work

_IN_COLUMNS = ("kind", "lang", "title", "text", "creator", "id", "external_id", "source", "isbn")
_UNSET = {field.name: field.default for field in dataclasses.fields(Work) if field.name not in _IN_COLUMNS}
_details_of = operator.attrgetter(*_UNSET)
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

_EDITED = 65  # the likeness in per cent at which a text passes for an edit, within its own file
_EDITED_ELSEWHERE = 90  # and in another, where a wrong guess would overwrite a work
_COMPARED_CHARACTERS = 2000
_MAX_RIVALS = 50
_ROWS_AT_ONCE = 200
_ROWS_TO_RECOGNISE = 200  # a file with no stored work among so many rows is new, and need not wait
_TELLING_ID_LENGTH = 7  # many files count from 1 or from p001, but n1234ab names one novel anywhere
_COPY_MARKS = re.compile(
    r"\(\d+\)|copy(?: of| \d+)?|の?コピー|final|new|old|最新版?|(?<![a-z])v\d+|"
    r"\d{4}[-_.]?\d\d(?:[-_.]?\d\d)?|\.\w{2,5}(?:\.gz)?$|[\W_]"
)
LISTINGS = """(SELECT id, kind, origin, source FROM works
    UNION ALL SELECT id, kind, copies.origin, copies.source FROM copies JOIN works ON work = id)"""


class _Row(NamedTuple):
    lang: str
    external_id: str | None
    title: str
    creator: str
    isbn: str
    details: str
    text_hash: bytes
    text: str
    place: str


class _Stored(NamedTuple):
    lang: str
    external_id: str | None
    title: str
    creator: str
    isbn: str
    details: str
    text_hash: bytes
    id: int


_COLUMNS = ", ".join(_Stored._fields)
_BY_CONTENT = "creator = ? AND title = ? AND text_hash = ? AND +lang = ?"
_Finder = Callable[[_Row], Iterable[_Stored]]


def _hash(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


@functools.lru_cache(maxsize=512)
def _details(values: tuple[object, ...]) -> str:
    given = zip(_UNSET.items(), values, strict=True)
    return _encode({name: value for (name, unset), value in given if value != unset})


def _row_of(work: Work, place: str) -> _Row:
    fields = work.title, work.creator, work.isbn, _details(_details_of(work)), _hash(work.body)
    return _Row(work.lang, work.external_id, *fields, work.text, place)


def _id_key(external_id: str | None) -> str | None:
    """The same for each way of writing an ISBN."""
    return external_id and (isbn13(external_id) or isbn_digits(external_id) or external_id)


def _is_gone(origin: str) -> bool:
    path = Path(origin)
    return path.is_absolute() and not path.exists() and not any(above.is_file() for above in path.parents)


def label(work: _Row | _Stored) -> str:
    return " / ".join(filter(None, [work.title, work.creator])) or work.external_id or "(untitled)"


class FileWriter:
    """Call `write` once, inside a transaction."""

    def __init__(self, catalogue: Catalogue, report: ImportReport, batch: Batch, others: set[str]) -> None:
        """`others` are the files that the same command has read already."""
        self._catalogue, self._connection = catalogue, catalogue.db.conn
        self._run = self._connection.execute
        self._report, self._kind = report, report.kind
        self._batch, self._origin, self._others = batch, batch.origin or batch.source, others
        self._now = catalogue.clock() + 1
        sql = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'works'"
        self._last_stored = self._last_number = self._run(sql).fetchone()[0]
        self._is_first = self._run("SELECT 1 FROM works WHERE kind = ?", [self._kind]).fetchone() is None
        self._listed = self._listed_by(self._origin)
        self._claimed: set[int] = set()
        self._met: dict[int, str] = {}  # where each row was first seen, by its hash
        self._met_ids: dict[tuple[str, str | None], str] = {}
        self._skipped_cells: set[str] = set()
        self._new: list[_Row] = []
        self._waiting: dict[int, _Stored | None] = {}  # by row of the temporary table: its earlier version

    def write(self) -> set[int]:
        """Gives the works that have left the file."""
        self._run(f"CREATE TEMP TABLE waiting ({', '.join(_Row._fields)})")
        for entry in self._batch.entries:
            if isinstance(entry, Entry):
                assert isinstance(entry.row, Work)
                self._take(entry.row, entry.place)
            else:
                self._report.record(entry)
                if isinstance(entry, Skipped):
                    self._skipped_cells.update(str(cell).strip()[:500] for cell in entry.cells if cell)
        self._insert_new()
        self._pair_up()
        left = self._left() if self._batch.root else set()
        self._write_waiting(left)
        self._run("DROP TABLE temp.waiting")
        for table, own in (
            ("works", "kind = ?3"),
            ("copies", "work IN (SELECT id FROM works WHERE kind = ?3)"),
        ):
            sql = f"UPDATE {table} SET source = ?1 WHERE origin = ?2 AND source != ?1 AND {own}"
            if self._listed:
                self._run(sql, (self._batch.source, self._origin, self._kind))
        self._list_copies()
        return left

    def _take(self, work: Work, place: str) -> None:
        row = _row_of(work, place)
        if self._is_repeat(row):
            return
        if not self._is_first:
            if row.external_id:
                found = self._by_id(row)
            else:
                found = self._find(f"{_BY_CONTENT} AND details = ?", *self._content(row), row.details)
            for stored in self._own_first(found):
                if stored[:-1] == row[:-2]:
                    self._claimed.add(stored.id)
                    self._report.unchanged += 1
                    return
            may_be_known = self._listed or self._claimed or len(self._met) <= _ROWS_TO_RECOGNISE
            if may_be_known or found or self._by_isbn(row) or self._has_namesake(row):
                number = self._run(f"INSERT INTO waiting VALUES ({', '.join('?' * len(row))})", row).lastrowid
                self._waiting[number or 0] = None
                return
        self._add(row)

    def _is_repeat(self, row: _Row) -> bool:
        key, place = _id_key(row.external_id), row.place.rpartition("/")[2]
        digest = hash((row.lang, key, *row[2:7]))
        if digest in self._met:
            self._report.record(
                Skipped(row.place, "a duplicate of an earlier row", f"same as {self._met[digest]}")
            )
        elif key and (row.lang, key) in self._met_ids:
            reason = "its id is on an earlier row too (--column id= ignores ids)"
            self._report.record(Skipped(row.place, reason, f"{key}, as on {self._met_ids[row.lang, key]}"))
        else:
            self._met[digest] = place
            if key:
                self._met_ids[row.lang, key] = place
            return False
        return True

    # Finding stored works

    def _find(self, condition: str, *values: object) -> list[_Stored]:
        sql = f"SELECT {_COLUMNS} FROM works WHERE {condition} AND +kind = ? AND +id <= ?"
        return list(map(_Stored._make, self._run(sql, (*values, self._kind, self._last_stored))))

    def _load(self, ids: Iterable[int]) -> list[_Stored]:
        return self._find("id IN (SELECT value FROM json_each(?))", _encode(list(ids)))

    def _listed_by(self, origin: str) -> set[int]:
        sql = f"SELECT id FROM {LISTINGS} WHERE origin = ? AND +kind = ?"
        return {number for (number,) in self._run(sql, (origin, self._kind))}

    def _own_first(self, found: Iterable[_Stored]) -> list[_Stored]:
        unclaimed = [stored for stored in found if stored.id not in self._claimed]
        return sorted(unclaimed, key=lambda stored: stored.id not in self._listed)

    def _content(self, row: _Row) -> tuple[object, ...]:
        return row.creator, row.title, row.text_hash, row.lang

    def _has_namesake(self, row: _Row) -> bool:
        sql = "SELECT 1 FROM works WHERE creator = ? AND title = ? AND +kind = ? AND +id <= ?"
        return bool(self._run(sql, (row.creator, row.title, self._kind, self._last_stored)).fetchone())

    def _by_id(self, row: _Row) -> list[_Stored]:
        return (
            self._find("external_id = ? AND +lang = ?", row.external_id, row.lang) if row.external_id else []
        )

    def _by_content(self, row: _Row) -> Iterator[_Stored]:
        found = self._find(_BY_CONTENT, *self._content(row))
        for stored in sorted(found, key=lambda stored: stored.external_id != row.external_id):
            # Short reviews are alike by chance, and two ISBNs are two editions.
            is_other = stored.details != row.details if self._kind == "reviews" else stored.isbn and row.isbn
            if stored.id in self._listed or not is_other:
                yield stored

    def _by_isbn(self, row: _Row) -> list[_Stored]:
        """The stories of one volume share its ISBN, and are told apart by ids of their own."""
        found = self._find("isbn = ? AND isbn != ''", row.isbn) if row.isbn else []
        keys = (row.isbn, None)
        return [
            stored
            for stored in found
            if stored.title == row.title
            or _id_key(row.external_id) in keys
            or _id_key(stored.external_id) in keys
        ]

    def _by_id_and_likeness(self, row: _Row) -> Iterator[_Stored]:
        for stored in self._by_id(row):
            is_telling = len(row.external_id or "") >= _TELLING_ID_LENGTH
            is_namesake = bool(row.title) and (stored.title, stored.creator) == (row.title, row.creator)
            if (is_telling and is_namesake) or self._is_edit(stored, row):
                yield stored

    def _by_id_alone(self, row: _Row) -> list[_Stored]:
        is_sure = self._batch.root or len(row.external_id or "") >= _TELLING_ID_LENGTH
        return [stored for stored in self._by_id(row) if is_sure and stored.id in self._listed]

    def _is_edit(self, stored: _Stored, row: _Row) -> bool:
        if stored.id in self._listed:
            return self._likeness(stored, row) >= _EDITED
        is_alike = self._kind != "reviews" and self._likeness(stored, row) >= _EDITED_ELSEWHERE
        return is_alike or self._is_export(stored, row)

    def _is_export(self, stored: _Stored, row: _Row) -> bool:
        """Whether the row is what the work's own export reads as, which differs if format 1 stored it."""
        work = self._catalogue.work(stored.id)
        return work is not None and _row_of(as_read_today(work), "")[:-2] == row[:-2]

    def _likeness(self, stored: _Stored, row: _Row) -> float:
        from rapidfuzz import fuzz

        old, new = (
            (text or json.loads(details).get("summary", ""))[:_COMPARED_CHARACTERS]
            for text, details in ((self._text(stored), stored.details), (row.text, row.details))
        )
        if not (old and new):
            return 100 if stored.title == row.title else 0
        return 100 if old in new and stored.id in self._listed else fuzz.ratio(old, new)

    def _text(self, stored: _Stored) -> str:
        return str(self._run("SELECT text FROM texts WHERE id = ?", [stored.id]).fetchone()[0])

    # Pairing the rows that wait

    def _row(self, number: int) -> _Row:
        return _Row._make(self._run("SELECT * FROM waiting WHERE rowid = ?", [number]).fetchone())

    def _pair_by(self, *finders: _Finder) -> None:
        for find in finders:
            for number in [number for number, stored in self._waiting.items() if stored is None]:
                for stored in self._own_first(find(self._row(number)))[:1]:
                    self._waiting[number] = stored
                    self._claimed.add(stored.id)

    def _pair_up(self) -> None:
        self._pair_by(self._by_content, self._by_isbn, self._by_id_and_likeness)
        near = self._meet_other_files()
        if all(self._waiting.values()):
            return
        unclaimed = self._load((self._listed | near) - self._claimed)

        def agreeing(*fields: str, alike: bool) -> _Finder:
            key = operator.attrgetter(*fields)
            groups: dict[object, list[_Stored]] = {}
            for stored in unclaimed:
                groups.setdefault(key(stored), []).append(stored)

            def find(row: _Row) -> list[_Stored]:
                rivals = groups.get(key(row), [])
                rivals = self._own_first(rivals) if len(rivals) <= _MAX_RIVALS else []
                if not self._batch.root:  # nothing leaves such a file, so two ids are two works
                    rivals = [s for s in rivals if not (s.external_id and row.external_id)]
                if alike:
                    edited = (stored for stored in rivals if self._is_edit(stored, row))
                    return sorted(edited, key=lambda stored: -self._likeness(stored, row))
                is_sure = self._batch.root and self._kind != "reviews" and len(rivals) == 1
                return [stored for stored in rivals if is_sure and stored.id in self._listed]

            return find

        self._pair_by(
            self._by_id_and_likeness,
            agreeing("title", "creator", "lang", alike=True),
            agreeing("creator", "text_hash", alike=True),  # a misspelt title put right
            agreeing("title", alike=True),
            self._by_id_alone,
            agreeing("title", "creator", "lang", alike=False),
        )

    def _meet_other_files(self) -> set[int]:
        """Takes over the files that this one is a new version of. Gives the works of those much like it."""
        known, near = [self._listed.copy()], set[int]()
        is_changed = bool(
            self._waiting or self._last_number > self._last_stored or self._listed - self._claimed
        )
        sql = f"""SELECT DISTINCT origin, source FROM {LISTINGS}
            WHERE id IN (SELECT value FROM json_each(?)) AND origin != ?"""
        ours = self._claimed | self._listed
        others = self._run(sql, (_encode(list(ours)), self._origin)).fetchall() if ours else []
        listings = {(origin, source): self._listed_by(origin) for origin, source in others}
        # A second round finds the exact copies of whatever the first took over.
        for (origin, source), theirs in [*listings.items()] * 2:
            shared = len(theirs & ours)
            if 2 * shared < min(len(theirs), len(self._met)):
                continue
            near |= theirs
            is_renamed = _COPY_MARKS.sub("", source.lower()) == _COPY_MARKS.sub(
                "", self._batch.source.lower()
            )
            is_moved = 2 * shared >= max(len(theirs), len(self._met)) and _is_gone(origin)
            is_earlier = theirs in known or (not known[0] and (is_renamed or is_moved))
            is_exact_copy = not is_changed and theirs <= self._claimed
            if self._batch.root and is_earlier and not is_exact_copy and origin not in self._others:
                self._take_over(origin, theirs)
                known.append(theirs)
        return near

    def _take_over(self, origin: str, works: set[int]) -> None:
        values = (self._origin, origin, _encode(list(works)))
        among = "IN (SELECT value FROM json_each(?3))"
        moved = self._run(f"UPDATE works SET origin = ?1 WHERE origin = ?2 AND id {among}", values).rowcount
        sql = f"UPDATE OR REPLACE copies SET origin = ?1 WHERE origin = ?2 AND work {among}"
        if moved + self._run(sql, values).rowcount:
            self._report.record(Note(self._batch.source, "read as a new version of another file", origin))
        self._run("DELETE FROM copies WHERE origin = (SELECT origin FROM works WHERE id = work)")
        self._listed |= works

    def _left(self) -> set[int]:
        left = set()
        for stored in self._load(self._listed - self._claimed):
            if self._skipped_cells.isdisjoint((stored.title, stored.external_id)):
                left.add(stored.id)
            else:
                self._report.record(
                    Note(self._batch.source, "kept as it was, since its row is skipped", label(stored))
                )
        return left

    # Writing

    def _write_waiting(self, left: set[int]) -> None:
        renumbered = {
            stored.id
            for number, stored in self._waiting.items()
            if stored
            and not self._is_shared(stored)
            and self._row(number).external_id not in (None, stored.external_id)
        }
        for number, stored in self._waiting.items():
            row = self._row(number)
            if stored and self._is_shared(stored):
                if not self._owns(stored) and self._is_export(stored, row):
                    self._report.unchanged += 1
                    continue
                row = self._filled_in(row, stored)
            elif stored and _id_key(row.external_id) in (None, _id_key(stored.external_id)):
                row = row._replace(external_id=stored.external_id, isbn=row.isbn or stored.isbn)
                renumbered.discard(stored.id)
            for holder in self._by_id(row):
                if stored and holder.id == stored.id:
                    continue
                if holder.id in left or holder.id in renumbered:
                    self._run("UPDATE works SET external_id = NULL WHERE id = ?", [holder.id])
                else:
                    reason = "its id belongs to another work, so it goes by its #number"
                    self._report.record(Note(row.place, reason, f"{row.external_id} is “{label(holder)}”"))
                    row = row._replace(external_id=None)
            if stored:
                self._update(stored, row)
                renumbered.discard(stored.id)
            else:
                self._add(row)
        self._insert_new()

    def _is_shared(self, stored: _Stored) -> bool:
        sql = "SELECT 1 FROM copies WHERE work = ?"
        return stored.id not in self._listed or self._run(sql, [stored.id]).fetchone() is not None

    def _owns(self, stored: _Stored) -> bool:
        return bool(
            self._run("SELECT origin = ? FROM works WHERE id = ?", (self._origin, stored.id)).fetchone()[0]
        )

    def _filled_in(self, row: _Row, stored: _Stored) -> _Row:
        """Where several files list a work, each says what it knows and blanks nothing."""
        merged = json.loads(stored.details) | json.loads(row.details)
        text = row.text or self._text(stored)
        has_body = row.text or (not text and "summary" in json.loads(row.details))
        return row._replace(
            lang=row.lang if has_body else stored.lang,
            external_id=stored.external_id or row.external_id,
            creator=row.creator or stored.creator,
            isbn=row.isbn or stored.isbn,
            details=_encode({name: merged[name] for name in _UNSET if name in merged}),
            text_hash=_hash(text or merged.get("summary", "")),
            text=text,
        )

    def _update(self, stored: _Stored, row: _Row) -> None:
        if stored[:-1] == row[:-2]:
            self._report.unchanged += 1
            return
        if stored.text_hash != row.text_hash and self._likeness(stored, row) < _EDITED:
            self._report.record(Note(row.place, "the text was replaced by a quite different one", row.title))
        columns = ", ".join(f"{column} = ?" for column in _Row._fields[:-2])
        self._run(f"UPDATE works SET {columns}, changed = ? WHERE id = ?", (*row[:-2], self._now, stored.id))
        self._run("UPDATE texts SET text = ? WHERE id = ?", (row.text, stored.id))
        self._report.count("changed", [label(row)])

    def _add(self, row: _Row) -> None:
        self._new.append(row)
        if len(self._new) >= _ROWS_AT_ONCE:
            self._insert_new()

    def _insert_new(self) -> None:
        numbered = list(enumerate(self._new, self._last_number + 1))
        shared = self._kind, self._batch.source, self._origin, self._now
        sql = f"INSERT INTO works ({_COLUMNS}, kind, source, origin, changed) VALUES ({', '.join('?' * 12)})"
        self._connection.executemany(sql, [(*row[:-2], number, *shared) for number, row in numbered])
        self._connection.executemany(
            "INSERT INTO texts VALUES (?, ?)", [(n, row.text) for n, row in numbered]
        )
        self._report.count("added", map(label, self._new), len(self._new))
        self._last_number += len(self._new)
        self._new.clear()

    def _list_copies(self) -> None:
        if copied := self._claimed - self._listed:
            rows = ((number, self._origin, self._batch.source) for number in copied)
            self._connection.executemany("INSERT INTO copies VALUES (?, ?, ?)", rows)
            reason = "some works are in another file too, and are kept once"
            self._report.record(Note(self._batch.source, reason, f"{len(copied):,} of them"))
