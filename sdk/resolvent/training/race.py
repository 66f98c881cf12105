"""Timing policies against each other."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from resolvent.arrays import Floats
from resolvent.checkpoints import Arrays
from resolvent.pipeline import solve
from resolvent.policy.policy import Policy
from resolvent.problem import Problem
from resolvent.result import StopReason
from resolvent.training.context import SolveOptions, TrainingContext

_UNPROVEN_PENALTY = 2.0
_LOST = 2.0  # times as slow


@dataclass(frozen=True)
class Race:
    """Times each policy on its solver and one problem, back to back to meet the same machine.

    The first is the one to beat, and runs last. If the deadline cuts it short when it has already
    lost, the time that it took counts.
    """

    policies: Sequence[Policy]
    caps: dict[str, float]  # by fingerprint: seconds after which a run has lost anyway

    def __call__(self, problem: Problem, terms: SolveOptions, deadline: float) -> Arrays | None:
        seconds, needs_solver = np.zeros((2, len(self.policies)))
        cap = min(self.caps.get(problem.fingerprint, np.inf), terms.time_limit or np.inf)
        for k in reversed(range(len(self.policies))):
            limit, began = min(cap, terms.seconds(deadline)), time.process_time()
            result = solve(problem, None, self.policies[k], terms.gap, limit, 1, terms.seed)
            seconds[k] = max(time.process_time() - began, 1e-4)
            needs_solver[k] = "solver" in result.stages
            if result.stop_reason is StopReason.TIME_LIMIT and limit < cap:
                if k or seconds[0] < _LOST * seconds[1:].max(initial=0.0) or len(seconds) == 1:
                    return None
            elif result.stop_reason is not StopReason.PROVEN:
                seconds[k] *= _UNPROVEN_PENALTY + min(1.0, result.gap or 1.0)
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


def gain_and_error(seconds: Floats) -> tuple[float, float]:
    """The mean log speed-up from the first column to the second, and its standard error."""
    gains = np.log(seconds[:, 0] / seconds[:, 1])
    error = gains.std(ddof=1) / np.sqrt(len(gains)) if len(gains) > 1 else 0.1
    return float(gains.mean()), float(error)
