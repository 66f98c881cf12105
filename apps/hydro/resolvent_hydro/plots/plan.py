"""A plan as panels over one axis of local time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

import resolvent as rv
from resolvent.arrays import Floats
from resolvent.plots import INK, add_legend, new_figure, set_title, shortened
from resolvent_hydro.plots.colours import lake_colours
from resolvent_hydro.plots.source import PlanLike

PANELS = ("power", "units", "fullness", "volumes", "spill")
_MOST_DAYS_IN_STEPS = 45
_MOST_VECTOR_STEPS = 1500  # beyond it, an SVG or a PDF holds its areas as pixels


def plot_plan(plan: PlanLike, panels: Sequence[str] = ("power", "fullness", "spill")) -> Figure:
    """These of `PANELS`, from the top down, in the valley's local time."""
    if not panels or not set(panels) <= set(PANELS):
        raise rv.InputError(f"panels must be a list out of {', '.join(PANELS)}, not {panels!r}")
    valley = plan.case.valley
    painter = _Painter(plan)
    inches = {
        "power": [2.8],
        "units": [0.3 + 0.17 * plan.data.sizes["unit"]],
        "fullness": [1.9],
        "volumes": [0.75] * len(valley.names),
        "spill": [1.2],
    }
    heights = [height for panel in panels for height in inches[panel]]
    height = sum(heights) + 0.55 * len(panels) + 0.6
    figure, rows = new_figure(12.2, height, len(heights), height_ratios=heights)
    for axes in rows:
        locator = dates.AutoDateLocator(tz=valley.timezone)  # type: ignore[no-untyped-call]
        labels = dates.ConciseDateFormatter(locator, valley.timezone, show_offset=False)  # type: ignore[no-untyped-call]
        labels.formats[2] = labels.zero_formats[2] = labels.zero_formats[3] = "%a %d %b"
        axes.xaxis.set(major_locator=locator, major_formatter=labels)
        axes.set_xlim(painter.edges[0], painter.edges[-1])
    free = iter(rows)
    for panel in panels:
        getattr(painter, panel)(*(next(free) for _ in inches[panel]))
    rows[-1].set_xlabel(f"time ({valley.timezone})")
    for axes in figure.axes:
        for artist in (*axes.patches, *axes.collections):
            artist.set(in_layout=False, rasterized=len(painter.edges) > _MOST_VECTOR_STEPS)

    handles = [Patch(color=colour) for colour in painter.colours.values()]
    price = [Line2D([], [], color=INK)] if "power" in panels else []
    add_legend(figure, [*handles, *price], valley.names + ["price"] * len(price), "upper")
    return figure


class _Painter:
    """One method for each panel."""

    def __init__(self, plan: PlanLike) -> None:
        self.plan = plan
        self.case = plan.case
        self.data = plan.data
        self.lakes = plan.case.valley.reservoirs
        self.colours = lake_colours(plan.case.valley)
        instants = self.case.times.append(self.case.times[-1:] + self.case.step)
        self.edges = dates.date2num(instants.tz_convert(None).to_numpy())  # type: ignore[no-untyped-call]

    def power(self, axes: Axes) -> None:
        """Generation stacks upward, and pumping downward. A long plan shows daily means."""
        is_long = self.edges[-1] - self.edges[0] > _MOST_DAYS_IN_STEPS
        periods = self.case.times.date if is_long else np.arange(len(self.case.times))
        _, firsts, counts = np.unique(periods, return_index=True, return_counts=True)
        edges = np.r_[self.edges[firsts], self.edges[-1]]

        def means(values: Floats) -> Floats:
            """With time last, and the last value held until the end."""
            own = np.add.reduceat(values, firsts).T / counts
            return np.concatenate([own, own[..., -1:]], axis=-1)

        colours = list(self.colours.values())
        for by_plant in (self.plan.plant_power, -self.plan.plant_pump_power):
            if by_plant.any():
                axes.stackplot(edges, means(by_plant), colors=colours, step="post", linewidth=0)
        price = axes.twinx()
        price.step(edges, means(self.case.price), where="post", color=INK, linewidth=1.1)
        price.set_frame_on(False)
        price.tick_params(length=0, labelsize=9)
        price.set_ylabel("price (EUR/MWh)")
        axes.set_ylabel("power (MW)")
        earned = f"EUR {self.plan.revenue:,.0f} ({self.plan.result.status})"
        what = "Power and price" + (", as daily means" if is_long else "")
        set_title(axes, f"{what}. {shortened(self.case.valley.name)}: {earned}")

    def units(self, axes: Axes) -> None:
        """A bar while a unit runs, hatched while it pumps."""
        on = self.data["on"].values != 0
        pumping = self.data["pumping"].values != 0 if "pumping" in self.data else np.zeros_like(on)
        for row, plant in enumerate(self.data["plant"].values):
            for steps, hatch in ((on[:, row], None), (pumping[:, row], "//////")):
                switches = self.edges[np.flatnonzero(np.diff(np.r_[0, steps, 0]))]
                spells = list(zip(switches[::2], switches[1::2] - switches[::2], strict=True))
                look: dict[str, Any] = {
                    "color": self.colours[plant],
                    "hatch": hatch,
                    "hatchcolor": "white",
                }
                if spells:
                    axes.broken_barh(spells, (row - 0.38, 0.76), linewidth=0, **look)
        names = [shortened(name, 24) for name in self.data["unit"].values]
        axes.set_yticks(range(len(names)), names, parse_math=False, size=8)
        axes.set_ylim(max(1, len(names)) - 0.4, -0.6)
        axes.grid(False, axis="y")
        set_title(axes, "Units that run" + (" (hatched: pumping)" if pumping.any() else ""))

    def fullness(self, axes: Axes) -> None:
        """Draw each lake's volume as a share of its capacity."""
        for k, lake in enumerate(self.lakes):
            shares = 100 * self._levels(k) / (lake.max_volume_hm3 or 1.0)
            axes.plot(self.edges, shares, color=self.colours[lake.name])
        axes.set(ylabel="volume (% of maximum)", ylim=(-3, 103))
        set_title(axes, "Volumes")

    def volumes(self, *rows: Axes) -> None:
        """Each reservoir in hm3, between its limits."""
        for k, (lake, axes) in enumerate(zip(self.lakes, rows, strict=True)):
            colour = self.colours[lake.name]
            most = lake.max_volume_hm3
            axes.fill_between(self.edges, self._levels(k), color=colour, alpha=0.2, linewidth=0)
            axes.plot(self.edges, self._levels(k), color=colour)
            for key in ("min_volume_hm3", "max_volume_hm3"):
                constant = np.full(len(self.case.times), getattr(lake, key))
                self._steps(axes, self.case.limits[lake.name].get(key, constant), INK, "--", 0.8)
            if (end := self.case.ends[lake.name]).least == end.most:
                axes.plot(self.edges[-1], end.least, "D", color=INK, markersize=5, clip_on=False)
            axes.set_ylim(-0.06 * (most or 1), 1.06 * (most or 1))
            axes.set_yticks([0, most], ["0", f"{most:g}"])
            upright: dict[str, Any] = {"rotation": 0, "ha": "right", "va": "center", "size": 9}
            axes.set_ylabel(f"{shortened(lake.name, 20)}\n(hm³)", parse_math=False, **upright)
            axes.tick_params(labelbottom=axes is rows[-1])
        set_title(rows[0], "Volumes (dashed: limits; diamond: target)")

    def spill(self, axes: Axes) -> None:
        """Draw each lake's spill."""
        spill = self.data["spill"].values
        for flow, colour in zip(spill.T, self.colours.values(), strict=True):
            self._steps(axes, np.where(flow.max() > 1e-6, flow, np.nan), colour)
        top = max(1.0, spill.max())
        axes.set(ylabel="spill (m³/s)", ylim=(-0.04 * top, 1.06 * top))
        set_title(axes, "Spill" if spill.max() > 1e-6 else "Spill: none")

    def _levels(self, k: int) -> Floats:
        first = self.case.state.volume_hm3[self.lakes[k].name]
        return np.r_[first, self.data["volume"].values[:, k]]

    def _steps(
        self, axes: Axes, values: Floats, colour: str, line: str = "-", width: float = 1.1
    ) -> None:
        held = np.r_[values, values[-1]]
        axes.step(self.edges, held, line, where="post", color=colour, linewidth=width)
