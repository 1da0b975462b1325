"""Records checked and turned into the catalogue's rows."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, cast

from storage.readers import values
from storage.readers.headers import PAIR_KINDS
from storage.readers.records import Entry, Note, ReadOptions, Record, Remark, Skipped
from storage.readers.values import BadValue, line_of
from storage.rows import WORK_KINDS, Alias, Pair, Resource, SemanticClass, Sense, Work, WorkKind

_PARSERS: Mapping[str, Callable[[object], object]] = {
    "id": values.id_of,
    "text": values.text_of,
    "summary": values.text_of,
    "tags": values.tags_of,
    "authors": values.people_of,
    "illustrators": values.people_of,
    "translators": values.people_of,
    "year": values.year_of,
    "age": values.age_of,
    "level": values.level_of,
    "rating": values.rating_of,
}
# A work is still worth having without these.
_DISPENSABLE = ("id", "year", "age", "level")


def entries_of(
    records: Iterable[Record | Remark], options: ReadOptions, origin: str = ""
) -> Iterator[Entry | Remark]:
    for record in records:
        if not isinstance(record, Record):
            yield record
            continue
        notes: list[Note] = []
        try:
            fields = _parsed(record, notes)
            is_work = options.kind in WORK_KINDS
            row = _work(fields, options) if is_work else _resource(fields, options)
        except BadValue as error:
            yield Skipped(record.place, *error.args)
        else:
            yield from notes
            yield Entry(record.place, row, origin)


def _parsed(record: Record, notes: list[Note]) -> dict[str, Any]:
    """The fields that have a value."""
    fields = {}
    for name, value in record.values.items():
        if value is None or value != value or (isinstance(value, str) and not value.strip()):
            continue
        if isinstance(value, str) and "\ufffd" in value:
            notes.append(
                Note(record.place, f"{name}: characters were lost before the import, and show as \ufffd")
            )
        try:
            fields[name] = _PARSERS.get(name, line_of)(value)
        except BadValue as error:
            if name not in _DISPENSABLE:
                raise BadValue(f"{name}: {error}", str(value)[:40]) from error
            notes.append(Note(record.place, f"{name} left empty: {error}", str(value)[:40]))
    return fields


def _need(fields: Mapping[str, Any], *names: str) -> None:
    for name in names:
        if not fields.get(name):
            raise BadValue(f"no {name}", str(fields.get("title", "")))


def _work(fields: dict[str, Any], options: ReadOptions) -> Work:
    kind = cast(WorkKind, options.kind)
    body = fields.get("text") or fields.get("summary")
    if not body:
        lacking = {"songs": "no lyrics", "reviews": "no text"}.get(kind, "no text or summary")
        raise BadValue(lacking, fields.get("title", ""))
    _need(fields, *{"songs": ("title", "artist"), "reviews": ()}.get(kind, ("title",)))
    named = fields.pop("lang", None) or options.lang
    lang = values.language_code(named) if named else options.detect_language(body)
    if lang is None:
        raise BadValue(f"a language other than {', '.join(values.LANGUAGES)}", named)
    if not fields.get("url", "http://").lower().startswith(("http://", "https://")):
        fields["credit"] = "; ".join(filter(None, [fields.get("credit"), fields.pop("url")]))
    return Work(
        kind,
        lang,
        title=fields.pop("title", ""),
        text=fields.pop("text", ""),
        creator=fields.pop("artist", "") or fields.pop("item", "") or ", ".join(fields.get("authors", ())),
        external_id=fields.pop("id", None) or None,
        **fields,
    )


def _resource(fields: dict[str, Any], options: ReadOptions) -> Resource:
    if options.kind in PAIR_KINDS:
        if len(fields) != 2:
            raise BadValue("one of the two languages is empty", "".join(fields.values())[:40])
        left, right = sorted(fields)
        return Pair(left, right, fields[left], fields[right])
    if options.kind == "aliases":
        _need(fields, "name", "alias")
        return Alias(fields["name"], fields["alias"])
    _need(fields, "class")
    if "word" in fields:
        return Sense(fields["word"], fields["class"])
    if len(fields) == 1:
        raise BadValue("a class with no word, parent or label", fields["class"])
    return SemanticClass(fields["class"], fields.get("parent", ""), fields.get("label", ""))
