"""Members' flags on content notes, and an operator's corrections. A running bot shows them at once."""

from collections.abc import Sequence

from bot.core.command import ArgKind
from bot.core.errors import OperatorError
from bot.library.books import guide_to
from bot.library.library import Library
from bot.library.names import names_of
from bot.operations.evaluate.findings import Table
from engines.books import NOTES
from storage import corrections
from storage.rows import Work
from storage.usage import note_flags

_MOST_CHOICES = 20


def notes_on(library: Library, book: Work) -> list[str]:
    return guide_to(library, book).notes_at(0)


def open_flags(library: Library) -> Table:
    """The flags that a book's notes do not yet agree with."""
    flags = note_flags(library.home.log)
    books = library.catalogue.works_by_id(flag.work for flag in flags)
    rows: list[list[str | int | float]] = []
    for flag in flags:
        if book := books.get(flag.work):
            notes = notes_on(library, book)
            if (flag.note in notes) == (flag.fault == "wrong"):
                shown = " ".join(notes) or "none"
                rows.append([f"#{book.id}", book.title, shown, f"{flag.note} is {flag.fault}", flag.members])
    columns = ["book", "title", "notes", "reported", "members"]
    return Table("Flagged content notes", columns, rows, "Confirm one with `meguri notes set BOOK NOTE...`.")


def set_notes(library: Library, typed: str, notes: Sequence[str] | None) -> Work:
    """None goes back to the catalogue's own column, or else the estimate."""
    book = _find_book(library, typed)
    given = None if notes is None else [note for note in NOTES if note in notes]
    corrections.write(library.catalogue, "book_notes", str(book.id), given)
    return book


def _find_book(library: Library, typed: str) -> Work:
    named = [book.work for book in names_of(library, ArgKind.BOOK).find(typed) if book.work]
    found = list(library.catalogue.works_by_id(named).values())
    if len(found) > 1:
        choices = ", ".join(f"#{book.id} ({book.title}, {book.creator})" for book in found[:_MOST_CHOICES])
        raise OperatorError(f"Several books match “{typed}”. Give one of: {choices}.")
    if not found:
        raise OperatorError(f"There is no book “{typed}”.")
    return found[0]
