"""`meguri notes`."""

import click

from adapters.cli.models import print_table
from adapters.cli.wiring import open_library
from bot.operations import notes as operations
from storage.rows import CONTENT_NOTES


@click.group()
def notes() -> None:
    """Check and correct books' content notes. Corrections show at once and survive retraining."""


@notes.command()
def flags() -> None:
    """Show the notes that members have reported as wrong or missing."""
    table = operations.open_flags(open_library())
    if table.rows:
        print_table(table)
    else:
        click.echo("No content note is flagged.")


@notes.command("set")
@click.argument("book")
@click.argument(
    "names", metavar="NOTE...", nargs=-1, required=True, type=click.Choice([*CONTENT_NOTES, "none"])
)
def set_(book: str, names: tuple[str, ...]) -> None:
    """Give BOOK, a title, id or ISBN, exactly these notes: death, violence, fright, or none."""
    if "none" in names and len(set(names)) > 1:
        raise click.UsageError("Give `none` alone.")
    _change(book, names)


@notes.command()
@click.argument("book")
def reset(book: str) -> None:
    """Forget the notes that were set for BOOK."""
    _change(book, None)


def _change(typed: str, names: tuple[str, ...] | None) -> None:
    library = open_library()
    book = operations.set_notes(library, typed, names)
    click.echo(f"Notes on “{book.title}”: {', '.join(operations.notes_on(library, book)) or 'none'}.")
