"""`meguri remove`."""

import click

from adapters.cli.wiring import open_home
from bot.operations import removing
from storage.rows import KINDS, Kind


@click.command()
@click.argument("what", type=click.Choice(["work", "artist", "source"]))
@click.argument("name")
@click.option("--kind", type=click.Choice(KINDS), help="Only rows of this kind.")
@click.option("--artist", metavar="NAME", help="Only the work by this artist or author.")
@click.option("--all", "every", is_flag=True, help="Every work that the name fits.")
@click.option("--dry-run", is_flag=True, help="Report what would go, and change nothing.")
def remove(what: str, name: str, kind: Kind | None, artist: str | None, every: bool, dry_run: bool) -> None:
    """Take rows out of the catalogue. A running bot stops showing them at once.

    A work's NAME is its title, its imported id or its #number. `meguri status` lists the sources.

    \b
      meguri remove work 帰郷 --artist 中原中也
      meguri remove artist "Ann Lee"
      meguri remove source songs.csv
    """
    if artist is not None and what != "work":
        raise click.UsageError("--artist goes with `remove work`.")
    catalogue = open_home().catalogue
    if what == "source":
        count = removing.remove_source(catalogue, name, kind=kind, dry_run=dry_run)
    else:
        if what == "work":
            found = removing.remove_work(
                catalogue, name, artist=artist, kind=kind, every=every, dry_run=dry_run
            )
        else:
            found = removing.remove_artist(catalogue, name, kind=kind, dry_run=dry_run)
        click.echo(removing.listing(found))
        count = len(found)
    click.echo(f"{'Would remove' if dry_run else 'Removed'} {count:,} {'row' if count == 1 else 'rows'}.")
