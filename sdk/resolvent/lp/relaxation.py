"""An LP relaxation that stays loaded in HiGHS, so that each re-solve starts from the last basis."""

from functools import cached_property
from typing import Any

import highspy
import numpy as np
from scipy.sparse import csr_array

from resolvent.arrays import Floats, Ints
from resolvent.certificates import dual_bound
from resolvent.engine.record import Record
from resolvent.io.to_highs import to_highs
from resolvent.lp.start import AT_LOWER, AT_UPPER, BASIC, limits
from resolvent.presolve.implied import boxed
from resolvent.problem import Problem

_STATUSES = np.array([highspy.HighsBasisStatus(code) for code in (AT_LOWER, BASIC, AT_UPPER)])
_DEVEX = 1
_ITERATIONS_BETWEEN_CHECKS = 20_000


class LPSolution:
    """An optimal solution of the relaxation of `problem`, which is in standard form.

    `tightened` is what was solved: the problem with implied bounds, and any cuts as its last rows.
    """

    def __init__(self, problem: Problem, tightened: Problem, objective: float, solution: Any):
        self.problem = problem
        self.tightened = tightened
        self.objective = objective
        self._solution = solution

    @cached_property
    def point(self) -> Floats:
        """The value of each variable."""
        return np.fromiter(self._solution.col_value, float)

    @cached_property
    def reduced_costs(self) -> Floats:
        """The reduced cost of each variable."""
        return np.fromiter(self._solution.col_dual, float)

    @cached_property
    def duals(self) -> Floats:
        """The dual of each row of `tightened`."""
        return np.fromiter(self._solution.row_dual, float)

    @cached_property
    def bound(self) -> float:
        """What its duals prove of `tightened`. The objective itself is only the solver's word."""
        return dual_bound(self.tightened, self.point, self.duals)


class Relaxation:
    """The LP of a problem in standard form, whose bounds may change and which may gain cuts."""

    def __init__(self, problem: Problem, record: Record) -> None:
        self.problem = boxed(problem)
        self._original = problem
        self._record = record
        self._highs = to_highs(self.problem, relax=True)
        self._highs.resetThreadScheduler(True)  # another run's thread count would fail ours
        self._highs.setOptionValue("presolve", "off")  # it would be undone for the first re-solve
        self._highs.setOptionValue("simplex_iteration_limit", _ITERATIONS_BETWEEN_CHECKS)

    def solve(self, *, strict: bool = False) -> LPSolution | None:
        """The optimum, or None if there is none or the solve must stop."""
        highs = self._highs
        record = self._record
        highs.setOptionValue("primal_feasibility_tolerance", 1e-10 if strict else 1e-7)
        while not record.must_stop():
            highs.setOptionValue("time_limit", highs.getRunTime() + max(0, record.seconds_left()))
            highs.run()
            record.iterations += max(0, highs.getInfoValue("simplex_iteration_count")[1])
            status = highs.getModelStatus()
            if status == highspy.HighsModelStatus.kOptimal:
                objective = highs.getObjectiveValue()
                solution = highs.getSolution()
                return LPSolution(self._original, self.problem, objective, solution)
            if status != highspy.HighsModelStatus.kIterationLimit:
                break
        return None

    @property
    def is_stopped(self) -> bool:
        """Whether a solve that gave nothing was told to stop."""
        return self._record.must_stop()

    def farkas_weights(self, columns: Ints) -> Floats:
        """The columns' coefficients in the row that proved the LP infeasible; zeros if none."""
        if not self._highs.getDualRayExist()[1]:
            return np.zeros(len(columns))
        return (self._highs.getDualRay()[2] @ self.problem.matrix)[columns]

    def start_from(self, statuses: Ints) -> None:
        """Start the next solve from these statuses, which need not form a valid basis."""
        m, n = self.problem.shape
        basis = highspy.HighsBasis()
        codes = _STATUSES[statuses].tolist()
        basis.col_status = codes[:n]
        basis.row_status = codes[n:]
        basis.alien = np.count_nonzero(statuses == BASIC) != m
        self._highs.setBasis(basis)
        self._price_cheaply()

    def statuses(self, vertex: LPSolution) -> Ints:
        """The basis at the latest solution: for each variable, then each row."""
        problem = self.problem
        basic = self.basic_variables()
        value = np.r_[vertex.point, problem.matrix @ vertex.point]
        lower, upper = limits(problem)
        statuses = np.where(upper - value < value - lower, AT_UPPER, AT_LOWER).astype(np.int8)
        statuses[np.where(basic >= 0, basic, problem.shape[1] - 1 - basic)] = BASIC
        return statuses

    def basic_variables(self) -> Ints:
        """The basic variables of the latest solution: column j as j, and row i as -1 - i."""
        if not self._highs.getNumNz():  # HiGHS has no factorisation then, and would crash
            return -1 - np.arange(self.problem.shape[0])
        return self._highs.getBasicVariables()[1]

    def add_cuts(self, cuts: csr_array, lower: Floats, upper: Floats | None = None) -> None:
        """Append the rows `lower <= cuts @ x <= upper`."""
        upper = np.full_like(lower, np.inf) if upper is None else upper
        self._highs.addRows(
            len(lower), lower, upper, cuts.nnz, cuts.indptr[:-1], cuts.indices, cuts.data
        )
        self.problem = self.problem.with_rows(cuts, lower, upper)
        self._price_cheaply()

    def set_bounds(self, columns: Ints, lower: Floats, upper: Floats) -> None:
        """Change these variables' bounds in HiGHS. `problem` keeps its own."""
        self._highs.changeColsBounds(len(columns), columns.astype(np.int32), lower, upper)

    def _price_cheaply(self) -> None:
        """Switch to Devex pricing.

        Steepest-edge weights are free at a cold start, but must be computed for any other.
        """
        self._highs.setOptionValue("simplex_dual_edge_weight_strategy", _DEVEX)
