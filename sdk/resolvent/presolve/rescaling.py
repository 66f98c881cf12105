"""A problem in units in which a solver's absolute tolerances lose nothing.

Every factor is a power of two, so no digit changes. Large numbers mostly stay large: scaling a row
down would widen what the solver's tolerance lets through.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from resolvent.arrays import Floats, entry_rows, row_extremes, with_entries
from resolvent.presolve.reduction import activity_range
from resolvent.presolve.tightening import without_entries
from resolvent.problem import Problem
from resolvent.verdict import ABSOLUTE_GAP, cost_unit

_SAFE = (1e-8, 1e5)  # coefficients that solvers take as they are
_SAFE_LARGEST = 1e-4  # the least for the largest coefficient of a row, a column or the objective
_SAFE_COSTS = (1e-5, 1e9)
_VISIBLE = 1e-3  # small coefficients and costs are raised to this, if the large ones allow
_INVISIBLE = 1e-8  # those that stay below this are replaced by what they can add at best
_HIGHEST_ENTRY = 1e6
_HIGHEST_COST = 1e9
_FAR_FROM_ONE = 10  # binary digits by which a variable's unit must be off to be changed
_PASSES = 30


def is_badly_scaled(problem: Problem) -> bool:
    """Whether its numbers lie so far from one that a solver's verdict needs a second look."""
    sizes = abs(problem.matrix.data)
    costs = abs(problem.cost[_costs_that_count(problem)])
    by_column = np.zeros(problem.shape[1])
    np.maximum.at(by_column, problem.matrix.indices, sizes)
    reach = np.maximum(abs(problem.lower), abs(problem.upper))
    largest = np.r_[row_extremes(problem.matrix)[1], by_column, reach, cost_unit(problem)]
    return bool(
        np.any((sizes <= _SAFE[0]) | (sizes >= _SAFE[1]))
        or np.any((costs < _SAFE_COSTS[0]) | (costs >= _SAFE_COSTS[1]))
        or np.any((largest > 0) & (largest < _SAFE_LARGEST))
    )


@dataclass(frozen=True)
class Rescaled:
    """A relaxation of a problem, in other units. It lacks only terms that no solver would see."""

    problem: Problem
    units: Floats | float = 1.0  # what one of each variable is in the original
    row_factors: Floats | float = 1.0
    cost_factor: float = 1.0

    @classmethod
    def of(cls, problem: Problem, *, fully: bool = False) -> Self:
        """Change only what is far from one or, `fully`, centre every row and column on it."""
        matrix = problem.matrix
        rows = entry_rows(problem.matrix)
        digits = _digits_of_units(problem)
        units = 2.0 ** (digits if fully else _where_needed(digits, problem))
        entries = matrix.data * units[matrix.indices]
        smallest, largest = row_extremes(with_entries(matrix, entries))
        row_factors = _factors(smallest, largest, _HIGHEST_ENTRY, fully)

        cost = problem.cost * units
        sizes = abs(cost[_costs_that_count(problem)])
        highest = max(abs(cost).max(), abs(problem.offset) * _VISIBLE) or 1.0
        cost_factor = float(_factors(sizes.min(initial=highest), highest, _HIGHEST_COST, fully))
        scaled = replace(
            problem,
            cost=cost * cost_factor,
            offset=problem.offset * cost_factor,
            matrix=with_entries(matrix, entries * row_factors[rows]),
            row_lower=problem.row_lower * row_factors,
            row_upper=problem.row_upper * row_factors,
            lower=problem.lower / units,
            upper=problem.upper / units,
        )
        return cls(_without_invisible_terms(scaled), units, row_factors, cost_factor)

    def original_duals(self, duals: Floats) -> Floats:
        """The duals of the scaled rows, as slopes of the original objective."""
        return duals * self.row_factors / self.cost_factor


def _costs_that_count(problem: Problem) -> np.ndarray:
    """Without those that, all together, cannot move the objective by the absolute gap."""
    negligible = ABSOLUTE_GAP * cost_unit(problem) / (10 * max(1, len(problem.cost)))
    width = np.where(problem.cost != 0, problem.upper - problem.lower, 0.0)
    return abs(problem.cost) * width > negligible


def _digits_of_units(problem: Problem) -> Floats:
    """Curtis and Reid's scaling, in binary digits. Integers and the sides keep their units."""
    m, n = problem.shape
    sides = abs(np.array([problem.row_lower, problem.row_upper]))
    side = np.where(np.isinf(sides), 0.0, sides).max(axis=0, initial=0.0)
    reach = np.maximum(abs(problem.lower), abs(problem.upper))
    with_side = np.flatnonzero(side)
    rows = np.r_[entry_rows(problem.matrix), with_side]
    columns = np.r_[problem.matrix.indices, np.full(len(with_side), n)]
    logs = np.log2(np.r_[abs(problem.matrix.data), side[with_side]])
    in_row = np.maximum(np.bincount(rows, minlength=m), 1)
    in_column = np.maximum(np.bincount(columns, minlength=n + 1), 1)
    is_free = np.r_[~problem.integer & (problem.lower < problem.upper), False]
    # A unit far above a variable's whole range would hide it within the solver's tolerance.
    most = np.r_[np.log2(np.where(reach > 0, reach, 1.0)), 0.0]
    digits = np.zeros(n + 1)
    for _ in range(_PASSES):
        by_row = np.bincount(rows, logs + digits[columns], m) / in_row
        wanted = np.bincount(columns, by_row[rows] - logs, n + 1) / in_column
        digits = np.where(is_free, np.minimum(wanted, most), 0.0)
    return digits[:n].round()


def _where_needed(digits: Floats, problem: Problem) -> Floats:
    """Beside a big M every coefficient looks small. One near one shows that the unit is fine."""
    row_sizes = np.minimum(1.0, row_extremes(problem.matrix)[1])[entry_rows(problem.matrix)]
    relative = with_entries(problem.matrix, problem.matrix.data / row_sizes)
    room = np.floor(-np.log2(row_extremes(relative.T.tocsr())[1]))
    digits = np.minimum(digits, np.maximum(room, 0.0))
    return np.where(abs(digits) >= _FAR_FROM_ONE, digits, 0.0)


def _factors(smallest: Floats | float, largest: Floats | float, top: float, fully: bool) -> Floats:
    """Powers of two that make the largest at least one, and the smallest visible below `top`."""
    if fully:
        wanted = 1 / np.sqrt(smallest * largest)
        allowed = top / largest
    else:
        wanted = np.maximum(1.0, _VISIBLE / smallest)
        allowed = np.clip(1.0, top / largest, top / largest / _VISIBLE)
    return 2.0 ** np.ceil(np.log2(np.maximum(np.minimum(wanted, allowed), 1 / largest)))


def _without_invisible_terms(problem: Problem) -> Problem:
    matrix = problem.matrix
    width = (problem.upper - problem.lower)[matrix.indices]
    largest = row_extremes(matrix)[1][entry_rows(matrix)]
    is_tiny = abs(matrix.data) * np.minimum(1.0, width / largest) < _INVISIBLE
    tiny_terms = replace(problem, matrix=without_entries(matrix, ~is_tiny))
    least, most = activity_range(tiny_terms, problem.lower, problem.upper)

    favoured = np.where(problem.cost > 0, problem.lower, problem.upper)
    is_cheap = (problem.cost != 0) & (abs(problem.cost) < 1e2 * _INVISIBLE) & np.isfinite(favoured)
    return replace(
        problem,
        cost=np.where(is_cheap, 0.0, problem.cost),
        offset=problem.objective(np.where(is_cheap, favoured, 0.0)),
        matrix=without_entries(matrix, is_tiny),
        row_lower=problem.row_lower - most,
        row_upper=problem.row_upper - least,
    )
