"""`meguri import` and `export`."""

from pathlib import Path
from typing import Any

import click

from adapters.cli.wiring import format_of, open_home, progress, text_output
from bot.operations.importing import import_paths
from bot.operations.sample import add_sample_if_new
from storage.catalogue_export import export_catalogue
from storage.import_report import ImportReport
from storage.rows import KINDS, Kind

_FORMATS = ("csv", "jsonl")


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
def import_(kind: Kind, paths: tuple[Path, ...], **options: Any) -> None:
    """Add files, folders or archives to the catalogue, or mirror what has changed in them.

    KIND is songs, novels, books, reviews, parallel, dictionary, thesaurus or aliases.

    \b
      meguri import songs lyrics/
      meguri import books 蔵書.xlsx --column summary=ひとこと --dry-run
    """
    if options["add_only"] and options["allow_drop"]:
        raise click.UsageError("Choose --add-only or --allow-drop.")
    with progress(f"Importing {kind}") as step:
        report = import_paths(open_home().catalogue, kind, paths, step=step, **options)
    show_reports([report], dry_run=options["dry_run"])


def show_reports(reports: list[ImportReport], *, dry_run: bool = False) -> None:
    for line in (line for report in reports for line in (*report.changes(), *report.remarks())):
        click.echo(line)
    if any(report.ended_sample for report in reports):
        click.echo(f"The built-in sample {'would be' if dry_run else 'has been'} removed.")
    if dry_run:
        click.echo("Dry run: nothing was written.")
    elif any(report.has_changes and report.kind != "aliases" for report in reports):
        click.echo("Run `meguri train` to bring the models up to date.")
    for report in reports:
        click.echo(report.summary())


@click.command()
@click.argument("kind", type=click.Choice(KINDS), metavar="KIND")
@click.option("--format", "form", type=click.Choice(_FORMATS), help="By default CSV, or as FILE ends.")
@click.option("-o", "--output", metavar="FILE", type=click.Path(dir_okay=False, path_type=Path))
def export(kind: Kind, form: str | None, output: Path | None) -> None:
    """Write the catalogue's rows of one KIND, in a form that `meguri import` reads back unchanged."""
    form, home = form or format_of(output, _FORMATS), open_home()
    add_sample_if_new(home.catalogue)
    with text_output(home, output, form) as file:
        count = export_catalogue(home.catalogue, kind, form, file)
    if output:
        click.echo(f"Wrote {count:,} {'row' if count == 1 else 'rows'} to {output}.", err=True)
