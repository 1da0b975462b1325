"""Records checked and turned into the catalogue's rows."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, cast

from storage.identifiers import isbn13
from storage.readers import people, values
from storage.readers.ages import ages_of
from storage.readers.headers import PAIR_KINDS
from storage.readers.lyrics import sung_words
from storage.readers.markup import without_markup
from storage.readers.records import Entry, Note, ReadOptions, Record, Remark, Skipped
from storage.readers.values import BadValue, line_of
from storage.rows import WORK_KINDS, Alias, Pair, Resource, SemanticClass, Sense, Work, WorkKind

_ROLES = ("authors", "illustrators", "translators")
_ROWS_TO_TELL_NAME_ORDER = 20


def _remembering(parse: Callable[[object], object]) -> Callable[[object], object]:
    """For columns that repeat a few values over many rows."""
    remembered = functools.lru_cache(maxsize=8192)(parse)
    return lambda value: remembered(value) if type(value) in (str, int) else parse(value)


def _text_of(value: object) -> str:
    text = without_markup(values.text_of(value))
    # Feeds often escape their HTML twice.
    return without_markup(values.text_of(text)) if "&" in text else text


_PARSERS: Mapping[str, Callable[[object], object]] = {
    "id": values.id_of,
    "isbn": values.isbn_of,
    "title": lambda value: line_of(_text_of(value) if "</" in str(value) else value),
    "text": _text_of,
    "summary": _text_of,
    "tags": values.tags_of,
    "artist": _remembering(people.lead_and_guests),
    "featured": lambda value: values.distinct(values.as_list(value) or people.guests_in(f"(ft.{value}")),
    **{role: _remembering(functools.partial(people.credits_of, role=role)) for role in _ROLES},
    "year": _remembering(values.year_of),
    "age": _remembering(ages_of),
    "grade": _remembering(functools.partial(ages_of, unit="grades")),
    "months": _remembering(functools.partial(ages_of, unit="months")),
    "age_to": _remembering(ages_of),
    "level": values.level_of,
    "pages": values.pages_of,
    "notes": values.notes_of,
    "rating": _remembering(values.rating_of),
}
# A work is still worth having without these.
_DISPENSABLE = ("id", "isbn", "year", "age", "grade", "months", "age_to", "level", "pages", "notes")
# In these, `N/A` stands for an empty cell. Among content notes, “none” has a meaning.
_OPTIONAL = {*_DISPENSABLE, *_ROLES, *"summary tags volume publisher shelf url rating".split()} - {"notes"}
_CATALOGUERS_MARK = re.compile(r"(?:\s[/:;=]|／)$")  # leads to the next field of a MARC record


def entries_of(records: Iterable[Record | Remark], options: ReadOptions) -> Iterator[Entry | Remark]:
    is_work = options.kind in WORK_KINDS
    for record in _with_inverted_names_marked(records) if options.kind in ("novels", "books") else records:
        if not isinstance(record, Record):
            yield record
            continue
        notes: list[tuple[str, str]] = []
        try:
            fields = _parsed(record, notes)
            row = _work(fields, options, notes) if is_work else _resource(fields, options)
        except BadValue as error:
            yield Skipped(record.place, *error.args)._replace(cells=tuple(record.values.values()))
        else:
            for note in notes:
                yield Note(record.place, *note)
            yield Entry(record.place, row)


def _with_inverted_names_marked(records: Iterable[Record | Remark]) -> Iterator[Record | Remark]:
    """“Ruiz Soto, Ana Luz” is one person in a table that inverts its names, which a closing `;` says."""
    records = iter(records)
    first = list(islice(records, _ROWS_TO_TELL_NAME_ORDER))
    cells = [record.values.get("authors") for record in first if isinstance(record, Record)]
    names = [cell for cell in cells if cell and isinstance(cell, str)]
    inverts = sum(map(people.is_inverted_name, names)) > max(1, sum("," not in name for name in names))
    for record in chain(first, records):
        if inverts and isinstance(record, Record):
            marked = {
                role: f"{cell};"
                for role in _ROLES
                if isinstance(cell := record.values.get(role), str)
                and cell.count(",") == 1
                and "[" not in cell
            }
            record = Record(record.place, {**record.values, **marked})
        yield record


def _parsed(record: Record, notes: list[tuple[str, str]]) -> dict[str, Any]:
    """The fields that have a value."""
    fields: dict[str, Any] = {}
    for name, value in record.values.items():
        if isinstance(value, str):
            if not value or value.isspace() or (name in _OPTIONAL and values.says_none(value)):
                continue
            if "\ufffd" in value:
                notes.append((f"{name}: characters were lost before the import, and show as \ufffd", ""))
        elif value is None or value != value:
            continue
        try:
            fields[name] = _PARSERS.get(name, line_of)(value)
        except BadValue as error:
            if name not in _DISPENSABLE:
                raise BadValue(f"{name}: {error}", str(value)[:40]) from error
            notes.append((f"{name} left empty: {error}", str(value)[:40]))
    # An ISBN column serves as the id, but words such as “ask at the desk” in it name no book.
    typed = record.values.get("isbn")
    if typed and typed == record.values.get("id"):
        if not re.search("[1-9１-９]", str(typed)):
            fields.pop("id", None)
        elif fields.get("isbn") and not isbn13(fields["id"]):  # as in “0-306-40615-2 (pbk.)”
            fields["id"] = fields["isbn"]
    return fields


def _need(fields: Mapping[str, Any], *names: str) -> None:
    for name in names:
        if not fields.get(name):
            raise BadValue(f"no {name}", str(fields.get("title", "")))


def _work(fields: dict[str, Any], options: ReadOptions, notes: list[tuple[str, str]]) -> Work:
    kind = cast(WorkKind, options.kind)
    if not fields.keys().isdisjoint(_ROLES):
        _sort_credits(fields)
    if kind == "songs":
        creator = _song(fields, notes)
    elif kind == "reviews":
        _need(fields, "text")
        creator = fields.pop("item", "")
    else:
        creator = _prose(fields, kind, notes)
    title, text = fields.pop("title", ""), fields.pop("text", "")
    if named := fields.pop("lang", None) or options.lang:
        lang = values.language_code(named)
    else:
        lang = options.detect_language(text or fields.get("summary") or f"{title} {creator}")
    if lang is None:
        raise BadValue(f"a language other than {', '.join(values.LANGUAGES)}", named)
    if "url" in fields and not fields["url"].lower().startswith(("http://", "https://")):
        _add_credit(fields, fields.pop("url"))
    return Work(kind, lang, title, text, creator, external_id=fields.pop("id", None) or None, **fields)


def _add_credit(fields: dict[str, Any], *credits: str) -> None:
    fields["credit"] = "; ".join(filter(None, [fields.get("credit"), *credits]))


def _sort_credits(fields: dict[str, Any]) -> None:
    """An authors' column may credit an illustrator too."""
    credits = dict.fromkeys(credit for role in _ROLES for credit in fields.get(role, ()))
    fields |= {role: tuple(name for own, name in credits if own == role) for role in _ROLES}


def _song(fields: dict[str, Any], notes: list[tuple[str, str]]) -> str:
    fields["artist"], guests = fields.get("artist", ("", ()))
    fields["text"], left_out, credits = sung_words(fields.get("text", ""), fields.get("title", ""))
    if not fields["text"]:
        raise BadValue("no lyrics", fields.get("title", ""))
    _need(fields, "title", "artist")
    if left_out:
        notes.append(("labels, chords, credits or a web page's own words are left out", left_out[:40]))
        _add_credit(fields, *credits)
    if guests := guests + people.guests_in(fields["title"]) + fields.get("featured", ()):
        fields["featured"] = tuple(dict.fromkeys(guests))
    return str(fields.pop("artist"))


def _prose(fields: dict[str, Any], kind: WorkKind, notes: list[tuple[str, str]]) -> str:
    _need(fields, "title")
    fields["title"] = _CATALOGUERS_MARK.sub("", fields["title"]).rstrip() or fields["title"]
    if (volume := fields.pop("volume", "")) and not fields["title"].endswith(volume):
        fields["title"] += f" {volume}"
    if not (fields.get("text") or fields.get("summary")):
        if kind != "books" or not any(fields.get(name) for name in (*_ROLES, "isbn")):
            raise BadValue("no text or summary", fields["title"])
        notes.append(
            ("no text or summary, so it is found only by its title, makers and tags", fields["title"])
        )
    grade, months, oldest = (fields.pop(name, None) for name in ("grade", "months", "age_to"))
    if ages := fields.get("age") or months or grade:
        fields["age"], fields["age_to"] = ages
    if oldest:
        fields["age_to"] = oldest.oldest or oldest.youngest
    # One number of ten digits in eleven passes for an ISBN, so only its column says that it is one.
    if "isbn" not in fields and len(fields.get("id", "")) >= 13:
        fields["isbn"] = isbn13(fields["id"])
    return ", ".join(fields.get("authors", ()))


def _resource(fields: dict[str, Any], options: ReadOptions) -> Resource:
    if options.kind in PAIR_KINDS:
        if len(fields) != 2:
            raise BadValue("a pair needs text in just two languages", "".join(fields.values())[:40])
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
