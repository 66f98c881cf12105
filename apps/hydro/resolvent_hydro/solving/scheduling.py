"""From a valley and its series to a plan."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

import resolvent as rv
from resolvent.storage import PathLike
from resolvent_hydro.case import Case, make_case
from resolvent_hydro.case.commitments import Committed
from resolvent_hydro.case.outages import Outages
from resolvent_hydro.case.state import State
from resolvent_hydro.case.values import WaterValues
from resolvent_hydro.model.layout import Layout
from resolvent_hydro.plan.plan import Plan, replay
from resolvent_hydro.series.inflows import Inflows
from resolvent_hydro.series.sources import Series
from resolvent_hydro.solving.budget import Advice, SolveBudget, as_policy
from resolvent_hydro.solving.conflicts import find_conflicts
from resolvent_hydro.solving.finishing import finish
from resolvent_hydro.solving.planning import solve_case
from resolvent_hydro.times import Duration, Time
from resolvent_hydro.valley import Valley


def schedule(
    valley: Valley,
    prices: Series,
    inflows: Inflows,
    start: Time | None = None,
    days: int | None = None,
    *,
    end: Time | None = None,
    step: Duration | None = None,
    state: State | PathLike | None = None,
    outages: Outages | None = None,
    committed: Committed | None = None,
    committed_until: Time | None = None,
    water_values: WaterValues | PathLike | None = None,
    solver: str | None = None,
    policy: Advice = "shipped",
    gap: float | None = None,
    time_limit: float | None = 300,
    threads: int = 1,
    on_progress: Callable[[rv.TracePoint], object] | None = None,
    stop: Callable[[], bool] | threading.Event | None = None,
) -> Plan:
    """The plan that earns most, proven to `gap`.

    Args:
        inflows: A table with a column for each reservoir, or a series or number by reservoir.
        start: By default the state's time, or else the first price's.
        days: Local calendar days; or give `end`. By default a week, or as much as has prices.
        step: Such as "15min". By default that of the prices.
        state: This morning's volumes, units and releases, in place of the valley file's volumes.
        outages: Their file, or `Outage`s.
        committed: An earlier plan or its file, or net MW by plant. Their power is frozen, up to
            `committed_until` if that is given.
        water_values: What `water_values` gives, or its file. They replace that lake's target.
        policy: "shipped", a policy of your own, "no-learning", or None for the stock solver.
        gap: Relative to what the plan adds. By default 1e-4; but once a week's plan has taken
            12 s, a proven 1% will do, and then ever more.
        on_progress: With `stop`, as in `resolvent.solve`.
    """
    began = time.perf_counter()
    case = make_case(
        *(valley, prices, inflows, start, days, end, state),
        step=step,
        outages=outages,
        committed=committed,
        committed_until=committed_until,
        water_values=water_values,
    )
    budget = SolveBudget(
        solver, as_policy(policy), gap, time_limit, threads, began, on_progress, stop
    )
    return checked(solve_case(case, budget))


def checked(plan: Plan) -> Plan:
    """The plan, once it has passed the replay."""
    if plan.result.has_solution and (faults := replay(plan)):
        raise rv.NoSolutionError(
            f"the solver's plan breaks the valley's rules: {faults[0]}; the valley may be badly "
            "scaled, and the other solver may do better"
        )
    return plan


def plan_from(model: Any, result: rv.Result | None = None) -> Plan:
    """The plan in a solved `build_model` model. Pass `rv.solve`'s result to keep its proof."""
    if not isinstance(getattr(model, "case", None), Case):
        raise rv.InputError("plan_from needs a model from build_model")
    if result is not None and not result.has_solution:
        return Plan(model.case, result, None, _find_conflicts=find_conflicts)
    layout = Layout(model, {})
    problem = layout.compiled.problem()
    variables = layout.compiled.variables
    if any(
        power.value is None or (power.stale and not power.fixed) for power in model.power.values()
    ):
        raise rv.NoSolutionError("the model holds no solution; solve it first")
    point = np.array([variable.value or 0.0 for variable in variables], float)
    point[problem.integer] = point[problem.integer].round()
    result = result or rv.Result(
        rv.Status.FEASIBLE,
        rv.StopReason.STOPPED,
        solver="unknown",
        objective=problem.objective(point),
    )
    budget = SolveBudget(None, as_policy(None), None, None, 1)
    plan = finish(model.case, problem, layout, point, result, budget)
    if budget.halt:
        raise KeyboardInterrupt
    if plan is None:
        raise rv.NoSolutionError("no plan near the model's values is feasible at its own heads")
    if model.case.has_heads:  # the model's proof was at other heads
        status = rv.Status.FEASIBLE
        reason = rv.StopReason.STOPPED
        unproven = replace(plan.result, status=status, stop_reason=reason, bound=None, trace=())
        plan = replace(plan, result=unproven, solves=(result,))
    if faults := replay(plan):
        raise rv.InputError(f"the model's values break the valley's rules: {faults[0]}")
    return plan
