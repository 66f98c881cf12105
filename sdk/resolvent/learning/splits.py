"""`gmi-strong`: nothing is learned but the depth down to which splits pay."""

from dataclasses import replace
from typing import Any

from pydantic import Field

from resolvent.branching.effort import Branching
from resolvent.branching.splits import GmiStrong
from resolvent.learning.samples import check_can_branch
from resolvent.learning.tuning import tune
from resolvent.learning.workshop import MethodOptions, Workshop
from resolvent.policy.policy import Policy

_DEPTHS = (1, 0, 3, 6)


class Options(MethodOptions):
    depth: int | None = Field(default=None, ge=0, le=1000)


def fit(workshop: Workshop, base: Policy, deadline: float) -> Policy:
    check_can_branch(workshop)

    def build(values: dict[str, Any]) -> Policy:
        return replace(base, brancher=GmiStrong(**values), branching=Branching())

    if workshop.options.depth is not None:
        return build(dict(workshop.options))
    first, *others = ({"depth": depth} for depth in _DEPTHS)
    return tune(workshop, build(first), {"depth": _DEPTHS}, build, others, deadline)
