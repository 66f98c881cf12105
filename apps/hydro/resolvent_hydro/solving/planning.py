"""One case, solved: once, or a few times where heads depend on the plan's own volumes."""

import time
from dataclasses import replace
from functools import partial

import numpy as np

import resolvent as rv
from resolvent.arrays import Floats, Ints
from resolvent_hydro.case import Case
from resolvent_hydro.model.layout import Layout, compile_case
from resolvent_hydro.plan import Plan, plan_data
from resolvent_hydro.solving.effort import Effort
from resolvent_hydro.solving.spill import calm_spill
from resolvent_hydro.times import HM3

_MOST_MILPS, _MOST_LPS = 4, 3
_FAR, _NEAR = 1e-2, 1e-4  # relative errors of the head


def solve_case(case: Case, effort: Effort) -> Plan:
    """Far from the assumed heads, units are chosen again. Near them, only their power is."""
    plan = _solve_once(case, effort)
    if not (case.has_heads and plan.result.has_solution):
        return plan
    milps, spent = [plan.result], [plan.result]
    while _head_error(plan) > _FAR and len(milps) < _MOST_MILPS and _may_go_on(spent[-1]):
        again = _solve_once(_at_own_heads(plan), effort, sum(r.seconds for r in spent))
        spent.append(again.result)
        if again.result.status != "optimal":
            break
        plan, milps = again, [*milps, again.result]
    began, is_finished = time.perf_counter(), _may_go_on(spent[-1])
    for _ in range(_MOST_LPS if is_finished else 0):
        closer = _settled(plan, effort) if _head_error(plan) > _NEAR else None
        if closer is None or _head_error(closer) >= _head_error(plan):
            break
        plan = closer
    stages = {name: sum(r.stages.get(name, 0.0) for r in spent) for r in spent for name in r.stages}
    result = replace(
        unproven(plan.result, None if is_finished else spent[-1].stop_reason),
        seconds=effort.seconds,
        stages=stages | {"heads": time.perf_counter() - began},
        nodes=sum(r.nodes for r in spent),
        iterations=sum(r.iterations for r in spent),
    )
    return replace(plan, result=result, solves=tuple(milps))


def unproven(result: rv.Result, reason: rv.StopReason | None = None) -> rv.Result:
    """A bound on one solve says nothing of a problem that takes several."""
    reason = reason or rv.StopReason.STOPPED
    return replace(result, status=rv.Status.FEASIBLE, stop_reason=reason, bound=None, trace=())


def finish(
    case: Case, problem: rv.Problem, layout: Layout, point: Floats, result: rv.Result
) -> Plan:
    began = time.perf_counter()
    point = calm_spill(case, problem, layout, point)
    data = plan_data(case, layout.read(case, point))
    seconds = time.perf_counter() - began
    result = replace(
        result,
        values=dict(zip(problem.names, point.tolist(), strict=True)),
        seconds=result.seconds + seconds,
        stages={**result.stages, "plan": seconds},
    )
    return Plan(case, result, data, (), partial(_marginals, problem, point, layout.balance))


def point_of(result: rv.Result) -> Floats:
    return np.fromiter(result.values.values(), float)


def _solve_once(case: Case, effort: Effort, spent: float = 0.0) -> Plan:
    problem, layout = compile_case(case)
    building = effort.seconds - spent
    result = effort.solve(problem)
    result = replace(
        result,
        seconds=result.seconds + building,
        stages={"build": building, **result.stages},
        trace=tuple(moment._replace(seconds=moment.seconds + building) for moment in result.trace),
    )
    if not result.has_solution:
        return Plan(case, result, None)
    return finish(case, problem, layout, point_of(result), result)


def _may_go_on(result: rv.Result) -> bool:
    return result.stop_reason == rv.StopReason.PROVEN


def _head_error(plan: Plan) -> float:
    true = plan.case.head_ratios(plan.data["volume"].values)
    return float(abs(true / plan.data["head_ratio"].values - 1).max())


def _at_own_heads(plan: Plan) -> Case:
    return replace(plan.case, volume_guess=plan.data["volume"].values)


def _settled(plan: Plan, effort: Effort) -> Plan | None:
    """The best plan at this one's heads, with the same units running."""
    case = _at_own_heads(plan)
    problem, layout = compile_case(case)
    held = _with_integers_held(problem, point_of(plan.result))
    if (reduction := rv.reduce_problem(held, held.lower, held.upper)) is None:
        return None
    result = rv.solve(reduction.problem, "highs", time_limit=effort.seconds_left)
    if result.status != "optimal":
        return None
    point = reduction.expand(point_of(result))
    return finish(case, problem, layout, point, replace(plan.result, objective=result.objective))


def _with_integers_held(problem: rv.Problem, point: Floats) -> rv.Problem:
    lower, upper = np.where(problem.integer, point, [problem.lower, problem.upper])
    return replace(problem, lower=lower, upper=upper, integer=np.zeros_like(problem.integer))


def _marginals(problem: rv.Problem, point: Floats, balances: Ints) -> Floats:
    """The duals of the water balances, in EUR/hm3."""
    duals = rv.solve(_with_integers_held(problem, point), "highs").duals
    if not duals:
        return np.full(balances.shape, np.nan)
    return np.where(balances < 0, np.nan, np.fromiter(duals.values(), float)[balances]) * HM3 + 0.0
