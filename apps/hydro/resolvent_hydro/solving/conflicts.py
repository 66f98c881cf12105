"""Why a case is infeasible: the limits that the nearest plan has to break."""

from dataclasses import replace

import numpy as np

import resolvent as rv
from resolvent.arrays import Floats
from resolvent_hydro.case import Case
from resolvent_hydro.case.ends import End
from resolvent_hydro.model.compiling import compile_case, read_quantities
from resolvent_hydro.model.elastic import Elastic
from resolvent_hydro.model.features import FEATURES
from resolvent_hydro.model.layout import Layout
from resolvent_hydro.plan.dataset import plan_data
from resolvent_hydro.plan.replay.run import violations
from resolvent_hydro.plan.replay.violation import Violation
from resolvent_hydro.solving.budget import SolveBudget
from resolvent_hydro.solving.heads import Heads
from resolvent_hydro.solving.points import point_of

_GAP = 1e-3
_SECONDS = 30.0


def find_conflicts(case: Case) -> tuple[Violation, ...]:
    """The hard limits that the nearest plan breaks."""
    elastic, layout = _nearest_problem(case)
    result = rv.solve(elastic, "highs", "no-learning", _GAP, _SECONDS)
    if result.stop_reason == rv.StopReason.INTERRUPTED:
        raise KeyboardInterrupt
    if not result.has_solution:
        return ()
    quantities = read_quantities(case, layout, point_of(result))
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
    nearest = point_of(result)
    point = np.zeros(problem.shape[1])
    for name in ("power", "pump_load", "spill", "volume", "turbined", "pumped"):
        point[layout.places(name)] = nearest[own.places(name)]
    return Heads(case, problem, layout).settle(point, budget, is_plan=False)


def _nearest_problem(case: Case) -> tuple[rv.Problem, Layout]:
    """Units keep their own rules. Every other limit may be broken, at a price in blame."""
    free = dict.fromkeys(case.valley.names, End())
    problem, layout = compile_case(replace(case, other_ends=free, volume_guess=case.guessed_volume))
    elastic = Elastic(problem)
    for feature in FEATURES:
        feature.relax(elastic, case, layout)
    return elastic.problem(), layout
