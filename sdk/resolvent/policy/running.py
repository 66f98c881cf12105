"""One run of a policy on a problem."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from resolvent.arrays import Floats
from resolvent.engine.concurrent import concurrent_solver, run_concurrently
from resolvent.engine.record import Record
from resolvent.engine.solver import Solver
from resolvent.engine.stages import Part, run_stages
from resolvent.engine.start import UserStart
from resolvent.engine.supervision import supervise
from resolvent.policy.policy import Policy
from resolvent.policy.traits import is_foreign
from resolvent.problem import Problem
from resolvent.result import TracePoint
from resolvent.solvers import get_backend
from resolvent.solvers.protocol import Setting


@dataclass(frozen=True, kw_only=True)
class Request:
    """What the user has asked of one solve, checked. The fields are those of `solve`."""

    problem: Problem
    standard: Problem
    gap: float
    absolute_gap: float = 0.0
    time_limit: float
    started: float  # on the clock of `time.perf_counter`
    threads: int = 1
    seed: int = 0
    start: Floats | None = None  # NaN where it is silent
    options: Mapping[str, Setting] = field(default_factory=dict)
    may_switch: bool = False  # whether the choice of solver is ours
    lp_method: str | None = None
    on_progress: Callable[[TracePoint], object] | None = None
    stop: Callable[[], bool] | None = None

    @property
    def seconds(self) -> float:
        """The time since the solve began."""
        return time.perf_counter() - self.started

    @property
    def is_late(self) -> bool:
        """Whether the time limit has been reached."""
        return self.seconds >= self.time_limit

    def record(self, until: float = float("inf")) -> Record:
        """A record for a run, which ends at the time limit or else at this many seconds."""
        limit = min(self.time_limit, until)
        record = Record(self.problem, self.standard, self.gap, limit, self.started)
        record.absolute_gap = max(record.absolute_gap, self.absolute_gap)
        return record

    def run(self, policy: Policy, solver: str, record: Record) -> str:
        """Work until the record is proven or must stop. Return the solver that ended it."""
        standard = self.standard
        parts: list[Part] = [] if self.start is None else [UserStart(self.start)]
        parts += policy.all_parts(self.lp_method)
        is_own_family = not (policy.history and is_foreign(standard, policy.history.traits))
        is_worth_a_thread = policy.gives_advice or self.may_switch
        has_two_runs = self.threads > 1 and is_worth_a_thread and not standard.is_lp
        threads = self.threads - has_two_runs
        solvers = [Solver(get_backend(solver), record, threads, self.seed, {}, self.options)]
        works = [partial(run_stages, solvers[0], parts, is_own_family)]
        if has_two_runs:
            solvers.append(concurrent_solver(solvers[0], may_switch=self.may_switch))
            has_ladder = policy.conditioner is not None
            works.append(partial(run_concurrently, solvers[1], has_ladder=has_ladder))
        return solvers[supervise(works, record, self.on_progress, self.stop)].backend.name
