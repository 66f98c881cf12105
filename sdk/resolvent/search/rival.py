"""What a second thread does beside a policy: it runs a stock solver on the same record."""

import time
from dataclasses import replace

from resolvent.backends import SOLVERS, get_backend
from resolvent.search.solver import Solver

_LADDER_HEAD_START = 0.5  # seconds; loading a solver holds the GIL, which a quick ladder needs
_POLL_SECONDS = 0.02


def rival_of(solver: Solver, *, may_switch: bool) -> Solver:
    """Unless the user chose, it is the other solver, whose hard cases are different ones."""
    other = next(name for name in SOLVERS if name != solver.backend.name)
    backend = get_backend(other) if may_switch else solver.backend
    return replace(solver, backend=backend, threads=1, settings={}, attach=None)


def run_rival(rival: Solver, *, has_ladder: bool) -> None:
    record = rival.record
    while has_ladder and record.seconds < _LADDER_HEAD_START and not record.is_over():
        time.sleep(_POLL_SECONDS)
    if not record.is_over():
        rival.prove(record.problem)
