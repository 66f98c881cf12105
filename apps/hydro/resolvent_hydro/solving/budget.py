"""The time and the gap that the solves of one plan share, with their solver and policy."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

import resolvent as rv
from resolvent.storage import PathLike
from resolvent_hydro.case import Case
from resolvent_hydro.valley import DATA

Advice = rv.Policy | PathLike | None

_USUAL_GAP = 1e-4
_LOOSE_GAP = 1e-2
_PATIENCE = 12.0  # seconds
_USUAL_SIZE = 6 * 168  # reservoirs x hours; a larger case gets more patience in proportion
_DOUBLING = 0.25  # of the patience


@cache
def shipped_policy() -> rv.Policy:
    """The policy that comes with the app."""
    return rv.Policy.load(DATA / "shipped.policy")


def as_policy(policy: Advice) -> rv.Policy:
    """As `rv.as_policy`, which does not know the name "shipped"."""
    return shipped_policy() if policy == "shipped" else rv.as_policy(policy)


@dataclass
class SolveBudget:
    """All the solves of one plan share the time limit, which runs from `began`."""

    solver: str | None
    policy: rv.Policy
    gap: float | None  # None where the user gave none
    time_limit: float | None
    threads: int
    began: float = field(default_factory=time.perf_counter)
    on_progress: Callable[[rv.TracePoint], object] | None = None
    stop: Callable[[], bool] | threading.Event | None = None
    halt: rv.StopReason | None = None  # once `stop` or Ctrl-C has been heard

    @property
    def aim(self) -> float:
        """The gap that makes a plan optimal."""
        return _USUAL_GAP if self.gap is None else self.gap

    @property
    def seconds(self) -> float:
        """The time spent so far."""
        return time.perf_counter() - self.began

    @property
    def seconds_left(self) -> float | None:
        """None without a time limit."""
        if self.time_limit is None or not self.time_limit > 0:  # rv.solve refuses a bad one
            return self.time_limit
        return max(0.0, self.time_limit - self.seconds)

    def gap_that_will_do(self, case: Case) -> float:
        """The user's gap. Without one, the aim until patience runs out, and then ever more."""
        size = case.inflow.size * case.hours
        overdue = self.seconds / (_PATIENCE * max(1.0, size / _USUAL_SIZE)) - 1
        if self.gap is not None or overdue < 0:
            return self.aim
        return _LOOSE_GAP * 2.0 ** min(overdue / _DOUBLING, 64)

    def is_halted(self) -> bool:
        """Whether `stop` or Ctrl-C has asked for an end. `stop` need only be true once."""
        asks = self.stop.is_set if isinstance(self.stop, threading.Event) else self.stop
        if self.halt is None and asks is not None and asks():
            self.halt = rv.StopReason.STOPPED
        return self.halt is not None

    def reason_to_end(self, reserve: float = 0.0) -> rv.StopReason | None:
        """Why the search must end, if it must, to keep `reserve` seconds of the time limit."""
        if self.is_halted():
            return self.halt
        left = self.seconds_left
        return rv.StopReason.TIME_LIMIT if left is not None and left <= reserve else None

    def seconds_within(self, least: float, most: float) -> float:
        """The time that is left, or none after a halt, held within these limits."""
        left = 0.0 if self.halt else self.seconds_left
        return most if left is None else min(max(left, least), most)

    def search(
        self,
        problem: rv.Problem,
        gap: float,
        start: Mapping[str, float] | None,
        on_progress: Callable[[rv.TracePoint], object],
        has_enough: Callable[[], bool],
    ) -> rv.Result:
        """Solve a plan's MILP, with the user's solver and policy, within the time limit."""
        result = rv.solve(
            *(problem, self.solver, self.policy, gap, self.seconds_left, self.threads),
            start=start,
            on_progress=on_progress,
            stop=lambda: self.is_halted() or has_enough(),
        )
        return self._heard(result)

    def touch_up(
        self,
        problem: rv.Problem,
        policy: Advice,
        gap: float,
        seconds: float | None,
        stop: Callable[[], bool] | None = None,
    ) -> rv.Result:
        """Solve a small problem that finishes a plan, which is due even after the time limit."""
        return self._heard(rv.solve(problem, "highs", policy, gap, seconds, stop=stop))

    def _heard(self, result: rv.Result) -> rv.Result:
        """The first Ctrl-C ends the search and lets the plan be finished. A second ends all."""
        if result.stop_reason == rv.StopReason.INTERRUPTED:
            if self.halt == rv.StopReason.INTERRUPTED:
                raise KeyboardInterrupt
            self.halt = rv.StopReason.INTERRUPTED
        return result
