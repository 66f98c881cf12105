"""The MILPs of one plan.

A MILP needs two things that only its answer gives: the heads, and what the plan adds. So it starts
from a guess of both, and is solved again from its own plan while the guess spoils the proof.
"""

import math
import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import resolvent as rv
from resolvent_hydro.case import HEAD_TOLERANCE, Case
from resolvent_hydro.model.compiling import compile_case
from resolvent_hydro.plan.gaps import PlanResult, added_at, added_by, full_turnover, is_within
from resolvent_hydro.plan.plan import Plan
from resolvent_hydro.solving.budget import SolveBudget
from resolvent_hydro.solving.conflicts import feasible_at_other_heads, find_conflicts
from resolvent_hydro.solving.finishing import finish
from resolvent_hydro.solving.heads import head_error
from resolvent_hydro.solving.points import point_of
from resolvent_hydro.times import HM3

_SAME_HEADS = 1e-7
_SAME_POINT = 1e-6
_CAUTION = 2  # times the seconds that finishing a plan is expected to take
_MOST_MILPS = 8
_FIRST_GAP = 3e-3  # of the full turnover, for a MILP that only has to correct the guesses
_MARGIN = 0.9  # of what a plan adds, since a better plan may add less
# Shares of the time limit after which a MILP with heads stops, so that its plan can be proven.
_FIRST_SHARE = 0.5
_LATER_SHARE = 0.85


class _Solve(NamedTuple):
    """A MILP's case, which holds its heads, and its result in the plan's euros."""

    case: Case
    result: PlanResult


class _Found(NamedTuple):
    """A finished plan, with its objective and what it adds."""

    plan: Plan
    objective: float
    added: float


class Search:
    """Keeps every finished plan and every bound, and ends with the best that they prove."""

    def __init__(self, case: Case, budget: SolveBudget) -> None:
        self._case = case
        self._budget = budget
        self._solves: list[_Solve] = []
        self._found: list[_Found] = []
        self._stages: dict[str, float] = {}
        self._reserve = 0.0  # seconds of the time limit that are kept to finish a plan

    def run(self) -> Plan:
        """The best plan, or else one without data whose result says why."""
        try:
            reason = self._solve_until_over()
        except KeyboardInterrupt:
            if not self._found:
                raise
            reason = rv.StopReason.INTERRUPTED
        return self._outcome(reason)

    def _solve_until_over(self) -> rv.StopReason:
        budget = self._budget
        case = self._case
        start: _Found | None = None
        for _ in range(_MOST_MILPS):
            case, start = self._solve(case, start)
            result = self._solves[-1].result
            if self._found and self._is_proven(self._best(), budget.aim):
                return rv.StopReason.PROVEN
            is_cut_short = result.stop_reason == rv.StopReason.STOPPED and not budget.halt
            if not (result.stop_reason == rv.StopReason.PROVEN or is_cut_short):
                return result.stop_reason
            if not (result.has_solution or self._found):
                return result.stop_reason
            if reason := budget.reason_to_end(self._reserve):
                return reason
            if self._found and (enough := budget.gap_that_will_do(case)) > budget.aim:
                if self._is_proven(start := self._best(), enough):
                    return rv.StopReason.STOPPED
                case = start.plan.case
        return rv.StopReason.STOPPED if self._found else rv.StopReason.NUMERICAL

    def _solve(self, case: Case, start: _Found | None) -> tuple[Case, _Found | None]:
        """One MILP. Return the case and the plan for the next to start from."""
        budget = self._budget
        began = time.perf_counter() if self._solves else budget.began
        problem, layout = compile_case(case)
        self._charge({"build": time.perf_counter() - began})
        result = self._search(case, problem, start)
        self._solves.append(_Solve(case, result))
        self._charge(dict(result.stages))

        point = point_of(result) if result.has_solution else None
        if case.has_heads and result.status == rv.Status.INFEASIBLE and not self._found:
            point = feasible_at_other_heads(case, problem, layout, budget)
        if point is None:
            return case, start
        if start is not None and np.allclose(point, point_of(start.plan.result), 0, _SAME_POINT):
            self._solves[-1] = _Solve(case, replace(result, added_eur=start.added))
            return case, start
        bare = replace(result, status=rv.Status.FEASIBLE, stages={})
        if (plan := finish(case, problem, layout, point, bare, budget)) is None:
            return replace(case, volume_guess=point[layout.volume] / HM3), None
        self._charge(dict(plan.result.stages))
        self._reserve = _CAUTION * sum(plan.result.stages.values())
        assert plan.result.objective is not None
        self._found.append(found := _Found(plan, plan.result.objective, added_by(plan)))
        self._solves[-1] = _Solve(case, replace(result, added_eur=found.added))
        return plan.case, found

    def _search(self, case: Case, problem: rv.Problem, start: _Found | None) -> PlanResult:
        """The solver sees only what a plan adds, so that its own gap is the plan's."""
        budget = self._budget
        began = self._budget.seconds
        gap, scale, baseline = self._terms(case, start)
        deadline = self._deadline()
        known = () if case.has_heads else (solve.result.bound for solve in self._solves)
        ceiling = min((bound for bound in known if bound is not None), default=None)
        latest = rv.TracePoint(began, None, None)

        def in_full(moment: rv.TracePoint) -> rv.TracePoint:
            objective, bound = (None if eur is None else eur + baseline for eur in moment[1:])
            if ceiling is not None and (bound is None or bound > ceiling):
                bound = ceiling
            return rv.TracePoint(began + moment.seconds, objective, bound)

        def on_progress(moment: rv.TracePoint) -> None:
            nonlocal latest
            if not self._reserve and moment.bound is not None:
                self._reserve = _CAUTION * moment.seconds  # finishing takes LPs like this one
            latest = in_full(moment)
            if budget.on_progress:
                budget.on_progress(latest)

        def has_enough() -> bool:
            if latest.objective is None:
                return False
            added = added_at(case, latest.objective) if scale is None else scale
            wanted = max(gap, budget.gap_that_will_do(case))
            is_close = is_within(wanted, latest.objective, latest.bound, added)
            is_late = budget.seconds > deadline or budget.reason_to_end(self._reserve) is not None
            return is_close or is_late

        shifted = replace(problem, offset=problem.offset - baseline)
        values = None if start is None else start.plan.result.values
        result = budget.search(shifted, gap, values, on_progress, has_enough)
        _, objective, bound = in_full(rv.TracePoint(0.0, result.objective, result.bound))
        trace = tuple(map(in_full, result.trace))
        in_euros = replace(result, objective=objective, bound=bound, trace=trace)
        added = 0.0 if objective is None else added_at(case, objective)  # until its plan is known
        return PlanResult(**vars(in_euros), added_eur=added)

    def _terms(self, case: Case, start: _Found | None) -> tuple[float, float | None, float]:
        """A MILP's gap, the euros that it is of if they are known, and its objective's zero."""
        aim = self._budget.aim
        if start is not None:
            scale = _MARGIN * start.added
            return self._budget.gap_that_will_do(case), scale, start.objective - scale
        if case.has_heads or case.has_soft_limits:  # a close proof would be lost with the guesses
            scale = full_turnover(case)
            return max(aim, _FIRST_GAP), scale, case.initial_worth - scale
        return aim, None, case.initial_worth

    def _deadline(self) -> float:
        """When the next MILP must stop, if it has a point by then."""
        budget = self._budget
        if not (self._case.has_heads and budget.time_limit):
            return math.inf
        deadline = budget.time_limit * (_LATER_SHARE if self._solves else _FIRST_SHARE)
        return deadline if budget.seconds < deadline or not self._solves else math.inf

    def _charge(self, stages: dict[str, float]) -> None:
        for name, seconds in stages.items():
            self._stages[name] = self._stages.get(name, 0.0) + seconds

    def _bound(self, found: _Found) -> float | None:
        """The least bound of the MILPs whose heads are the plan's, or nearly so.

        What a change of heads loses widens the gap. What it gains does not narrow it.
        """
        bounds = []
        for case, result in self._solves:
            error = head_error(case, found.plan.data["volume"].values) if case.has_heads else 0.0
            if result.bound is None or result.objective is None or error > HEAD_TOLERANCE:
                continue
            unproven = result.bound - result.objective if error > _SAME_HEADS else 0.0
            bounds.append(max(result.bound, found.objective + unproven))
        return min(bounds, default=None)

    def _is_proven(self, found: _Found, gap: float) -> bool:
        return is_within(gap, found.objective, self._bound(found), found.added)

    def _best(self) -> _Found:
        aim = self._budget.aim
        return max(self._found, key=lambda found: (self._is_proven(found, aim), found.objective))

    def _outcome(self, reason: rv.StopReason) -> Plan:
        budget = self._budget
        results = tuple(solve.result for solve in self._solves)
        result = results[-1]
        plan = Plan(self._case, result, None, _find_conflicts=find_conflicts)
        if self._found:
            plan, objective, added = best = self._best()
            result = replace(
                result,
                status=rv.Status.OPTIMAL
                if self._is_proven(best, budget.aim)
                else rv.Status.FEASIBLE,
                objective=objective,
                bound=self._bound(best),
                values=plan.result.values,
                added_eur=added,
            )
        elif self._case.has_heads and (
            len(results) > 1 or result.has_solution or budget.reason_to_end()
        ):
            # Nothing is known of the true heads.
            reason = budget.reason_to_end(self._reserve) or rv.StopReason.NUMERICAL
            status = rv.Status.NO_SOLUTION
            result = replace(result, status=status, objective=None, bound=None, values={})
        last = rv.TracePoint(budget.seconds, result.objective, result.bound)
        is_interrupted = budget.halt == rv.StopReason.INTERRUPTED  # callers' loops must see that
        result = replace(
            result,
            stop_reason=rv.StopReason.INTERRUPTED if is_interrupted else reason,
            seconds=last.seconds,
            nodes=sum(own.nodes for own in results),
            iterations=sum(own.iterations for own in results),
            stages=self._stages,
            trace=(*(moment for own in results for moment in own.trace), last),
        )
        is_one_solve = len(results) == 1 and not self._case.has_heads
        return replace(plan, result=result, solves=() if is_one_solve else results)
