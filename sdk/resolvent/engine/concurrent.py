"""What a second thread does: it runs a stock solver on the same record."""

import time

from resolvent.engine.proof import prove
from resolvent.engine.solver import Solver
from resolvent.solvers import get_backend, other_solver

_LADDER_HEAD_START = 0.5  # seconds; loading a solver holds the GIL, which a quick ladder needs
_POLL_SECONDS = 0.02


def concurrent_solver(solver: Solver, *, may_switch: bool) -> Solver:
    """Unless the user chose, it is the other solver, whose hard cases are different ones."""
    backend = get_backend(other_solver(solver.backend.name)) if may_switch else solver.backend
    return Solver(backend, solver.record, 1, solver.seed, {}, solver.options, is_concurrent=True)


def run_concurrently(solver: Solver, *, has_ladder: bool) -> None:
    """Prove the problem with a stock solver, after any head start for the ladder."""
    record = solver.record
    while has_ladder and record.seconds < _LADDER_HEAD_START and not record.is_over():
        time.sleep(_POLL_SECONDS)
    if not record.is_over():
        prove(solver, record.problem)
