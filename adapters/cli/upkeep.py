"""`meguri status`, `doctor`, `backup`, `restore` and `repair`."""

import asyncio
import importlib
from datetime import UTC, datetime
from pathlib import Path

import click

from adapters.cli.models import print_table
from adapters.cli.wiring import load_settings, open_home, open_library
from bot.core.errors import OperatorError
from bot.core.settings import Settings
from bot.library.engines import ENGINES
from bot.operations.doctor import Finding, examine
from bot.operations.evaluate.findings import Table
from bot.operations.training import condition, encoder_loss
from storage import backup as backups
from storage import repair as repairs
from storage.home import FILES

_LOSSES = {
    "members": "Some opt-outs may be lost. Those members see the privacy notice again, and are logged "
    "until they opt out anew: tell them.",
    "takedowns": "Some takedowns may be lost. Check `meguri takedowns` before you import again.",
    "texts": "Some works may be lost. Import your files again to bring them back.",
    "works": "Some works may be lost. Import your files again to bring them back.",
}


@click.command()
def status() -> None:
    """Show what is imported and trained."""
    library = open_library()
    click.echo(f"Home: {library.home.folder}\n")
    holdings = [(h.kind, h.lang, h.source, f"{h.rows:,}") for h in library.catalogue.holdings()]
    print_table(Table("Catalogue", ("kind", "language", "source", "rows"), holdings))
    models = [(name, condition(library, ENGINES[name])) for name in ENGINES]
    is_behind = any(found not in ("current", "no data") for _, found in models)
    print_table(Table("Models", ("engine", "model"), models, "Run `meguri train`." if is_behind else ""))
    click.echo(f"Encoder: {encoder_loss(library) or library.encoder_name}")


@click.command()
def doctor() -> None:
    """Check tokens, scopes, data and models, and say how to mend each."""
    settings = load_settings()
    findings = [
        *examine(open_home(), settings.encoder),
        *_check("slack", settings, bool(settings.slack_bot_token or settings.slack_app_token)),
        *_check("discord", settings, bool(settings.discord_token)),
    ]
    for finding in findings:
        mark = click.style("ok     ", fg="green") if finding.ok else click.style("PROBLEM", fg="red")
        click.echo(f"{mark} {finding.subject}: {finding.detail}")
    if problems := sum(not finding.ok for finding in findings):
        raise OperatorError(f"{problems} of {len(findings)} checks failed.")


def _check(platform: str, settings: Settings, has_token: bool) -> list[Finding]:
    if not has_token:
        return [Finding(True, platform, f"No token is set, so it is off. See docs/{platform}.md.")]
    try:
        return list(asyncio.run(importlib.import_module(f"adapters.{platform}.check").check(settings)))
    except Exception as error:  # a proxy's page fails inside an SDK in almost any way
        detail = f"No usable answer ({type(error).__name__}). Check the network, the token and any proxy."
        return [Finding(False, platform, detail)]


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path | None) -> None:
    """Save the catalogue, log, key and models to a new FILE. It is safe while the bot runs."""
    file = file or Path(f"meguri-{datetime.now(UTC):%Y%m%d-%H%M%S}.zip")
    if file.exists():
        raise OperatorError(f"{file} exists already. Choose another name.")
    problems = backups.back_up(open_home(), file)
    click.echo(f"Saved {file}. It holds the pseudonym key: keep it private.")
    for name, problem in problems.items():
        click.echo(f"Of {name}, it holds only what could be read. {problem}", err=True)
    if "catalogue.db" in problems:
        raise OperatorError("The backup lacks a whole catalogue. Keep your earlier backups.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Fill a new or empty MEGURI_HOME from a backup."""
    folder = load_settings().home
    lacking = backups.restore(file, folder)
    click.echo(f"Restored {file} into {folder}.")
    for name in lacking:
        click.echo(f"It has no {name}. Take it from another backup, or run `meguri repair {name}`.", err=True)


@click.command()
@click.argument("name", type=click.Choice(FILES))
def repair(name: str) -> None:
    """Set aside a damaged or missing file, and go on with what can be read of it. Stop the bot first."""
    found, aside = repairs.repair(open_home(), name)
    click.echo(f"Made {name} anew, with the {found.rows:,} rows that could be read.")
    for advice in dict.fromkeys(_LOSSES[table] for table in found.incomplete if table in _LOSSES):
        click.echo(advice)
    if name == "catalogue.db":
        click.echo("Run `meguri train` to make the models again.")
    click.echo(f"What was there is in {aside}. No erasure reaches it: delete it once you need it no more.")
