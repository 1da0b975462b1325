"""Works as an import compares them: a file's rows, and those that were stored before it began."""

import dataclasses
import functools
import hashlib
import json
import operator
from collections.abc import Iterable
from typing import NamedTuple

from storage.catalogue import Catalogue
from storage.catalogue_export import as_read_today
from storage.identifiers import isbn13, isbn_digits
from storage.rows import Kind, Work

_IN_COLUMNS = ("kind", "lang", "title", "text", "creator", "id", "external_id", "source", "isbn")
_UNSET = {field.name: field.default for field in dataclasses.fields(Work) if field.name not in _IN_COLUMNS}
_details_of = operator.attrgetter(*_UNSET)
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Row(NamedTuple):
    lang: str
    external_id: str | None
    title: str
    creator: str
    isbn: str
    details: str
    text_hash: bytes
    id: int = 0  # of a stored work, whose text is read only when it is needed
    text: str = ""
    place: str = ""


COLUMNS = Row._fields[: Row._fields.index("id")]
columns_of = operator.itemgetter(slice(len(COLUMNS)))


def _hash(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


@functools.lru_cache(maxsize=512)
def _details(values: tuple[object, ...]) -> str:
    given = zip(_UNSET.items(), values, strict=True)
    return _encode({name: value for (name, unset), value in given if value != unset})


def row_of(work: Work, place: str = "") -> Row:
    fields = work.title, work.creator, work.isbn, _details(_details_of(work)), _hash(work.body)
    return Row(work.lang, work.external_id, *fields, 0, work.text, place)


def id_key(external_id: str | None) -> str | None:
    """The same for each way of writing an ISBN."""
    return external_id and (isbn13(external_id) or isbn_digits(external_id) or external_id)


def label(work: Row) -> str:
    return " / ".join(filter(None, [work.title, work.creator])) or work.external_id or "(untitled)"


class StoredWorks:
    """The works of one kind, without those added after this was made."""

    def __init__(self, catalogue: Catalogue, kind: Kind) -> None:
        self._catalogue, self._run, self.kind = catalogue, catalogue.connection.execute, kind
        sql = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'works'"
        self.last_number: int = self._run(sql).fetchone()[0]
        self.is_empty = not catalogue.holds(kind)

    def _find(self, condition: str, *values: object) -> list[Row]:
        sql = f"SELECT {', '.join(COLUMNS)}, id FROM works WHERE {condition} AND +kind = ? AND +id <= ?"
        return [Row(*row) for row in self._run(sql, (*values, self.kind, self.last_number))]

    def numbered(self, ids: Iterable[int]) -> list[Row]:
        return self._find("id IN (SELECT value FROM json_each(?))", _encode(list(ids)))

    def by_id(self, row: Row) -> list[Row]:
        return (
            self._find("external_id = ? AND +lang = ?", row.external_id, row.lang) if row.external_id else []
        )

    def by_isbn(self, row: Row) -> list[Row]:
        return self._find("isbn = ? AND isbn != ''", row.isbn) if row.isbn else []

    def by_content(self, row: Row) -> list[Row]:
        condition = "creator = ? AND title = ? AND text_hash = ? AND +lang = ?"
        return self._find(condition, row.creator, row.title, row.text_hash, row.lang)

    def twins(self, row: Row) -> list[Row]:
        """Those that the row would not change."""
        if row.external_id:
            return [stored for stored in self.by_id(row) if columns_of(stored) == columns_of(row)]
        same = "+lang = ? AND +external_id IS ? AND title = ? AND creator = ? AND +isbn = ? AND details = ?"
        return self._find(f"{same} AND text_hash = ?", *columns_of(row))

    def may_hold(self, row: Row) -> bool:
        sql = "SELECT 1 FROM works WHERE creator = ? AND title = ? AND +kind = ? AND +id <= ?"
        namesake = self._run(sql, (row.creator, row.title, self.kind, self.last_number)).fetchone()
        return bool(namesake or self.by_id(row) or self.by_isbn(row))

    def text(self, stored: Row) -> str:
        return str(self._run("SELECT text FROM texts WHERE id = ?", [stored.id]).fetchone()[0])

    def reread(self, stored: Row) -> Row:
        """What the work's own export reads as, which differs if an earlier reader left notation in it."""
        return row_of(as_read_today(self._catalogue.works_by_id([stored.id])[stored.id]))

    def filled_in(self, row: Row, stored: Row) -> Row:
        """Where several files list a work, each says what it knows and blanks nothing."""
        merged = json.loads(stored.details) | json.loads(row.details)
        text = row.text or self.text(stored)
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
