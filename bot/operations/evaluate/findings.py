"""What an experiment gives back. Each module beside this one has `evaluate(library, step) -> Findings`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.core.reply import Chart


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | int | float]]
    note: str = ""


@dataclass(frozen=True)
class Findings:
    tables: Sequence[Table]
    charts: dict[str, Chart] = field(default_factory=dict)  # by file name, without its ending
