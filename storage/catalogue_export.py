"""The catalogue as CSV or JSON Lines, under the importer's own field names."""

import csv
import json
from collections.abc import Iterator
from typing import Any, TextIO

from storage.catalogue import Catalogue
from storage.readers.entries import entries_of
from storage.readers.headers import FIELDS, FOLDED_IN, PAIR_KINDS
from storage.readers.records import Entry, ReadOptions, Record
from storage.readers.tables import FORMULA
from storage.rows import WORK_KINDS, Kind, Work

_ATTRIBUTES = {"id": "external_id", "artist": "creator", "item": "creator"}
_FIRST = ("id", "lang", "artist", "item", "title", "authors")
_LAST = ("summary", "text")


def as_read_today(work: Work) -> Work:
    """What its export reads as: the same, unless it was stored with notation that imports leave out."""
    cells = {field: list(v) if isinstance(v, tuple) else v for field, v in _given(_cells(work)).items()}
    entries = entries_of([Record("", cells)], ReadOptions(work.kind, lambda text: work.lang))
    return next((e.row for e in entries if isinstance(e, Entry) and isinstance(e.row, Work)), work)


def _cells(work: Work) -> dict[str, Any]:
    fields = (field for field in FIELDS[work.kind] if field not in FOLDED_IN)
    return {field: getattr(work, _ATTRIBUTES.get(field, field)) for field in fields}


def _rows(catalogue: Catalogue, kind: Kind) -> Iterator[dict[str, Any]]:
    if kind in WORK_KINDS:
        for lang in sorted(catalogue.languages(kind)):
            yield from map(_cells, catalogue.works(kind, lang))
    elif kind in PAIR_KINDS:
        for pair in catalogue.pairs(kind):
            yield {pair.left_lang: pair.left, pair.right_lang: pair.right}
    elif kind == "aliases":
        yield from (alias._asdict() for alias in catalogue.aliases())
    else:
        yield from ({"class": c.id, "parent": c.parent, "label": c.label} for c in catalogue.classes())
        yield from ({"word": word, "class": own} for word, own in catalogue.senses())


def _fields(catalogue: Catalogue, kind: Kind) -> list[str]:
    if kind in PAIR_KINDS:
        return sorted({lang for h in catalogue.holdings() if h.kind == kind for lang in h.lang.split("-")})
    middle = [field for field in FIELDS[kind] if field not in (*_LAST, *FOLDED_IN)]
    return [field for field in dict.fromkeys([*_FIRST, *middle, *_LAST]) if field in FIELDS[kind]]


def _given(row: dict[str, Any]) -> dict[str, Any]:
    """An empty list of content notes says that there are none."""
    return {field: v for field, v in row.items() if v not in (None, "") and (v != () or field == "notes")}


def export_catalogue(catalogue: Catalogue, kind: Kind, form: str, file: TextIO) -> int:
    """`form` is csv or jsonl. Gives the number of rows."""
    table, count = csv.DictWriter(file, _fields(catalogue, kind)), 0
    if form == "csv":
        table.writeheader()
    for row in map(_given, _rows(catalogue, kind)):
        count += 1
        if form == "csv":
            table.writerow({field: _cell(value) for field, value in row.items()})
        else:
            file.write(json.dumps(row, ensure_ascii=False) + "\n")
    return count


def _cell(value: object) -> object:
    """Lists are written as JSON, and a cell that a spreadsheet would run gets an apostrophe before it."""
    if isinstance(value, tuple):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value
