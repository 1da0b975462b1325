"""`meguri remove` and `takedowns`."""

import click

from adapters.cli.wiring import open_home
from bot.operations import removing
from storage.rows import KINDS, SAMPLE_SOURCE, Kind
from storage.takedowns import Takedown, Takedowns


@click.command()
@click.argument("what", type=click.Choice(["work", "artist", "source"]))
@click.argument("name")
@click.option("--kind", type=click.Choice(KINDS), help="Only rows of this kind.")
@click.option("--artist", metavar="NAME", help="Only the work by this artist or author.")
@click.option("--all", "every", is_flag=True, help="Every work that the name fits.")
@click.option("--dry-run", is_flag=True, help="Report what would go, and change nothing.")
def remove(what: str, name: str, kind: Kind | None, artist: str | None, every: bool, dry_run: bool) -> None:
    """Take rows out of the catalogue. A running bot stops showing them at once.

    They stay down through later imports and fetches, until `meguri takedowns lift`. To update a source,
    just import it again. A work's NAME is its title, its imported id, its ISBN or its #number.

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
        if not count:
            click.echo(
                "Its works came first from other sources, and stay under those. `meguri status` lists them."
            )
    else:
        if what == "work":
            removal = removing.remove_work(
                catalogue, name, artist=artist, kind=kind, every=every, dry_run=dry_run
            )
        else:
            removal = removing.remove_artist(catalogue, name, kind=kind, dry_run=dry_run)
        click.echo(removing.listing(removal.works))
        for other in removal.spared:
            click.echo(f"“{other}” counts as another artist, and stays. Remove it by that name.")
        count = len(removal.works)
    if not dry_run and (what, name) != ("source", SAMPLE_SOURCE):
        click.echo("No import or fetch brings this back, until `meguri takedowns lift`.")
    click.echo(f"{'Would remove' if dry_run else 'Removed'} {count:,} {'row' if count == 1 else 'rows'}.")


def _line(takedown: Takedown) -> str:
    number, scope, kind, name, day, _ = takedown
    return f"{number:4}  {day}  {scope:6}  {name} ({kind or 'any kind'})"


@click.group(invoke_without_command=True)
@click.pass_context
def takedowns(context: click.Context) -> None:
    """List the works, artists and sources that no import brings back."""
    if context.invoked_subcommand is None:
        click.echo("\n".join(map(_line, Takedowns(open_home().catalogue).all())) or "Nothing is taken down.")


@takedowns.command()
@click.argument("name")
def lift(name: str) -> None:
    """Let a work, an artist or a source be imported again. NAME is its name, or its number in the list."""
    click.echo("\n".join(map(_line, removing.lift(open_home().catalogue, name))))
    click.echo("Lifted. Import or fetch the works again to bring them back.")
