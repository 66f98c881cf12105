"""What follows for bounds when an optimum's objective must be a whole number."""

import numpy as np

from resolvent.arrays import Floats, entry_rows
from resolvent.problem import Problem
from resolvent.verdict import TOLERANCE


def has_whole_objective(problem: Problem) -> bool:
    """Whether, for any values of the integers, the best objective is whole but for its constant.

    A continuous variable with a cost counts as whole if its bounds are, and if in each of its rows
    it has a coefficient of one in size, beside whole sides and whole multiples of integers.
    """
    if np.any(problem.cost % 1 != 0):
        return False
    is_priced = ~problem.integer & (problem.cost != 0)
    matrix = problem.matrix
    rows = entry_rows(matrix)
    m = problem.shape[0]
    is_own = is_priced[matrix.indices]
    is_whole = problem.integer[matrix.indices] & (matrix.data % 1 == 0)
    is_plain = np.where(is_own, abs(matrix.data) == 1, is_whole)
    priced = np.bincount(rows, is_own, m)
    is_in = priced > 0
    limits = np.r_[
        problem.lower[is_priced],
        problem.upper[is_priced],
        problem.row_lower[is_in],
        problem.row_upper[is_in],
    ]
    is_alone = priced.max(initial=0) <= 1 and is_plain[is_in[rows]].all()
    return bool(is_alone and np.array_equal(limits, limits.round()))


def whole_margin(problem: Problem) -> float:
    """How far above a whole number a bound must lie, for round-off not to explain it."""
    return TOLERANCE * (1 + abs(problem.cost).max())


def rounded_up(problem: Problem, bound: Floats | float) -> Floats:
    """The bound, rounded up if the objective is whole, since no optimum then lies in between."""
    part = np.asarray(bound) - problem.offset
    if has_whole_objective(problem):
        part = np.ceil(part - whole_margin(problem))
    return np.maximum(bound, part + problem.offset)
