"""What readers take and give."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from storage.rows import Kind, Resource, Work


@dataclass(frozen=True)
class ReadOptions:
    kind: Kind
    detect_language: Callable[[str], str]
    lang: str | None = None  # for rows that name none; `ja-en` for a table of pairs with no header
    columns: Mapping[str, str] = field(default_factory=dict)  # field -> header; "" leaves the field out


class Record(NamedTuple):
    """A row as its file has it, under the catalogue's field names."""

    place: str
    values: Mapping[str, object]


class Entry(NamedTuple):
    """A row ready for the catalogue."""

    place: str
    row: Work | Resource


class Skipped(NamedTuple):
    """A row that stays out of the catalogue."""

    place: str
    reason: str
    detail: str = ""
    cells: tuple[object, ...] = ()  # a stored work that one of them names is still in the file


class Note(NamedTuple):
    """Something that the operator should know, though it costs no row."""

    place: str
    reason: str
    detail: str = ""


Remark = Skipped | Note


class Batch(NamedTuple):
    """One list of rows: a table, or all the texts of a folder."""

    source: str
    entries: Iterable[Entry | Remark]
    origin: str = ""  # its full path, which tells apart files of one name
    root: str = ""  # the path that was imported, where it holds the whole of its source as it now is
    of_texts: bool = False  # each work is a file, which may be imported alone or with any folder around it
