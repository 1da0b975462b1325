"""Books, and what is worked out about them in training."""

import functools
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engines.books.lexicon import NOTES
from engines.books.notes import NOTED
from engines.books.sparse import Floats, Index, Ints
from engines.books.wording import Wording
from engines.text.vocabulary import Vocabulary
from engines.vectors import unit

Mask = NDArray[np.bool_]


class Facet(StrEnum):
    """The ways in which books can be alike. A member may put any one of them first."""

    WORDS = "words"
    THEME = "theme"
    STYLE = "style"
    MAKERS = "makers"


class Book(NamedTuple):
    """What a catalogue says of a book. None is for what it leaves unsaid."""

    id: int  # not negative
    lang: str
    text: str = ""
    summary: str = ""
    title: str = ""
    tags: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()
    other_makers: tuple[str, ...] = ()  # illustrators, translators and the publisher
    is_picture_book: bool | None = None
    age: int | None = None
    age_to: int | None = None
    pages: int | None = None
    notes: tuple[str, ...] | None = None

    @property
    def makers(self) -> list[str]:
        return list(dict.fromkeys((*self.authors, *self.other_makers)))


@dataclass(frozen=True)
class Rows:
    """Arrays with a row for each book."""

    ids: NDArray[np.int64]  # -1 where a row is out of date

    @functools.cached_property
    def _rows(self) -> Ints:
        # The last place stays -1, for every id beyond those present.
        rows = np.full(self.ids.max(initial=0) + 2, -1, np.int32)
        rows[self.ids[self.ids >= 0]] = np.flatnonzero(self.ids >= 0)
        return rows

    def rows_of(self, ids: ArrayLike) -> Ints:
        """Each book's row, or -1."""
        return self._rows.take(np.asarray(ids, np.int64), mode="clip")


@dataclass(frozen=True)
class Guide(Rows):
    """What a parent needs to know of each book. NaN is for unknown."""

    minutes: Floats  # to read aloud
    ages: Floats  # the youngest that it suits, in years
    is_age_given: Mask  # by the catalogue
    oldest: Floats  # the oldest, where the catalogue says
    is_picture_book: Mask
    sleepiness: Floats  # from 0 to 1, for a story of the night that ends in sleep
    mourns: Mask  # it dwells on a loss, if it has a death at all
    forms: Mask  # book by one of `forms.FORMS`
    difficulty: Floats  # from 0 to 1, for a beginner to read alone
    is_antique: Mask  # in its spelling
    strengths: Floats  # book by note, from 0 to 1; NaN where there was nothing to examine
    evidence: Ints  # book by note: a place in `story_of(book)`, or -1
    is_confirmed: Mask  # its notes are an operator's, not estimates

    @property
    def notes(self) -> Mask:
        """Book by note."""
        return self.strengths >= NOTED

    def __getitem__(self, rows: Ints | Mask) -> "Guide":
        return Guide(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, other: "Guide") -> "Guide":
        names = (field.name for field in fields(self))
        return Guide(*(np.concatenate([getattr(self, name), getattr(other, name)]) for name in names))

    def notes_at(self, row: int) -> list[str]:
        return [note for note, strength in zip(NOTES, self.strengths[row], strict=True) if strength >= NOTED]


@dataclass(frozen=True)
class Styles:
    """Standardised rates of the commonest small words, marks and parts of speech."""

    vocabulary: Vocabulary
    mean: Floats
    spread: Floats
    books: Floats  # book by mark, of unit length; zeros for a book with no text

    def profile(self, counts: Floats) -> Floats:
        return unit((unit(np.sqrt(counts)) - self.mean) / self.spread)


@dataclass(frozen=True)
class Shelf(Rows):
    """What the books of one language are about, how they are worded and told, and who made them."""

    lang: str
    wording: Wording
    nouns: list[str]  # the terms of `subjects`
    subjects: Index
    styles: Styles
    makers: Index
    authors: Ints  # equal for books with the same first author


@dataclass(frozen=True)
class Collection:
    guide: Guide
    shelves: dict[str, Shelf]  # by language
