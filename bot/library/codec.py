"""A model as JSON and arrays, and back.

The file holds fields' names and values alone. The model's type hints say what to build from them, so a
class can be renamed or moved, and a file can name no code to run.
"""

import dataclasses
import functools
import hashlib
import json
import types
import typing
from enum import Enum
from typing import Any

import numpy as np

from storage.models import Arrays

_PLAIN = frozenset({str, int, float, bool, type(None)})
# Engines import these for the type checker alone, since scipy is slow to load.
_UNIMPORTED = {"csr_array": Any, "csc_array": Any}


def encode(value: Any, arrays: Arrays) -> Any:
    """The value's structure; its arrays are added to `arrays`."""

    def each(values: Any) -> list[Any]:
        return [item if type(item) in _PLAIN else encode(item, arrays) for item in values]

    if type(value) in _PLAIN:
        return value
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, np.ndarray):
        arrays[name := f"a{len(arrays)}"] = value
        return {"array": name}
    kind: Any = type(value)
    if fields := _fields(kind):
        return {"fields": dict(zip(fields, each(getattr(value, name) for name in fields), strict=True))}
    if isinstance(value, list | tuple):
        return each(value)
    if isinstance(value, frozenset):
        return each(sorted(value))
    if isinstance(value, dict):
        return {"keys": each(value), "values": each(value.values())}
    if getattr(value, "format", None) in ("csr", "csc"):
        parts = each([value.data, value.indices, value.indptr])
        return {"sparse": value.format, "parts": parts, "shape": each(value.shape)}
    raise TypeError(f"A model cannot hold a {type(value).__name__}")


def decode(hint: Any, structure: Any, arrays: Arrays) -> Any:
    """A value of the type `hint`. Raises TypeError or ValueError where the structure does not fit it."""

    def each(item_hint: Any, items: list[Any]) -> list[Any]:
        return items if item_hint in _PLAIN else [decode(item_hint, item, arrays) for item in items]

    if structure is None:
        return None
    hint = _member_for(hint, structure)
    container, parameters = typing.get_origin(hint) or hint, typing.get_args(hint) or (Any, Any)
    match structure:
        case {"array": name}:
            return arrays[name]
        case {"sparse": layout, "parts": parts, "shape": shape}:
            from scipy.sparse import csc_array, csr_array

            return (csr_array if layout == "csr" else csc_array)(tuple(each(Any, parts)), shape=tuple(shape))
        case {"fields": values}:
            if (fields := _fields(hint)).keys() != values.keys():
                raise TypeError(f"{hint} does not have the fields {list(values)}")
            return hint(**{name: decode(fields[name], value, arrays) for name, value in values.items()})
        case {"keys": keys, "values": values}:
            return dict(zip(each(parameters[0], keys), each(parameters[1], values), strict=True))
        case list() if container is tuple and parameters[-1] is not Ellipsis:
            return tuple(decode(*pair, arrays) for pair in zip(parameters, structure, strict=True))
        case list():
            items = each(parameters[0], structure)
            return container(items) if container in (tuple, frozenset) else items
    return hint(structure) if isinstance(hint, type) and issubclass(hint, Enum) else structure


def layout(hint: Any) -> str:
    """A digest of the fields that a type holds at any depth. Classes' names do not count."""
    return hashlib.sha256(json.dumps(_outline(hint, ())).encode()).hexdigest()[:8]


def _outline(hint: Any, within: tuple[Any, ...]) -> Any:
    if hint in within or typing.get_origin(hint) is np.ndarray:
        return []
    if fields := _fields(hint):
        return {name: _outline(fields[name], (*within, hint)) for name in sorted(fields)}
    return [_outline(parameter, within) for parameter in typing.get_args(hint)]


@functools.cache
def _fields(hint: Any) -> dict[str, Any]:
    """The stored fields of a dataclass or named tuple, with their types; none for any other type."""
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        names = [field.name for field in dataclasses.fields(hint) if field.init]
    else:
        names = getattr(hint, "_fields", [])
    hints = typing.get_type_hints(hint, localns=_UNIMPORTED) if names else {}
    return {name: hints[name] for name in names}


def _member_for(hint: Any, structure: Any) -> Any:
    """Of a union, the record with the structure's fields, or else its first type."""
    if typing.get_origin(hint) not in (typing.Union, types.UnionType):
        return hint
    members = typing.get_args(hint)
    stored = structure.get("fields", {}) if isinstance(structure, dict) else {}
    return next((member for member in members if _fields(member).keys() == stored.keys()), members[0])
