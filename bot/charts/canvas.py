"""What every chart shares: the font, the colours, and the way to a PNG."""

from __future__ import annotations

import functools
import importlib.util
import io
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from bot.core.reply import Chart

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INK = "#22272e"
MUTED = "#6b7480"
FAINT = "#d9dee4"
PALETTE = (
    *("#3b6fb6", "#e07b39", "#3f9b6d", "#c8475b", "#8a63b8"),
    *("#2a9db0", "#b8892b", "#d06fa8", "#6f8a34", "#7a6a5d"),
)
DPI = 110

# matplotlib's font and layout caches are not safe to share between threads.
_drawing = threading.Lock()


def font_path() -> Path:
    """IPAex Gothic, found without importing its package, which would import pyplot."""
    package = importlib.util.find_spec("matplotlib_fontja")
    assert package is not None and package.origin is not None
    return Path(package.origin).parent / "fonts" / "ipaexg.ttf"


@functools.cache
def _set_style() -> None:
    import matplotlib
    from matplotlib.font_manager import fontManager
    from matplotlib.rcsetup import cycler

    fontManager.addfont(font_path())
    # The warning quotes the character, which may be a member's.
    warnings.filterwarnings("ignore", "Glyph .* missing from font")
    matplotlib.rcParams.update(
        {
            "font.family": ["IPAexGothic", "DejaVu Sans"],
            "font.size": 11,
            "text.parse_math": False,  # a $ in a title stays a $
            "text.color": INK,
            "axes.edgecolor": FAINT,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.prop_cycle": cycler(color=PALETTE),
            "legend.frameon": False,
            "xtick.color": MUTED,
            "ytick.color": MUTED,
        }
    )


def png(paint: Callable[[Figure], object], size: tuple[float, float]) -> bytes:
    """`size` is in inches. Place axes by hand in chat charts: a layout engine doubles the time."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    with _drawing:
        _set_style()
        figure = Figure(figsize=size, dpi=DPI, facecolor="white")
        paint(figure)
        picture = io.BytesIO()
        FigureCanvasAgg(figure).print_png(picture, pil_kwargs={"compress_level": 2})  # type: ignore[no-untyped-call]
    return picture.getvalue()


def warm() -> None:
    """Imports matplotlib and loads the font, which the first chart would wait for."""
    png(lambda figure: figure.text(0, 0, "図"), (1, 1))


def chart(alt: str, paint: Callable[[Figure], object], size: tuple[float, float] = (7, 4)) -> Chart:
    return Chart(alt, functools.partial(png, paint, size))
