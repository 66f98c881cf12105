"""`ladder`: nothing is learned here. It is what `primal` has to beat, if it beats the solver."""

from dataclasses import replace

from resolvent.heuristics.conditioner import NearestInteger
from resolvent.policy.policy import Policy
from resolvent.training.context import NothingToLearnError, TrainingContext


def fit(context: TrainingContext, base: Policy, deadline: float) -> Policy:
    """The base with plain rounding as its conditioner, which turns the ladder on."""
    if all(problem.is_lp for problem in context.fit):
        raise NothingToLearnError("the models have no integer variables")
    return replace(base, conditioner=NearestInteger())
