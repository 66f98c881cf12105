"""What an LP's duals and rays prove, recomputed on its own arrays."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack

from resolvent.arrays import Floats, with_entries
from resolvent.problem import Problem
from resolvent.verdict import PRECISION, ROUND_OFF

_NOISE = 1e-12  # of the largest dual or step, and of a reduced cost's terms


def dual_bound(problem: Problem, point: Floats, duals: Floats) -> float:
    """A lower bound on the relaxation of a problem in standard form, whatever the duals.

    It is the least of the Lagrangian within the variables' bounds. A reduced cost that is only
    round-off counts at `point`, since it would otherwise make nothing of a missing bound.
    The sums are as precise as the duals' type.
    """
    has_side = np.isfinite(np.where(duals > 0, problem.row_lower, problem.row_upper))
    duals = np.where(has_side, duals, 0.0)
    bound = _least_lagrangian(problem, point, duals)
    if np.isinf(bound):
        bound = _least_lagrangian(problem, point, _without_noise(duals))
    return bound if np.isfinite(bound) else -np.inf


def elastic(problem: Problem) -> Problem:
    """The LP of the least total violation of the rows. Its duals can prove infeasibility."""
    m, n = problem.shape
    slacks = np.zeros(2 * m)
    wide = problem.with_columns(slacks, slacks, slacks + np.inf, integer=False)
    matrix = csr_array(hstack([problem.matrix, eye_array(m), -eye_array(m)]))
    return replace(wide, cost=np.r_[np.zeros(n), slacks + 1], offset=0.0, matrix=matrix)


def proves_infeasible(problem: Problem, point: Floats, duals: Floats) -> bool:
    """Whether the duals are a Farkas certificate: they bound a cost of zero above zero."""
    costless = replace(problem, cost=np.zeros_like(problem.cost), offset=0.0)
    return dual_bound(costless, point, duals) > 0


def directions(problem: Problem) -> Problem:
    """The LP of the directions that no row or bound ever stops, in steps of at most one."""
    return replace(
        problem,
        row_lower=np.where(np.isinf(problem.row_lower), -np.inf, 0.0),
        row_upper=np.where(np.isinf(problem.row_upper), np.inf, 0.0),
        lower=np.where(np.isinf(problem.lower), -1.0, 0.0),
        upper=np.where(np.isinf(problem.upper), 1.0, 0.0),
        integer=np.zeros_like(problem.integer),
        offset=0.0,
    )


def proves_unbounded(problem: Problem, ray: Floats) -> bool:
    """Whether the objective falls without end along the ray, from any feasible point."""
    cone = directions(problem)
    ray = np.clip(_without_noise(ray), cone.lower, cone.upper)
    change = cone.matrix @ ray
    round_off = ROUND_OFF * (abs(cone.matrix) @ abs(ray))
    is_open = (change >= cone.row_lower - round_off) & (change <= cone.row_upper + round_off)
    return bool(is_open.all() and cone.objective(ray) < -ROUND_OFF * abs(cone.cost * ray).sum())


def _least_lagrangian(problem: Problem, point: Floats, duals: Floats) -> float:
    matrix = problem.matrix
    reduced_costs = problem.cost - duals @ matrix
    sizes = abs(problem.cost) + abs(duals) @ with_entries(matrix, abs(matrix.data))
    favoured = np.where(reduced_costs > 0, problem.lower, problem.upper)
    is_round_off = abs(reduced_costs) <= sizes * np.where(np.isinf(favoured), ROUND_OFF, _NOISE)
    values = np.where(is_round_off, point, favoured)
    if not np.isfinite(values).all():
        return -np.inf
    sides = np.where(duals > 0, problem.row_lower, np.where(duals < 0, problem.row_upper, 0.0))
    total = (reduced_costs * values).sum() + (duals * sides).sum()
    precision = PRECISION * np.finfo(duals.dtype).eps / np.finfo(float).eps
    lost = precision * ((sizes * abs(values)).sum() + abs(duals * sides).sum())
    return float(total - lost) + problem.offset


def _without_noise(numbers: Floats) -> Floats:
    return np.where(abs(numbers) > _NOISE * abs(numbers).max(initial=0.0), numbers, 0.0)
