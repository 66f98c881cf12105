import io

import numpy as np
import pytest
from matplotlib import dates
from matplotlib.patches import FancyArrowPatch, Rectangle

import resolvent as rv
import resolvent_hydro as hydro
from resolvent_hydro.plots import PANELS, plot_valley
from valleys import HOUR_OF_FLOW, lake, plan_for, series, valley


def hours(days, plan):
    """Matplotlib's dates, as hours into the plan."""
    return ((np.asarray(days) - dates.date2num(plan.case.times[0])) * 24).round(6).tolist()


def spells(bars, plan):
    return [hours(path.get_extents().intervalx, plan) for path in bars.get_paths()]


def drawn(figure):
    figure.savefig(io.BytesIO(), format="svg")
    return figure


def test_the_panels_show_the_plan():
    river = valley(lake(target_volume_hm3=20 * HOUR_OF_FLOW))
    plan = plan_for(river, [50, -1, 60, 70, -1])
    power, units, volumes, price = hydro.plot_plan(plan, ["power", "units", "volumes"]).axes

    assert power.collections[0].get_paths()[0].get_extents().y1 == pytest.approx(10)
    assert list(price.lines[0].get_ydata()) == [50, -1, 60, 70, -1, -1]
    assert spells(units.collections[0], plan) == [[0, 1], [2, 4]]
    level, *marks = (np.asarray(line.get_ydata()) / HOUR_OF_FLOW for line in volumes.lines)
    assert level == pytest.approx([50, 40, 40, 30, 20, 20])
    assert [mark[0] for mark in marks] == pytest.approx([0, 100, 20])  # limits and target
    labels = [axes.get_ylabel() for axes in (power, price, volumes)]
    assert labels == ["power (MW)", "price (EUR/MWh)", "lake\n(hm³)"]


def test_a_long_plan_shows_daily_means():
    river = valley(lake(units=[]))
    plan = hydro.schedule(river, *series(river, np.arange(24 * 50)), days=50)
    price = hydro.plot_plan(plan, ["power"]).axes[1].lines[0]
    assert list(price.get_ydata()[:2]) == [11.5, 35.5]
    assert hours(price.get_xdata()[:2], plan) == [0, 24]


def test_days_begin_at_local_midnight_across_a_clock_change():
    river = valley()
    plan = hydro.schedule(river, *series(river, [1] * 169, start="2025-10-23"))
    axes = drawn(hydro.plot_plan(plan, ["spill"])).axes[0]
    labels = [label.get_text() for label in axes.get_xticklabels()]
    ticks = dict(zip(labels, hours(axes.get_xticks(), plan), strict=True))
    assert (ticks["Sun 26 Oct"], ticks["Mon 27 Oct"]) == (72, 97)


@pytest.mark.filterwarnings("error")
@pytest.mark.slow
def test_odd_names_and_a_lake_without_volume_or_units_draw():
    name = r"_$\broken{$"
    pool = lake("pool", max_volume_hm3=0, initial_volume_hm3=0, units=[])
    plan = plan_for(valley(lake(name, downstream="pool"), pool), [5, 6], inflow=1)
    legend = drawn(hydro.plot_plan(plan, PANELS)).legends[0]
    assert [text.get_text() for text in legend.get_texts()] == [name, "pool", "price"]
    assert name in [text.get_text() for text in drawn(plot_valley(plan)).axes[0].texts]
    with pytest.raises(rv.InputError, match="panels must be"):
        hydro.plot_plan(plan, ["revenue"])


@pytest.mark.slow
def test_pumps_routes_and_varying_limits_are_drawn():
    pump = {"min_mw": 4, "max_mw": 8, "flow_per_mw_m3s": 1}
    limit = {"start": "2025-01-06T01:00", "end": "2025-01-06T02:00", "min_volume_hm3": 0.1}
    units = [{"min_mw": 4, "max_mw": 10, "pump": pump}]
    upper = lake("upper", downstream="lower", spill_to="sea", units=units, limits=[limit])
    lower = lake("lower", downstream="sea", delay_h=2, units=[])
    plan = plan_for(valley(upper, lower, lake("sea", units=[])), [1, 100])

    power, units, volumes, *_ = hydro.plot_plan(plan, ["power", "units", "volumes"]).axes
    assert min(area.get_paths()[0].get_extents().y0 for area in power.collections) == -8
    bars = {bars.get_hatch(): spells(bars, plan) for bars in units.collections}
    assert bars == {"//////": [[0, 1]], None: [[1, 2]]}
    assert list(volumes.lines[1].get_ydata()) == [0, 0.1, 0.1]
    diagram = drawn(plot_valley(plan))
    kinds = [text.get_text() for text in diagram.legends[0].get_texts()]
    assert kinds == ["river", "spillway", "pump"]
    assert "2 h" in [text.get_text() for text in diagram.axes[0].texts]


@pytest.mark.parametrize("size", [1, 5, 30])
def test_the_diagram_has_a_box_for_each_lake_and_an_arrow_for_each_river(size):
    rng = np.random.default_rng(size)
    below = [None, *(str(rng.integers(max(0, k - 3), k)) for k in range(1, size))]
    lakes = [lake(str(k), downstream=name) for k, name in enumerate(below)]
    patches = plot_valley(valley(*lakes, lake("apart"))).axes[0].patches
    corners = {p.get_xy() for p in patches if isinstance(p, Rectangle) and not p.get_fill()}
    assert len(corners) == size + 1
    assert sum(isinstance(patch, FancyArrowPatch) for patch in patches) == size - 1
