"""The training methods. Each adds its part to a policy by a deadline."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from pydantic import ValidationError

from resolvent.errors import InputError, explain
from resolvent.learning.workshop import Workshop
from resolvent.policy.policy import Policy


@dataclass(frozen=True)
class Method:
    location: str  # of its `fit`, imported on first use
    share: Callable[[Policy, bool], float] | None = None
    """In `auto`, which leaves out a method without one: of the time left, given what is kept
    and whether the models are LPs."""
    is_for_ladder: bool = False
    options: str | None = None
    """Where the pydantic model of its options is. `fit` finds them in `workshop.options`."""

    def checked(self, name: str, options: Mapping[str, Any]) -> Any:
        if self.options is None:
            if options:
                raise InputError(f"{name} takes no options")
            return None
        try:
            return resolve_name(self.options)(**options)
        except ValidationError as error:
            raise InputError(f"{name}: {explain(error)}") from None

    def load(self) -> Callable[[Workshop, Policy, float], Policy]:
        return resolve_name(self.location)


def _share(
    usual: float, with_ladder: float | None = None, for_lps: float | None = None
) -> Callable[[Policy, bool], float]:
    def share(kept: Policy, are_lps: bool) -> float:
        if are_lps:
            return for_lps or usual
        return with_ladder if with_ladder and kept.conditioner else usual

    return share


# In the order in which `auto` tries them.
METHODS = {
    "ladder": Method("resolvent.learning.ladder:fit", _share(0.06), is_for_ladder=True),
    "basis": Method(
        "resolvent.learning.basis:fit",
        _share(0.02, with_ladder=0.15, for_lps=0.7),
        is_for_ladder=True,
    ),
    "primal": Method(
        "resolvent.learning.primal:fit", _share(0.08, with_ladder=0.75), is_for_ladder=True
    ),
    "settings": Method("resolvent.learning.settings:fit", _share(0.35)),
    "ranker": Method("resolvent.learning.ranker:fit", _share(0.7)),
    "probing": Method("resolvent.learning.ranker:fit_probing", _share(1.0)),
    "imitation": Method("resolvent.learning.imitation:fit"),
    "dqn": Method("resolvent.learning.dqn:fit", options="resolvent.learning.dqn:Options"),
    "planbb": Method("resolvent.learning.planbb:fit", options="resolvent.learning.planbb:Options"),
    "generative": Method("resolvent.learning.generative:fit"),
    "gmi-strong": Method(
        "resolvent.learning.splits:fit", options="resolvent.learning.splits:Options"
    ),
    "l2c": Method("resolvent.learning.l2c:fit", options="resolvent.learning.l2c:Options"),
    "multipliers": Method(
        "resolvent.learning.multipliers:fit", options="resolvent.learning.multipliers:Options"
    ),
    **{
        f"flow-{path}": Method(
            f"resolvent.learning.flows:fit_{path}", options="resolvent.learning.flows:Options"
        )
        for path in ("ipm", "ot", "admm")
    },
}
