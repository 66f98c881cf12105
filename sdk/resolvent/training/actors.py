"""The tasks of reinforcement learning that run in workers: rollouts, and evaluations."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from resolvent.arrays import Floats
from resolvent.branching.node import Node
from resolvent.episodes import play
from resolvent.pipeline import solve
from resolvent.policy.policy import Policy
from resolvent.problem import Problem
from resolvent.result import StopReason
from resolvent.solvers import get_backend
from resolvent.training.context import SolveOptions
from resolvent.training.rollouts import Rollout, Step, rollout_of

_MOST_COUNTED = 5000

Actor = Callable[[Node], Step]


@dataclass(frozen=True)
class EvaluationTask:
    """Counts the nodes of a policy's trees. An unfinished tree counts as the largest."""

    policy: Policy
    problems: Sequence[Problem]
    solve_options: SolveOptions
    deadline: float

    def __call__(self) -> tuple[float, list[Any]]:
        """The seconds taken, and a result for each problem."""
        began = time.perf_counter()
        results = [self._run(problem) for problem in self.problems]
        return time.perf_counter() - began, results

    def _run(self, problem: Problem) -> Any:
        result = solve(
            problem, self.solve_options.solver, self.policy, **self._limits(_MOST_COUNTED)
        )
        is_own = result.stop_reason is StopReason.PROVEN and "brancher" not in result.unused
        return max(1, result.nodes) if is_own else _MOST_COUNTED

    def _limits(self, nodes: int) -> dict[str, Any]:
        return {
            "gap": self.solve_options.gap,
            "time_limit": self.solve_options.seconds(self.deadline),
            "seed": self.solve_options.seed,
            "options": {get_backend(self.solve_options.solver).node_limit_option: nodes},
        }


@dataclass(frozen=True)
class RolloutTask(EvaluationTask):
    """Solves depth-first with an actor, which explores, and returns its branchings."""

    actor: Actor
    most_nodes: int

    def _run(self, problem: Problem) -> Rollout:
        brancher = _ActingBrancher(self.actor)
        episode, result = play(
            problem,
            replace(self.policy, brancher=brancher),
            depth_first=True,
            observe=lambda node: brancher.step,
            **self._limits(self.most_nodes),
        )
        if brancher.failure:
            raise brancher.failure
        return rollout_of(episode, result.stop_reason is StopReason.PROVEN)


@dataclass
class _ActingBrancher:
    """An actor as a brancher. A solve would only warn of its failure, and training must stop."""

    actor: Actor
    step: Step | None = None
    failure: Exception | None = None

    def score(self, node: Node) -> Floats:
        try:
            self.step = self.actor(node)
        except Exception as error:
            self.failure = error
            raise
        return np.where(np.arange(len(node.values)) == self.step.action, 0.0, -math.inf)
