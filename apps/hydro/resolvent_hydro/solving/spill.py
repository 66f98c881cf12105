"""Among equally good plans, one that spills least, late and evenly.

Spill costs nothing in Hydro-MILP, so a solver left alone invents floods.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

import resolvent as rv
from resolvent.arrays import Bools, Floats
from resolvent_hydro.case import Case
from resolvent_hydro.model.layout import Layout

_TOTAL_WEIGHT, _PEAK_WEIGHT = 1e3, 1e1
_GAP, _SECONDS = 1e-3, 10.0


def calm_spill(case: Case, problem: rv.Problem, layout: Layout, point: Floats) -> Floats:
    """Hold everything that earns money, and choose the rest again.

    First comes the least total spill. Then the lowest peaks, as far as they exceed the river's own
    highest flow. Then the latest, so that a lake fills before it overflows.
    """
    if not np.any(point[layout.spill] > problem.lower[layout.spill] + 1e-9):
        return point
    held = (problem.cost != 0) | problem.integer
    held[layout.switches[case.price == 0]] = False  # at no price, a turbine can take the water
    lower, upper = np.where(held, point, [problem.lower, problem.upper])
    steps, lakes = layout.spill.shape
    cost = np.zeros(len(point))
    cost[layout.spill] = _TOTAL_WEIGHT + np.arange(steps)[::-1, None] * _PEAK_WEIGHT / steps**2

    restated = replace(problem, cost=cost, offset=0.0, maximize=False, lower=lower, upper=upper)
    natural = _natural_peaks(case)
    highest = np.maximum(natural, problem.upper[layout.spill].max(axis=0))
    restated = restated.with_columns(np.full(lakes, _PEAK_WEIGHT), natural, highest, integer=False)
    rows, peaks = np.arange(steps * lakes), len(point) + np.tile(np.arange(lakes), steps)
    entries = (
        np.repeat([1.0, -1.0], len(rows)),
        (np.r_[rows, rows], np.r_[layout.spill.ravel(), peaks]),
    )
    below_peak = csr_array(entries, (len(rows), restated.shape[1]))
    restated = restated.with_rows(below_peak, np.full(len(rows), -np.inf), np.zeros(len(rows)))

    reduction = rv.reduce_problem(restated, restated.lower, restated.upper)
    if reduction is None:
        return point
    no_spill = _NoSpill(np.isin(reduction.columns, layout.volume))
    policy = replace(rv.as_policy("no-learning"), lp_start=no_spill)
    result = rv.solve(reduction.problem, "highs", policy, _GAP, _SECONDS)
    if not result.has_solution:
        return point
    return reduction.expand(np.fromiter(result.values.values(), float))[: len(point)]


@dataclass(frozen=True)
class _NoSpill:
    """The basis in which the lakes take all the water. The simplex method then adds the spill."""

    is_volume: Bools

    def predict(self, problem: rv.Problem) -> rv.WarmStart:
        return rv.WarmStart(
            np.r_[self.is_volume, problem.row_lower < problem.row_upper].astype(int)
        )


def _natural_peaks(case: Case) -> Floats:
    """The most that would pass each dam if there were no dams."""
    flow = dict(zip(case.valley.names, case.inflow.T, strict=True))
    for lake in case.valley.from_the_top():
        if below := lake.spill_route.to:
            flow[below] = flow[below] + flow[lake.name]
    return np.array([max(0.0, series.max()) for series in flow.values()])
