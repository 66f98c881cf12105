"""Adding an LP start to a policy."""

from dataclasses import replace

from resolvent.heuristics.conditioner import NearestInteger
from resolvent.lp.start import LPStart
from resolvent.policy.policy import Policy
from resolvent.training.context import TrainingContext


def with_start(base: Policy, start: LPStart, context: TrainingContext) -> Policy:
    """The base with this LP start.

    Only the ladder solves a MILP's relaxation itself, so a MILP's policy gets a conditioner.
    """
    conditioner = base.conditioner or (None if context.fit[0].is_lp else NearestInteger())
    return replace(base, lp_start=start, conditioner=conditioner)
