"""Among equally good plans, one that spills least, late and evenly.

Spill costs nothing in Hydro-MILP, so a solver left alone invents floods.
"""

import time
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

import resolvent as rv
from resolvent.arrays import Floats, Ints
from resolvent_hydro.case import Case
from resolvent_hydro.model.layout import Layout
from resolvent_hydro.solving.budget import SolveBudget
from resolvent_hydro.solving.points import point_of

_TOTAL_WEIGHT = 1e3
_PEAK_WEIGHT = 1e1
_GAP = 1e-3
_NOISE_M3S = 1e-6
_LEAST_SECONDS = 2.0
_MOST_SECONDS = 10.0
_AT_LOWER, _BASIC, _AT_UPPER = range(3)


def calm_spill(
    case: Case,
    problem: rv.Problem,
    layout: Layout,
    point: Floats,
    budget: SolveBudget,
    kept: Ints | None = None,
) -> Floats:
    """Hold everything that earns money, and the columns in `kept`, and choose the rest again.

    First comes the least total spill. Then the lowest peaks, as far as they exceed the river's own
    highest flow. Then the latest, so that a lake fills before it overflows.
    """
    if not np.any(point[layout.spill] > problem.lower[layout.spill] + 1e-9):
        return point
    held = (problem.cost != 0) | problem.integer
    switches = np.hstack([layout.by_step("on"), layout.by_step("level")])
    held[switches[case.price == 0]] = False  # at no price, a turbine can take the water
    if kept is not None:
        held[kept] = True
    lower, upper = np.where(held, point, [problem.lower, problem.upper])
    steps = len(case.times)
    cost = np.zeros(len(point))
    cost[layout.spill] = _TOTAL_WEIGHT + np.arange(steps)[::-1, None] * _PEAK_WEIGHT / steps**2
    restated = replace(problem, cost=cost, offset=0.0, maximize=False, lower=lower, upper=upper)

    overflow = _overflow(case, problem, layout, point)
    status = np.full(len(point) + len(case.valley.reservoirs), _AT_LOWER)
    status[layout.volume] = np.where(overflow > _NOISE_M3S, _AT_UPPER, _BASIC)
    status[layout.spill[overflow > _NOISE_M3S]] = _BASIC

    # Most lakes stay below their river's highest flow, so a lake gets its peak's rows lazily.
    natural = case.natural_flow.max(axis=0).clip(0.0)
    has_peak = overflow.max(axis=0) > natural
    deadline = time.perf_counter() + budget.seconds_within(_LEAST_SECONDS, _MOST_SECONDS)
    while True:
        charged = _with_peaks(restated, layout.spill[:, has_peak], natural[has_peak])
        if (reduction := rv.reduce_problem(charged, charged.lower, charged.upper)) is None:
            return point
        policy = replace(rv.as_policy("no-learning"), lp_start=_Basis(status[reduction.columns]))
        seconds = max(deadline - time.perf_counter(), _LEAST_SECONDS)
        result = budget.touch_up(reduction.problem, policy, _GAP, seconds)
        if not result.has_solution:
            return point
        point = reduction.expand(point_of(result))[: len(point)]
        is_higher = ~has_peak & (point[layout.spill].max(axis=0) > natural + _NOISE_M3S)
        if not is_higher.any() or result.stop_reason != rv.StopReason.PROVEN:
            return point
        has_peak |= is_higher


def _with_peaks(problem: rv.Problem, spill: Ints, natural: Floats) -> rv.Problem:
    """With a charge on the highest of each lake's `spill` columns, as far as above `natural`."""
    steps, lakes = spill.shape
    if not lakes:
        return problem
    peaks = problem.shape[1] + np.tile(np.arange(lakes), steps)
    highest = np.maximum(natural, problem.upper[spill].max(axis=0))
    problem = problem.with_columns(np.full(lakes, _PEAK_WEIGHT), natural, highest, integer=False)
    rows = np.arange(spill.size)
    entries = np.repeat([1.0, -1.0], len(rows)), (np.r_[rows, rows], np.r_[spill.ravel(), peaks])
    below_peak = csr_array(entries, (len(rows), problem.shape[1]))
    return problem.with_rows(below_peak, np.full(len(rows), -np.inf), np.zeros(len(rows)))


def _overflow(case: Case, problem: rv.Problem, layout: Layout, point: Floats) -> Floats:
    """(time, reservoir): the m3/s that would run over, if no lake spilled before it was full.

    It only guesses the basis and the peaks, so travel times are left out.
    """
    places = {name: k for k, name in enumerate(case.valley.names)}
    spilled = point[layout.spill].cumsum(axis=0) * case.hours
    excess = point[layout.volume] + spilled - problem.upper[layout.volume]
    overflow = np.zeros_like(spilled)
    for lake in case.valley.from_the_top():
        k = places[lake.name]
        overflow[:, k] = np.maximum.accumulate(np.maximum(excess[:, k], 0.0))
        if below := lake.spill_route.to:
            excess[:, places[below]] += overflow[:, k] - spilled[:, k]
    return np.diff(overflow, axis=0, prepend=0.0) / case.hours


@dataclass(frozen=True)
class _Basis:
    """A starting basis, of these columns and the slack of each inequality."""

    status: Ints  # by column

    def predict(self, problem: rv.Problem) -> rv.WarmStart:
        """The statuses of the columns, and then of the rows."""
        return rv.WarmStart(np.r_[self.status, problem.row_lower < problem.row_upper])
