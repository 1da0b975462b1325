"""`meguri train` and `meguri evaluate`."""

import contextlib
import dataclasses
import json
import time
from pathlib import Path

import click

from adapters.cli.wiring import open_library, progress
from bot.core.errors import OperatorError
from bot.library.engines import ENGINES
from bot.library.names import every_index
from bot.operations import training
from bot.operations.evaluate.findings import Table


@click.command()
@click.argument("engines", nargs=-1, type=click.Choice(list(ENGINES)))
@click.option(
    "--paper/--no-paper",
    default=None,
    help="Also build the slow models that only a paper's method needs. It is remembered.",
)
@click.option("--force", is_flag=True, help="Train even what is up to date.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), help="The same data and seed give the same model.")
@click.option("--cluster", metavar="ADDRESS", help="Analyse and encode text on this Dask scheduler.")
def train(
    engines: tuple[str, ...], paper: bool | None, force: bool, seed: int | None, cluster: str | None
) -> None:
    """Train whatever has new data. A running bot picks up each model as it is finished."""
    library = open_library()
    chosen = training.in_order(engines or ENGINES)
    if any(engine.uses_encoder for engine in chosen) and (
        loss := training.encoder_loss(library, download=True)
    ):
        click.echo(loss, err=True)
    failures: list[str] = []
    with training.on_cluster(cluster) if cluster else contextlib.nullcontext():
        for engine in chosen:
            name, started = engine.name, time.perf_counter()
            try:
                with progress(name) as step:
                    outcome = training.train(library, engine, paper=paper, seed=seed, force=force, step=step)
            except OperatorError as error:
                # Too little data for an engine that was not asked for by name is no failure of the rest.
                (failures.append if name in engines else click.echo)(f"{name}: not trained. {error}")
                continue
            if outcome == "no data" and name in engines:
                failures.append(f"{name}: no data. Run `meguri import {engine.needs[0]} FILE` first.")
            else:
                took = (
                    f" in {time.perf_counter() - started:.1f} s" if outcome in ("trained", "updated") else ""
                )
                click.echo(f"{name}: {outcome}{took}")
        with progress("names"):
            every_index(library)
    if failures:
        raise OperatorError("\n".join(failures))


@click.command()
@click.argument("engine", type=click.Choice(list(ENGINES)))
@click.option(
    "-o", "--output", type=click.Path(file_okay=False, path_type=Path), help="The folder for the charts."
)
@click.option("--json", "as_json", is_flag=True, help="Print the tables as JSON.")
def evaluate(engine: str, output: Path | None, as_json: bool) -> None:
    """Run a paper's experiment on your catalogue, beside its baselines."""
    from bot.operations.evaluate.experiments import EXPERIMENTS

    library = open_library()
    if not library.has_data(wanted := ENGINES[engine]):
        raise OperatorError(
            f"There is nothing to evaluate. Run `meguri import {wanted.needs[0]} FILE` first."
        )
    with progress(engine) as step:
        findings = EXPERIMENTS[engine](library, step)
    if as_json:
        tables = [dataclasses.asdict(table) for table in findings.tables]
        click.echo(json.dumps(tables, ensure_ascii=False, default=float))
    else:
        for table in findings.tables:
            print_table(table)
    folder = output or library.home.folder / "evaluations"
    for name, chart in findings.charts.items():
        folder.mkdir(parents=True, exist_ok=True)
        (path := folder / f"{name}.png").write_bytes(chart.draw())
        click.echo(f"{chart.alt}: {path}", err=True)


def print_table(table: Table) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid

    grid = Grid(*table.columns, box=box.SIMPLE_HEAD)
    for row in table.rows:
        grid.add_row(*(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row))
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    console.print(table.title, style="bold")
    console.print(grid)
    if table.note:
        console.print(table.note + "\n")
