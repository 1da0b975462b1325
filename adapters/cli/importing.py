"""`meguri import` and `export`."""

from __future__ import annotations

import itertools
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from adapters.cli.wiring import open_home, progress, replacing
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
@click.option("--add-only", is_flag=True, help="Keep the rows that have left the file.")
@click.option("--allow-drop", is_flag=True, help="Go on even if a large share of the rows has left the file.")
@click.option("--dry-run", is_flag=True, help="Report what would happen, and change nothing.")
def import_(
    kind: Kind,
    paths: tuple[Path, ...],
    columns: dict[str, str],
    lang: str | None,
    source: str | None,
    add_only: bool,
    allow_drop: bool,
    dry_run: bool,
) -> None:
    """Add files, folders or archives to the catalogue, or mirror what has changed in them.

    KIND is songs, novels, books, reviews, parallel, dictionary, thesaurus or aliases.

    \b
      meguri import songs lyrics/
      meguri import books 蔵書.xlsx --column summary=ひとこと --dry-run
    """
    from bot.operations.importing import import_paths

    if add_only and allow_drop:
        raise click.UsageError("Choose --add-only or --allow-drop.")
    catalogue, counter = open_home().catalogue, itertools.count(1)
    with progress(f"Importing {kind}") as step:

        def on_row() -> None:
            if (done := next(counter)) % 500 == 0:
                step(f"{done:,} rows")

        report = import_paths(
            catalogue,
            kind,
            paths,
            source=source,
            lang=lang,
            columns=columns,
            add_only=add_only,
            allow_drop=allow_drop,
            dry_run=dry_run,
            on_row=on_row,
        )
    show_reports([report], dry_run=dry_run)


def show_reports(reports: list[ImportReport], *, dry_run: bool = False) -> None:
    for line in (line for report in reports for line in (*report.changes(), *report.remarks())):
        click.echo(line)
    if any(report.ended_sample for report in reports):
        click.echo(f"The built-in sample {'would be' if dry_run else 'has been'} removed.")
    if dry_run:
        click.echo("Dry run: nothing was written.")
    elif any(
        report.kind != "aliases" and (report.added or report.changed or report.dropped) for report in reports
    ):
        click.echo("Run `meguri train` to bring the models up to date.")
    for report in reports:
        click.echo(report.summary())


@click.command()
@click.argument("kind", type=click.Choice(KINDS), metavar="KIND")
@click.option(
    "--format", "form", type=click.Choice(["csv", "jsonl"]), help="By default CSV, or as FILE ends."
)
@click.option("-o", "--output", metavar="FILE", type=click.Path(dir_okay=False, path_type=Path))
def export(kind: Kind, form: str | None, output: Path | None) -> None:
    """Write the catalogue's rows of one KIND, in a form that `meguri import` reads back unchanged."""
    from bot.operations.sample import add_sample_if_new
    from storage import exporting

    home = open_home()
    catalogue = home.catalogue
    add_sample_if_new(catalogue)
    is_json = form == "jsonl" or (form is None and output is not None and output.suffix.startswith(".json"))
    write = exporting.write_jsonl if is_json else exporting.write_csv
    if output is None:
        write(catalogue, kind, sys.stdout)
        return
    # Excel takes a CSV file for UTF-8 only if it has a byte order mark.
    encoding = "utf-8" if is_json else "utf-8-sig"
    with replacing(home, output) as draft, draft.open("w", encoding=encoding, newline="") as file:
        count = write(catalogue, kind, file)
    click.echo(f"Wrote {count:,} {'row' if count == 1 else 'rows'} to {output}.", err=True)
