"""`meguri logs` and `meguri report`."""

import json
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import click

from adapters.cli.wiring import format_of, load_settings, open_home, replacing, text_output
from bot.core.errors import OperatorError
from bot.core.locale import LANGUAGES
from bot.core.request import TERMINAL
from storage.export import write_csv, write_jsonl, write_sqlite
from storage.home import Home
from storage.usage import Selection, Usage

_PLATFORMS = ("slack", "discord", TERMINAL)
_FORMATS = ("csv", "jsonl", "sqlite")
_DAY = click.DateTime(["%Y-%m-%d"])
_OUTPUT = click.Path(dir_okay=False, path_type=Path)


def _zone(context: click.Context, parameter: click.Parameter, name: str | None) -> ZoneInfo:
    try:
        return ZoneInfo(name) if name else load_settings().timezone
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise click.BadParameter(f"{name} is not a time zone. Give one such as Asia/Tokyo.") from None


def _filters(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option(
            "--timezone", "zone", callback=_zone, help="For dates and times. Default: MEGURI_TIMEZONE."
        ),
        click.option("--workspace", multiple=True, help="A workspace's or server's id, or its pseudonym."),
        click.option("--platform", multiple=True, type=click.Choice(_PLATFORMS)),
        click.option("--until", type=_DAY, help="The last day to include."),
        click.option("--since", type=_DAY, help="The first day to include."),
    ):
        command = option(command)
    return command


def _selection(
    home: Home,
    zone: ZoneInfo,
    since: datetime | None,
    until: datetime | None,
    platform: tuple[str, ...],
    workspace: tuple[str, ...],
) -> Selection:
    if since and until and until < since:
        raise click.UsageError("--until is before --since.")
    if until and until.date() == date.max:  # the usual way to write "no end", and it has no next day
        until = None
    return Selection(
        since=since and since.replace(tzinfo=zone),
        before=until and until.replace(tzinfo=zone) + timedelta(days=1),
        platforms=platform,
        workspaces=tuple(_pseudonym(home, given) for given in workspace),
    )


def _pseudonym(home: Home, workspace: str) -> str:
    candidates = (*(home.workspace(platform, workspace) for platform in _PLATFORMS[:2]), workspace)
    if (found := next(filter(home.log.holds_workspace, candidates), None)) is None:
        raise OperatorError(f"The log has nothing from the workspace {workspace}.")
    return found


@click.group()
def logs() -> None:
    """Export or erase the interaction log."""


@logs.command()
@click.option("--format", "form", type=click.Choice(_FORMATS), help="Default: by -o, else csv.")
@click.option("-o", "--output", type=_OUTPUT, help="Write a file. A CSV file is marked as UTF-8 for Excel.")
@_filters
def export(form: str | None, output: Path | None, zone: ZoneInfo, **filters: Any) -> None:
    """Write one row for each interaction. It is safe while the bot runs."""
    form, home = form or format_of(output, _FORMATS), open_home()
    rows = Usage(home.log, _selection(home, zone, **filters)).rows()
    if form != "sqlite":
        with text_output(home, output, form) as file:
            (write_csv if form == "csv" else write_jsonl)(rows, zone, file)
    elif output:
        with replacing(home, output) as draft:
            write_sqlite(rows, zone, draft, home.catalogue)
    else:
        raise click.UsageError("--format sqlite needs -o FILE.")


@logs.command()
@click.option("--platform", required=True, type=click.Choice(_PLATFORMS))
@click.option("--member", help="A member's id on that platform. The terminal's is `local`.")
@click.option("--workspace", help="A workspace's or server's id.")
@click.confirmation_option(prompt="Erase those rows for good?")
def erase(platform: str, member: str | None, workspace: str | None) -> None:
    """Erase a member's or a workspace's rows, for a request that reached you outside the chat."""
    from bot.operations.erasing import Eraser

    if bool(member) == bool(workspace):
        raise click.UsageError("Give either --member or --workspace.")
    home = open_home()
    eraser = Eraser(home)
    if member:
        rows = eraser.erase_member(home.member(platform, member))
    else:
        rows = eraser.erase_workspace(platform, workspace or "")
    click.echo(f"Erased {rows:,} rows.")
    if not eraser.is_scrubbed:
        raise OperatorError(
            "Their bytes are still on disk, as the log is in use. Run this again in a moment."
        )


@click.command()
@click.option(
    "-o", "--output", type=_OUTPUT, help="Default: meguri-report.html, or standard output with --json."
)
@click.option("--json", "as_json", is_flag=True, help="Give the figures as JSON.")
@click.option("--lang", type=click.Choice(LANGUAGES), help="Default: MEGURI_LANGUAGE.")
@click.option("--include-terminal", is_flag=True, help="Count `meguri chat` and `meguri ask` too.")
@click.option("--include-sample", is_flag=True, help="Count use of the built-in sample too.")
@click.option(
    "--without-topic", multiple=True, help="Also correlate position with clicks without this topic."
)
@_filters
def report(output: Path | None, as_json: bool, lang: str | None, zone: ZoneInfo, **chosen: Any) -> None:
    """Write the usage analysis as one HTML file."""
    from bot.commands import all_commands
    from bot.library.library import Library
    from bot.operations.report.figures import figures_of
    from bot.operations.report.page import page_of

    home, lang = open_home(), lang or load_settings().language
    terminal = chosen.pop("include_terminal") or TERMINAL in chosen["platform"]
    sample, left_out = chosen.pop("include_sample"), chosen.pop("without_topic")
    selection = replace(_selection(home, zone, **chosen), terminal=terminal, sample=sample, scheduled=False)
    library = Library(home, load_settings().encoder)
    figures = figures_of(library, selection, zone, all_commands(), lang, left_out)
    text = json.dumps(figures, ensure_ascii=False, indent=1) if as_json else page_of(figures, lang)
    if as_json and output is None:
        click.echo(text)
        return
    with replacing(home, output := output or Path("meguri-report.html")) as draft:
        draft.write_text(text, "utf-8")
    click.echo(f"Wrote {output}: {figures['overall']['requests']:,} requests.")
    if figures["empty"]:
        click.echo(figures["empty"])
    for action in figures["actions"]:
        if action["urgent"]:
            click.echo("\n  ".join([action["text"], *action["run"]]))
