"""The log as CSV, JSON Lines or SQLite, written a row at a time."""

import contextlib
import csv
import json
from collections.abc import Iterable, Iterator
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any, TextIO

from storage.catalogue import Catalogue
from storage.rows import WORK_KINDS
from storage.usage import Row

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")
_TYPES: dict[str, Any] = dict.fromkeys(Row._fields, str)
_TYPES |= dict.fromkeys(("id", "sample", "parent", "position"), int) | {"latency_ms": float}


def _dated(rows: Iterable[Row], zone: tzinfo) -> Iterator[list[Any]]:
    for row in rows:
        time = datetime.fromtimestamp(row.time / 1000, zone).isoformat(timespec="milliseconds")
        yield [row.id, time, *row[2:]]


def write_csv(rows: Iterable[Row], zone: tzinfo, file: TextIO) -> None:
    """The comment is the one cell that starts with a person's own words."""
    writer = csv.writer(file)
    writer.writerow(Row._fields)
    comment = Row._fields.index("comment")
    for cells in _dated(rows, zone):
        if cells[comment] and cells[comment].lstrip().startswith(_FORMULA_STARTS):
            cells[comment] = "'" + cells[comment]
        writer.writerow(cells)


def write_jsonl(rows: Iterable[Row], zone: tzinfo, file: TextIO) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for *cells, args, shown in _dated(rows, zone):
        # The last two are JSON already.
        plain = encode(dict(zip(Row._fields, cells, strict=False)))
        file.write(f'{plain[:-1]}, "args": {args}, "shown": {shown}}}\n')


def write_sqlite(rows: Iterable[Row], zone: tzinfo, path: Path, catalogue: Catalogue) -> None:
    """Into a new or empty file. The view `shown` has a row for each item shown; `works` has titles."""
    from sqlite_utils import Database

    works = (
        (work.id, work.external_id or f"#{work.id}", kind, work.lang, work.title, work.creator)
        for kind in WORK_KINDS
        for work in catalogue.headings(kind)
    )
    with contextlib.closing(Database(path)) as database, database.atomic():
        database.table("interactions").create(_TYPES, pk="id")
        insert = f"INSERT INTO interactions VALUES ({', '.join('?' * len(_TYPES))})"
        database.conn.executemany(insert, _dated(rows, zone))
        columns = {"number": int} | dict.fromkeys(("id", "kind", "lang", "title", "creator"), str)
        database.table("works").create(columns, pk="number").create_index(["id"])
        database.conn.executemany(f"INSERT INTO works VALUES ({', '.join('?' * len(columns))})", works)
        fields = ", ".join(
            f"json_extract(value, '$.{name}') AS {name}" for name in ("position", "kind", "id", "label")
        )
        database.create_view(
            "shown", f"SELECT interactions.id AS interaction, {fields} FROM interactions, json_each(shown)"
        )
