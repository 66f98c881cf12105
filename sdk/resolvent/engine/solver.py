"""A back end with the settings of one solve, and the search for points in a part of a problem."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from resolvent.arrays import Floats
from resolvent.engine.record import Record
from resolvent.errors import InputError
from resolvent.presolve.reduction import reduce_problem
from resolvent.problem import Problem
from resolvent.solvers.protocol import Backend, Capability, Job, Outcome, Setting


@dataclass(frozen=True)
class Solver:
    """Every run of a back end goes through here, and is counted in the record."""

    backend: Backend
    record: Record
    threads: int
    seed: int
    settings: Mapping[str, Setting]
    options: Mapping[str, Setting]
    attach: Callable[[Any], None] | None = None  # the policy's branching, for the whole problem
    pseudocosts: Floats | None = None  # to start from, for the whole problem
    is_concurrent: bool = False  # then another thread's point may close the gap to this one's bound

    def explore(
        self, problem: Problem, lower: Floats, upper: Floats, nodes: int, seconds: float = math.inf
    ) -> Floats | None:
        """Look for points within these bounds, and return the best. None of this is a proof."""
        record = self.record
        reduction = reduce_problem(problem, lower, upper)
        if reduction is None or record.must_stop():
            return None
        if not reduction.columns.size:
            record.offer(reduction.fixed)
            return reduction.fixed
        best = record.point
        deadline = record.seconds + seconds
        inside = best is not None and np.all((lower <= best) & (best <= upper))
        known = self.pseudocosts
        outcome = self.run(
            reduction.problem,
            gap=record.gap / 10,
            start=best[reduction.columns] if best is not None and inside else None,
            pseudocosts=None if known is None else known[:, reduction.columns],
            node_limit=nodes,
            on_point=lambda point: record.offer(reduction.expand(point)),
            should_stop=lambda: record.is_over() or record.seconds > deadline,
        )
        if outcome.point is None:
            return None
        record.offer(found := reduction.expand(outcome.point))
        return found

    def run(self, problem: Problem, cost_factor: float = 1.0, **request: Any) -> Outcome:
        """One job, on a problem whose objective is the record's times `cost_factor`."""
        record = self.record
        factor = -cost_factor if record.maximizes else cost_factor
        targets = self.options.keys() & self.backend.objective_options
        job = Job(
            problem=problem,
            absolute_gap=record.absolute_gap * cost_factor / 2,
            seconds_left=record.seconds_left,
            threads=self.threads,
            seed=self.seed,
            settings=self.settings,
            options={**self.options, **{k: float(self.options[k]) * factor for k in targets}},
            **request,
        )
        is_shifted = problem.offset and Capability.OFFSET not in self.backend.capabilities
        outcome = self._without_offset(job) if is_shifted else self._solve(job)
        record.nodes += outcome.nodes
        record.iterations += outcome.iterations
        return outcome

    def _solve(self, job: Job) -> Outcome:
        name, outcome = self.backend.name, self.backend.solve(job)
        if not isinstance(outcome, Outcome):
            raise InputError(f"{name} must return an rv.Outcome, not {type(outcome).__name__}")
        for label, size in zip(("duals", "point"), job.problem.shape, strict=True):
            if (values := getattr(outcome, label)) is not None and values.shape != (size,):
                raise InputError(f"{name} gave {label} of shape {values.shape}, not ({size},)")
        return outcome

    def _without_offset(self, job: Job) -> Outcome:
        """A relative gap on the rest of the objective would be another gap, so none is allowed."""
        offset = job.problem.offset
        targets = job.options.keys() & self.backend.objective_options
        shifted = replace(
            job,
            problem=replace(job.problem, offset=0.0),
            gap=0.0,
            cutoff=job.cutoff - offset,
            options={**job.options, **{k: float(job.options[k]) - offset for k in targets}},
            on_bound=lambda bound: job.on_bound(bound + offset),
        )
        outcome = self._solve(shifted)
        return replace(outcome, bound=outcome.bound + offset)
