"""How each run closed in on one instance's optimum."""

import math

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator, StrMethodFormatter

from resolvent.comparison.report import Report
from resolvent.plots.contenders import runs_on
from resolvent.plots.style import (
    INK,
    Look,
    add_legend,
    new_figure,
    plain_log_ticks,
    say_empty,
    set_title,
    shortened,
)


def bounds(report: Report, instance: str | None = None) -> Figure:
    """Primal and dual bounds over time on one instance, by default the first.

    They are drawn as distances from the best objective, on a scale that is logarithmic outside the
    gap: the first points are often thousands of gaps away, and would hide the end.
    """
    own = runs_on(report, instance)
    figure, [axes] = new_figure(width=12.2, height=4.0)
    title = f"Bounds over time on {shortened(own[0][1].instance)}"
    found = [run.objective for _, run in own if run.objective is not None]
    if not found or not any(run.trace for _, run in own):
        set_title(axes, title)
        statuses = ", ".join(dict.fromkeys(run.status for _, run in own))
        say_empty(axes, f"There is no objective to draw ({statuses}).")
        return figure

    best = max(found) if own[0][1].maximize else min(found)
    scale, unit = (100 / abs(best), "%") if best else (1.0, "objective units")
    handles = []
    for one, run in own:
        seconds, primal, dual = np.array(run.trace, float).reshape(-1, 3).T
        look: Look = {"where": "post", "color": one.colour, "marker": one.marker, "markevery": [-1]}
        handles += axes.step(seconds, (primal - best) * scale, linewidth=2, **look)
        axes.step(seconds, (dual - best) * scale, ":", linewidth=2, **look)
    band = max(report.gap * abs(best), 1e-6) * scale
    handles += [Line2D([], [], color=INK, lw=2), Line2D([], [], color=INK, lw=2, ls=":")]
    shaded = axes.axhspan(-band, band, color=INK, alpha=0.08, linewidth=0)

    axes.set_xscale("log")
    power_above_band = 10.0 ** math.ceil(math.log10(band) - 1e-9)
    axes.set_yscale("symlog", linthresh=power_above_band)
    axes.autoscale_view()
    axes.set(xlabel="time (s)", ylabel=f"distance from the best objective ({unit})")
    plain_log_ticks(axes.xaxis, *axes.get_xlim())
    axes.yaxis.set(major_formatter=StrMethodFormatter("{x:g}"), minor_locator=NullLocator())
    set_title(axes, f"{title} (best objective {best:,.8g})")
    labels = [*(one.label for one, _ in own), "primal bound", "dual bound", "within the gap"]
    add_legend(figure, [*handles, shaded], labels)
    return figure
