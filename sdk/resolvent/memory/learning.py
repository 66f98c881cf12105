"""One solve that learns: use the best strategy so far, and then time others on the same model."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import cycle

import numpy as np

from resolvent.engine.observed import Observed
from resolvent.engine.record import Record
from resolvent.lp.root import solve_from
from resolvent.memory.ledger import Ledger, Solve, Timing
from resolvent.memory.selection import Estimates, available, leader_of
from resolvent.memory.strategy import Strategy, strategies
from resolvent.policy.policy import Policy
from resolvent.policy.running import Request
from resolvent.result import StopReason
from resolvent.reuse.experience import Experience
from resolvent.verdict import USUAL_GAP

_TRIAL_TIME = 2.0  # all trials of one solve, over the time that its answer took
_CAP = 1.1  # one trial, over the fastest run on the same model
_TOO_QUICK = 0.02  # seconds; then there is nothing to gain
_LEAST_IMPROVEMENT = 0.015
_PATIENCE = 50  # times the leader's usual time, after which the stock solver gets a turn
_LEAST_PATIENCE = 2.0  # seconds
_WIDENING = 4
_TIGHT = 0.003  # a relaxation is tight if it lies this close to the optimum, or so many gaps
_TIGHT_GAPS = 10
_MOST_LAG = 2.0
_MOST_GAPS = 1000.0


@dataclass
class LearningSolve:
    """The runs on one model, with what they took and saw."""

    request: Request
    base: Policy
    solvers: Sequence[str]  # that may be used; the first is the one to begin with
    ledger: Ledger
    known: Experience  # matched with the request's problem
    timings: list[Timing] = field(default_factory=list)
    observed: Observed = field(default_factory=Observed)
    is_tight: bool | None = None

    def answer(self) -> tuple[Record, str]:
        """The user's result, and the solver that gave it.

        Should the leader take far longer than it ever has, it takes turns with the stock solver.
        """
        request = self.request
        leader = self._opening()
        patience = self._patience(leader)
        record = None
        for turn, strategy in enumerate(cycle([leader, Strategy(self.solvers[0])])):
            earlier = record
            record = request.record(request.seconds + patience * _WIDENING ** (turn // 2))
            if earlier is not None:
                record.carry_on(earlier)
            solver = self._run(request, strategy, record)
            is_impatient = record.stop_reason is StopReason.TIME_LIMIT and not request.is_late
            if record.is_proven() or not is_impatient:
                break
        assert record is not None
        if not record.is_proven():  # then the solver's bound must stand in for the relaxation's
            self.is_tight = _is_near(record, record.objective)
        if record.point is not None:
            self.observed.integers = np.where(record.problem.integer, record.point, np.nan)
        return record, solver

    def try_others(self, record: Record, most: int, rank: int = 0) -> None:
        """Time at most so many promising strategies on the model that `record` has proven.

        Those who work side by side each pass over the first `rank`.
        """
        request = replace(self.request, on_progress=None)
        is_worth_it = len(self.timings) == 1 and self.timings[0].seconds > _TOO_QUICK
        if not (most > 0 and is_worth_it and record.is_proven()):
            return
        until = min(request.seconds + _TRIAL_TIME * self.timings[0].seconds, request.time_limit)
        if self.ledger.is_tight is None and not request.standard.is_lp:
            solve_from(relaxed := request.record(until), None)
            self.is_tight = _is_near(relaxed, record.objective)
        possible = self._possible()
        for _ in range(most):
            fastest = min(timing.seconds for timing in self.timings if timing.finished)
            is_over = record.stop_reason in (StopReason.INTERRUPTED, StopReason.STOPPED)
            if is_over or request.seconds + fastest > until:
                return
            if (challenger := self._challenger(possible, rank)) is None:
                return
            trial = request.record(min(until, request.seconds + _CAP * fastest))
            self._run(request, challenger, trial, record)
            if trial.stop_reason in (StopReason.INTERRUPTED, StopReason.STOPPED):
                record.stop_reason = trial.stop_reason

    def entry(self) -> Solve:
        """What the ledger keeps of the runs so far."""
        return Solve(
            number=self.ledger.count + 1,
            model=self.request.problem.name,
            time=datetime.now(UTC),
            seconds=self.request.seconds,
            timings=tuple(self.timings),
            is_tight=self.is_tight,
        )

    def _opening(self) -> Strategy:
        """The leader, unless the last solve met its limit and left no time for a trial."""
        solves = self._solves()
        if solves and solves[-1].timings[-1].met_limit:
            leader = solves[-1].timings[-1].strategy
            return Estimates(solves, [s for s in self._possible() if s.is_next_to(leader)]).best()
        return leader_of(solves, self.solvers)

    def _possible(self) -> list[Strategy]:
        is_tight = bool(self.is_tight or self.ledger.is_tight)
        return strategies(self.request.standard, self.known, self.solvers, is_tight)

    def _solves(self) -> list[Solve]:
        return available([*self.ledger.solves, self.entry()], self.solvers)

    def _challenger(self, possible: list[Strategy], rank: int) -> Strategy | None:
        solves = self._solves()
        leader = leader_of(solves, self.solvers)
        done = {timing.strategy for timing in self.timings}
        untimed = [leader, *(s for s in possible if s not in done and s.is_next_to(leader))]
        improvements = Estimates(solves, untimed).improvements(leader)
        best = np.argsort(-improvements, kind="stable")[min(rank, len(untimed) - 1)]
        return untimed[best] if improvements[best] > _LEAST_IMPROVEMENT else None

    def _patience(self, leader: Strategy) -> float:
        timings = (timing for solve in self.ledger.solves for timing in solve.timings)
        usual = [timing.seconds for timing in timings if timing.strategy == leader]
        if not usual or leader == Strategy(self.solvers[0]):
            return math.inf
        return max(_LEAST_PATIENCE, _PATIENCE * statistics.median(usual))

    def _run(
        self, request: Request, strategy: Strategy, record: Record, answer: Record | None = None
    ) -> str:
        began = request.seconds
        solver = request.run(strategy.applied_to(self.base, self.known), strategy.solver, record)
        self.observed = self.observed.with_rest_from(record.observed)
        is_finished = record.is_proven()
        if is_finished or record.stop_reason in (StopReason.TIME_LIMIT, StopReason.NUMERICAL):
            seconds = max(request.seconds - began, 1e-6)
            met_limit = not is_finished and answer is None and request.is_late
            lag = 1.0
            if met_limit:
                lag = math.sqrt(_gaps_left(record))
            elif not is_finished and answer is not None:
                lag = _lag(record, answer, self.timings[0].seconds)
            timing = Timing(
                strategy=strategy,
                seconds=seconds,
                finished=is_finished,
                lag=lag,
                met_limit=met_limit,
            )
            self.timings.append(timing)
        return solver


def _is_near(record: Record, objective: float) -> bool:
    """Whether the record's bound lies close enough for the ladder to have a chance."""
    reach = max(_TIGHT, _TIGHT_GAPS * record.gap) * abs(objective)
    return math.isfinite(objective) and objective - record.bound <= reach


def _lag(trial: Record, answer: Record, seconds: float) -> float:
    """From how early the answer, which took these seconds, had come as far as a stopped trial.

    Gaps close at uneven rates, so only the root of that ratio counts.
    """
    gap = trial.objective - trial.bound
    known = ((t, abs(a - b)) for t, a, b in answer.trace if a is not None and b is not None)
    as_close = (t for t, own_gap in known if own_gap <= gap)
    ended = answer.trace[-1].seconds if answer.trace else 0.0
    needed = seconds - (ended - next(as_close, ended))
    return math.sqrt(seconds / max(needed, seconds / _MOST_LAG**2))


def _gaps_left(record: Record) -> float:
    if record.point is None:
        return _MOST_GAPS
    asked = max(record.gap, USUAL_GAP) * abs(record.objective) + record.resolution
    return min(max(1.0, (record.objective - record.bound) / asked), _MOST_GAPS)
