"""A report over all its instances."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import StrMethodFormatter

from resolvent.comparison.report import Report
from resolvent.comparison.statistics import DEFAULT, Run
from resolvent.errors import InputError
from resolvent.plots.contenders import contenders, is_proven
from resolvent.plots.style import (
    GAIN,
    INK,
    LOSS,
    Look,
    add_legend,
    new_figure,
    plain_log_ticks,
    set_title,
    shortened,
)

# What is measured, its unit, the least that a logarithmic axis shows, and words for more and less.
_MEASURES = {
    "seconds": ("time", " (s)", 0, "slower", "faster"),
    "iterations": ("iterations", "", 1, "more iterations", "fewer"),
}


def scatter(report: Report, measure: str = "seconds") -> Figure:
    """Each run's seconds or iterations, against its solver's default on the same instance."""
    if measure not in _MEASURES:
        raise InputError(f"unknown measure {measure!r}; choose from {', '.join(_MEASURES)}")
    everyone = contenders(report)
    name, unit, least, worse, better = _MEASURES[measure]
    baseline = "the cold start" if report.lp_method else "the default solver"

    def value(run: Run) -> float:
        return max(getattr(run, measure), least)

    figure, [axes] = new_figure()
    default = {(run.solver, run.instance): run for run in report.runs if run.policy == DEFAULT}
    low = min(map(value, report.runs)) / 1.5
    high = max(map(value, report.runs)) * 1.5
    ends = low, high
    axes.fill_between(ends, ends, high, color=LOSS, alpha=0.06, linewidth=0)
    axes.plot(ends, ends, color=INK, linewidth=0.8)
    corner: Look = {"transform": axes.transAxes, "size": 9}
    axes.text(0.02, 0.97, f"{worse} than {baseline}", color=LOSS, va="top", **corner)
    axes.text(0.98, 0.03, better, color=GAIN, ha="right", **corner)

    handles: list[Artist] = []
    labels = []
    size = 6 if len(report.runs) < 200 else 3.5
    for one in (one for one in everyone if one.policy != DEFAULT):
        pairs = [(default[run.solver, run.instance], run) for run in one.runs]
        points = np.array([(value(base), value(run)) for base, run in pairs])
        proven = np.array([is_proven(base) and is_proven(run) for base, run in pairs])
        look: Look = {"color": one.colour, "markersize": size, "alpha": 0.8}
        handles += axes.plot(*points[proven].T, one.marker, **look)
        axes.plot(*points[~proven].T, one.marker, fillstyle="none", **look)
        labels.append(one.label)
    if not all(map(is_proven, report.runs)):
        handles.append(Line2D([], [], color=INK, marker="o", fillstyle="none", linestyle=""))
        labels.append("either not proven")

    axes.set(xscale="log", yscale="log", xlim=ends, ylim=ends)
    axes.set(xlabel=f"{name} of {baseline}{unit}", ylabel=f"{name} with the policy{unit}")
    for axis in (axes.xaxis, axes.yaxis):
        plain_log_ticks(axis, low, high)
    set_title(axes, f"{name.capitalize()} on each instance")
    add_legend(figure, handles, labels)
    return figure


def profile(report: Report) -> Figure:
    """Dolan and Moré's performance profile. A run without a proof never counts."""
    everyone = contenders(report)
    figure, [axes] = new_figure()
    fastest: dict[str, float] = {}
    for run in filter(is_proven, report.runs):
        fastest[run.instance] = min(run.seconds, fastest.get(run.instance, np.inf))
    ratios = [
        sorted(run.seconds / fastest[run.instance] for run in one.runs if is_proven(run))
        for one in everyone
    ]
    widest = 1.3 * max([1.5, *(own[-1] for own in ratios if own)])
    count = len({run.instance for run in report.runs})
    for one, own in zip(everyone, ratios, strict=True):
        shares = 100 * np.r_[0 : len(own) + 1, len(own)] / count
        axes.step([1, *own, widest], shares, one.line, where="post", color=one.colour, linewidth=2)
    axes.set(xscale="log", xlim=(0.97, widest), ylim=(-2, 103))
    axes.set(xlabel="time, as a multiple of the fastest run", ylabel="instances proven (%)")
    plain_log_ticks(axes.xaxis, 1, widest, "{x:g}x")
    set_title(axes, "Performance profile")
    add_legend(figure, axes.lines, [one.label for one in everyone])
    return figure


def stages(report: Report) -> Figure:
    """The mean time that each contender spends in each stage."""
    everyone = contenders(report)
    means = [summary.stages for summary in report.summaries]
    by_length = sorted(means, key=len, reverse=True)  # the longest has them in order
    names = list(dict.fromkeys(name for own in by_length for name in own))
    figure, [axes] = new_figure(height=max(3.9, 1.2 + 0.125 * len(names) * len(everyone)))
    thickness = 0.86 / len(everyone)
    for k, (one, own) in enumerate(zip(everyone, means, strict=True)):
        sharing = {name: [j for j, other in enumerate(means) if name in other] for name in own}
        rows = [
            names.index(name) + (those.index(k) - (len(those) - 1) / 2) * thickness
            for name, those in sharing.items()
        ]
        hatch = "////" if one.line != "-" else None
        look: Look = {"color": one.colour, "edgecolor": "white", "linewidth": 0, "hatch": hatch}
        bars = axes.barh(rows, list(own.values()), thickness, **look)
        axes.bar_label(bars, fmt="{:.3f}", padding=3, size=7.5, color=INK, in_layout=False)
    axes.set_yticks(range(len(names)), map(shortened, names), parse_math=False)
    axes.set_ylim(max(1, len(names)) - 0.5, -0.5)
    axes.margins(x=0.12)
    axes.grid(False, axis="y")
    axes.set(xlabel="mean time (s)")
    set_title(axes, "Time by stage")
    handles = [bars[0] if bars else Line2D([], []) for bars in axes.containers]
    add_legend(figure, handles, [one.label for one in everyone])
    return figure


def nodes(report: Report) -> Figure:
    """The size of each search tree, with each contender's median."""
    everyone = contenders(report)
    figure, [axes] = new_figure()
    for row, one in enumerate(everyone):
        counts = [run.nodes for run in one.runs]
        spread = row + np.linspace(-0.25, 0.25, len(counts) + 2)[1:-1]
        axes.plot(counts, spread, one.marker, color=one.colour, markersize=5, alpha=0.6)
        median = axes.vlines(np.median(counts), row - 0.35, row + 0.35, color=INK, zorder=3)
    axes.set_xscale("symlog", linthresh=1, linscale=0.5)
    axes.set(xlabel="branch-and-bound nodes (0: closed before any search)")
    axes.set_xlim(-0.3, 2 * max(5, *(run.nodes for run in report.runs)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    labels = [shortened(one.label) for one in everyone]
    axes.set_yticks(range(len(everyone)), labels, parse_math=False)
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    set_title(axes, "Nodes on each instance")
    add_legend(figure, [median], ["median"])
    return figure
