"""The look that all figures share."""

import math
import textwrap
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

Look = dict[str, Any]  # Matplotlib's keyword arguments

INK = "#31333f"
FAINT = "#e6e8ec"
GAIN = "#1a7f4b"
LOSS = "#c62828"

# No method is red or green, which mean a loss and a gain.
_FIXED = {
    "default": "#7b818c",
    "no-learning": "#2a7ab9",
    "random": "#b9a58c",
    "pseudocost": "#86bde0",
    "strong": "#24364f",
    "gmi-strong": "#8a8a2a",
}
_OTHERS = ("#8e5bbf", "#d6569b", "#12a5b0", "#8c5a3c", "#ee8418", "#c9a400", "#5b55d6")


def colours(policies: Iterable[str]) -> dict[str, str]:
    """A colour for each policy. It follows from the name, unless two would then be the same."""
    chosen: dict[str, str] = {}
    for name in sorted(set(policies)):
        first = zlib.crc32(name.encode(errors="replace")) % len(_OTHERS)
        order = _OTHERS[first:] + _OTHERS[:first]
        free = (colour for colour in order if colour not in chosen.values())
        chosen[name] = _FIXED.get(name) or next(free, order[0])
    return chosen


def new_figure(
    width: float = 6.0, height: float = 3.9, rows: int = 1, columns: int = 1, **grid: Any
) -> tuple[Figure, list[Axes]]:
    """A figure in inches, apart from pyplot. `grid` goes to `Figure.subplots`."""
    figure = Figure(figsize=(width, height), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False, **grid).flat)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["bottom", "left"]].set_color("#b8bcc4")
        axes.tick_params(length=0, labelsize=9, labelcolor=INK)
        axes.grid(color=FAINT)
        axes.set_axisbelow(True)
    return figure, panels


def set_title(axes: Axes, title: str) -> None:
    """Title the panel in plain text, so that a name may hold dollar signs."""
    axes.set_title(title, loc="left", y=1.0, size=11, weight="bold", color=INK, parse_math=False)


def add_legend(
    figure: Figure, handles: Sequence[Artist], labels: Sequence[str], side: str = "lower"
) -> None:
    """Put a legend outside the panels, in as many columns as fit."""
    if not handles:
        return
    labels = [shortened(label) for label in labels]
    column_inches = 0.55 + 0.075 * max(map(len, labels))
    most_columns = max(1, int(figure.get_figwidth() / column_inches))
    rows = math.ceil(len(labels) / most_columns)
    columns = math.ceil(len(labels) / rows)
    place: Look = {"loc": f"outside {side} center", "ncols": columns}
    legend = figure.legend(handles, labels, frameon=False, fontsize=9, **place)
    for text in legend.get_texts():
        text.set_parse_math(False)


def shortened(name: str, longest: int = 40) -> str:
    """The name cut to `longest` characters. Its middle goes, since names differ at their end."""
    half = longest // 2
    return name if len(name) <= longest else f"{name[: half - 1]}…{name[-half:]}"


def plain_log_ticks(axis: Axis, low: float, high: float, form: str = "{x:g}") -> None:
    """Label a logarithmic axis 0.1, 0.2, 0.5 and so on.

    These read more easily than powers, and are much quicker to draw.
    """
    decades = math.log10(high / low)
    steps = (1, 1.5, 2, 3, 5, 7) if decades < 1 else (1, 2, 5) if decades < 3 else (1,)
    axis.set_major_locator(LogLocator(subs=steps, numticks=12))
    axis.set_major_formatter(StrMethodFormatter(form))
    axis.set_minor_locator(NullLocator())


def say_empty(axes: Axes, reason: str) -> None:
    """Replace the panel with the reason why there is nothing to draw."""
    axes.set_axis_off()
    lines = textwrap.fill(reason, 50)
    axes.text(0.5, 0.5, lines, ha="center", va="center", color=INK, transform=axes.transAxes)
