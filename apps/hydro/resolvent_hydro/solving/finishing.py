"""From a solver's point to a plan: with calm spill, and at the heads of its own volumes."""

import time
from dataclasses import replace
from functools import partial

import numpy as np

import resolvent as rv
from resolvent.arrays import Floats, Ints
from resolvent_hydro.case import Case
from resolvent_hydro.model.compiling import read_quantities
from resolvent_hydro.model.layout import Layout
from resolvent_hydro.plan.dataset import plan_data
from resolvent_hydro.plan.plan import Plan
from resolvent_hydro.solving.budget import SolveBudget
from resolvent_hydro.solving.heads import Heads
from resolvent_hydro.solving.points import with_integers_held
from resolvent_hydro.solving.spill import calm_spill
from resolvent_hydro.times import HM3


def finish(
    case: Case,
    problem: rv.Problem,
    layout: Layout,
    point: Floats,
    result: rv.Result,
    budget: SolveBudget,
) -> Plan | None:
    """The plan of a feasible point. None if no plan near it is feasible at its own heads."""
    began = time.perf_counter()
    has_head = np.array([bool(lake.head_curve) for lake in case.valley.reservoirs])
    stages = dict(result.stages)
    if case.has_heads:
        if np.any(point[layout.spill[:, has_head]] > problem.lower[layout.spill[:, has_head]]):
            point = calm_spill(case, problem, layout, point, budget)  # which moves the heads
        heads = Heads(case, problem, layout)
        if (settled := heads.settle(point, budget)) is None:
            return None
        point = settled
        case, problem = heads.through(point)
        result = replace(result, objective=problem.objective(point))
        stages["heads"] = time.perf_counter() - began
    point = calm_spill(case, problem, layout, point, budget, layout.volume[:, has_head])
    data = plan_data(case, read_quantities(case, layout, point))
    seconds = time.perf_counter() - began
    result = replace(
        result,
        values=dict(zip(problem.names, point.tolist(), strict=True)),
        seconds=result.seconds + seconds,
        stages=stages | {"plan": seconds - stages.get("heads", 0.0)},
    )
    return Plan(case, result, data, (), partial(_marginals, problem, point, layout.balance))


def _marginals(problem: rv.Problem, point: Floats, balances: Ints) -> Floats:
    """The duals of the water balances, in EUR/hm3."""
    result = rv.solve(with_integers_held(problem, point), "highs")
    if result.stop_reason == rv.StopReason.INTERRUPTED:
        raise KeyboardInterrupt
    if not result.duals:
        return np.full(balances.shape, np.nan)
    duals = np.fromiter(result.duals.values(), float)
    return np.where(balances < 0, np.nan, duals[balances]) * HM3 + 0.0
