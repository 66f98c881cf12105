"""Why a case is infeasible: the limits that the nearest plan has to break."""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array, csr_array

import resolvent as rv
from resolvent.arrays import Floats, Ints
from resolvent_hydro.case import Case
from resolvent_hydro.case.ends import End
from resolvent_hydro.model.layout import Layout, compile_case
from resolvent_hydro.plan.dataset import plan_data
from resolvent_hydro.plan.replay.run import violations
from resolvent_hydro.plan.replay.violation import Violation
from resolvent_hydro.solving.budget import SolveBudget
from resolvent_hydro.solving.heads import Heads
from resolvent_hydro.solving.points import point_of
from resolvent_hydro.times import HM3

# The blame for one (m3/s) x h of water. What an operator can most easily change comes first.
_END, _FLOW, _VOLUME, _SPILLWAY, _POWER, _RAMP, _DRY = 1.0, 2.0, 3.0, 5.0, 10.0, 20.0, 1e3
_GAP, _SECONDS = 1e-3, 30.0


def find_conflicts(case: Case) -> tuple[Violation, ...]:
    """The hard limits that the nearest plan breaks."""
    elastic, layout = _nearest_problem(case)
    result = rv.solve(elastic, "highs", "no-learning", _GAP, _SECONDS)
    if result.stop_reason == rv.StopReason.INTERRUPTED:
        raise KeyboardInterrupt
    if not result.has_solution:
        return ()
    quantities = layout.read(case, point_of(result))
    return violations(case, plan_data(case, quantities), soft=False)


def feasible_at_other_heads(
    case: Case, problem: rv.Problem, layout: Layout, budget: SolveBudget
) -> Floats | None:
    """A point that is feasible at its own heads, where none is at those that the case guesses.

    Committed power can leave so little room that only the true heads will do.
    """
    elastic, own = _nearest_problem(case)
    seconds = budget.seconds_within(0.0, _SECONDS)
    result = budget.touch_up(elastic, "no-learning", _GAP, seconds, budget.is_halted)
    if budget.halt or not result.has_solution:
        return None
    nearest, point = point_of(result), np.zeros(problem.shape[1])
    for name in ("power", "pump_load", "spill", "volume", "turbined", "pumped"):
        point[layout.places(name)] = nearest[own.places(name)]
    return Heads(case, problem, layout).settle(point, budget, is_plan=False)


def _nearest_problem(case: Case) -> tuple[rv.Problem, Layout]:
    """Units keep their own rules. Every other limit may be broken, at a price in blame."""
    lakes, hours = case.valley.reservoirs, case.hours
    free = dict.fromkeys(case.valley.names, End())
    problem, layout = compile_case(replace(case, other_ends=free, volume_guess=case.guessed_volume))
    elastic = _Elastic(problem)
    for k, lake in enumerate(lakes):
        if lake.soft.target_eur_per_hm3 is None:
            end = case.ends[lake.name]
            elastic.ask(layout.stock[k : k + 1], end.least * HM3, end.most * HM3, _END)
        volume, spill, top = layout.volume[:, k], layout.spill[:, k], lake.max_volume_hm3 * HM3
        elastic.loosen(volume, -np.inf, top, _VOLUME)
        elastic.ask(volume, 0.0, np.inf, _DRY)
        elastic.ask(spill, problem.lower[spill], np.inf, _FLOW * hours)
        elastic.lower[spill] = 0.0
        elastic.loosen(spill, 0.0, np.inf, _SPILLWAY * hours)
    water = max(lake.flow_per_mw_m3s for lake in lakes) * hours
    elastic.loosen(layout.power, 0.0, np.array([lake.max_mw for lake in lakes]), _POWER * water)
    elastic.loosen(layout.places("pump_load"), 0.0, np.inf, _POWER * water)
    elastic.soften(layout.places("flow_floor"), _FLOW * hours)
    elastic.soften(layout.places("standstill_spill"), 0.0)
    elastic.soften(layout.places("spill_ramp"), _RAMP * hours)
    elastic.soften(np.r_[layout.places("ramp"), layout.places("jump_ramp")], _RAMP * water)
    return elastic.problem(), layout


class _Elastic:
    """A problem whose only aim is to break chosen rows and bounds as little as it can."""

    def __init__(self, problem: rv.Problem) -> None:
        self._problem = problem
        self.lower, self.upper = problem.lower.copy(), problem.upper.copy()
        self._rows: list[Ints] = []
        self._weights: list[Floats] = []

    def soften(self, rows: Ints, weight: float) -> None:
        """Among equals, a limit is broken as late as possible."""
        self._rows.append(rows)
        self._weights.append(weight * np.linspace(1.01, 1.0, len(rows)))

    def ask(self, columns: Ints, low: Floats | float, high: Floats | float, weight: float) -> None:
        """New rows, which these variables should keep to."""
        low, high = np.broadcast_to(low, columns.shape), np.broadcast_to(high, columns.shape)
        for sign, limit in ((1.0, low), (-1.0, high)):  # apart, since the two may cross
            is_set, (first, width) = np.isfinite(limit), self._problem.shape
            rows = np.arange(count := int(is_set.sum()))
            matrix = csr_array((np.full(count, sign), (rows, columns[is_set])), (count, width))
            floor, ceiling = sign * limit[is_set], np.full(count, np.inf)
            self._problem = self._problem.with_rows(matrix, floor, ceiling)
            self.soften(first + rows, weight)

    def loosen(self, columns: Ints, low: float, high: Floats | float, weight: float) -> None:
        """Bounds give way to `low` and `high`, and are only asked for."""
        floor = np.where(self.lower[columns] > low, self.lower[columns], -np.inf)
        ceiling = np.where(self.upper[columns] < high, self.upper[columns], np.inf)
        self.ask(columns, floor, ceiling, weight)
        self.lower[columns], self.upper[columns] = low, high

    def problem(self) -> rv.Problem:
        """With a slack variable for each finite side of each softened row."""
        base, rows = self._problem, np.concatenate(self._rows)
        sides, members = np.nonzero(np.isfinite([base.row_lower[rows], base.row_upper[rows]]))
        cost, count, width = np.hstack(self._weights)[members], len(members), base.shape[1]
        base = replace(base, cost=np.zeros(width), offset=0.0, maximize=False)
        base = replace(base, lower=self.lower, upper=self.upper)
        wide = base.with_columns(cost, np.zeros(count), np.full(count, np.inf), integer=False)
        slacks = coo_array((1.0 - 2 * sides, (rows[members], width + np.arange(count))), wide.shape)
        return replace(wide, matrix=csr_array(wide.matrix + slacks))
