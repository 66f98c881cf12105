"""What a training method declares about itself, and the registries of methods and of parts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from pydantic import ValidationError

from resolvent.errors import InputError, explain
from resolvent.registry import Registry

Share = Callable[[Any, bool], float]
"""From the policy so far, and whether the models are LPs, to a share of the time that is left."""


@dataclass(frozen=True)
class Method:
    """A way to add a part to a policy. What is given as "module:name" loads on first use."""

    fit: Callable[..., Any] | str
    """`fit(context, base, deadline)` returns the policy `base` with this method's part."""
    parts: Mapping[str, type | str] = field(default_factory=dict)
    """The classes of its parts, by the kind that names each in a policy file."""
    options: type | str | None = None
    """The pydantic model of its options, which `fit` finds in `context.options`."""
    share: Share | float | None = None
    """Its share of the budget in `auto`, which leaves out a method without one."""
    is_for_ladder: bool = False
    """Whether `auto` skips it on models where the ladder leaves a wide gap."""
    races_itself: bool = False
    """Whether `auto` keeps its part without a race, since it only returns what it timed faster."""
    untrained: Any = None
    """If it needs no training: a policy, which is then built in under the method's name."""

    def load(self) -> Callable[..., Any]:
        """Its `fit`."""
        return _loaded(self.fit)

    def share_of_time(self, kept: Any, are_lps: bool) -> float:
        """Its share of the time that `auto` has left, beside the policy that is kept so far."""
        return self.share(kept, are_lps) if callable(self.share) else self.share or 0.0

    def checked(self, name: str, options: Mapping[str, Any]) -> Any:
        """The user's options, validated."""
        if self.options is None:
            if options:
                raise InputError(f"{name} takes no options")
            return None
        model = _loaded(self.options)
        for unknown in options.keys() - model.model_fields.keys():
            known = ", ".join(model.model_fields)
            raise InputError(f"{name}: {unknown}: unknown key; choose from {known}")
        try:
            return model(**options)
        except ValidationError as error:
            raise InputError(f"{name}: {explain(error)}") from None


def share(usual: float, with_ladder: float | None = None, for_lps: float | None = None) -> Share:
    """A share of the time left, with others for LPs and for a policy that has kept the ladder."""

    def of_time_left(kept: Any, are_lps: bool) -> float:
        if are_lps:
            return for_lps or usual
        return with_ladder if with_ladder and kept.conditioner else usual

    return of_time_left


def _loaded(entry: Any) -> Any:
    return resolve_name(entry) if isinstance(entry, str) else entry


# In the order in which `auto` tries them.
_BUILT_IN = {
    "reuse": "resolvent.methods.reuse:METHOD",
    "ladder": "resolvent.methods.ladder:METHOD",
    "basis": "resolvent.methods.basis:METHOD",
    "primal": "resolvent.methods.primal:METHOD",
    "settings": "resolvent.methods.settings:METHOD",
    "ranker": "resolvent.methods.ranker:METHOD",
    "probing": "resolvent.methods.ranker:PROBING",
    "imitation": "resolvent.methods.imitation:METHOD",
    "dqn": "resolvent.methods.dqn:METHOD",
    "planbb": "resolvent.methods.planbb:METHOD",
    "generative": "resolvent.methods.generative:METHOD",
    "gmi-strong": "resolvent.methods.gmi:METHOD",
    "l2c": "resolvent.methods.l2c:METHOD",
    "multipliers": "resolvent.methods.multipliers:METHOD",
    "flow-ipm": "resolvent.methods.flow:IPM",
    "flow-ot": "resolvent.methods.flow:OT",
    "flow-admm": "resolvent.methods.flow:ADMM",
}
METHODS: Registry[Method] = Registry("method", "resolvent.methods", Method, _BUILT_IN)

_PLAIN_PARTS = {
    "nearest": "resolvent.heuristics.conditioner:NearestInteger",
    "random": "resolvent.branching.rules:Random",
    "pseudocost": "resolvent.branching.rules:Pseudocost",
    "strong": "resolvent.branching.rules:Strong",
    "experience": "resolvent.reuse.experience:Experience",
    "cold": "resolvent.bounding.bounder:ColdStart",
}
PARTS: Registry[type] = Registry(
    "part",
    "resolvent.parts",
    type,
    _PLAIN_PARTS,
    lambda: (method.parts for method in map(METHODS.find, METHODS)),
)
"""The classes that a policy file may hold, by kind: the plain ones, and each method's."""
