"""Timing policies against each other."""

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
_LOST = 2.0  # times as slow


@dataclass(frozen=True)
class Race:
    """Times each policy on its solver and one problem.

    The first is the one to beat, and runs last. If the deadline cuts it short when it has already
    lost, the time that it took counts.
    """

    policies: Sequence[Policy]
    caps: dict[str, float]  # by fingerprint: seconds after which a run has lost anyway

    def __call__(
        self, problem: Problem, solve_options: SolveOptions, deadline: float
    ) -> Arrays | None:
        cap = min(self.caps.get(problem.fingerprint, np.inf), solve_options.time_limit or np.inf)

        def run(policy: Policy) -> tuple[Result, bool]:
            limit = min(cap, solve_options.seconds(deadline))
            result = solve(problem, None, policy, solve_options.gap, limit, 1, solve_options.seed)
            return result, result.stop_reason is StopReason.TIME_LIMIT and limit < cap

        outcomes, seconds = time_in_turn(run, self.policies, first=1)
        for k, (result, is_cut_short) in enumerate(outcomes):
            if not (is_cut_short or result.stop_reason is StopReason.PROVEN):
                seconds[k] *= _UNPROVEN_PENALTY + min(1.0, result.gap or 1.0)
        has_lost = len(seconds) > 1 and seconds[0] >= _LOST * seconds[1:].max()
        if any(is_cut_short for _, is_cut_short in outcomes[int(has_lost) :]):
            return None
        needs_solver = np.array(["solver" in result.stages for result, _ in outcomes])
        return {"seconds": seconds, "needs_solver": needs_solver}


def race(
    context: TrainingContext,
    label: str,
    policies: Sequence[Policy],
    problems: Sequence[Problem],
    deadline: float,
    *,
    caps: dict[str, float] | None = None,
    enough: Callable[[Floats], bool] = lambda seconds: False,
) -> Floats:
    """Seconds as (problems finished, policies), until the deadline or until they are `enough`."""
    key = (label, [policy.fingerprint for policy in policies])
    rows = []
    for _, result in context.run(label, key, Race(policies, caps or {}), problems, deadline):
        rows.append(result["seconds"])
        if enough(np.array(rows)):
            break
    return np.reshape(rows, (-1, len(policies)))
