"""The interior-point method, ADMM and PDLP, each as a stream of its iterates."""

import itertools
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import highspy
import numpy as np
from scipy.sparse import csc_matrix, eye_array, vstack

from resolvent.engine.record import Record
from resolvent.engine.subprocesses import call_until
from resolvent.io.to_highs import to_highs
from resolvent.lp.interior import InteriorPoint
from resolvent.lp.residuals import KKTResiduals
from resolvent.lp.scaling import Scaled
from resolvent.lp.start import Iterate, limits, origin
from resolvent.problem import Problem
from resolvent.result import StopReason

CAPS = {"ipm": 150, "admm": 20_000, "pdlp": 200_000}
IPM_TOLERANCE = 1e-8
_TIGHTEST = 1e-9  # of ADMM and PDLP, which otherwise take the gap as their tolerance
_STALLED = 1e-24  # complementarity, over its first value
_DIVERGED = 1e12
_CORRECTED_FROM = 0.25  # a scaled error below which the correction costs more than it saves
_ADMM_STRIDE = 50  # OSQP adapts its step this often, counted from the start of each call
_BRIEF_PDLP = 400_000_000  # iterations times entries, which take about a second


class Step(NamedTuple):
    """Where a method stands after some iterations."""

    iterations: int  # so far
    iterate: Iterate
    converged: bool = False


def ipm(record: Record, start: Iterate | None) -> Iterator[Step]:
    """The interior-point method's iterates.

    The Newton correction of a poor start counts as an iteration, since it costs as much.
    """
    scaled = Scaled.of(record.problem)
    kkt = KKTResiduals(record.problem)
    spent = 0
    method = InteriorPoint(scaled)
    if start is not None and scaled.error(start) > _CORRECTED_FROM:
        yield Step(0, start)
        corrected = kkt.clipped(method.corrected(method.warm_start(start)))
        start = min(start, corrected, key=scaled.error)
        spent = 1
    state = method.cold_start() if start is None else method.warm_start(start)
    first = max(state.complementarity, 1.0)
    for count in range(spent, CAPS["ipm"] + 1):
        iterate = method.iterate(state)
        yield Step(count, iterate, kkt.measure(iterate).worst <= IPM_TOLERANCE)
        if count > spent and not _STALLED < state.complementarity / first < _DIVERGED:
            return
        state = method.step(state)


def admm(record: Record, start: Iterate | None, strides: Iterable[int] = ()) -> Iterator[Step]:
    """ADMM's iterates.

    OSQP tests for the end at every iteration, and shows its iterate after each stride.
    """
    import osqp  # slow to load, and few solves need it

    problem = record.problem
    tolerance = max(record.gap, _TIGHTEST)
    n = problem.shape[1]
    unit = float(np.sqrt(np.mean(problem.cost**2))) or 1.0
    solver = osqp.OSQP(algebra="builtin")
    matrix = csc_matrix(vstack([eye_array(n, format="csr"), problem.matrix]))
    settings = {"eps_abs": tolerance, "eps_rel": tolerance, "check_termination": 1}
    settings |= {"adaptive_rho_interval": _ADMM_STRIDE, "verbose": False}
    try:
        solver.setup(None, problem.cost / unit, matrix, *limits(problem), **settings)
    except osqp.OSQPException:  # it could not factorise
        return
    if start is not None:
        # A variable's bounds take the part of its reduced cost that they can.
        slopes = problem.cost - start.duals @ problem.matrix
        slopes[np.isinf(np.where(slopes > 0, problem.lower, problem.upper))] = 0.0
        solver.warm_start(start.point, -np.concatenate([slopes, start.duals]) / unit)
    yield Step(0, start or origin(problem))
    count = 0
    statuses = osqp.SolverStatus
    for stride in itertools.chain(strides, itertools.repeat(0)):
        solver.update_settings(max_iter=min(stride or _stride(count), CAPS["admm"] - count))
        answer = solver.solve(raise_error=False)
        status = answer.info.status_val
        count = count + answer.info.iter
        if status == statuses.OSQP_SIGINT:  # OSQP takes Ctrl-C for itself
            record.stop_reason = StopReason.INTERRUPTED
        solved = status == statuses.OSQP_SOLVED
        yield Step(count, Iterate(answer.x.copy(), -answer.y[n:] * unit), solved)
        going = status in (statuses.OSQP_MAX_ITER_REACHED, statuses.OSQP_SOLVED_INACCURATE)
        if not going or count >= CAPS["admm"]:
            return


def _stride(count: int) -> int:
    """The iterations until the next iterate is shown, which grow with those already done."""
    return _ADMM_STRIDE * min(1 + count // 500, 5)


def pdlp(record: Record, start: Iterate | None) -> Iterator[Step]:
    """PDLP's first and last iterates.

    HiGHS's PDLP that takes a start has no callback, so a long run gets a process to kill.
    """
    problem = record.problem
    yield Step(0, start or origin(problem))
    run = partial(_run_pdlp, problem, start, max(record.gap, _TIGHTEST))
    brief = min(CAPS["pdlp"], 1 + _BRIEF_PDLP // (problem.matrix.nnz + sum(problem.shape)))
    if (step := run(brief, record.seconds_left())) is None:
        return
    yield step
    if brief - 1 <= step.iterations < CAPS["pdlp"] - 1:
        # From the same start, since it would lose its step sizes in any case.
        step = call_until(partial(run, CAPS["pdlp"], record.seconds_left()), record.must_stop)
        if step:
            yield step


def _run_pdlp(
    problem: Problem, start: Iterate | None, tolerance: float, iterations: int, seconds: float
) -> Step | None:
    highs = to_highs(problem)
    options = {
        "solver": "pdlp",
        "presolve": "off",  # or the start is lost
        "kkt_tolerance": tolerance,
        "pdlp_iteration_limit": iterations,
        "time_limit": max(0.0, seconds),
    }
    for name, value in options.items():
        highs.setOptionValue(name, value)
    if start is not None:
        solution = highspy.HighsSolution()
        solution.col_value, solution.row_dual = start
        highs.setSolution(solution)
    highs.run()
    solution = highs.getSolution()
    if not (solution.value_valid and solution.dual_valid):
        return None
    last = Iterate(np.array(solution.col_value), np.array(solution.row_dual))
    is_optimal = highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return Step(max(0, highs.getInfo().pdlp_iteration_count), last, is_optimal)
