"""Running every contender on every instance."""

import contextlib
import itertools
import shutil
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from resolvent.comparison.agreement import measure_agreement
from resolvent.comparison.report import Report
from resolvent.comparison.statistics import DEFAULT, Run
from resolvent.console import progress_bars
from resolvent.errors import InputError
from resolvent.io.sources import Models
from resolvent.memory.memory import Memory, problems_of
from resolvent.pairing import time_in_turn
from resolvent.pipeline import check_limits, check_lp_method, solve, warm_up
from resolvent.policy.policy import Policy, PolicyLike, as_policy
from resolvent.pool import Pool
from resolvent.presolve.standard import standard_form
from resolvent.problem import Problem
from resolvent.result import StopReason
from resolvent.solvers import get_backend
from resolvent.solvers.choice import likely_solver
from resolvent.solvers.protocol import Capability

MEMORY = "memory"


def compare(
    models: Models | Memory,
    policies: Sequence[PolicyLike | Memory] = ("no-learning",),
    solvers: Sequence[str] | None = None,
    *,
    gap: float = 1e-4,
    time_limit: float | None = None,
    threads: int = 1,
    seed: int = 0,
    lp_method: str | None = None,
    agreement: bool = True,
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool = True,
    on_progress: Callable[[Report], object] | None = None,
) -> Report:
    """Time each policy beside each solver's default, one run at a time and on equal terms.

    `solvers` defaults to those that the policies were trained for, else the one that a plain solve
    takes. The policy "memory" starts empty, learns from the models in their order, and may choose
    its solver unless `solvers` is given. A Memory starts from a copy of its folder.

    After Ctrl-C, the report holds the instances that every contender finished. For a policy that
    branches, a further, untimed run measures its `agreement` with strong branching.

    With an `lp_method`, the default is that method's cold start, and no solver is compared.

    With `workers` or a Dask `cluster`, instances run side by side, each wholly on one worker.
    `on_progress` is given the report so far after each instance.
    """
    if isinstance(policies, str) or isinstance(solvers, str) or not isinstance(policies, Sequence):
        raise InputError("policies and solvers must be lists")
    check_limits(gap, time_limit, threads, seed)
    contenders: dict[str, Policy | Memory | None] = {DEFAULT: as_policy(None)}
    for given in (given for given in policies if given is not None):
        if isinstance(given, Memory) or given == MEMORY:
            contenders[_distinct(MEMORY, contenders)] = given if isinstance(given, Memory) else None
        else:
            policy = as_policy(given)
            contenders[_distinct(policy.name, contenders)] = policy
    advisers = [policy for policy in contenders.values() if isinstance(policy, Policy)]
    if len(advisers) < len(contenders) and (workers or cluster):
        raise InputError("a memory meets the models in their order, so it cannot use workers")
    chosen = [get_backend(name).name for name in solvers or ()]
    problems: dict[str, Problem] = {}  # a bad file is reported now, not after an hour
    for problem in problems_of(models):
        check_lp_method(lp_method, problem)
        name = _distinct(problem.name, problems)
        problems[name] = replace(problem, name=name)
    if not problems:
        raise InputError("there are no models to compare")
    first = standard_form(next(iter(problems.values())))
    needs = reduce(or_, (policy.needs for policy in advisers))
    trained_for = [policy.solver for policy in advisers if policy.solver]
    names = list(dict.fromkeys(chosen or trained_for or [likely_solver(first, needs)]))
    if lp_method:  # the solver only steps in for an LP without an optimum
        names = names[:1]
    terms: dict[str, Any] = {"gap": gap, "time_limit": time_limit, "threads": threads, "seed": seed}
    terms["lp_method"] = lp_method
    pairs = list(itertools.product(names, contenders))
    stored: dict[str, Any] = terms | {
        "time_limit": None if time_limit == float("inf") else time_limit
    }
    finished: dict[int, list[Run]] = {}

    def report() -> Report:
        runs = tuple(run for index in sorted(finished) for run in finished[index])
        return Report(**stored, interrupted=len(finished) < len(problems), runs=runs)

    with (
        TemporaryDirectory() as scratch,
        progress_bars(progress) as bars,
        contextlib.suppress(KeyboardInterrupt),
    ):
        ready = {
            (solver, label): _readied(contenders[label], Path(scratch, str(k)))
            for k, (solver, label) in enumerate(pairs)
        }
        match = _Match(ready, terms, agreement, may_switch=not chosen)
        matches = _run_matches(match, list(problems.values()), workers, cluster)
        for index, runs in bars.track(matches, len(problems), description="comparing"):
            finished[index] = runs
            if on_progress:
                on_progress(report())
    return report()


def _readied(contender: Policy | Memory | None, folder: Path) -> Policy | Memory:
    """A policy as it is. A memory gets a folder of its own, so that the user's stays as it was."""
    if isinstance(contender, Policy):
        return contender
    if contender is not None and contender.path.exists() and contender.summary().families:
        shutil.copytree(contender.path, folder)
    return Memory(folder)


class _Instance(NamedTuple):
    number: int
    name: str  # for the pool's warning, should it crash a solver
    problem: Problem


@dataclass(frozen=True)
class _Match:
    """Every contender on one instance."""

    contenders: Mapping[tuple[str, str], Policy | Memory]  # by solver and label
    terms: Mapping[str, Any]
    agreement: bool
    may_switch: bool  # whether a memory chooses its solver

    def __call__(self, instance: _Instance) -> list[Run]:
        def run(pair: tuple[str, str]) -> Run:
            return self._run(instance.problem, *pair)

        pairs = list(self.contenders)
        return time_in_turn(run, pairs, first=instance.number)[0]  # nobody always runs first

    def _run(self, problem: Problem, solver: str, label: str) -> Run:
        policy = self.contenders[solver, label]
        marks = None
        if isinstance(policy, Memory):
            named = None if self.may_switch else solver
            result = solve(problem, named, memory=policy, **self.terms)
        else:
            result = solve(problem, solver, policy, **self.terms)
        if result.stop_reason is StopReason.INTERRUPTED:
            raise KeyboardInterrupt
        can_branch = Capability.BRANCHING in get_backend(solver).capabilities
        if self.agreement and can_branch and isinstance(policy, Policy):
            marks = measure_agreement(
                problem, solver, policy, self.terms["gap"], self.terms["seed"]
            )
        about = {"instance": problem.name, "maximize": problem.maximize, "policy": label}
        return Run.model_validate(vars(result) | about | {"solver": solver, "agreement": marks})


def _run_matches(
    match: _Match, problems: list[Problem], workers: int | None, cluster: str | None
) -> Iterator[tuple[int, list[Run]]]:
    instances = [_Instance(k, problem.name, problem) for k, problem in enumerate(problems)]
    if workers is None and cluster is None:
        warm_up()
        yield from enumerate(map(match, instances))
    else:
        with Pool(workers, cluster) as pool:
            yield from pool.each(match, instances)


def _distinct(name: str, taken: Container[str]) -> str:
    numbered = (f"{name} ({number})" for number in itertools.count(2))
    return next(option for option in itertools.chain([name], numbered) if option not in taken)
