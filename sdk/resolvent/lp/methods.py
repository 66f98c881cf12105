"""An LP by the method that the user chose. The simplex method finishes what that leaves open."""

import contextlib

import numpy as np

from resolvent import verdict
from resolvent.certificates import dual_bound
from resolvent.engine.record import Record
from resolvent.lp import runs
from resolvent.lp.residuals import KKTResiduals
from resolvent.lp.root import predict_start, solve_from
from resolvent.lp.scaling import Scaled
from resolvent.lp.start import Iterate, LPStart, limits
from resolvent.presolve.implied import boxed
from resolvent.result import Residuals

LP_METHODS = ("simplex", "ipm", "admm", "pdlp")
_RUNS = {"ipm": runs.ipm, "admm": runs.admm, "pdlp": runs.pdlp}


def solve_lp(record: Record, method: str, part: LPStart | None) -> None:
    """Solve the record's LP by `method`, from the start that `part` predicts.

    Without an optimum, it is left to the solver to prove that there is none.
    """
    problem = record.problem
    kkt = KKTResiduals(problem)
    lower, upper = limits(problem)
    if np.any(lower > upper) or np.all(problem.lower == problem.upper):
        return
    with record.stage("lp_start") if part else contextlib.nullcontext():
        basis, start = predict_start(record, part, as_basis=method == "simplex")
    if method != "simplex":
        with record.stage(method):
            last = _run(record, method, start, kkt)
            has_converged = last is not None and last.converged
            # A poor start costs the first-order methods only time, but can trap this one.
            if method == "ipm" and start and not (has_converged or record.must_stop()):
                record.fallbacks.append("cold")
                last = _run(record, method, None, kkt)
            if last is not None:
                _offer(record, last.iterate, kkt)
        if record.is_over():
            return
        if last is not None and last.converged:
            basis = Scaled.of(problem).basis_near(last.iterate)
        else:
            record.fallbacks.append("simplex")
    with record.stage("simplex"):
        _, root = solve_from(record, basis)
        if root is not None and method == "simplex":
            _trace(record, record.iterations, Iterate(root.point, root.duals), kkt)


def _run(record: Record, method: str, start: Iterate | None, kkt: KKTResiduals) -> runs.Step | None:
    """The last finite step. Overflow is how these methods meet an LP without an optimum."""
    last = None
    before = record.residuals[-1].iteration if record.residuals else 0
    with np.errstate(all="ignore"), contextlib.suppress(FloatingPointError):
        for step in _RUNS[method](record, start):
            if not _trace(record, before + step.iterations, step.iterate, kkt):
                break
            last = step
            if step.converged or record.must_stop():
                break
    return last


def _trace(record: Record, iteration: int, iterate: Iterate, kkt: KKTResiduals) -> bool:
    """Record the iterate's residuals if it is finite, and return whether it is."""
    residuals = kkt.measure(iterate)
    if is_finite := iterate.is_finite and bool(np.isfinite(residuals).all()):
        record.residuals.append(Residuals(iteration, record.seconds, *residuals))
    return is_finite


def _offer(record: Record, iterate: Iterate, kkt: KKTResiduals) -> None:
    """Give the record the iterate's bound, and perhaps its point.

    An inexact point is kept only where no exact one will follow.
    """
    point, duals = kkt.clipped(iterate)
    bound = dual_bound(boxed(record.problem), point, duals)
    objective = record.problem.objective(point)
    if verdict.contradicts(objective, bound):  # it ran off to where round-off hides any violation
        return
    if (record.closes(bound, objective) or record.must_stop()) and record.offer(point):
        record.duals = duals
    record.prove(bound)
