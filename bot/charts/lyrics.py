"""An artist's topics as a doughnut, over time and beside another's; graded lyrics; the perplexity plot."""

from __future__ import annotations

import functools
import io
import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bot.charts.canvas import FAINT, INK, MUTED, PALETTE, chart, font_path
from bot.core.reply import Chart, Item

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SMALLEST_TYPE, LARGEST_TYPE = 16, 36
_WIDTH, _MARGIN, _TALLEST = 900, 40, 3000
_LEADING = 1.5
_NAME_ROOM = 430  # a topic's name beside the doughnut: its columns times its points


class Slice(NamedTuple):
    name: str
    words: str
    percent: int


def _columns(text: str) -> int:
    return sum(1 if letter.isascii() else 2 for letter in text)


def _cut(text: str, columns: int) -> str:
    """Shortened to a width in Latin letters."""
    widths = np.cumsum([_columns(letter) for letter in text])
    return text if not len(text) or widths[-1] <= columns else text[: int((widths < columns - 1).sum())] + "…"


def doughnut(alt: str, artist: str, slices: Sequence[Slice], others_label: str) -> Chart:
    """As in the paper, a stronger topic's name is set larger. A grey slice makes up the hundred."""
    rows = list(zip(slices, PALETTE, strict=False))
    if rest := 100 - sum(part.percent for part in slices):
        rows.append((Slice(others_label, "", rest), FAINT))

    def paint(figure: Figure) -> None:
        ring = figure.add_axes((0.01, 0.04, 0.46, 0.92))
        wedge = {"width": 0.36, "edgecolor": "white", "linewidth": 2}
        sizes, colours = [part.percent for part, _ in rows], [colour for _, colour in rows]
        ring.pie(sizes, colors=colours, startangle=90, counterclock=False, wedgeprops=wedge)
        name = textwrap.fill(_cut(artist, 40), 15 if artist.isascii() else 7)
        ring.text(0, 0, name, ha="center", va="center", size=13)
        for place, (part, colour) in enumerate(rows):
            y = 0.5 + ((len(rows) - 1) / 2 - place) * 0.155
            is_topic = place < len(slices)
            size = 12 + 6 * part.percent / max(1, slices[0].percent) if is_topic else 11
            size = max(11, min(size, _NAME_ROOM / _columns(part.name)))
            figure.text(0.48, y, "■", color=colour, size=13)
            figure.text(0.515, y, _cut(part.name, 40), color=colour if is_topic else MUTED, size=size)
            figure.text(0.98, y, f"{part.percent}%", size=12, ha="right")
            figure.text(0.515, y - 0.06, _cut(part.words, 48), color=MUTED, size=10)

    return chart(alt, paint, (8, 4))


def back_to_back(alt: str, artists: tuple[str, str], shares: Mapping[str, tuple[float, float]]) -> Chart:
    """Each topic's share of one artist's songs to the left, and of the other's to the right."""
    height = 0.9 + 0.42 * len(shares)
    longest = max(max(pair) for pair in shares.values())

    def paint(figure: Figure) -> None:
        top, rows = 1 - 0.65 / height, np.arange(len(shares))
        for side, (left, align) in enumerate([(0.02, "right"), (0.64, "left")]):
            axes = figure.add_axes((left, 0.2 / height, 0.34, top - 0.2 / height))
            values = [pair[side] for pair in shares.values()]
            axes.barh(rows, values, 0.62, color=PALETTE[side])
            for row, value in enumerate(values):
                axes.text(value + longest * 0.02, row, f"{value:.0%}", ha=align, va="center", size=10)
            limits = (0, longest * 1.2) if side else (longest * 1.2, 0)
            axes.set(xlim=limits, ylim=(len(rows) - 0.5, -0.5))
            axes.set_axis_off()
            name = _cut(artists[side], 30)
            figure.text(
                0.64 if side else 0.36, top + 0.2 / height, name, color=PALETTE[side], size=13, ha=align
            )
        for row, name in enumerate(shares):
            middle = top - (row + 0.5) / len(shares) * (top - 0.2 / height)
            figure.text(0.5, middle, _cut(name, 28), ha="center", va="center", size=10.5)

    return chart(alt, paint, (8, height))


def topics_over_time(
    title: str,
    periods: Sequence[str],
    series: Mapping[str, Sequence[float]],
    others: Sequence[float],
    others_label: str,
    unit: str,
) -> Chart:
    def paint(figure: Figure) -> None:
        from matplotlib.ticker import MaxNLocator

        axes = figure.add_axes((0.08, 0.1, 0.63, 0.79))
        layers = [*zip(series, series.values(), PALETTE, strict=False), (others_label, others, FAINT)]
        # One stepped outline a topic draws far faster than a bar a period.
        edges = (np.arange(len(periods))[:, None] + [-0.38, 0.38]).ravel()
        below = np.zeros(len(edges) - 1)
        handles = {}
        for name, songs, colour in layers:
            if any(songs):
                above = below + np.column_stack([songs, np.zeros(len(songs))]).ravel()[:-1]
                handles[name] = axes.stairs(
                    above, edges, baseline=below, fill=True, color=colour, linewidth=0
                )
                below = above
        axes.set_xticks(range(len(periods)), periods, size=8.5)
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.set_ylabel(unit, color=MUTED)
        figure.text(0.08, 0.93, _cut(title, 70), size=13)
        names = [_cut(name, 24) for name in handles]
        figure.legend([*handles.values()][::-1], names[::-1], loc="center left", bbox_to_anchor=(0.71, 0.5))

    return chart(title, paint, (8.5, 4))


def graded_lyrics(title: str, lines: Sequence[Item], topic: int) -> Chart:
    """From 16 points in white to 36 points in the topic's colour, as in the paper."""
    return Chart(title, functools.partial(_set_lyrics, title, lines, PALETTE[topic % len(PALETTE)]))


def _set_lyrics(title: str, lines: Sequence[Item], colour: str) -> bytes:
    from PIL import Image, ImageColor, ImageDraw, ImageFont

    font = functools.cache(
        lambda size: ImageFont.truetype(font_path(), size, layout_engine=ImageFont.Layout.BASIC)
    )
    shade = np.array(ImageColor.getrgb(colour))
    bright = shade * 255 / shade.max()  # the palette is made for a white ground
    rows = [(_MARGIN, _cut(title, 80), 20, ImageColor.getrgb(FAINT))]
    top = _MARGIN + 56
    for line in lines:
        size = round(SMALLEST_TYPE + (LARGEST_TYPE - SMALLEST_TYPE) * line.emphasis)
        ink = tuple((255 + (bright - 255) * line.emphasis).astype(int).tolist())
        top += SMALLEST_TYPE * line.starts_stanza
        text = line.label[:1000]
        fitting = int(len(text) * (_WIDTH - 2 * _MARGIN) / max(1, font(size).getlength(text)))
        for part in textwrap.wrap(text, max(1, fitting)):
            rows.append((top, part, size, ink))
            top += round(size * _LEADING)
        if top > _TALLEST:
            rows.append((top, "…", SMALLEST_TYPE, ink))
            break
    picture = Image.new("RGB", (_WIDTH, top + _MARGIN), INK)
    draw = ImageDraw.Draw(picture)
    for y, text, size, ink in rows:
        draw.text((_MARGIN, y), text, ink, font(size))
    png = io.BytesIO()
    picture.save(png, "png", compress_level=1)
    return png.getvalue()


def perplexity_plot(title: str, topic_counts: Sequence[int], curves: Mapping[str, Sequence[float]]) -> Chart:
    def paint(figure: Figure) -> None:
        axes = figure.add_axes((0.12, 0.14, 0.84, 0.76))
        for name, perplexities in curves.items():
            axes.plot(topic_counts, perplexities, marker="o", label=name)
        axes.set(title=title, xlabel="Topics", ylabel="Perplexity (lower is better)", xticks=topic_counts)
        axes.legend()

    return chart(title, paint)
