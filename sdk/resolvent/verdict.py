"""What "feasible" and "optimal" mean. No other module decides this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from resolvent.arrays import Floats, row_extremes, with_entries
from resolvent.problem import Problem

TOLERANCE = 1e-6
ABSOLUTE_GAP = 1e-6
USUAL_GAP = 1e-4  # effort is scaled to the gap asked for, but not to one tighter than this
ROUND_OFF = 1e-9  # of the terms that a solver computed
PRECISION = 1e-15  # of the terms that are exact, for adding them up
_EXACT_COST_ROUND_OFF = 1e-12  # a solver's bound adds up the integers before they are rounded
_SHARE_OF_A_STEP = 0.01  # the most of an integer's step that a row of integers may be off by


@dataclass(frozen=True)
class Check:
    """The test that every point must pass, on the arrays of a problem in standard form."""

    problem: Problem

    def rounded(self, point: Floats) -> Floats:
        """The point with whole integers, moved within the variables' bounds."""
        problem = self.problem
        point = np.where(problem.integer, point.round(), point)
        return np.clip(point, problem.lower, problem.upper) + 0.0  # which turns -0.0 into 0.0

    def violations(self, point: Floats) -> Floats:
        """By how much a rounded point breaks each row beyond its tolerance; else zero."""
        problem = self.problem
        activity = problem.matrix @ point
        round_off = self._sizes @ (abs(point) * np.where(self._is_exact, PRECISION, ROUND_OFF))
        excess = np.maximum(problem.row_lower - activity, activity - problem.row_upper)
        return np.where(excess > np.maximum(self.tolerances, round_off), excess, 0.0)

    def passes(self, point: Floats) -> bool:
        """Whether a rounded point is feasible."""
        has_values = np.isfinite(point) & (point >= self.problem.lower)
        return bool(has_values.all() and not self.violations(point).any())

    def objective_round_off(self, point: Floats) -> float:
        """How far round-off alone may keep a bound from this point's objective."""
        shares = np.where(self._is_exact, _EXACT_COST_ROUND_OFF, ROUND_OFF)
        terms = abs(self.problem.cost * point)
        return float((shares * terms).sum()) + _EXACT_COST_ROUND_OFF * abs(self.problem.offset)

    @cached_property
    def tolerances(self) -> Floats:
        """What each row may be off by, whatever the point. It shrinks with tiny coefficients."""
        smallest, largest = row_extremes(self.problem.matrix)
        tolerances = TOLERANCE * np.minimum(largest, 1.0)
        is_exact_row = self._sizes @ ~self._is_exact == 0
        return np.minimum(tolerances, np.where(is_exact_row, _SHARE_OF_A_STEP * smallest, np.inf))

    @cached_property
    def _sizes(self) -> csr_array:
        return with_entries(self.problem.matrix, abs(self.problem.matrix.data))

    @cached_property
    def _is_exact(self) -> np.ndarray:
        return self.problem.integer | (self.problem.lower == self.problem.upper)


def cost_unit(problem: Problem) -> float:
    """One, or the largest cost if that is less. Absolute tolerances on the objective use it."""
    return min(1.0, float(abs(problem.cost).max(initial=0.0))) or 1.0


def contradicts(objective: float, bound: float, unit: float = 1.0) -> bool:
    """Whether a feasible point beats a lower bound by more than tolerances explain."""
    return bound - objective > 10 * TOLERANCE * max(unit, abs(objective))
