"""Writing one file's works.

A row that has not changed, or is like nothing stored, is settled at once. The rest wait in a temporary table
until the file has been read, and are then paired with the stored works that no row has claimed.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator

from storage.catalogue import Catalogue
from storage.import_report import ImportReport
from storage.listings import Listing
from storage.matching import EDITED, Matcher
from storage.readers.records import Batch, Entry, Note, Skipped
from storage.rows import Work
from storage.work_rows import COLUMNS, Row, StoredWorks, columns_of, id_key, label, row_of

_ROWS_AT_ONCE = 200
_ROWS_TO_RECOGNISE = 200  # a file with no stored work among so many rows is new, and need not wait
_COPY_MARK = re.compile(r"(?: ?\(\d{1,2}\)|(?: - | )[Cc]opy(?: \d)?|(?: - | ?の)コピー ?\d?){1,2}$")


def _digest(row: Row) -> int:
    return hash((row.lang, id_key(row.external_id), *row[2:7]))  # from the title to the text's hash


class FileWriter:
    """Call `write` once, inside a transaction."""

    def __init__(
        self, catalogue: Catalogue, report: ImportReport, batch: Batch, others: Collection[str]
    ) -> None:
        """`others` are the files that the same command has read already."""
        self._connection, self._run = catalogue.connection, catalogue.connection.execute
        self._report, self._batch, self._now = report, batch, catalogue.clock() + 1
        self._stored = StoredWorks(catalogue, report.kind)
        self._listing = Listing(self._connection, report, batch, others)
        self._matcher = Matcher(self._stored, self._listing, is_whole=bool(batch.root))
        self._last_number = self._stored.last_number
        self._met: dict[int, str] = {}  # where each row was first seen, by its digest
        self._met_ids: dict[tuple[str, str], str] = {}
        self._skipped_cells: set[str] = set()
        self._new: list[Row] = []
        self._waiting: dict[int, Row | None] = {}  # by row of the temporary table: its earlier version
        self.joined = 0  # how many of the works that have left are chapters of one that stays

    def write(self) -> set[int]:
        """Gives the works that have left the file."""
        self._run(f"CREATE TEMP TABLE waiting ({', '.join(Row._fields)})")
        for row in self._without_copy_marks(self._rows()) if self._batch.of_texts else self._rows():
            if not self._is_repeat(row):
                self._take(row)
        self._insert_new()
        self._pair_by(self._matcher.sure_finders())
        has_news = bool(self._waiting) or self._last_number > self._stored.last_number
        near = self._listing.meet_other_files(self._matcher.claimed, len(self._met), has_news=has_news)
        if not all(self._waiting.values()):
            self._pair_by(self._matcher.likely_finders(near))
        if self._batch.of_texts and self._report.kind == "novels":
            self._join_chapters()
        left = self._left() if self._batch.root else set()
        self._write_waiting(left)
        self._run("DROP TABLE temp.waiting")
        self._listing.save(self._matcher.claimed)
        return left

    def _rows(self) -> Iterator[Row]:
        for entry in self._batch.entries:
            if isinstance(entry, Entry):
                assert isinstance(entry.row, Work)
                yield row_of(entry.row, entry.place)
            else:
                self._report.record(entry)
                if isinstance(entry, Skipped):
                    self._skipped_cells.update(str(cell).strip()[:500] for cell in entry.cells if cell)

    def _without_copy_marks(self, rows: Iterable[Row]) -> Iterator[Row]:
        """“Rain (1).txt” is “Rain” if it has that work's text, which only the whole folder can tell."""
        marked = []
        for row in rows:
            if _COPY_MARK.search(row.title):
                marked.append(row)
            else:
                yield row
        for row in marked:
            original = row._replace(title=_COPY_MARK.sub("", row.title))
            yield original if _digest(original) in self._met or self._stored.by_content(original) else row

    def _is_repeat(self, row: Row) -> bool:
        key, digest = id_key(row.external_id), _digest(row)
        if digest in self._met:
            reason, detail = "a duplicate of an earlier row", f"same as {self._met[digest]}"
        elif key and (row.lang, key) in self._met_ids:
            reason = "its id is on an earlier row too (--column id= ignores ids)"
            detail = f"{key}, as on {self._met_ids[row.lang, key]}"
        else:
            self._met[digest] = place = row.place.rpartition("/")[2]
            if key:
                self._met_ids[row.lang, key] = place
            return False
        self._report.record(Skipped(row.place, reason, detail))
        return True

    def _take(self, row: Row) -> None:
        if self._stored.is_empty:
            self._add(row)
        elif self._matcher.claim(self._stored.twins(row)):
            self._report.unchanged += 1
        elif (
            self._listing.works
            or self._matcher.claimed
            or len(self._met) <= _ROWS_TO_RECOGNISE
            or self._stored.may_hold(row)
        ):
            number = self._run(f"INSERT INTO waiting VALUES ({', '.join('?' * len(row))})", row).lastrowid
            self._waiting[number or 0] = None
        else:
            self._add(row)

    def _row(self, number: int) -> Row:
        return Row._make(self._run("SELECT * FROM waiting WHERE rowid = ?", [number]).fetchone())

    def _unpaired(self) -> list[int]:
        return [number for number, stored in self._waiting.items() if stored is None]

    def _pair_by(self, finders: Iterable[Callable[[Row], Iterable[Row]]]) -> None:
        for find in finders:
            for number in self._unpaired():
                self._waiting[number] = self._matcher.claim(find(self._row(number)))
            if all(self._waiting.values()):
                return

    def _join_chapters(self) -> None:
        """Where chapters were stored as works by their folder, the novel takes the first one's number."""
        by_folder: dict[str, list[Row]] = {}
        for stored in self._stored.numbered(self._listing.works - self._matcher.claimed):
            by_folder.setdefault(stored.creator, []).append(stored)
        for number in self._unpaired() if by_folder else ():
            row = self._row(number)
            chapters = [s for s in by_folder.pop(row.title, []) if self._stored.reread(s).text in row.text]
            self._waiting[number] = self._matcher.claim(chapters)
            self.joined += len(chapters[1:])

    def _left(self) -> set[int]:
        left = set()
        for stored in self._stored.numbered(self._listing.works - self._matcher.claimed):
            if self._skipped_cells.isdisjoint((stored.title, stored.external_id)):
                left.add(stored.id)
            else:
                reason = "kept as it was, since its row is skipped"
                self._report.record(Note(self._batch.source, reason, label(stored)))
        return left

    def _write_waiting(self, left: set[int]) -> None:
        giving_up_ids = left | {
            stored.id
            for number, stored in self._waiting.items()
            if stored
            and not self._listing.shares(stored.id)
            and id_key(self._row(number).external_id) not in (None, id_key(stored.external_id))
        }
        for number, stored in self._waiting.items():
            row = self._row(number)
            if stored is None:
                self._add(self._with_free_id(row, None, giving_up_ids))
            elif not self._listing.owns(stored.id) and self._matcher.is_export(stored, row):
                self._report.unchanged += 1
            else:
                self._update(stored, self._with_free_id(self._merged(row, stored), stored.id, giving_up_ids))
                giving_up_ids.discard(stored.id)
        self._insert_new()

    def _merged(self, row: Row, stored: Row) -> Row:
        """A work keeps its id as it was first written, unless that was none, as `N/A` is."""
        if stored.external_id not in (None, row.external_id) and not self._stored.reread(stored).external_id:
            stored = stored._replace(external_id=None)
        if self._listing.shares(stored.id):
            return self._stored.filled_in(row, stored)
        if id_key(row.external_id) in (None, id_key(stored.external_id)):
            return row._replace(external_id=stored.external_id, isbn=row.isbn or stored.isbn)
        return row

    def _with_free_id(self, row: Row, own: int | None, giving_up_ids: set[int]) -> Row:
        for holder in self._stored.by_id(row):
            if holder.id == own:
                continue
            if holder.id not in giving_up_ids:
                reason = "its id belongs to another work, so it goes by its #number"
                self._report.record(Note(row.place, reason, f"{row.external_id} is “{label(holder)}”"))
                return row._replace(external_id=None)
            self._run("UPDATE works SET external_id = NULL WHERE id = ?", [holder.id])
        return row

    def _update(self, stored: Row, row: Row) -> None:
        if columns_of(stored) == columns_of(row):
            self._report.unchanged += 1
            return
        if stored.text_hash != row.text_hash and self._matcher.likeness(stored, row) < EDITED:
            self._report.record(Note(row.place, "the text was replaced by a quite different one", row.title))
        sql = f"UPDATE works SET {' = ?, '.join(COLUMNS)} = ?, changed = ? WHERE id = ?"
        self._run(sql, (*columns_of(row), self._now, stored.id))
        self._run("UPDATE texts SET text = ? WHERE id = ?", (row.text, stored.id))
        self._report.count("changed", [label(row)])

    def _add(self, row: Row) -> None:
        self._new.append(row)
        if len(self._new) >= _ROWS_AT_ONCE:
            self._insert_new()

    def _insert_new(self) -> None:
        numbered = list(enumerate(self._new, self._last_number + 1))
        shared = self._report.kind, self._batch.source, self._listing.origin, self._now
        columns = (*COLUMNS, "id", "kind", "source", "origin", "changed")
        sql = f"INSERT INTO works ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        self._connection.executemany(sql, [(*columns_of(row), n, *shared) for n, row in numbered])
        self._connection.executemany("INSERT INTO texts VALUES (?, ?)", [(n, r.text) for n, r in numbered])
        self._report.count("added", map(label, self._new), len(self._new))
        self._last_number += len(self._new)
        self._new.clear()
