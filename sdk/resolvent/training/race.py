"""Timing policies against each other."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from resolvent.arrays import Floats
from resolvent.checkpoints import Arrays
from resolvent.pairing import time_in_turn
from resolvent.pipeline import solve
from resolvent.policy.policy import Policy
from resolvent.problem import Problem
from resolvent.result import Result, StopReason
from resolvent.training.context import SolveOptions, TrainingContext

_UNPROVEN_PENALTY = 2.0
_LEAST_SECONDS = 0.1
_LOST = 2.0  # times as slow


@dataclass(frozen=True)
class Race:
    """Times each policy on its solver and one problem.

    The first is the one to beat. A stock solver runs last: if the deadline cuts it short when it
    has already lost, the time that it took counts.
    """

    policies: Sequence[Policy]
    caps: dict[str, float]  # by fingerprint: seconds after which a run has lost anyway
    patience: float = math.inf  # a run is stopped at this many times the fastest so far, and counts

    def __call__(
        self, problem: Problem, solve_options: SolveOptions, deadline: float
    ) -> Arrays | None:
        cap = min(self.caps.get(problem.fingerprint, np.inf), solve_options.time_limit or np.inf)

        fastest = math.inf

        def run(policy: Policy) -> tuple[Result, bool, bool]:
            nonlocal fastest
            enough = self.patience * fastest + _LEAST_SECONDS
            limit = min(cap, enough, solve_options.seconds(deadline))
            result = solve(problem, None, policy, solve_options.gap, limit, 1, solve_options.seed)
            is_proven = result.stop_reason is StopReason.PROVEN
            fastest = min(fastest, result.seconds) if is_proven else fastest
            is_stopped = result.stop_reason is StopReason.TIME_LIMIT
            return result, is_stopped and limit < min(cap, enough), is_stopped and limit == enough

        first = int(self.patience == math.inf or not self.policies[0].gives_advice)
        outcomes, seconds = time_in_turn(run, self.policies, first)
        results, cut_short, beaten = zip(*outcomes, strict=True)
        for k, result in enumerate(results):
            if not (cut_short[k] or beaten[k] or result.stop_reason is StopReason.PROVEN):
                seconds[k] *= _UNPROVEN_PENALTY + min(1.0, result.gap or 1.0)
        has_lost = len(seconds) > 1 and seconds[0] >= _LOST * seconds[1:].max()
        if any(cut_short[int(has_lost) :]):
            return None
        needs_solver = np.array(["solver" in result.stages for result in results])
        return {"seconds": seconds, "needs_solver": needs_solver}


def race(
    context: TrainingContext,
    label: str,
    policies: Sequence[Policy],
    problems: Sequence[Problem],
    deadline: float,
    *,
    caps: dict[str, float] | None = None,
    patience: float = math.inf,
    enough: Callable[[Floats], bool] = lambda seconds: False,
) -> Floats:
    """Seconds as (problems finished, policies), until the deadline or until they are `enough`."""
    key = (label, [policy.fingerprint for policy in policies])
    rows = []
    task = Race(policies, caps or {}, patience)
    for _, result in context.run(label, key, task, problems, deadline):
        rows.append(result["seconds"])
        if enough(np.array(rows)):
            break
    return np.reshape(rows, (-1, len(policies)))
