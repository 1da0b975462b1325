"""Public corpora. Each module's `fetch` takes a `Downloader` and a `Selection`, and gives `Records`."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from storage.readers.records import Record, Remark
from storage.rows import Kind


class Selection(NamedTuple):
    kinds: tuple[Kind, ...]
    limit: int | None = None  # works of each kind
    authors: tuple[str, ...] = ()


# A corpus downloads everything before it returns, and its records are then read from the cache. The catalogue
# is therefore never locked while the network is waited for.
Records = Mapping[Kind, Iterable[Record | Remark]]
