"""The figures as one HTML file that needs nothing else."""

import functools
import math
from pathlib import Path
from typing import get_args

import jinja2

from bot.charts.canvas import PALETTE
from bot.core.locale import listed, say, wording
from bot.core.reply import Status
from bot.operations.report.figures import Figures
from bot.operations.report.health import FAILURES
from bot.operations.report.names import command_name

_MOST_LISTED = 50  # comments, flags or topics in one table


def _axis_top(highest: int) -> int:
    """A round number at or above it, with a round quarter."""
    step = 10 ** math.floor(math.log10(max(highest / 4, 1)))
    return int(4 * next(step * m for m in (1, 2, 3, 5, 10) if 4 * step * m >= highest))


def page_of(figures: Figures, lang: str) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(
        number="{:,}".format,
        zip=zip,
        percent=lambda share: "–" if share is None else f"{share:.1%}",
        command=functools.partial(command_name, lang),
        listed=functools.partial(listed, lang),
    )
    environment.globals.update(
        t=lambda key, **values: say(lang, f"report.{key}", **values),
        named=lambda group, name: wording(lang).get(f"report.{group}.{name}", name),
        failures_in=lambda counts: sum(counts.get(status, 0) for status in FAILURES),
        statuses=get_args(Status),
        palette=PALETTE,
        axis_top=_axis_top,
        most_listed=_MOST_LISTED,
    )
    return environment.get_template("page.html").render(lang=lang, **figures)
