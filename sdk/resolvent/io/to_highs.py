"""Handing a Problem to HiGHS, which solves it, relaxes it or writes it."""

import highspy
import numpy as np

from resolvent.problem import Problem


def to_highs(problem: Problem, *, relax: bool = False) -> highspy.Highs:
    """A silent, single-threaded HiGHS that holds the problem, or with `relax` its relaxation."""
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("threads", 1)
    highs.setOptionValue("small_matrix_value", 1e-12)
    m, n = problem.shape
    matrix = problem.matrix
    sense = highspy.ObjSense.kMaximize if problem.maximize else highspy.ObjSense.kMinimize
    kinds = np.zeros(n) if relax else problem.integer + 2 * problem.semi  # HighsVarType's codes
    status = highs.passModel(
        n,
        m,
        matrix.nnz,
        int(highspy.MatrixFormat.kRowwise),
        int(sense),
        problem.offset,
        problem.cost,
        problem.lower,
        problem.upper,
        problem.row_lower,
        problem.row_upper,
        matrix.indptr.astype(np.int32),
        matrix.indices.astype(np.int32),
        matrix.data,
        kinds.astype(np.int32),
    )
    if status == highspy.HighsStatus.kError:
        raise RuntimeError(f"HiGHS did not accept {problem}")
    return highs
