"""`meguri fetch`."""

import contextlib
from collections.abc import Iterator

import click
from rich.console import Console
from rich.progress import BarColumn, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as Bars

from adapters.cli.importing import show_reports
from adapters.cli.wiring import open_home
from bot.operations.fetching import CORPORA, fetch_corpus
from storage.downloads.client import Downloader, Progress
from storage.rows import Kind


@contextlib.contextmanager
def _bars() -> Iterator[Progress]:
    """A bar for each download and each import."""
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}"), BarColumn(30), TaskProgressColumn(), TimeRemainingColumn())
    tasks: dict[str, TaskID] = {}
    with Bars(*columns, console=console, transient=True, disable=not console.is_terminal) as bars:

        def show(label: str, done: int, total: int | None) -> None:
            if label not in tasks:
                tasks[label] = bars.add_task(label, total=total)
            bars.update(tasks[label], completed=done, total=total)

        yield show


@click.command()
@click.argument("source", type=click.Choice(list(CORPORA)))
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    type=click.Choice(CORPORA["aozora"].kinds),
    help="aozora: only this kind of work.",
)
@click.option("--author", "authors", multiple=True, metavar="NAME", help="aozora: only this author's works.")
@click.option("--limit", type=click.IntRange(1), help="At most this many works of each kind.")
@click.option("--refresh", is_flag=True, help="Download again what is in the cache.")
@click.option(
    "--mirror",
    envvar="MEGURI_FETCH_MIRROR",
    show_envvar=True,
    metavar="URL",
    help="Ask this server for every path, in place of the sources' own.",
)
def fetch(
    source: str,
    kinds: tuple[Kind, ...],
    authors: tuple[str, ...],
    limit: int | None,
    refresh: bool,
    mirror: str | None,
) -> None:
    """Download a public corpus and import it. Run it again to resume or to update.

    \b
      meguri fetch storybooks
      meguri fetch aozora --kind songs --author 中原中也
    """
    home = open_home()
    with _bars() as show:
        downloader = Downloader(home.cache / "downloads", mirror=mirror, refresh=refresh, progress=show)
        with contextlib.closing(downloader):
            reports = fetch_corpus(
                home.catalogue, source, downloader, kinds=kinds, limit=limit, authors=authors
            )
    click.echo(CORPORA[source].terms)
    show_reports(reports)
