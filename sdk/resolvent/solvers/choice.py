"""Which built-in solver to use when nothing is known of a model's family."""

import numpy as np

from resolvent.arrays import entry_rows
from resolvent.presolve.rescaling import is_badly_scaled
from resolvent.problem import Problem
from resolvent.solvers import solver_that_can
from resolvent.solvers.protocol import Capability

_LARGE = 200_000  # nonzeros
_LOGICAL = 0.05  # of the rows


def likely_solver(standard: Problem, needs: Capability) -> str:
    """SCIP where rows of logic tie the integers, which it propagates well; else HiGHS.

    Such a row has integers alone, with coefficients of one and of both signs: `start >= on - was`.
    """
    if needs:
        return solver_that_can(needs)
    matrix = standard.matrix
    if matrix.nnz > _LARGE:  # where HiGHS's simplex is far faster
        return "highs"
    rows = entry_rows(matrix)
    m = standard.shape[0]
    is_unit = standard.integer[matrix.indices] & (abs(matrix.data) == 1)
    has_both_signs = abs(np.bincount(rows, matrix.data, m)) < np.diff(matrix.indptr)
    is_logical = (np.bincount(rows, ~is_unit, m) == 0) & has_both_signs
    has_logic = np.count_nonzero(is_logical) > _LOGICAL * m
    return "scip" if has_logic and not is_badly_scaled(standard) else "highs"
