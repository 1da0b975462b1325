"""A language's books, ready to be searched. A book is named by its row."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engines.books.sparse import Floats, Index, Ints, Vector, damped, unit
from engines.books.terms import Vocabulary

LONGEST_READ = 20_000  # characters of a text that are analysed


class Facet(StrEnum):
    """The ways in which books can be alike. A member may put any one of them first."""

    WORDS = "words"
    THEME = "theme"
    STYLE = "style"
    MAKERS = "makers"


class Book(NamedTuple):
    """What the catalogue knows beside the text."""

    id: int
    title: str = ""
    authors: tuple[str, ...] = ()
    illustrators: tuple[str, ...] = ()
    translators: tuple[str, ...] = ()
    publisher: str = ""
    age: int | None = None
    is_picture_book: bool = False
    length: int = 0  # characters in the full text; none where there is only a summary

    @property
    def makers(self) -> list[str]:
        names = (*self.authors, *self.illustrators, *self.translators, self.publisher)
        return [name for name in dict.fromkeys(names) if name]


def name_key(name: str) -> str:
    return "".join(name.casefold().split())


@dataclass(frozen=True)
class Themes:
    """The lexicon's themes that a text dwells on more than the other books do."""

    vocabulary: Vocabulary
    usual: Floats  # each theme's share of the whole shelf
    books: Floats

    def profile(self, counts: Floats) -> Floats:
        expected = counts.sum(axis=-1, keepdims=True) * self.usual
        return unit(np.maximum(counts - expected, 0) / np.sqrt(expected + 1))


@dataclass(frozen=True)
class Subjects:
    """Latent semantic analysis, for the themes that no lexicon lists."""

    vocabulary: Vocabulary
    axes: Floats  # word by dimension, rarity included
    centre: Floats
    books: Floats

    def profile(self, counts: Vector) -> Floats:
        place = unit(damped(counts.weights) @ self.axes[counts.terms])
        return unit(place - self.centre) if place.any() else place


@dataclass(frozen=True)
class Styles:
    """Standardised rates of the commonest small words, marks and parts of speech."""

    vocabulary: Vocabulary
    mean: Floats
    spread: Floats
    books: Floats

    def profile(self, counts: Floats) -> Floats:
        return unit((unit(np.sqrt(counts)) - self.mean) / self.spread)


@dataclass(frozen=True)
class Shelf:
    lang: str
    ids: NDArray[np.int64]
    runs: Ints  # the keys that `sounds` numbers
    sounds: Index
    vocabulary: Vocabulary
    spellings: list[str]  # of the vocabulary; empty for a reading or a scrap
    words: Index
    themes: Themes
    subjects: Subjects
    styles: Styles
    makers: Index
    authors: Ints  # equal for books with the same first author
    editions: csr_array  # joins the books that tell the same tale
    is_picture_book: NDArray[np.bool_]
    minutes: Floats  # NaN where unknown, as are the ages
    ages: Floats

    def row_of(self, book_id: int) -> int | None:
        row = int(np.searchsorted(self.ids, book_id))
        return row if row < len(self.ids) and self.ids[row] == book_id else None
