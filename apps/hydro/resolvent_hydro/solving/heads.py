"""Moving a plan to the heads of its own volumes, by successive LPs with the same units running.

A MILP takes the heads as given, in rows `head x flow = flow at the rated head`. The first steps
solve it again at the last plan's heads. Newton's method on those rows then removes what error is
left, with a growing charge on every change so that it cannot cycle.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array, csr_array, eye_array, hstack

import resolvent as rv
from resolvent.arrays import Floats
from resolvent_hydro.case import Case
from resolvent_hydro.model.features.heads import head_terms
from resolvent_hydro.model.layout import Layout
from resolvent_hydro.solving.budget import SolveBudget
from resolvent_hydro.solving.points import point_of, with_integers_held
from resolvent_hydro.times import HM3

_FLOW_ERROR = 1e-6  # m3/s
_FLOW_NOISE = 1e-4  # m3/s that will do where a solver's tolerances keep a step from getting closer
_NEAR = 1e-3  # the relative error of the heads at which Newton's method takes over
_PLAIN_STEPS = 3
_NEWTON_STEPS = 10
_PROGRESS = 0.8  # of the mismatch, which a step must get below
_MISMATCH_CHARGE = 1e2  # times the largest other cost
_TIE_CHARGE = 1e-3  # charges are in mean prices, for each MWh that changes
_GROWTH = 3.0  # of the charge, from one step to the next
_NUDGE_HM3 = 1e-6
# The limits of a step that must choose the units again.
_GAP = 1e-3
_SECONDS = (2.0, 10.0)


class Heads:
    """A case's problem, at the heads of any point."""

    def __init__(self, case: Case, problem: rv.Problem, layout: Layout) -> None:
        self._case = case
        self._problem = problem
        self._layout = layout
        self._terms = head_terms(layout)

    def at(self, point: Floats) -> tuple[Case, rv.Problem]:
        """The case and its problem, with the heads that the point's volumes give."""
        case = replace(self._case, volume_guess=self._volume(point))
        rows, flows, steps, lakes = self._terms
        change = (case.head_ratios() / self._case.head_ratios() - 1)[steps, lakes]
        matrix = self._problem.matrix
        extra = coo_array((matrix[rows, flows] * change, (rows, flows)), matrix.shape)
        return case, replace(self._problem, matrix=csr_array(matrix + extra))

    def through(self, point: Floats) -> tuple[Case, rv.Problem]:
        """As `at`, for a settled point, with the rows moved by the trace that it misses them by."""
        case, problem = self.at(point)
        has_head = np.isin(np.arange(problem.shape[0]), self._terms.rows)
        sides = problem.row_lower, problem.row_upper
        lower, upper = np.where(has_head, problem.matrix @ point, sides)
        return case, replace(problem, row_lower=lower, row_upper=upper)

    def settle(self, point: Floats, budget: SolveBudget, is_plan: bool = True) -> Floats | None:
        """A point near this one that is feasible at its own heads, if one is found.

        Unless `is_plan`, the point may break limits, and its integers mean nothing.
        """
        if is_plan:
            point = self._approach(point, budget)
            if self._mismatch(point) <= _FLOW_ERROR:
                return point
        is_held = is_plan
        mismatch = math.inf
        for step in range(_NEWTON_STEPS):
            closer = self._step(self._linearised(point), point, _GROWTH**step, budget, is_held)
            left = math.inf if closer is None else self._mismatch(closer)
            if left <= _FLOW_ERROR:
                return closer
            if closer is not None and left < _PROGRESS * mismatch:
                point = closer
                mismatch = left
                is_held = True
            elif mismatch <= _FLOW_NOISE:
                return point
            elif is_held:
                is_held = False  # these units cannot do it, so they are chosen again
            else:
                break
        return None

    def _approach(self, point: Floats, budget: SolveBudget) -> Floats:
        """Follow the plan's own heads for as long as that brings them closer."""
        error = head_error(self._case, self._volume(point))
        for _ in range(_PLAIN_STEPS):
            if self._mismatch(point) <= _FLOW_ERROR:
                break
            case, problem = self.at(point)
            closer = self._step(problem, point, _TIE_CHARGE, budget, is_held=True)
            if closer is None or (left := head_error(case, self._volume(closer))) >= error:
                break
            point = closer
            error = left
            if error < _NEAR:
                break
        return point

    def _volume(self, point: Floats) -> Floats:
        return point[self._layout.volume] / HM3

    def _mismatch(self, point: Floats) -> float:
        """The most m3/s by which a flow and its power disagree, at the point's own heads."""
        rows = self._terms.rows
        problem = self.at(point)[1]
        mismatch = (problem.matrix @ point - problem.row_lower)[rows]
        return float(abs(mismatch).max(initial=0.0))

    def _linearised(self, point: Floats) -> rv.Problem:
        """The problem in which each head follows the volumes before and after its step."""
        case, problem = self.at(point)
        rows, flows, steps, lakes = self._terms
        heads = case.head_ratios()
        volume = self._volume(point)
        slopes = _slopes(case, volume)[steps, lakes] / heads[steps, lakes]
        weights = problem.matrix[rows, flows] * point[flows] * slopes / (2 * HM3)
        later = steps > 0  # the volume before the first step is no variable
        columns = self._layout.volume[np.r_[steps, steps[later] - 1], np.r_[lakes, lakes[later]]]
        entries = np.r_[weights, weights[later]], (np.r_[rows, rows[later]], columns)
        extra = csr_array(entries, problem.shape)
        shift = extra @ point
        return replace(
            problem,
            matrix=csr_array(problem.matrix + extra),
            row_lower=problem.row_lower + shift,
            row_upper=problem.row_upper + shift,
        )

    def _step(
        self, problem: rv.Problem, point: Floats, charge: float, budget: SolveBudget, is_held: bool
    ) -> Floats | None:
        """The best point of the problem, less a charge on each change of power or spill.

        The rows with heads may be missed, at a high charge. Else the error of a linearisation
        could make a plan with no room to spare look infeasible.
        """
        if is_held:
            problem = with_integers_held(problem, point)
        charges = charge * self._charges()
        moved = np.flatnonzero(charges)
        centre = np.clip(point, problem.lower, problem.upper)[moved]

        # A variable keeps its range above the centre, and a new column takes it below.
        lower = problem.lower.copy()
        lower[moved] = centre
        fall = np.zeros(len(moved)), centre - problem.lower[moved]
        wide = replace(problem, cost=problem.cost - charges, lower=lower)
        wide = wide.with_columns(-(problem.cost + charges)[moved], *fall, integer=False)
        missed = eye_array(problem.shape[0], format="csc")[:, self._terms.rows]
        none = np.zeros(2 * missed.shape[1])
        penalty = _MISMATCH_CHARGE * abs(wide.cost).max()
        wide = wide.with_columns(none - penalty, none, none + np.inf, integer=False)
        columns = [problem.matrix, -problem.matrix[:, moved], missed, -missed]
        wide = replace(wide, matrix=hstack(columns, "csr"))
        if (reduction := rv.reduce_problem(wide, wide.lower, wide.upper)) is None:
            return None
        seconds = budget.seconds_within(*_SECONDS)
        terms = (None, _GAP, None) if is_held else ("no-learning", _GAP, seconds)
        result = budget.touch_up(reduction.problem, *terms)
        if result.stop_reason == rv.StopReason.INTERRUPTED:  # without this step there is no plan
            result = budget.touch_up(reduction.problem, *terms)
        if not result.has_solution:
            return None
        closer, falls = np.split(reduction.expand(point_of(result)), [len(point)])
        closer[moved] -= falls[: len(moved)]
        return closer

    def _charges(self) -> Floats:
        """By column, the mean price of a change. Spill costs more, so turbines adjust first."""
        case = self._case
        layout = self._layout
        per_mw = max(1.0, float(abs(case.price).mean())) * case.hours
        flow_per_mw = np.array([lake.flow_per_mw_m3s for lake in case.valley.reservoirs])
        charges = np.zeros(self._problem.shape[1])
        charges[layout.power] = charges[layout.places("pump_load")] = per_mw
        charges[layout.spill] = 2 * per_mw / flow_per_mw.min()
        return charges


def head_error(case: Case, volume: Floats) -> float:
    """How far the heads that the case takes are from those of these volumes, as a share."""
    return float(abs(case.head_ratios(volume) / case.head_ratios() - 1).max())


def _slopes(case: Case, volume: Floats) -> Floats:
    """(time, reservoir): the head ratio that one more hm3 would add."""
    middle = case.mean_volumes(volume)
    rises = [
        lake.head_ratio(own + _NUDGE_HM3) - lake.head_ratio(own - _NUDGE_HM3)
        for lake, own in zip(case.valley.reservoirs, middle.T, strict=True)
    ]
    return np.stack(rises, axis=1) / (2 * _NUDGE_HM3)
