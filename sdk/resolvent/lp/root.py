"""The first solve of the relaxation, from a predicted start if there is one."""

from dataclasses import replace

import numpy as np

from resolvent.arrays import Ints
from resolvent.engine.record import Record
from resolvent.io.sources import Model, as_problem
from resolvent.lp.relaxation import LPSolution, Relaxation
from resolvent.lp.residuals import KKTResiduals
from resolvent.lp.scaling import Scaled
from resolvent.lp.start import AT_LOWER, AT_UPPER, Iterate, LPStart, origin
from resolvent.problem import Problem

_WORST_ERROR = 2.0  # over a cold start's; even an optimal point has some, if it comes without duals


def relax(model: Model) -> Problem:
    """The model's LP relaxation. A semi-continuous variable's range then reaches to zero."""
    problem = as_problem(model)
    return replace(
        problem,
        lower=np.where(problem.semi, np.minimum(problem.lower, 0.0), problem.lower),
        upper=np.where(problem.semi, np.maximum(problem.upper, 0.0), problem.upper),
        integer=np.zeros_like(problem.integer),
        semi=np.zeros_like(problem.semi),
    )


def solve_root(record: Record, part: LPStart | None) -> tuple[Relaxation, LPSolution | None]:
    """Solve the record's relaxation from the basis that `part` predicts.

    Without a root, it is left to the solver to say whether that means infeasible.
    """
    basis, _ = predict_start(record, part, as_basis=True)
    return solve_from(record, basis)


def solve_from(record: Record, basis: Ints | None) -> tuple[Relaxation, LPSolution | None]:
    """Solve from a basis, or cold, and give the record the bound and an LP's optimum."""
    lp = Relaxation(record.problem, record)
    if basis is not None:
        lp.start_from(basis)
    root = lp.solve()
    if root is not None:
        take_root(record, root)
    return lp, root


def take_root(record: Record, root: LPSolution) -> None:
    """Give the record the relaxation's bound, and an LP's optimum."""
    record.prove(root.bound)
    if record.problem.is_lp and record.offer(root.point):
        record.duals = root.duals


def predict_start(
    record: Record, part: LPStart | None, *, as_basis: bool
) -> tuple[Ints | None, Iterate | None]:
    """The part's advice as a basis, or else as an iterate. Neither means a cold start."""
    if part is None:
        return None, None
    problem = record.problem
    try:
        warm = part.predict(problem)
        if warm is not None and as_basis and warm.basis is not None:
            return _checked(np.asarray(warm.basis), sum(problem.shape)), None
        iterate = None if warm is None else warm.iterate(problem)
    except Exception as error:
        record.drop("lp_start", error)
        return None, None
    if iterate is not None:
        if iterate.is_finite:
            scaled = Scaled.of(problem)
            iterate = KKTResiduals(problem).clipped(iterate)
            with np.errstate(all="ignore"):
                if scaled.error(iterate) <= _WORST_ERROR * scaled.error(origin(problem)):
                    return (scaled.basis_near(iterate), None) if as_basis else (None, iterate)
        record.fallbacks.append("cold")
    record.unused.append("lp_start")
    return None, None


def _checked(basis: Ints, count: int) -> Ints:
    if basis.shape != (count,):
        raise ValueError(f"a basis needs {count} statuses, not {basis.shape}")
    if basis.dtype.kind not in "iu" or np.any((basis < AT_LOWER) | (basis > AT_UPPER)):
        raise ValueError("a status is 0, 1 or 2")
    return basis
