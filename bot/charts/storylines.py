"""A song's path through its topics, and the pictures of the storyline experiment."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bot.charts.canvas import FAINT, INK, MUTED, PALETTE, chart
from bot.core.reply import Chart

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LANE = 0.52  # inches
_MARGIN = 0.2
_NUMBERED = 16  # stanzas; any more are drawn as dots


def flow_chart(alt: str, topics: Sequence[str], first: int) -> Chart:
    """A lane a topic, and a numbered stop for each stanza. `first` is the first stanza's number."""
    lanes = list(dict.fromkeys(topics))
    rows = [lanes.index(topic) for topic in topics]
    labels = 0.35 + max(sum(0.085 if c.isascii() else 0.155 for c in lane) for lane in lanes)
    track = min(0.8 * len(rows) + 0.4, 6.5)
    size = (labels + track + _MARGIN, _LANE * len(lanes) + 2 * _MARGIN)
    numbered = len(rows) <= _NUMBERED
    diameter = min(24, 0.8 * 72 * track / len(rows))

    def paint(figure: Figure) -> None:
        axes = figure.add_axes(
            (labels / size[0], _MARGIN / size[1], track / size[0], 1 - 2 * _MARGIN / size[1])
        )
        axes.set_axis_off()
        axes.set(xlim=(-0.5, len(rows) - 0.5), ylim=(len(lanes) - 0.5, -0.5))
        for row, lane in enumerate(lanes):
            colour = PALETTE[row % len(PALETTE)]
            axes.axhspan(row - 0.44, row + 0.44, color=colour, alpha=0.1, linewidth=0)
            axes.annotate(lane, (-0.5, row), (-8, 0), textcoords="offset points", ha="right", va="center")
        colours = [PALETTE[row % len(PALETTE)] for row in rows]
        axes.scatter(range(len(rows)), rows, diameter**2, colours, linewidths=0, zorder=3)
        if not numbered:
            axes.plot(rows, color=MUTED, linewidth=1)
            return
        arrow = {"arrowstyle": "-|>", "color": MUTED, "shrinkA": diameter / 2, "shrinkB": diameter / 2}
        for place, row in enumerate(rows):
            axes.text(place, row, str(first + place), color="white", ha="center", va="center_baseline")
            if place:
                axes.annotate("", (place, row), (place - 1, rows[place - 1]), arrowprops=arrow)

    return chart(alt, paint, size)


def tau_histogram(title: str, taus: Mapping[str, NDArray[np.floating]]) -> Chart:
    def paint(figure: Figure) -> None:
        figure.set_layout_engine("constrained")
        axes = figure.subplots()
        labels = [f"{method} (mean {scores.mean():.3f})" for method, scores in taus.items()]
        # No τ of six stanzas or fewer falls on these edges, so the bins are symmetric.
        axes.hist(list(taus.values()), np.linspace(-1.125, 1.125, 10).tolist(), label=labels, zorder=2)
        axes.grid(axis="y", color=FAINT)
        axes.margins(y=0.25)
        axes.set(title=title, xlabel="Kendall's τ against the true order", ylabel="Songs")
        axes.legend(loc="upper left")

    return chart(title, paint)


def transition_heatmap(title: str, names: Sequence[str], transitions: NDArray[np.floating]) -> Chart:
    """`transitions` has START as its last row and END as its last column."""
    percent = 100 * np.roll(transitions, 1, axis=0)

    def paint(figure: Figure) -> None:
        figure.set_layout_engine("constrained")
        axes = figure.subplots()
        axes.imshow(np.sqrt(percent), cmap="Blues", vmin=0, vmax=10, aspect="auto")
        axes.set_xticks(range(len(percent)), [*names, "END"], rotation=40, ha="right", color=INK)
        axes.set_yticks(range(len(percent)), ["START", *names], color=INK)
        axes.set(title=title, xlabel="To", ylabel="From")
        for (row, column), value in np.ndenumerate(percent):
            axes.text(
                column, row, f"{value:.0f}", ha="center", va="center", color="white" if value > 35 else INK
            )

    return chart(title, paint, (8.5, 6.5))
