"""`meguri topics`."""

import click

from adapters.cli.models import print_table
from adapters.cli.wiring import open_library
from bot.core.locale import LANGUAGES
from bot.operations import topics as operations


@click.group()
def topics() -> None:
    """List, rename and correct lyric topics. Corrections show at once and survive retraining."""


@topics.command("list")
def list_() -> None:
    """Show each topic's id, names and words, and the songs that members have flagged."""
    for table in operations.overview(open_library()):
        print_table(table)


@topics.command()
@click.argument("topic")
@click.argument("name")
@click.option("--lang", type=click.Choice(LANGUAGES), help="Change only the name shown in this language.")
def rename(topic: str, name: str, lang: str | None) -> None:
    """Give TOPIC, an id such as ja3 or a current name, a new NAME."""
    click.echo(f"Renamed {operations.rename(open_library(), topic, name, lang)}.")


@topics.command()
@click.argument("song")
@click.argument("topic")
@click.option("--artist", help="Which artist's song, where titles repeat.")
def assign(song: str, topic: str, artist: str | None) -> None:
    """Put SONG, a title or an id such as '#12', in TOPIC."""
    work, topic_id = operations.assign(open_library(), song, topic, artist)
    click.echo(f"“{work.title}” is now in {topic_id}.")
