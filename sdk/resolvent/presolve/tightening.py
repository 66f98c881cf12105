"""Exact reductions that take large numbers out of a problem. Its shape stays as it is."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from resolvent.arrays import Bools, Floats, entry_rows, with_entries
from resolvent.presolve.reduction import activity_range
from resolvent.problem import Problem
from resolvent.verdict import PRECISION

_EXACT_BELOW = 1e13  # whole numbers of this size add up without round-off
_NEEDLESS = 100  # a big M is lowered if it is this many times what its row needs


def without_fixed_terms(problem: Problem) -> Problem:
    """With each fixed variable's terms moved into the sides, which widen by the round-off."""
    is_fixed = problem.lower == problem.upper
    values = np.where(is_fixed, problem.lower, 0.0)
    moved = problem.matrix @ values
    terms = problem.matrix.data * values[problem.matrix.indices]
    is_inexact = (terms != terms.round()) | (abs(terms) > _EXACT_BELOW)
    has_round_off = np.bincount(entry_rows(problem.matrix), is_inexact, len(moved)) > 0
    round_off = has_round_off * PRECISION / 2 * (abs(problem.matrix) @ abs(values))
    return replace(
        problem,
        cost=np.where(is_fixed, 0.0, problem.cost),
        offset=problem.objective(values),
        matrix=without_entries(problem.matrix, is_fixed[problem.matrix.indices]),
        row_lower=problem.row_lower - moved - round_off,
        row_upper=problem.row_upper - moved + round_off,
    )


def without_idle_rows(problem: Problem) -> Problem:
    """With no side that the bounds keep a row away from, and no terms in a row without sides."""
    least, most = activity_range(problem, problem.lower, problem.upper)
    is_empty = np.diff(problem.matrix.indptr) == 0
    lower = np.where(is_empty | (least > problem.row_lower), -np.inf, problem.row_lower)
    upper = np.where(is_empty | (most < problem.row_upper), np.inf, problem.row_upper)
    is_idle = np.isinf(lower) & np.isinf(upper)
    matrix = without_entries(problem.matrix, is_idle[entry_rows(problem.matrix)])
    return replace(problem, matrix=matrix, row_lower=lower, row_upper=upper)


def with_small_big_ms(problem: Problem, lower: Floats, upper: Floats) -> Problem:
    """With each binary's coefficient lowered to what switches its row off within these bounds."""
    matrix = problem.matrix
    m = problem.shape[0]
    rows = entry_rows(matrix)
    columns = matrix.indices
    is_one_sided = np.isinf(problem.row_lower) != np.isinf(problem.row_upper)
    sign = np.where(np.isinf(problem.row_upper), -1.0, 1.0)
    entries = matrix.data * sign[rows]
    side = np.where(is_one_sided, np.minimum(problem.row_upper, -problem.row_lower), np.inf)
    most = entries * np.where(entries > 0, upper[columns], lower[columns])
    size = np.bincount(rows, abs(most), m) + abs(side)
    with np.errstate(invalid="ignore"):
        excess = np.bincount(rows, most, m) - side
        enough = 2 * excess + 1e3 * PRECISION * size  # with a margin, so that it never binds
    is_binary = problem.integer & (lower == 0) & (upper == 1)
    is_big = is_binary[columns] & (excess[rows] > 0) & (abs(entries) > _NEEDLESS * enough[rows])
    smaller = np.where(is_big, np.copysign(enough[rows], entries), entries)
    was_on, is_on = (
        sign * np.bincount(rows, is_big * np.maximum(terms, 0), m) for terms in (entries, smaller)
    )
    return replace(
        problem,
        matrix=with_entries(matrix, smaller * sign[rows]),
        row_lower=problem.row_lower - was_on + is_on,
        row_upper=problem.row_upper - was_on + is_on,
    )


def with_whole_sides(problem: Problem, tolerances: Floats) -> Problem:
    """With each row of whole terms divided by their common factor, and its sides rounded in."""
    matrix = problem.matrix
    m = problem.shape[0]
    is_whole = whole_rows(problem)
    filled = np.flatnonzero(np.diff(matrix.indptr))
    factor = np.ones(m)
    factor[filled] = np.gcd.reduceat(abs(matrix.data).astype(np.int64), matrix.indptr[filled])
    factor[~is_whole] = 1.0
    lower = np.ceil(np.ceil(problem.row_lower - tolerances) / factor)
    upper = np.floor(np.floor(problem.row_upper + tolerances) / factor)
    return replace(
        problem,
        matrix=with_entries(matrix, matrix.data / factor[entry_rows(matrix)]),
        row_lower=np.where(is_whole, lower, problem.row_lower),
        row_upper=np.where(is_whole, upper, problem.row_upper),
    )


def whole_rows(problem: Problem) -> Bools:
    """The rows whose every term is a whole number."""
    matrix = problem.matrix
    is_broken = ~problem.integer[matrix.indices] | (matrix.data != matrix.data.round())
    return np.bincount(entry_rows(matrix), is_broken, problem.shape[0]) == 0


def without_entries(matrix: csr_array, dropped: Bools) -> csr_array:
    """A copy of the matrix without the marked entries."""
    rest = with_entries(matrix, np.where(dropped, 0.0, matrix.data)).copy()
    rest.eliminate_zeros()
    return rest
