"""A model as JSON and arrays, and back. Only the engines' own record types can be rebuilt."""

import dataclasses
import importlib
from enum import Enum
from typing import Any

import numpy as np

from storage.models import Arrays

_PLAIN = frozenset({str, int, float, bool, type(None)})
_MODEL_PACKAGES = ("engines.", "bot.library.")


def _type_name(value: object) -> str:
    return f"{type(value).__module__}:{type(value).__qualname__}"


def encode(value: Any, arrays: Arrays) -> Any:
    """The value's structure; its arrays are added to `arrays`."""

    def each(values: Any) -> list[Any]:
        return [item if type(item) in _PLAIN else encode(item, arrays) for item in values]

    if type(value) in _PLAIN:
        return value
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        arrays[name := f"a{len(arrays)}"] = value
        return {"array": name}
    if isinstance(value, list):
        return each(value)
    if isinstance(value, dict):
        return {"keys": each(value), "values": each(value.values())}
    if isinstance(value, Enum):
        return {"record": _type_name(value), "fields": {"value": value.value}}
    if dataclasses.is_dataclass(value) or hasattr(value, "_fields"):
        names = getattr(value, "_fields", None) or [f.name for f in dataclasses.fields(value) if f.init]
        fields = each(getattr(value, name) for name in names)
        return {"record": _type_name(value), "fields": dict(zip(names, fields, strict=True))}
    if isinstance(value, tuple):
        return {"tuple": each(value)}
    if getattr(value, "format", None) in ("csr", "csc"):
        parts = each([value.data, value.indices, value.indptr])
        return {"sparse": value.format, "parts": parts, "shape": each(value.shape)}
    raise TypeError(f"A model cannot hold a {_type_name(value)}")


def decode(structure: Any, arrays: Arrays) -> Any:
    def each(values: Any) -> list[Any]:
        return [item if type(item) in _PLAIN else decode(item, arrays) for item in values]

    match structure:
        case list():
            return each(structure)
        case {"array": name}:
            return arrays[name]
        case {"keys": keys, "values": values}:
            return dict(zip(each(keys), each(values), strict=True))
        case {"tuple": values}:
            return tuple(each(values))
        case {"record": name, "fields": fields}:
            return _record_type(name)(**dict(zip(fields, each(fields.values()), strict=True)))
        case {"sparse": layout, "parts": parts, "shape": shape}:
            from scipy.sparse import csc_array, csr_array

            return (csr_array if layout == "csr" else csc_array)(tuple(each(parts)), shape=tuple(shape))
    return structure


def _record_type(name: str) -> Any:
    module, _, attribute = name.partition(":")
    if module.startswith(_MODEL_PACKAGES):
        found = getattr(importlib.import_module(module), attribute)
        is_record = dataclasses.is_dataclass(found) or issubclass(found, (tuple, Enum))
        if is_record and found.__module__ == module:
            return found
    raise TypeError(f"{name} is not part of a model")
