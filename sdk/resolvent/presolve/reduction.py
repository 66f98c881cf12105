"""A problem without its fixed variables, so that a solver need not presolve them away."""

from dataclasses import dataclass, replace

import numpy as np

from resolvent.arrays import Floats, Ints, entry_rows, with_entries
from resolvent.errors import InputError
from resolvent.problem import Problem
from resolvent.verdict import TOLERANCE

_PASSES = 4


@dataclass(frozen=True)
class Reduction:
    """A smaller problem, and the way back to the whole one."""

    problem: Problem
    columns: Ints  # where its variables stand in the whole problem
    rows: Ints
    fixed: Floats  # a whole point, right wherever a variable was removed

    def expand(self, point: Floats) -> Floats:
        """A point of the smaller problem, as one of the whole."""
        whole = self.fixed.copy()
        whole[self.columns] = point
        return whole


def reduce_problem(problem: Problem, lower: Floats, upper: Floats) -> Reduction | None:
    """The problem within these bounds, or None if that is plainly infeasible.

    Rows on one free variable become bounds, a row that leaves its variables no choice fixes them,
    and rows that cannot bind are dropped.
    """
    if problem.semi.any():
        raise InputError(f"{problem.name} has semi-continuous variables, which cannot be reduced")
    lower = np.where(problem.integer, np.ceil(lower - TOLERANCE), lower)
    upper = np.where(problem.integer, np.floor(upper + TOLERANCE), upper)
    for passes_left in reversed(range(_PASSES)):
        if not _bound_by_single_rows(problem, lower, upper):
            return None
        least, most = activity_range(problem, lower, upper)
        slack = TOLERANCE * np.maximum(1.0, abs(problem.matrix @ np.where(lower < upper, 0, lower)))
        if np.any((least > problem.row_upper + slack) | (most < problem.row_lower - slack)):
            return None
        side = 1 * (most <= problem.row_lower) - (least >= problem.row_upper)
        forcing = np.flatnonzero(side * (least < most))
        if not (forcing.size and passes_left):
            break
        terms = problem.matrix[forcing]
        columns = terms.indices
        is_up = terms.data * side[forcing][entry_rows(terms)] > 0
        lower[columns] = upper[columns] = np.where(is_up, upper[columns], lower[columns])
    can_bind = (least < problem.row_lower - 1e-9) | (most > problem.row_upper + 1e-9)
    columns = np.flatnonzero(lower < upper)
    rows = np.flatnonzero(can_bind & (least < most))
    fixed = np.where(lower < upper, 0.0, lower)
    kept = problem.with_only_rows(rows)
    rest = kept.matrix @ fixed
    reduced = replace(
        kept,
        cost=problem.cost[columns],
        matrix=kept.matrix[:, columns],
        row_lower=kept.row_lower - rest,
        row_upper=kept.row_upper - rest,
        lower=lower[columns],
        upper=upper[columns],
        integer=problem.integer[columns],
        semi=problem.semi[columns],
        names=tuple(map(problem.names.__getitem__, columns.tolist())),
        offset=problem.objective(fixed),
    )
    return Reduction(reduced, columns, rows, fixed)


def _bound_by_single_rows(problem: Problem, lower: Floats, upper: Floats) -> bool:
    """Tighten the bounds in place. Return whether they still leave every variable a value."""
    matrix = problem.matrix
    pattern = with_entries(matrix, np.ones(matrix.nnz))
    for _ in range(_PASSES):
        free = lower < upper
        rest = matrix @ np.where(free, 0.0, lower)
        single = np.flatnonzero(pattern @ free == 1)
        terms = matrix[single]
        alone = free[terms.indices]
        columns = terms.indices[alone]
        coefficients = terms.data[alone]
        sides = np.array([problem.row_lower[single], problem.row_upper[single]]) - rest[single]
        low, high = np.sort(sides / coefficients, axis=0)
        whole = problem.integer[columns]
        np.maximum.at(lower, columns, np.where(whole, np.ceil(low - TOLERANCE), low))
        np.minimum.at(upper, columns, np.where(whole, np.floor(high + TOLERANCE), high))
        if np.any(lower > upper + TOLERANCE):
            return False
        np.maximum(lower, upper, out=upper)
        if np.array_equal(free, lower < upper):
            break
    return True


def activity_range(problem: Problem, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """The least and the most that each row can add up to within the bounds."""
    matrix = problem.matrix
    ones = np.ones(problem.shape[1])
    ends = matrix.data * lower[matrix.indices], matrix.data * upper[matrix.indices]
    least = with_entries(matrix, np.minimum(*ends))
    most = with_entries(matrix, np.maximum(*ends))
    return least @ ones, most @ ones
