"""The training methods. Each adds its part to a policy by a deadline."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any

from pydantic import ValidationError

from resolvent.conditioning.conditioner import NearestInteger
from resolvent.errors import InputError, explain
from resolvent.learning.workshop import NothingToLearnError, Workshop
from resolvent.policy.policy import Policy


@dataclass(frozen=True)
class Method:
    location: str  # of its `fit`, imported on first use
    share: Callable[[Policy], float] | None = None
    """In `auto`, which leaves out a method without one: of the time left, given what is kept."""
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


def plain_ladder(workshop: Workshop, base: Policy, deadline: float) -> Policy:
    """Nothing is learned here. It is what `primal` has to beat, if it beats the stock solver."""
    if all(problem.is_lp for problem in workshop.fit):
        raise NothingToLearnError("the models have no integer variables")
    return replace(base, conditioner=NearestInteger())


def _by_ladder(if_kept: float, if_not: float) -> Callable[[Policy], float]:
    return lambda kept: if_kept if kept.conditioner else if_not


# In the order in which `auto` tries them.
METHODS = {
    "ladder": Method("resolvent.learning.methods:plain_ladder", lambda kept: 0.06),
    "basis": Method("resolvent.learning.basis:fit", _by_ladder(0.15, 0.02)),
    "primal": Method("resolvent.learning.primal:fit", _by_ladder(0.75, 0.08)),
    "settings": Method("resolvent.learning.settings:fit", lambda kept: 0.42),
    "ranker": Method("resolvent.learning.ranker:fit", lambda kept: 0.7),
    "probing": Method("resolvent.learning.ranker:fit_probing", lambda kept: 1.0),
    "imitation": Method("resolvent.learning.imitation:fit"),
    "dqn": Method("resolvent.learning.dqn:fit", options="resolvent.learning.dqn:Options"),
    "planbb": Method("resolvent.learning.planbb:fit", options="resolvent.learning.planbb:Options"),
}
