"""The last race of `auto`: its policy against the faster stock solver."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from resolvent.checkpoints import Arrays
from resolvent.pairing import Gain, time_in_turn
from resolvent.pipeline import solve
from resolvent.policy.history import Trial
from resolvent.policy.policy import Policy
from resolvent.problem import Problem
from resolvent.result import StopReason
from resolvent.solvers import DEFAULT_SOLVER, other_solver, title_of
from resolvent.training.context import SolveOptions, TrainingContext

PART = "all"
_LEAST_MODELS = 4  # that there is time for, since runs are stopped to that end
_MOST_MODELS = 12


def against_stock(
    context: TrainingContext, policy: Policy, deadline: float
) -> tuple[Trial, str | None]:
    """The verdict on the whole policy; and if it has lost, the solver to use in its place."""
    solvers = [*dict.fromkeys([*context.solvers, DEFAULT_SOLVER, other_solver(DEFAULT_SOLVER)])]
    contenders = [policy, *(Policy(solver=name) for name in solvers)]
    problems = context.validate[-_MOST_MODELS:]
    runs = -(-min(_LEAST_MODELS, len(problems)) // context.workers) * len(contenders)
    task = _Timer(contenders, max(0.0, deadline - time.time()) / runs)
    key = ("stock", policy.fingerprint, policy.solver, solvers)
    results = [result for _, result in context.run("stock solvers", key, task, problems, deadline)]
    if not results:
        return Trial(part=PART, kept=True, note="the budget left no time to measure it"), None
    seconds = np.array([result["seconds"] for result in results])
    stopped = np.sum([result["is_stopped"] for result in results], axis=0)
    means = np.log(seconds).mean(axis=0)
    faster = 1 + int(means[1:].argmin())
    allowed = 1 + int(means[1 : 1 + len(context.solvers)].argmin())
    is_telling = stopped[allowed] <= min(stopped[0], len(results) - 1)
    has_lost = bool(is_telling and means[allowed] < means[0])
    gain = Gain.of(seconds[:, [faster, 0]])
    notes = [f"over stock {title_of(solvers[faster - 1])}, the faster stock solver"]
    for k, whose in ((faster, "its"), (0, "the policy's")):
        if stopped[k]:
            notes.append(f"{stopped[k]} of {whose} runs were stopped, and count with that time")
    if has_lost:
        notes.append(f"so the policy is stock {title_of(solvers[allowed - 1])}")
    trial = Trial.of(PART, not has_lost, gain, "; ".join(notes))
    return trial, solvers[allowed - 1] if has_lost else None


@dataclass(frozen=True)
class _Timer:
    policies: Sequence[Policy]
    cap: float  # seconds

    def __call__(
        self, problem: Problem, solve_options: SolveOptions, deadline: float
    ) -> Arrays | None:
        cap = min(self.cap, solve_options.time_limit or np.inf)

        def is_stopped(policy: Policy) -> bool:
            limit = min(cap, solve_options.seconds(deadline))
            result = solve(problem, None, policy, solve_options.gap, limit, 1, solve_options.seed)
            return result.stop_reason is not StopReason.PROVEN

        stopped, seconds = time_in_turn(is_stopped, self.policies, first=0)
        if any(stopped) and time.time() >= deadline:
            return None
        return {"seconds": seconds, "is_stopped": np.array(stopped)}
