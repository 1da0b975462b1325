"""CSV, TSV and workbooks: finding the header, and the rows below it."""

import csv
import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, cast

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from storage.errors import UnreadableFile
from storage.readers.files import MAX_ROW_CHARACTERS, MEGABYTE, Document, opened_zip, too_long
from storage.readers.headers import PAIR_KINDS, Layout, layout_of
from storage.readers.records import Note, ReadOptions, Record, Remark, Skipped
from storage.readers.values import line_of

# A sheet is held in memory whole, unlike every other kind of table.
MAX_WORKBOOK_BYTES = 1024 * MEGABYTE
_HEADER_SEARCH_ROWS = 30
_DELIMITERS = ",\t;|"
_COLUMN = re.compile("[1-9][0-9]{0,3}")
FORMULA = re.compile(r"'*+\s*+[=+\-@＝＋－＠]")
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')
_OPEN_CELL = re.compile(r'"(?:[^"]|"")*+')

Row = Sequence[object]


class Header(NamedTuple):
    number: int  # 0 where the table has none
    names: list[str]
    layout: Layout

    @property
    def merit(self) -> tuple[bool, int, int]:
        return not self.layout.problem, len(self.layout.columns), len(self.names)


_EMPTY = Header(0, [], Layout({}, [], "it is empty"))


def _find_header(rows: Iterable[Row], options: ReadOptions) -> Header:
    """The best of the first rows: a title such as “Reviews” may pass for a header, but names fewer fields."""
    found = [_EMPTY]
    for number, row in enumerate(islice(rows, _HEADER_SEARCH_ROWS), 1):
        names = [line_of(cell)[:200] for cell in row]
        while names and not names[-1]:
            names.pop()
        found.append(Header(number, names, layout_of(names, options)))
    numbered = {field: int(name) - 1 for field, name in options.columns.items() if _COLUMN.fullmatch(name)}
    if numbered and len(numbered) == len(options.columns) and all(header.layout.problem for header in found):
        width = max(len(header.names) for header in found)
        problem = "" if max(numbered.values()) < width else f"there is no column {max(numbered.values()) + 1}"
        return Header(0, [], Layout(numbered, [], problem))
    best = max(found, key=lambda header: (len(header.layout.columns), not header.layout.problem))
    if not best.layout.columns:
        best = max(found, key=lambda header: min(len(header.names), 2))
    if best.layout.problem and options.kind in PAIR_KINDS and options.lang and len(best.names) > 1:
        languages = options.lang.split("-")
        return Header(0, [], Layout({lang: index for index, lang in enumerate(languages)}, [], ""))
    return best


def _refusal(label: str, header: Header) -> UnreadableFile:
    if not header.names:
        return UnreadableFile(f"{label}: {header.layout.problem}.")
    if len(header.layout.columns) < 2 and "--column" in header.layout.problem:
        cells = ", ".join(f"{n} “{name[:20]}”" for n, name in enumerate(header.names[:30], 1) if name)
        return UnreadableFile(
            f"{label}, row {header.number}: {header.layout.problem}. If the table "
            "has no header row, add one that names each column's field, or give each needed column's "
            f"number, as in --column title=2. The row holds: {cells}."
        )
    seen = ", ".join(name[:30] for name in header.names[:30])
    return UnreadableFile(f"{label}, row {header.number}: {header.layout.problem}. The headers are: {seen}.")


def _records(label: str, rows: Iterable[Row], header: Header) -> Iterator[Record | Remark]:
    if header.layout.unused:
        unused = ", ".join(header.layout.unused)
        yield Note(label, "columns not used (--column FIELD=HEADER maps one)", unused)
    columns, width = header.layout.columns.items(), len(header.names) or None
    for number, row in enumerate(rows, 1):
        filled = [cell for cell in row if not isinstance(cell, str) or cell.strip()]
        if not filled or number == header.number:
            continue
        place = f"{label}, row {number}"
        if number < header.number:
            yield Note(place, "text above the header is not imported", line_of(filled[0])[:40])
        elif width and len(row) > width and any(map(line_of, row[width:])):
            reason = "more cells than the header has; put quotation marks round the text"
            yield Skipped(place, reason, cells=tuple(row))
        elif width and list(row[:width]) == header.names:
            yield Note(place, "the header is repeated")
        else:
            yield Record(place, {field: row[index] for field, index in columns if index < len(row)})


def _delimited_header(document: Document, options: ReadOptions) -> tuple[str, Header]:
    csv.field_size_limit(MAX_ROW_CHARACTERS)
    start = [line[:10_000] for line in islice(document.lines(), _HEADER_SEARCH_ROWS)]
    found = {mark: _find_header(csv.reader(start, delimiter=mark), options) for mark in _DELIMITERS}
    # With no header to go by, the right delimiter is one that every line has, and a tab before all.
    if not any(header.number and not header.layout.problem for header in found.values()):
        for mark in "\t;,":
            if all(mark in line for line in start if line.strip()):
                return mark, found[mark]
    return max(found.items(), key=lambda pair: pair[1].merit)


def has_header(document: Document, options: ReadOptions) -> bool:
    """Excel's “Unicode Text” is a table that ends in .txt."""
    first = next(document.lines(), "")
    may_have = re.search("[,;]", first) or any("\t" in line for line in islice(document.lines(), 5))
    return bool(may_have) and len(_delimited_header(document, options)[1].layout.columns) > 1


def read_delimited(document: Document, options: ReadOptions) -> Iterator[Record | Remark]:
    delimiter, header = _delimited_header(document, options)
    if header.layout.problem:
        raise _refusal(document.label, header)
    if delimiter == "\t" and _quotes_are_text(islice(document.lines(), max(header.number - 1, 0), None)):
        rows: Iterable[Row] = (line.rstrip("\n").split("\t") for line in document.lines())
    else:
        rows = _quoted_rows(document, delimiter)
    return _records(document.label, map(_unguarded, rows), header)


def _unguarded(row: Row) -> Row:
    """Without the apostrophe that keeps a spreadsheet from taking a cell for a formula."""
    cells = cast(Sequence[str], row)
    return [cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell for cell in cells]


def _quotes_are_text(lines: Iterable[str]) -> bool:
    """Corpora write tab-separated cells bare, where spreadsheets quote those that need it."""
    widths, is_open, is_stray, is_needed = set(), False, False, False
    for number, line in enumerate(lines):
        widths.add(line.count("\t") if line.strip() else -1)
        if '"' not in line:
            continue
        for cell in line.rstrip("\n").split("\t"):
            if _QUOTED_CELL.fullmatch(cell):
                is_needed |= number == 0 or '"' in cell[1:-1] or "," in cell or cell == '""'
            elif '"' in cell:
                is_stray = True
                is_open |= _OPEN_CELL.fullmatch(cell) is not None
    spans_lines = is_open and len(widths - {-1}) > 1
    return not spans_lines and (is_stray or not is_needed)


def _quoted_rows(document: Document, delimiter: str) -> Iterator[Row]:
    done = 0
    try:
        for row in csv.reader(document.lines(), delimiter=delimiter, skipinitialspace=True, strict=True):
            yield row
            done += 1
    except csv.Error as error:
        place = f"{document.label}, row {done + 1}"
        if "field limit" in str(error):
            raise too_long(place) from error
        raise UnreadableFile(
            f'{place}: a quotation mark is not closed, or one inside a quoted cell is not doubled ("").'
        ) from error


def read_workbook(document: Document, options: ReadOptions) -> Iterator[Record | Remark]:
    """Every visible sheet that has the header."""
    passed_over, has_table = [], False
    for sheet in _sheets(document):
        label = f"{document.label}, sheet {sheet.name}"
        header = _find_header(_sheet_rows(sheet), options)
        if header.layout.problem:
            passed_over.append((label, header))
            continue
        has_table = True
        for record in _records(label, _sheet_rows(sheet), header):
            yield from _checked(record) if isinstance(record, Record) else [record]
    if not has_table:
        raise _refusal(*max(passed_over, key=lambda pair: pair[1].merit, default=(document.label, _EMPTY)))
    for label, header in passed_over:
        yield Note(label, "sheet not imported", header.layout.problem)


def _sheets(document: Document) -> Iterator[CalamineSheet]:
    has_merged_cells = document.suffix != ".ods"  # that calamine can read
    if document.suffix != ".xls":
        with opened_zip(document, MAX_WORKBOOK_BYTES):  # which refuses one that unpacks too large
            pass
    try:
        with document.binary() as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            for about in workbook.sheets_metadata:
                if about.visible == SheetVisibleEnum.Visible:
                    sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=has_merged_cells)
                    if sheet.start is not None:
                        yield sheet
    except CalamineError as error:
        raise UnreadableFile(f"{document.label}: not a workbook that can be read ({error}).") from error


def _sheet_rows(sheet: CalamineSheet) -> Iterator[Row]:
    """A cell merged down several rows, such as an artist beside her songs, belongs to each of them."""
    left = sheet.start[1] if sheet.start else 0
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        merged.setdefault(top, []).append((column - left, bottom))
    carried: dict[int, tuple[int, object]] = {}
    rows: Iterable[Row] = sheet.iter_rows(preserve_errors=True)
    for number, cells in enumerate(rows):
        row: list[object] = list(cells)
        for column, (bottom, value) in carried.items():
            if number <= bottom and any(cells):
                row[column] = value
        carried |= {c: (bottom, row[c]) for c, bottom in merged.get(number, ()) if 0 <= c < len(row)}
        yield row


def _checked(record: Record) -> Iterator[Record | Remark]:
    for field, value in record.values.items():
        if isinstance(value, CellError) and value.value == "#N/A" and field in ("id", "isbn"):
            record = Record(record.place, {**record.values, field: ""})  # a lookup that found none
        elif isinstance(value, CellError):
            reason = f"{field}: the cell holds a formula's error"
            yield Skipped(record.place, reason, value.value, tuple(record.values.values()))
            return
        if isinstance(value, datetime.date | datetime.time) and field not in ("year", "age", "grade"):
            reason = f"{field}: the spreadsheet turned the cell into a date or time"
            yield Note(record.place, reason, str(value))
    yield record
