"""How an LP method converges, from a cold start and from warm ones."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

from resolvent.comparison.report import Report
from resolvent.errors import InputError
from resolvent.plots.contenders import runs_on
from resolvent.plots.style import add_legend, new_figure, set_title

_MEASURES = {"primal": "Primal residual", "dual": "Dual residual", "gap": "Duality gap"}
_CLOCKS = {"iteration": "iteration", "seconds": "time (s)"}
_FLOOR = 1e-12


def residuals(report: Report, instance: str | None = None) -> Figure:
    """An LP method's residuals on one instance, by default the first: by iteration and by time.

    PDLP shows only its two ends, which a dotted line joins, and simplex only its last point.
    """
    if report.lp_method is None:
        raise InputError("the report holds no residuals; compare with an lp_method")
    own = runs_on(report, instance)
    figure, panels = new_figure(12.2, 5.6, len(_CLOCKS), len(_MEASURES), sharey=True, sharex="row")
    cells = [(clock, measure) for clock in _CLOCKS for measure in _MEASURES]
    for axes, (clock, measure) in zip(panels, cells, strict=True):
        for one, run in own:
            xs = [getattr(point, clock) for point in run.residuals]
            ys = np.maximum([getattr(point, measure) for point in run.residuals], _FLOOR)
            line, marked = (":", None) if len(xs) <= 2 else (one.line, [0, -1])
            axes.plot(xs, ys, line, color=one.colour, marker=one.marker, markevery=marked, lw=2)
        axes.set(xlabel=_CLOCKS[clock], yscale="log")
        axes.yaxis.set(major_locator=LogLocator(numticks=6), minor_locator=NullLocator())
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:.0e}"))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=clock == "iteration"))
        if clock == "iteration":
            set_title(axes, _MEASURES[measure])
    for axes in panels[:: len(_MEASURES)]:
        axes.set_ylabel(f"relative (0 is drawn at {_FLOOR:.0e})")
        axes.set_xlim(left=-0.03 * axes.get_xlim()[1])
    add_legend(figure, panels[0].lines, [one.label for one, _ in own])
    return figure
