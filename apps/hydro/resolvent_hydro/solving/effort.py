"""Which solver, with what advice, how closely and for how long."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import resolvent as rv
from resolvent.storage import PathLike
from resolvent_hydro.valley import DATA

Advice = rv.Policy | PathLike | None


@cache
def shipped_policy() -> rv.Policy:
    return rv.Policy.load(DATA / "shipped.policy")


def as_policy(policy: Advice) -> rv.Policy:
    return shipped_policy() if policy == "shipped" else rv.as_policy(policy)


@dataclass(frozen=True)
class Effort:
    """All the solves of one plan share the time limit, which runs from `began`."""

    solver: str | None
    policy: rv.Policy
    gap: float
    time_limit: float | None
    threads: int
    began: float = field(default_factory=time.perf_counter)
    on_progress: Callable[[rv.TracePoint], object] | None = None
    stop: Callable[[], bool] | threading.Event | None = None

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.began

    @property
    def seconds_left(self) -> float | None:
        if self.time_limit is None or not self.time_limit > 0:  # rv.solve refuses a bad one
            return self.time_limit
        return max(0.0, self.time_limit - self.seconds)

    def solve(self, problem: rv.Problem) -> rv.Result:
        terms = self.solver, self.policy, self.gap, self.seconds_left, self.threads
        return rv.solve(problem, *terms, on_progress=self.on_progress, stop=self.stop)
