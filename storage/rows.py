"""What the catalogue holds, as plain frozen rows."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

WorkKind = Literal["songs", "novels", "books", "reviews"]
ResourceKind = Literal["parallel", "dictionary", "thesaurus", "aliases"]
Kind = WorkKind | ResourceKind

WORK_KINDS: tuple[WorkKind, ...] = get_args(WorkKind)
KINDS: tuple[Kind, ...] = (*WORK_KINDS, *get_args(ResourceKind))
CONTENT_NOTES = ("death", "violence", "fright")
SAMPLE_SOURCE = "built-in sample"


@dataclass(frozen=True, slots=True)
class Work:
    """A song, novel, book or review."""

    kind: WorkKind
    lang: str
    title: str
    text: str
    creator: str = ""  # the lead artist, the authors joined by ", ", or the item reviewed
    id: int = 0  # the catalogue's own number: 0 until stored, and never reused
    external_id: str | None = None
    source: str = ""  # the file or public corpus that it was imported from
    summary: str = ""
    tags: tuple[str, ...] = ()
    year: int | None = None
    reading: str = ""
    creator_reading: str = ""
    authors: tuple[str, ...] = ()
    illustrators: tuple[str, ...] = ()
    translators: tuple[str, ...] = ()
    publisher: str = ""
    age: int | None = None  # the youngest age that it suits
    level: int | None = None
    category: str = ""
    shelf: str = ""
    url: str = ""
    license: str = ""
    credit: str = ""
    rating: float | None = None
    featured: tuple[str, ...] = ()  # a song's guests, as credited after "feat."
    age_to: int | None = None  # the oldest age that it is meant for
    pages: int | None = None
    isbn: str = ""  # 13 digits
    notes: tuple[str, ...] | None = None  # the operator's own, of CONTENT_NOTES; None where not given

    @property
    def public_id(self) -> str:
        return self.external_id or f"#{self.id}"

    @property
    def body(self) -> str:
        """The text to analyse: a summary stands in where there is no full text. A book may have neither."""
        return self.text or self.summary


class Heading(NamedTuple):
    """The little of a work that naming or listing it needs."""

    id: int
    lang: str
    title: str
    creator: str
    external_id: str | None


class Pair(NamedTuple):
    """A sentence or dictionary entry and its translation, the languages in alphabetical order."""

    left_lang: str
    right_lang: str
    left: str
    right: str


class Sense(NamedTuple):
    """A word's place in the thesaurus."""

    word: str
    semantic_class: str


class SemanticClass(NamedTuple):
    id: str
    parent: str  # empty at a root
    label: str


class Alias(NamedTuple):
    name: str
    alias: str


Resource = Pair | Sense | SemanticClass | Alias
