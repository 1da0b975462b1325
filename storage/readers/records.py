"""What readers take and give."""

from collections.abc import Callable, Mapping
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
    origin: str = ""  # the file's full path, which tells apart files of one name


class Skipped(NamedTuple):
    """A row that stays out of the catalogue."""

    place: str
    reason: str
    detail: str = ""


class Note(NamedTuple):
    """Something that the operator should know, though it costs no row."""

    place: str
    reason: str
    detail: str = ""


Remark = Skipped | Note
