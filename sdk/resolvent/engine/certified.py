"""An LP's answer, taken only with a certificate that holds on the original arrays."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from resolvent import certificates
from resolvent.arrays import Floats
from resolvent.engine.solver import Solver
from resolvent.presolve.implied import boxed, loosened, propagated
from resolvent.presolve.rescaling import Rescaled
from resolvent.presolve.tightening import without_fixed_terms, without_idle_rows
from resolvent.problem import Problem
from resolvent.solvers import LP_ENGINE, get_backend
from resolvent.solvers.protocol import End, Outcome


def settle_lp(solver: Solver, lp: Problem) -> float:
    """Solve the record's problem with its integers held, as in `lp`, until the answer checks out.

    Its points go to the record. Return a lower bound, which is infinite if it is infeasible.
    """
    record = solver.record
    bound = -math.inf
    tolerances = record.check.tolerances
    if propagated(lp, tolerances) is None:
        return math.inf
    lp = without_idle_rows(without_fixed_terms(lp))
    # One that is infeasible by a hair has no certificate, but a point within the tolerances.
    for rescaled in chain(_forms(lp), _forms(loosened(lp, tolerances / 2))):
        outcome = _run(solver, rescaled.problem)
        if outcome.point is not None and outcome.duals is not None:
            point = outcome.point * rescaled.units
            duals = rescaled.original_duals(outcome.duals)
            bound = max(bound, take_lp_solution(solver, lp, point, duals))
        elif outcome.end is End.UNBOUNDED_IF_FEASIBLE and has_endless_ray(solver, lp):
            break
        if record.closes(bound) or record.must_stop():
            break
        if outcome.end is not End.SOLVED and _is_infeasible(solver, lp, rescaled):
            return math.inf
    return bound


def take_lp_solution(solver: Solver, lp: Problem, point: Floats, duals: Floats) -> float:
    """Offer the point, and return the bound that the duals prove."""
    record = solver.record
    is_feasible = record.offer(point)
    bound = certificates.dual_bound(lp, point, duals)
    if not record.closes(bound):
        precise = duals.astype(np.longdouble)  # huge duals cancel to a small bound
        bound = max(bound, certificates.dual_bound(boxed(lp), point, precise))
    if record.problem.is_lp and (is_feasible or record.closes(bound)):
        record.duals = duals
    return bound


def has_endless_ray(solver: Solver, problem: Problem) -> bool:
    """Whether a direction is proven along which the objective falls without end."""
    for rescaled in _forms(problem):
        ray = _run(solver, certificates.directions(rescaled.problem)).point
        if ray is not None:
            ray = ray * rescaled.units
            if certificates.proves_unbounded(problem, ray / max(1.0, abs(ray).max())):
                return True
    return False


def _is_infeasible(solver: Solver, lp: Problem, rescaled: Rescaled) -> bool:
    outcome = _run(solver, certificates.elastic(rescaled.problem))
    if outcome.point is None or outcome.duals is None:
        return False
    point = outcome.point[: lp.shape[1]] * rescaled.units
    return certificates.proves_infeasible(boxed(lp), point, rescaled.original_duals(outcome.duals))


def _forms(lp: Problem) -> Iterator[Rescaled]:
    """Each answer is checked, so any number of guesses at good units may be tried."""
    yield Rescaled.of(lp)
    yield Rescaled.of(lp, fully=True)
    yield Rescaled(lp)


def _run(solver: Solver, lp: Problem) -> Outcome:
    engine = replace(solver, backend=get_backend(LP_ENGINE), settings={}, options={})
    return engine.run(lp, gap=0.0, strict=True, presolve=False, should_stop=solver.record.is_over)
