"""A novel among its suggested tags."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from bot.charts.canvas import FAINT, INK, PALETTE, chart
from bot.core.excerpts import clipped
from bot.core.reply import Chart

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SIZE = (7.0, 4.6)
_LONGEST_LABEL = 24
_LINE = 0.26  # inches that a label needs above the next


def tag_map(alt: str, novel: str, tags: Sequence[str], points: Sequence[Sequence[float]]) -> Chart:
    """`points` are the tags'; the novel is the origin."""

    def paint(figure: Figure) -> None:
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, _SIZE[0]), ylim=(0, _SIZE[1]))
        axes.set_axis_off()
        spots = _in_inches(np.array([(0, 0), *points], float))
        names = [clipped(name, _LONGEST_LABEL) for name in (novel, *tags)]
        for x, y in spots[1:]:
            axes.plot([spots[0, 0], x], [spots[0, 1], y], color=FAINT, zorder=1)
        axes.scatter(spots[1:, 0], spots[1:, 1], s=90, color=PALETTE[0], zorder=2)
        axes.scatter(spots[0, 0], spots[0, 1], s=380, color=PALETTE[1], marker="*", zorder=3)
        for number, (name, (x, y)) in enumerate(zip(names, _label_spots(spots, names), strict=True)):
            backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 1}
            axes.text(
                x,
                y,
                name,
                ha="center",
                va="center",
                color=INK if number else PALETTE[1],
                bbox=backing,
                zorder=1.5,
            )

    return chart(alt, paint, _SIZE)


def _in_inches(points: np.ndarray) -> np.ndarray:
    """Centred, and at one scale on both axes so that distances stay true."""
    low, high = points.min(axis=0), points.max(axis=0)
    scale = ((np.array(_SIZE) - (2.2, 1.4)) / np.maximum(high - low, 1e-6)).min()
    spots: np.ndarray = (points - (low + high) / 2) * scale + np.array(_SIZE) / 2
    return spots


def _label_spots(spots: np.ndarray, names: Sequence[str]) -> list[tuple[float, float]]:
    """Above each point, or else at the nearest height that covers no other label or point."""
    taken = [(x, y, 0.08) for x, y in spots]
    for (x, y), name in zip(spots, names, strict=True):
        half = sum(0.045 if letter.isascii() else 0.078 for letter in name)
        x = min(max(x, half + 0.1), _SIZE[0] - half - 0.1)
        heights = [
            y + _LINE * step for step in (1, -1, 2, -2, 3, -3) if 0.15 < y + _LINE * step < _SIZE[1] - 0.15
        ]
        covered = [
            sum(abs(x - a) < half + width and abs(height - b) < 0.75 * _LINE for a, b, width in taken)
            for height in heights
        ]
        taken.append((x, heights[covered.index(min(covered))], half))
    return [(x, y) for x, y, _ in taken[len(spots) :]]
