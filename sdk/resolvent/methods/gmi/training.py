"""`gmi-strong`: nothing is learned but the depth down to which splits pay."""

from dataclasses import replace
from typing import Any

from pydantic import Field

from resolvent.branching.options import Branching
from resolvent.methods.gmi.brancher import GmiStrong
from resolvent.policy.policy import Policy
from resolvent.training.context import MethodOptions, TrainingContext
from resolvent.training.samples import check_can_branch
from resolvent.training.tuning import tune

_DEPTHS = (1, 0, 3, 6)


class Options(MethodOptions):
    """The depth down to which splits are tried. Without one, several are timed."""

    depth: int | None = Field(default=None, ge=0, le=1000)


def fit(context: TrainingContext, base: Policy, deadline: float) -> Policy:
    """Return `base` with this rule, at the given depth or the fastest."""
    check_can_branch(context)

    def build(values: dict[str, Any]) -> Policy:
        return replace(base, brancher=GmiStrong(**values), branching=Branching())

    if context.options.depth is not None:
        return build(dict(context.options))
    first, *others = ({"depth": depth} for depth in _DEPTHS)
    return tune(context, build(first), {"depth": _DEPTHS}, build, others, deadline)
