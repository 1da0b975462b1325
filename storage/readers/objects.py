"""JSON and JSON Lines, read an object at a time."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import IO

from storage.errors import UnreadableFile
from storage.readers.files import MAX_ROW_CHARACTERS, Document, too_long
from storage.readers.headers import layout_of
from storage.readers.records import Note, ReadOptions, Record, Remark, Skipped

_CHUNK = 1 << 18
_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,\ufeff]*")


def read_json(document: Document, options: ReadOptions) -> Iterator[Record | Remark]:
    """One object a line, a list of objects, or such a list inside one outer object."""
    with document.stream() as stream:
        yield from _records(document.label, _values(stream, document.label), options)


def _values(stream: IO[str], label: str) -> Iterator[tuple[int, object]]:
    """Each value with the line it starts on. Lists at the top are opened, and so never held whole."""
    buffer, at, line, in_list = "", 0, 1, False
    while True:
        gap = _BETWEEN.match(buffer, at)
        start = gap.end() if gap else at
        line, at = line + buffer.count("\n", at, start), start
        if buffer.startswith("]" if in_list else "[", at):
            at, in_list = at + 1, not in_list
            continue
        try:
            value, end = _DECODER.raw_decode(buffer, at)
        except json.JSONDecodeError as error:
            # An error far from the buffer's end is real, unless a string runs on past it.
            is_cut = error.pos > len(buffer) - 16 or error.msg.startswith("Unterminated")
            if len(buffer) - at > MAX_ROW_CHARACTERS and is_cut:
                raise too_long(f"{label}, line {line}") from error
            if is_cut and (more := stream.read(max(_CHUNK, len(buffer) - at))):
                buffer, at = buffer[at:] + more, 0
                continue
            if at == len(buffer) and not in_list:
                return
            is_cut = not buffer[error.pos :].strip() or error.msg.startswith("Unterminated")
            cause = "the file is cut short" if is_cut else error.msg.removesuffix(" at").lower()
            raise UnreadableFile(f"{label}, line {line}: not valid JSON ({cause}).") from error
        except (RecursionError, ValueError) as error:
            raise UnreadableFile(f"{label}, line {line}: JSON too deep, or a number too long.") from error
        if end - at > MAX_ROW_CHARACTERS:
            raise too_long(f"{label}, line {line}")
        yield line, value
        line, at = line + buffer.count("\n", at, end), end


def _records(
    label: str, values: Iterable[tuple[int, object]], options: ReadOptions
) -> Iterator[Record | Remark]:
    layout_for = lru_cache(maxsize=256)(lambda keys: layout_of(keys, options))
    unused: dict[str, None] = {}
    has_rows, refusal = False, ""
    for number, (line, value) in enumerate(_unwrapped(values), 1):
        place = f"{label}, line {line}" if line == number else f"{label}, row {number} (line {line})"
        if not isinstance(value, dict):
            yield Skipped(place, "not a JSON object")
            continue
        layout = layout_for(tuple(value))
        if layout.problem:
            refusal = refusal or f"{place}: {layout.problem}. The keys are: {', '.join(list(value)[:30])}."
            yield Skipped(place, layout.problem, cells=tuple(value.values()))
            continue
        has_rows = True
        if layout.unused and len(unused) < 30:
            unused |= dict.fromkeys(layout.unused)
        cells = list(value.values())
        yield Record(place, {field: cells[index] for field, index in layout.columns.items()})
    if not has_rows:
        raise UnreadableFile(refusal or f"{label}: it holds no JSON object.")
    if unused:
        yield Note(label, "keys not used (--column FIELD=KEY maps one)", ", ".join(unused))


def _unwrapped(values: Iterable[tuple[int, object]]) -> Iterator[tuple[int, object]]:
    """`{"songs": [{…}, …]}` stands for its list, provided that it is all that the file holds."""
    values = iter(values)
    first, second = next(values, None), next(values, None)
    if first and not second and isinstance(first[1], dict):
        lists = [v for v in first[1].values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        if len(lists) == 1:
            yield from ((first[0], value) for value in lists[0])
            return
    yield from filter(None, (first, second))
    yield from values
