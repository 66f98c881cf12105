"""What every method works with: the models, the workers, the stored solves and the clock."""

import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import BaseModel, ConfigDict
from rich.progress import Progress

from resolvent.checkpoints import Arrays, Store, digest
from resolvent.engine.record import Record
from resolvent.policy.history import CurvePoint, Trial
from resolvent.pool import Pool
from resolvent.presolve.standard import standard_form
from resolvent.problem import Problem
from resolvent.solvers import other_solver


class NothingToLearnError(Exception):
    """A method has nothing to add for these models. The message says why."""


class MethodOptions(BaseModel):
    """The base of a method's options, which refuses unknown ones."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True)
class SolveOptions:
    """What every solve of a training run keeps to."""

    solver: str
    gap: float
    time_limit: float | None
    seed: int

    def seconds(self, deadline: float) -> float:
        """The time limit of a solve that starts now."""
        return max(0.0, min(deadline - time.time(), self.time_limit or float("inf")))

    def record(self, problem: Problem, seconds: float) -> Record:
        """For a task that runs the stages of a solve itself."""
        return Record(problem, standard_form(problem), self.gap, seconds, time.perf_counter())


Plot = Callable[[str, float, int, float], None]
"""Adds a metric's value, after so many seconds and steps, to a learning curve."""

Task = Callable[[Problem, SolveOptions, float], Arrays | None]
"""Runs in a worker until a deadline in `time.time()`. None means that it was cut short."""


@dataclass(frozen=True)
class TrainingContext:
    """What a method's `fit` is given. It learns from `fit`, and chooses on `tune`."""

    fit: Sequence[Problem]
    tune: Sequence[Problem]
    validate: Sequence[Problem]
    solve_options: SolveOptions
    pool: Pool
    store: Store
    progress: Progress
    device: str  # where torch trains
    report: Callable[[Trial | CurvePoint], None]
    options: Any = None  # the method's own
    may_switch: bool = False  # whether a method may move the policy to the other built-in solver

    @property
    def solvers(self) -> list[str]:
        """Those that the policy may be for."""
        own = self.solve_options.solver
        return [own, other_solver(own)] if self.may_switch else [own]

    @property
    def workers(self) -> int:
        """How many tasks run at once."""
        return self.pool.workers

    def plotter(self, part: str) -> Plot:
        """A function that adds points to this part's learning curve."""

        def plot(metric: str, seconds: float, steps: int, value: float) -> None:
            point = CurvePoint(part=part, metric=metric, seconds=seconds, steps=steps, value=value)
            self.report(point)

        return plot

    def run(
        self,
        label: str,
        key: object,
        task: Task,
        problems: Sequence[Problem],
        deadline: float,
        wanted: Callable[[], bool] = lambda: True,
    ) -> Iterator[tuple[int, Arrays]]:
        """Yield (index, result) for each problem that is stored, or finishes by the deadline.

        `key` names everything about the task that its result depends on. New tasks start only
        while more are `wanted`.
        """
        keys = [digest(key, problem.fingerprint) for problem in problems]
        bar = self.progress.add_task(label, total=len(problems))
        try:
            missing = []
            for index, name in enumerate(keys):
                if (stored := self.store.get(name)) is None:
                    missing.append(index)
                else:
                    self.progress.advance(bar)
                    yield index, stored
            waiting = itertools.takewhile(lambda _: time.time() < deadline and wanted(), missing)
            call = partial(_call, task, self.solve_options, deadline)
            for k, result in self.pool.each(call, (problems[index] for index in waiting)):
                if result is not None:
                    self.store.put(keys[missing[k]], result)
                    self.progress.advance(bar)
                    yield missing[k], result
        finally:
            self.progress.remove_task(bar)


def _call(
    task: Task, solve_options: SolveOptions, deadline: float, problem: Problem
) -> Arrays | None:
    return task(problem, solve_options, deadline)
