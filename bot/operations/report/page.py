"""The figures as one HTML file that needs nothing else."""

import math
from pathlib import Path

import jinja2

from bot.charts.canvas import PALETTE
from bot.core.locale import say
from bot.operations.report.figures import Figures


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
    environment.filters["number"] = "{:,}".format
    environment.filters["zip"] = zip
    environment.filters["percent"] = lambda share: "–" if share is None else f"{share:.1%}"

    def words(key: str, **values: object) -> str:
        return say(lang, f"report.{key}", **values)

    environment.globals.update(t=words, palette=PALETTE, axis_top=_axis_top)
    return environment.get_template("page.html").render(lang=lang, **figures)
