"""What the subcommands share: settings, the home, and progress on standard error."""

from __future__ import annotations

import contextlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

from bot.core.errors import OperatorError

if TYPE_CHECKING:
    from bot.bot import Bot
    from bot.core.settings import Settings
    from bot.library.library import Library
    from storage.home import Home


def load_settings() -> Settings:
    from pydantic import ValidationError

    from bot.core.settings import Settings

    try:
        return Settings()
    except ValidationError as error:
        problems = (
            f"MEGURI_{str(problem['loc'][0]).upper()}: {problem['msg']}." for problem in error.errors()
        )
        raise OperatorError(" ".join(problems)) from None


def open_home() -> Home:
    """Closed when the command ends."""
    from storage.home import Home

    return click.get_current_context().with_resource(contextlib.closing(Home(load_settings().home)))


def open_library() -> Library:
    """A new home gets the sample."""
    from bot.library.library import Library
    from bot.operations.sample import add_sample_if_new

    home = open_home()
    add_sample_if_new(home.catalogue)
    return Library(home, load_settings().encoder)


def open_bot() -> Bot:
    """A new home gets the sample, trained."""
    from bot.bot import Bot
    from bot.operations.sample import add_sample_if_new
    from bot.operations.training import train_sample

    bot = click.get_current_context().with_resource(contextlib.closing(Bot(load_settings())))
    add_sample_if_new(bot.home.catalogue)
    train_sample(bot.library, os.cpu_count() or 1, lambda news: click.echo(news, err=True))
    return bot


@contextlib.contextmanager
def progress(title: str) -> Iterator[Callable[[str], None]]:
    """A bar that moves until the block ends, beside the step last reported."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = (
        TextColumn(title),
        BarColumn(20),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=None)
        yield lambda step: bar.update(task, description=step)


@contextlib.contextmanager
def replacing(home: Home, path: Path) -> Iterator[Path]:
    """A private draft that takes the path's place once it is whole."""
    from storage.home import FILES

    if path.resolve() in [(home.folder / name).resolve() for name in FILES]:
        raise OperatorError(f"{path} is one of meguri's own files. Choose another name.")
    if path.exists() and not path.is_file():  # a pipe or a device
        yield path
        return
    if not path.parent.is_dir():
        raise OperatorError(f"There is no folder {path.parent}.")
    with tempfile.TemporaryDirectory(dir=path.resolve().parent, prefix=".meguri-") as scratch:
        (draft := Path(scratch) / path.name).touch(mode=0o600)
        yield draft
        draft.replace(path.resolve())


def format_of(output: Path | None, offered: Sequence[str]) -> str:
    """By the file's ending, and otherwise CSV. An ending that promises another format is refused."""
    ending = output.suffix.lower().lstrip(".") if output else ""
    form = {"db": "sqlite", "sqlite3": "sqlite", "ndjson": "jsonl"}.get(ending, ending)
    if form in offered:
        return form
    if form in ("xlsx", "xls", "ods", "json", "gz", "zip", "tsv", "parquet", "sqlite"):
        raise click.UsageError(f"The export cannot be a .{ending} file. Use .{' or .'.join(offered)}.")
    return "csv"


@contextlib.contextmanager
def text_output(home: Home, path: Path | None, form: str) -> Iterator[TextIO]:
    """Standard output, or a file. Excel takes a CSV file for UTF-8 only if it has a byte order mark."""
    if path is None:
        yield sys.stdout
        return
    encoding = "utf-8-sig" if form == "csv" else "utf-8"
    with replacing(home, path) as draft, draft.open("w", encoding=encoding, newline="") as file:
        yield file
