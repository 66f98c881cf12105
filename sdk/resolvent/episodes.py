"""Playing a policy on SCIP, and keeping the tree."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from resolvent.branching.episode import Episode, Recorder
from resolvent.branching.node import Node
from resolvent.io.sources import Model
from resolvent.pipeline import solve
from resolvent.policy.policy import PolicyLike, as_policy
from resolvent.result import Result
from resolvent.solvers import solver_that_can
from resolvent.solvers.protocol import Capability


def play(
    model: Model,
    policy: PolicyLike = None,
    *,
    depth_first: bool = False,
    observe: Callable[[Node], Any] | None = None,
    **options: Any,
) -> tuple[Episode, Result]:
    """Solve in one tree, without restarts or the ladder. `options` go to `solve`.

    What `observe` returns at each branching is kept with that node.
    """
    advice = as_policy(policy)
    recorder = Recorder(advice.brancher, observe, depth_first)
    recording = replace(advice, brancher=recorder, conditioner=None, lp_start=None)
    result = solve(model, solver_that_can(Capability.BRANCHING), recording, **options)
    recorder.episode.count_subtrees()
    return recorder.episode, result
