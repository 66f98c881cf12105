"""Adding an LP start to a policy."""

from dataclasses import replace

from resolvent.conditioning.conditioner import NearestInteger
from resolvent.learning.workshop import Workshop
from resolvent.policy.policy import Policy
from resolvent.relaxation.start import LPStart


def with_start(base: Policy, start: LPStart, workshop: Workshop) -> Policy:
    """Only the ladder solves a MILP's relaxation itself, so a MILP's policy gets a conditioner."""
    conditioner = base.conditioner or (None if workshop.fit[0].is_lp else NearestInteger())
    return replace(base, lp_start=start, conditioner=conditioner)
