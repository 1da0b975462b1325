"""A ring of verdicts for each language over its opinion words, and the paper's accuracy curve."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from bot.charts.canvas import MUTED, PALETTE, chart
from bot.core.reply import Chart
from engines.opinions.polarity import Polarity

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# By Polarity. Blue and orange stay apart for colour-blind readers.
_COLOURS = (PALETTE[0], MUTED, PALETTE[1])
# In inches, the unit of the one axes that everything is drawn on.
_PANEL = 2.9  # one language's width
_HEIGHT = 4.5
_NARROWEST = 4.6  # the legend needs it
_RING_Y = 2.85
_RADIUS = 0.95
_RING = 0.42  # its thickness
_FIRST_WORD_Y = 1.55
_WORD_GAP = 0.32
_SMALLEST_TYPE = 9  # points
_LARGEST_TYPE = 17
_SMALLEST_LABELLED = 0.07  # of the ring; a thinner slice cannot hold its figure


class Panel(NamedTuple):
    title: str
    caption: str
    counts: Sequence[int]  # by Polarity
    words: Mapping[Polarity, Mapping[str, float]]  # each side's words, with sizes from 0 to 1


def opinions_chart(alt: str, panels: Sequence[Panel], names: Sequence[str]) -> Chart:
    width = max(_PANEL * len(panels), _NARROWEST)
    bottom = 0 if any(panel.words for panel in panels) else _RING_Y - _RADIUS - _WORD_GAP / 2

    def paint(figure: Figure) -> None:
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(bottom, _HEIGHT))
        axes.set_axis_off()
        for place, panel in enumerate(panels):
            middle = width * (place + 0.5) / len(panels)
            _ring(axes, middle, panel)
            _words(axes, middle, panel)
        _legend(axes, width / 2, names)

    return chart(alt, paint, (width, _HEIGHT - bottom))


def _ring(axes: Axes, middle: float, panel: Panel) -> None:
    from matplotlib.patches import Wedge

    axes.text(middle, _RING_Y + _RADIUS + 0.1, panel.title, ha="center", size=14)
    axes.text(middle, _RING_Y, panel.caption, ha="center", va="center", size=10)
    start = 90.0
    for polarity, count in enumerate(panel.counts):
        share = count / sum(panel.counts)
        end = start - 360 * share
        if count:
            wedge = Wedge(
                (middle, _RING_Y), _RADIUS, end, start, width=_RING, fc=_COLOURS[polarity], ec="white"
            )
            axes.add_artist(wedge)
        if share >= _SMALLEST_LABELLED:
            angle, reach = math.radians((start + end) / 2), _RADIUS - _RING / 2
            x, y = middle + reach * math.cos(angle), _RING_Y + reach * math.sin(angle)
            axes.text(x, y, f"{share:.0%}", ha="center", va="center", size=9.5, color="white")
        start = end


def _words(axes: Axes, middle: float, panel: Panel) -> None:
    for side, words in panel.words.items():
        x = middle + (_PANEL if side == Polarity.NEGATIVE else -_PANEL) / 4
        for row, (word, size) in enumerate(words.items()):
            ems = sum(0.58 if letter < "\u3000" else 1 for letter in word)
            points = min(_SMALLEST_TYPE + size * (_LARGEST_TYPE - _SMALLEST_TYPE), 0.47 * _PANEL * 72 / ems)
            y = _FIRST_WORD_Y - row * _WORD_GAP
            axes.text(x, y, word, ha="center", va="center", size=round(points), color=_COLOURS[side])


def _legend(axes: Axes, middle: float, names: Sequence[str]) -> None:
    for place, name in enumerate(names):
        x = middle + 1.1 * (place - (len(names) - 1) / 2)
        axes.text(x, _HEIGHT - 0.22, f"■ {name}", ha="center", size=10, color=_COLOURS[place])


def accuracy_chart(
    topic_counts: Sequence[int],
    curves: Mapping[str, Sequence[float]],
    levels: Mapping[str, Mapping[str, float]],
) -> Chart:
    """For each language: accuracy by the number of topics, among classifiers that have none."""

    def paint(figure: Figure) -> None:
        figure.set_layout_engine("constrained")
        for place, (lang, curve) in enumerate(curves.items(), 1):
            axes = figure.add_subplot(
                1, len(curves), place, title=lang, xlabel="Topics", ylabel="Accuracy (%)"
            )
            axes.plot([str(count) for count in topic_counts], curve, marker="o", label="PLSA with MCE")
            for (name, level), colour in zip(levels[lang].items(), PALETTE[1:], strict=False):
                axes.axhline(level, color=colour, linestyle="--", label=name)
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)

    return chart("Accuracy by the number of topics", paint, (max(3.6 * len(curves), 7), 4))
