"""How far a point and duals are from optimal."""

from typing import NamedTuple

import numpy as np

from resolvent.lp.start import Iterate, limits
from resolvent.problem import Problem


class KKTError(NamedTuple):
    """The relative residuals of one iterate. All three are zero at an optimum."""

    primal: float  # the worst row's violation, over the size of its terms
    dual: float  # the worst reduced cost that leans on a missing bound, over the size of its cost
    gap: float  # between the objective and the Lagrangian, over the larger

    @property
    def worst(self) -> float:
        """The largest of the three."""
        return float(np.max(self))  # unlike Python's, this keeps a NaN


class KKTResiduals:
    """Measures iterates on the original arrays of a problem in standard form, for every method."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._limits = limits(problem)
        self._sizes = abs(problem.matrix)
        self._transpose = problem.matrix.T
        self._cost_sizes = np.maximum(1.0, abs(problem.cost))
        self._least_dual = np.where(np.isinf(problem.row_upper), 0.0, -np.inf)
        self._most_dual = np.where(np.isinf(problem.row_lower), 0.0, np.inf)

    def clipped(self, iterate: Iterate) -> Iterate:
        """The iterate with values within their bounds, and no dual on a side that its row lacks."""
        point = np.clip(iterate.point, self._problem.lower, self._problem.upper)
        return Iterate(point, np.clip(iterate.duals, self._least_dual, self._most_dual) + 0.0)

    def measure(self, iterate: Iterate) -> KKTError:
        """The residuals of the clipped iterate."""
        problem = self._problem
        point, duals = self.clipped(iterate)
        n = len(iterate.point)
        activity = problem.matrix @ point
        violation = np.maximum(problem.row_lower - activity, activity - problem.row_upper)
        primal = (violation / np.maximum(1.0, self._sizes @ abs(point))).max(initial=0.0)

        # The Lagrangian is least with each variable and row at the bound that its slope favours.
        slopes = np.concatenate([problem.cost - self._transpose @ duals, duals])
        favoured = np.where(slopes > 0, *self._limits)
        missing = np.isinf(favoured)
        dual = (abs(slopes[:n]) * missing[:n] / self._cost_sizes).max(initial=0.0)
        favoured[missing] = np.concatenate([point, activity])[missing]
        objective = problem.objective(point)
        lagrangian = (slopes * favoured).sum() + problem.offset
        gap = abs(objective - lagrangian) / max(1.0, abs(objective), abs(lagrangian))
        return KKTError(float(primal), float(dual), float(gap))
