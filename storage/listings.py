"""Which files list each work.

A file *lists* the works that it brought, and as a copy those that another file brought first. A work stays in
the catalogue until it has left them all.
"""

import json
import re
import sqlite3
from collections.abc import Collection, Mapping
from pathlib import Path

from storage.import_report import ImportReport
from storage.readers.records import Batch, Note

_LISTINGS = """(SELECT id, kind, origin, source FROM works
    UNION ALL SELECT id, kind, copies.origin, copies.source FROM copies JOIN works ON work = id)"""
_AT_OR_UNDER = "origin >= ?1 AND origin < ?1 || '0' AND substr(origin, length(?1) + 1, 1) IN ('', '/')"
_VERSION_MARKS = re.compile(
    r"\(\d+\)|copy(?: of| \d+)?|の?コピー|final|new|old|最新版?|(?<![a-z])v\d+|"
    r"\d{4}[-_.]?\d\d(?:[-_.]?\d\d)?|\.\w{2,5}(?:\.gz)?$|[\W_]"
)


def _is_gone(origin: str) -> bool:
    path = Path(origin)
    return path.is_absolute() and not path.exists() and not any(above.is_file() for above in path.parents)


def _plain(source: str) -> str:
    """A file's name without what tells its versions apart."""
    return _VERSION_MARKS.sub("", source.lower())


class Listing:
    """The works that one file lists. `others` are the files that the same command has read already."""

    def __init__(
        self, connection: sqlite3.Connection, report: ImportReport, batch: Batch, others: Collection[str]
    ) -> None:
        self._connection, self._run = connection, connection.execute
        self._report, self._batch, self._others = report, batch, others
        self.origin = batch.origin or batch.source
        self.works = self._listed_by(self.origin)

    def _listed_by(self, origin: str) -> set[int]:
        sql = f"SELECT id FROM {_LISTINGS} WHERE origin = ? AND +kind = ?"
        return {number for (number,) in self._run(sql, (origin, self._report.kind))}

    def owns(self, work: int) -> bool:
        return bool(self._run("SELECT origin = ? FROM works WHERE id = ?", (self.origin, work)).fetchone()[0])

    def shares(self, work: int) -> bool:
        sql = "SELECT 1 FROM copies WHERE work = ?"
        return work not in self.works or self._run(sql, [work]).fetchone() is not None

    def neighbours(self) -> tuple[set[int], set[int]]:
        """For texts: the works of folders around and within it, and of vanished files beside it."""
        nested, gone = set[int](), set[int]()
        if self._batch.of_texts:
            own = Path(self.origin)
            sql = f"SELECT DISTINCT origin FROM {_LISTINGS} WHERE {_AT_OR_UNDER}"
            beside = [origin for (origin,) in self._run(sql, [str(own.parent)])]
            for origin in {*beside, *map(str, own.parents)}.difference(self._others):
                if own.is_relative_to(origin) or Path(origin).is_relative_to(own):
                    nested |= self._listed_by(origin)
                elif _is_gone(origin):
                    gone |= self._listed_by(origin)
        elif self._batch.root:
            gone = self._listed_by(self._batch.root)  # format 1 filed a folder's tables under the folder
        return nested, gone

    def meet_other_files(self, claimed: set[int], rows: int, *, has_news: bool) -> set[int]:
        """Takes over the files that this one is a new version of. Gives the works of those much like it.

        `claimed` are the stored works that its `rows` have matched so far, and `has_news` says that some
        row has matched none. An exact copy of another file is no new version of it.
        """
        ours = claimed | self.works
        is_changed = has_news or not self.works <= claimed
        sql = f"""SELECT DISTINCT origin, source FROM {_LISTINGS}
            WHERE id IN (SELECT value FROM json_each(?)) AND origin != ?"""
        near, candidates = set[int](), {}
        versions = [self.works.copy()] if self.works else []  # the works that each earlier version listed
        for origin, source in self._run(sql, (json.dumps(list(ours)), self.origin)).fetchall():
            theirs = self._listed_by(origin)
            shared = len(theirs & ours)
            if 2 * shared < min(len(theirs), rows):
                continue
            near |= theirs
            if self._batch.root and origin not in self._others and (is_changed or not theirs <= claimed):
                candidates[origin] = theirs
                is_moved = 2 * shared >= max(len(theirs), rows) and _is_gone(origin)
                if not self.works and (is_moved or _plain(source) == _plain(self._batch.source)):
                    versions.append(theirs)
        for origin, theirs in candidates.items():
            if theirs in versions:
                self._take_over(origin, theirs)
        return near

    def _take_over(self, origin: str, works: set[int]) -> None:
        values = (self.origin, origin, json.dumps(list(works)))
        among = "IN (SELECT value FROM json_each(?3))"
        moved = self._run(f"UPDATE works SET origin = ?1 WHERE origin = ?2 AND id {among}", values).rowcount
        sql = f"UPDATE OR REPLACE copies SET origin = ?1 WHERE origin = ?2 AND work {among}"
        if moved + self._run(sql, values).rowcount:
            self._report.record(Note(self._batch.source, "read as a new version of another file", origin))
        self._run("DELETE FROM copies WHERE origin = (SELECT origin FROM works WHERE id = work)")
        self.works |= works

    def save(self, claimed: set[int]) -> None:
        """Files its works under the source's present name, and lists those that other files brought."""
        source = self._batch.source
        if self.works:
            values = source, self.origin, self._report.kind
            update = "SET source = ?1 WHERE origin = ?2 AND source != ?1"
            self._run(f"UPDATE works {update} AND kind = ?3", values)
            self._run(f"UPDATE copies {update} AND work IN (SELECT id FROM works WHERE kind = ?3)", values)
        if copied := claimed - self.works:
            rows = ((number, self.origin, source) for number in copied)
            self._connection.executemany("INSERT INTO copies VALUES (?, ?, ?)", rows)
            reason = "some works are in another file too, and are kept once"
            self._report.record(Note(source, reason, f"{len(copied):,} of them"))


def mirror(
    connection: sqlite3.Connection, report: ImportReport, root: str, left: Mapping[str, set[int]], last: int
) -> int:
    """Unlists what has left the files under `root`. Gives how many works, up to number `last`, they listed.

    `left` has the works that have left each file that was read; any other file has itself left.
    """
    sql = f"SELECT origin, id FROM {_LISTINGS} WHERE {_AT_OR_UNDER} AND +kind = ?2 AND +id <= ?3"
    listed = connection.execute(sql, (root, report.kind, last)).fetchall()
    works = {work for _, work in listed}
    leaving: dict[int, set[str]] = {}
    for origin, work in listed:
        if origin not in left or work in left[origin]:
            leaving.setdefault(work, set()).add(origin)
    snapshots = _snapshots(connection, works) - left.keys() if leaving else set()
    for work, origins in leaving.items():
        _unlist(connection, report, work, origins | snapshots, left.keys())
    return len(works)


def _snapshots(connection: sqlite3.Connection, works: set[int]) -> set[str]:
    """Files such as an export, with most of these works and none of their own. They hold none back."""
    sql = """SELECT origin FROM copies WHERE work IN (SELECT value FROM json_each(?)) GROUP BY 1
        HAVING 2 * count(*) > ? AND NOT EXISTS (SELECT 1 FROM works WHERE works.origin = copies.origin)"""
    return {origin for (origin,) in connection.execute(sql, (json.dumps(list(works)), len(works)))}


def _unlist(
    connection: sqlite3.Connection, report: ImportReport, work: int, origins: set[str], read: Collection[str]
) -> None:
    """The work goes, unless another file lists it."""
    run = connection.execute
    (name,) = run("SELECT trim(title || ' / ' || creator, ' /') FROM works WHERE id = ?", [work]).fetchone()
    listings = run(f"SELECT origin, source FROM {_LISTINGS} WHERE id = ?", [work])
    staying = [(origin, source) for origin, source in listings if origin not in origins]
    run("DELETE FROM copies WHERE work = ?", [work])
    if not staying:
        run("DELETE FROM texts WHERE id = ?", [work])
        run("DELETE FROM works WHERE id = ?", [work])
        report.count("dropped", [name or f"#{work}"])
        return
    owner, *copies = staying
    run("UPDATE works SET origin = ?, source = ? WHERE id = ?", (*owner, work))
    connection.executemany("INSERT INTO copies VALUES (?, ?, ?)", [(work, *copy) for copy in copies])
    if not any(origin in read for origin, _ in staying):
        report.record(Note(name, "it has left this file, but stays while another lists it", owner[1]))
