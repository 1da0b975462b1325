"""`meguri import`."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import TYPE_CHECKING

import click

from adapters.cli.wiring import open_home, progress
from storage.rows import KINDS, Kind

if TYPE_CHECKING:
    from storage.import_report import ImportReport


def _pairs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in given):
        raise click.BadParameter("write it as FIELD=HEADER, such as lyrics=Words.")
    return {field.strip(): header.strip() for field, header in (pair.split("=", 1) for pair in given)}


@click.command("import")
@click.argument("kind", type=click.Choice(KINDS), metavar="KIND")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--column",
    "columns",
    multiple=True,
    callback=_pairs,
    metavar="FIELD=HEADER",
    help="Read a field from an unusual header. FIELD= leaves the field out.",
)
@click.option("--lang", help="The language of rows that name none; ja-en for pairs with no header.")
@click.option("--source", metavar="NAME", help="File the rows under this name, not the file's own.")
@click.option("--dry-run", is_flag=True, help="Report what would happen, and change nothing.")
def import_(
    kind: Kind,
    paths: tuple[Path, ...],
    columns: dict[str, str],
    lang: str | None,
    source: str | None,
    dry_run: bool,
) -> None:
    """Add files, folders or archives to the catalogue, or update what they brought before.

    KIND is songs, novels, books, reviews, parallel, dictionary, thesaurus or aliases.

    \b
      meguri import songs lyrics/
      meguri import books 蔵書.xlsx --column summary=ひとこと --dry-run
    """
    from bot.operations.importing import import_paths

    catalogue, counter = open_home().catalogue, itertools.count(1)
    with progress(f"Importing {kind}") as step:

        def on_row() -> None:
            if (done := next(counter)) % 500 == 0:
                step(f"{done:,} rows")

        report = import_paths(
            catalogue, kind, paths, source=source, lang=lang, columns=columns, dry_run=dry_run, on_row=on_row
        )
    show_reports([report], dry_run=dry_run)


def show_reports(reports: list[ImportReport], *, dry_run: bool = False) -> None:
    for line in (line for report in reports for line in report.remarks()):
        click.echo(line)
    if any(report.ended_sample for report in reports):
        click.echo(f"The built-in sample {'would be' if dry_run else 'has been'} removed.")
    if dry_run:
        click.echo("Dry run: nothing was written.")
    elif any(report.kind != "aliases" and (report.added or report.changed) for report in reports):
        click.echo("Run `meguri train` to bring the models up to date.")
    for report in reports:
        click.echo(report.summary())
