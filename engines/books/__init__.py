"""Picture books: what a parent needs to know of each, and how alike they are in wording, style and makers.

`engines.search` finds them by meaning, and `engines.books.paper` has the paper's method.
"""

from engines.books.fitting import fit, fit_shelf, fold
from engines.books.guide import fit_guide, minutes_of, story_of
from engines.books.lexicon import NOTES
from engines.books.model import Book, Collection, Facet, Guide, Shelf
from engines.books.query import combined, like_book, like_passage, same_tale, subjects_of, with_meaning
from engines.books.synopsis import synopsis
from engines.books.wishes import Wishes

__all__ = [
    "NOTES",
    "Book",
    "Collection",
    "Facet",
    "Guide",
    "Shelf",
    "Wishes",
    "combined",
    "fit",
    "fit_guide",
    "fit_shelf",
    "fold",
    "like_book",
    "like_passage",
    "minutes_of",
    "same_tale",
    "story_of",
    "subjects_of",
    "synopsis",
    "with_meaning",
]
