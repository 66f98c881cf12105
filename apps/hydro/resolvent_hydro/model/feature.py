"""What a feature of the hydro model may bring."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from resolvent.arrays import Floats
from resolvent_hydro.case import Case
from resolvent_hydro.model.elastic import Elastic
from resolvent_hydro.model.formulation import Formulation
from resolvent_hydro.model.layout import Layout
from resolvent_hydro.model.parameters import Parameters

Quantities = dict[str, Any]  # a plan's arrays by name, with a row for each step
BY_UNIT = ("time", "unit")
BY_LAKE = ("time", "reservoir")


class PlanVariable(NamedTuple):
    """A variable of the plan's Dataset. The unit "1" marks a switch, which is 0 or 1."""

    dims: tuple[str, ...]
    units: str
    long_name: str | None = None


def _nothing(*arguments: object) -> None:
    pass


@dataclass(frozen=True)
class Feature:
    """The fields are in the order of use. Each step runs for all features before the next does.

    A feature adds variables and rows only for the lakes and units that use it.
    """

    parameters: tuple[str, ...] = ()
    """The names of its Pyomo parameters."""
    fill: Callable[[Parameters, Case], None] = _nothing
    """Give them the day's values. `build` must take nothing else that changes by day."""
    declare: Callable[[Formulation], None] = _nothing
    """Add the columns and rows that must stand before all others."""
    build: Callable[[Formulation], None] = _nothing
    """Add its variables, rows and objective terms."""
    read: Callable[[Quantities, Case, Layout, Floats], None] = _nothing
    """Add its quantities, from a solver's point."""
    derive: Callable[[Quantities, Case], None] = _nothing
    """Add the quantities that follow from the case and from the others."""
    variables: Mapping[str, PlanVariable] = field(default_factory=dict)
    """The quantities that go into the plan's Dataset, where they are present."""
    relax: Callable[[Elastic, Case, Layout], None] = _nothing
    """Let its limits be broken at a price, to explain an infeasible case."""
