"""The best checked point, the best bound and the clock of one solve."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from resolvent import verdict
from resolvent.arrays import Floats
from resolvent.engine.observed import Observed
from resolvent.presolve.rescaling import is_badly_scaled
from resolvent.problem import Problem
from resolvent.result import Residuals, Result, Status, StopReason, TracePoint

_TRACE_SPACING = 0.01  # a preview is traced after this share of the elapsed time, at the earliest


class Record:
    """Stages report here in standard form. A point counts only once it has passed the check."""

    def __init__(
        self, original: Problem, standard: Problem, gap: float, limit: float, started: float
    ) -> None:
        self.problem = standard
        self.gap = gap
        self.check = verdict.Check(standard)
        self._cost_unit = verdict.cost_unit(standard)
        self.absolute_gap = verdict.ABSOLUTE_GAP * self._cost_unit
        self._round_off = 0.0  # of the incumbent's objective
        self._original = original
        self._limit = limit
        self._started = started
        self._incumbent: tuple[float, Floats | None] = (math.inf, None)
        self.bound = self._previewed = -math.inf
        self.duals: Floats | None = None
        self.verdict: Status | None = None  # infeasible or unbounded, once a solver has proven it
        self.stop_reason: StopReason | None = None
        self.nodes = self.iterations = 0
        self.unused: list[str] = []
        self.fallbacks: list[str] = []
        self.residuals: list[Residuals] = []
        self.warnings: list[str] = []
        self.trace: list[TracePoint] = []
        self.observed = Observed()
        self.stages = {"load": self.seconds}
        self._parent: Record | None = None
        self._lock = threading.Lock()  # two solvers may report at once

    @property
    def objective(self) -> float:
        """That of the best point; infinite without one."""
        return self._incumbent[0]

    @property
    def point(self) -> Floats | None:
        """The best point that has passed the check."""
        return self._incumbent[1]

    @property
    def seconds(self) -> float:
        """The time since the solve began."""
        return time.perf_counter() - self._started

    def seconds_left(self) -> float:
        """The time until the limit."""
        return self._limit - self.seconds

    @property
    def maximizes(self) -> bool:
        """Whether the user's own model does."""
        return self._original.maximize

    @cached_property
    def is_badly_scaled(self) -> bool:
        """Whether a solver's word on this problem needs a second look."""
        return is_badly_scaled(self.problem)

    def closes(self, bound: float, objective: float | None = None) -> bool:
        """Whether a bound lies within the gap of an objective, by default the best so far."""
        objective = self.objective if objective is None else objective
        allowed = self.gap * abs(objective) + self.resolution
        return math.isfinite(objective) and objective - bound <= allowed

    @property
    def resolution(self) -> float:
        """Objectives that are this close to the best count as equal."""
        return self.absolute_gap + self._round_off

    def refutes(self, bound: float) -> bool:
        """Whether the best point beats a lower bound by more than tolerances explain."""
        return verdict.contradicts(self.objective, bound, self._cost_unit)

    def is_proven(self) -> bool:
        """Whether the gap is closed, or the problem is infeasible or unbounded."""
        return self.verdict is not None or self.closes(self.bound)

    def must_stop(self) -> bool:
        """Whether a limit or the user has ended the solve."""
        if self.stop_reason is None and self.seconds_left() <= 0:
            self.stop_reason = StopReason.TIME_LIMIT
        return self.stop_reason is not None or bool(self._parent and self._parent.is_over())

    def for_feasibility(self, costless: Problem) -> "Record":
        """The record of a search for any point, which ends when this one does."""
        record = Record(costless, costless, 0.0, self._limit, self._started)
        record._parent = self
        return record

    def carry_on(self, earlier: "Record") -> None:
        """Begin with all that an earlier run on the same problem has found and spent."""
        self._incumbent = earlier._incumbent
        self._round_off = earlier._round_off
        self.bound = earlier.bound
        self.nodes = earlier.nodes
        self.iterations = earlier.iterations
        self.stages = dict(earlier.stages)
        self.trace = list(earlier.trace)
        self.warnings = list(earlier.warnings)

    def is_over(self) -> bool:
        """Whether there is nothing more to do, for either reason."""
        return self.is_proven() or self.must_stop()

    def offer(self, point: Floats) -> bool:
        """Round the point, and keep it if it is the best so far. Return whether it is feasible."""
        point = self.check.rounded(point)
        if not self.check.passes(point):
            return False
        objective = self.problem.objective(point)
        with self._lock:
            if objective < self.objective:
                is_refuted = verdict.contradicts(objective, self.bound, self._cost_unit)
                self.bound = -math.inf if is_refuted else min(self.bound, objective)
                self._round_off = self.check.objective_round_off(point)
                self._incumbent = (objective, point)
                self.trace.append(self._moment())
        return True

    def prove(self, bound: float) -> None:
        """Take a lower bound that holds for the whole problem."""
        with self._lock:
            if self.bound < bound < math.inf and not self.refutes(bound):
                self.bound = min(bound, self.objective)
                self.trace.append(self._moment())

    def preview(self, bound: float) -> None:
        """Trace the bound of a solver that is still running. It proves nothing until it ends."""
        if max(self.bound, self._previewed) < bound < self.objective:
            self._previewed = bound
            if not self.trace or self.seconds > self.trace[-1].seconds * (1 + _TRACE_SPACING):
                self.trace.append(self._moment())

    def keep_previewed_bound(self) -> None:
        """A solver is left behind before it has ended. Its latest bound is all that it gives."""
        if not self.is_badly_scaled:
            self.prove(self._previewed)

    def drop(self, part: str, error: Exception) -> None:
        """A part has failed. The warning waits, since a solver's callback could not raise it."""
        self.unused.append(part)
        self.warnings.append(f"the {part} failed and is not used: {error!r}")

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Charge the time spent in here to the named stage."""
        began = time.perf_counter()
        try:
            yield
        finally:
            self.stages[name] = self.stages.get(name, 0.0) + time.perf_counter() - began

    def result(self, solver: str, lp_method: str | None = None) -> Result:
        """What has been established, in the terms of the user's own model."""
        with self._lock:
            objective, point = self._incumbent
            bound = self.bound
        if self.verdict is not None:
            status = self.verdict
            objective = math.inf
            point = None
            bound = -math.inf
        elif self.closes(bound, objective):
            status = Status.OPTIMAL
        else:
            status = Status.NO_SOLUTION if point is None else Status.FEASIBLE
        settled = status not in (Status.FEASIBLE, Status.NO_SOLUTION)
        reason = self.stop_reason or StopReason.NUMERICAL
        if settled and reason is not StopReason.INTERRUPTED:  # callers' loops must see a Ctrl-C
            reason = StopReason.PROVEN
        model = self._original
        values = {}
        duals = {}
        if point is not None:
            values = dict(zip(model.names, point.tolist(), strict=False))
        if self.duals is not None and status is Status.OPTIMAL and model.is_lp:
            slopes = 0.0 - self.duals if model.maximize else self.duals
            duals = dict(zip(model.row_names, slopes.tolist(), strict=True))
        last = TracePoint(self.seconds, self._in_sense(objective), self._in_sense(bound))
        return Result(
            status=status,
            stop_reason=reason,
            solver=solver,
            objective=last.objective,
            bound=last.bound,
            seconds=last.seconds,
            nodes=self.nodes,
            iterations=self.residuals[-1].iteration if self.residuals else self.iterations,
            unused=tuple(dict.fromkeys(self.unused)),
            stages=dict(self.stages),
            trace=(*self.trace, last),
            values=values,
            duals=duals,
            lp_method=lp_method,
            fallbacks=tuple(self.fallbacks),
            residuals=tuple(self.residuals),
        )

    def _moment(self) -> TracePoint:
        bound = min(max(self.bound, self._previewed), self.objective)
        return TracePoint(self.seconds, self._in_sense(self.objective), self._in_sense(bound))

    def _in_sense(self, value: float) -> float | None:
        if not math.isfinite(value):
            return None
        return 0.0 - value if self._original.maximize else float(value)
