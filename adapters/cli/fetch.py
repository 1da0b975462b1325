"""`meguri fetch`."""

import contextlib
from typing import Any

import click

from adapters.cli.importing import show_reports
from adapters.cli.wiring import open_home, progress
from bot.operations.fetching import CORPORA, fetch_corpus
from storage.downloads.client import Downloader

_KIND = click.Choice(CORPORA["aozora"].kinds)


@click.command()
@click.argument("source", type=click.Choice(list(CORPORA)))
@click.option("--kind", "kinds", multiple=True, type=_KIND, help="aozora: only this kind of work.")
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
def fetch(source: str, refresh: bool, mirror: str | None, **selection: Any) -> None:
    """Download a public corpus and import it. Run it again to resume or to update.

    \b
      meguri fetch storybooks
      meguri fetch aozora --kind songs --author 中原中也
    """
    home = open_home()
    with progress(source) as step:
        downloader = Downloader(home.cache / "downloads", mirror=mirror, refresh=refresh, step=step)
        with contextlib.closing(downloader):
            reports = fetch_corpus(home.catalogue, source, downloader, **selection)
    click.echo(CORPORA[source].terms)
    show_reports(reports)
