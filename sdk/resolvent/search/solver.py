"""The two things a solve asks of its back end: a search for points, and the proof."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from resolvent import verdict
from resolvent.arrays import Floats
from resolvent.backends.protocol import Backend, End, Job, Outcome, Setting
from resolvent.modeling.reduction import reduce_problem
from resolvent.problem import Problem
from resolvent.result import Status, StopReason
from resolvent.search.record import Record

_ROUNDING_NOISE = 1e-9
_LIMITS = {End.TIME_LIMIT: StopReason.TIME_LIMIT, End.OTHER_LIMIT: StopReason.SOLVER_LIMIT}


@dataclass(frozen=True)
class Solver:
    backend: Backend
    record: Record
    threads: int
    seed: int
    settings: Mapping[str, Setting]
    options: Mapping[str, Setting]
    attach: Callable[[Any], None] | None = None  # the policy's branching, for the whole problem
    is_rival: bool = False  # then another thread's point may close the gap to this one's bound

    def explore(
        self, problem: Problem, lower: Floats, upper: Floats, nodes: int, seconds: float = math.inf
    ) -> None:
        """Look for points within these bounds. Nothing that happens here counts as a proof."""
        record, reduction = self.record, reduce_problem(problem, lower, upper)
        if reduction is None or record.must_stop():
            return
        if not reduction.columns.size:
            record.offer(reduction.fixed)
            return
        best, deadline = record.point, record.seconds + seconds
        inside = best is not None and np.all((lower <= best) & (best <= upper))
        outcome = self._run(
            reduction.problem,
            gap=record.gap / 10,
            start=best[reduction.columns] if best is not None and inside else None,
            node_limit=nodes,
            on_point=lambda point: record.offer(reduction.expand(point)),
            should_stop=lambda: record.is_over() or record.seconds > deadline,
        )
        if outcome.point is not None:
            record.offer(reduction.expand(outcome.point))

    def prove(self, problem: Problem) -> None:
        """Solve the whole problem, which may carry valid cuts, from the best point so far."""
        record = self.record
        if np.any(problem.lower > problem.upper) or np.any(problem.row_lower > problem.row_upper):
            record.verdict = Status.INFEASIBLE
        elif not problem.cost.size:  # solvers disagree about a model without variables
            record.verdict = None if record.offer(np.zeros(0)) else Status.INFEASIBLE
            record.prove(problem.offset)
        else:
            self._prove(problem, strict=False)
            if not record.is_over():
                self._prove(record.problem, strict=True)

    def _prove(self, problem: Problem, strict: bool) -> None:
        record = self.record
        has_own_bound = np.isfinite(record.bound)  # then we may see the proof before the solver
        seen = -math.inf

        def on_bound(bound: float) -> None:
            nonlocal seen
            seen = bound
            record.preview(bound)

        def should_stop() -> bool:
            if self.is_rival:
                return record.is_over() or verdict.is_proven(record.objective, seen, record.gap)
            return record.is_over() if has_own_bound else record.must_stop()

        outcome = self._run(
            problem,
            gap=record.gap / 2 if strict else record.gap,
            start=record.point,
            strict=strict,
            attach=self.attach,
            on_point=record.offer,
            on_bound=on_bound,
            should_stop=should_stop,
        )
        if outcome.end is End.INFEASIBLE:
            if record.point is None:
                record.verdict = Status.INFEASIBLE
        elif outcome.end is End.UNBOUNDED_IF_FEASIBLE:
            self._settle_unbounded(strict)
        else:
            self._take(outcome)
        if outcome.end in _LIMITS and not (record.is_over() or self.is_rival):
            record.stop_reason = _LIMITS[outcome.end]

    def _take(self, outcome: Outcome) -> None:
        record, problem = self.record, self.record.problem
        if outcome.point is not None and not record.offer(outcome.point):
            # Rounding broke a row: keep the integers, and solve for the rest again.
            whole = verdict.rounded(problem, outcome.point)
            lower, upper = np.where(problem.integer, whole, [problem.lower, problem.upper])
            self.explore(problem, lower, upper, nodes=1)
        record.duals = outcome.duals
        # At a gap of zero, the last digits of a large objective must not stand in the way.
        noise = _ROUNDING_NOISE * abs(outcome.bound)
        exact = outcome.end is End.SOLVED and 0 < record.objective - outcome.bound <= noise
        record.prove(record.objective if exact else outcome.bound)

    def _settle_unbounded(self, strict: bool) -> None:
        record, problem = self.record, self.record.problem
        if record.point is None:
            anything = replace(problem, cost=np.zeros_like(problem.cost))
            outcome = self._run(anything, gap=0.0, strict=strict, should_stop=record.must_stop)
            if outcome.end is End.INFEASIBLE:
                record.verdict = Status.INFEASIBLE
            elif outcome.point is not None:
                record.offer(outcome.point)
        if record.point is not None:
            record.verdict = Status.UNBOUNDED

    def _run(self, problem: Problem, **request: Any) -> Outcome:
        job = Job(
            problem=problem,
            seconds_left=self.record.seconds_left,
            threads=self.threads,
            seed=self.seed,
            settings=self.settings,
            options=self.options,
            **request,
        )
        outcome = self.backend.solve(job)
        self.record.nodes += outcome.nodes
        self.record.iterations += outcome.iterations
        return outcome
