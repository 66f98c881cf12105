"""The Pyomo model while it is built, with what its features hand to one another."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pyomo.core as pyo

from resolvent_hydro.case import Case
from resolvent_hydro.model.line_ups import Ranges


class Formulation:
    """The plants named in `ranges` get operating ranges, and the others their units."""

    def __init__(self, case: Case, ranges: Mapping[str, Ranges]) -> None:
        self.hours = case.hours
        self.ranges = ranges
        self.lakes = {lake.name: lake for lake in case.valley.reservoirs}
        self.by_unit = {name: lake for name, lake in self.lakes.items() if name not in ranges}

        self.model = pyo.ConcreteModel(case.valley.name)
        self.model.case = case
        self.model.reservoirs = pyo.Set(initialize=list(self.lakes))
        self.model.steps = pyo.RangeSet(0, len(case.times) - 1)

        self.flows: dict[str, Any] = {}
        """The m3/s that leave by each route, "turbined" or "spill", by (reservoir, step)."""
        self.arriving: defaultdict[tuple[str, int], list[Any]] = defaultdict(list)
        """Terms of the m3/s that other plants bring or take, by (reservoir, step)."""
        self.in_transit: dict[str, Any] = {}
        """The water that is on its way to each lake at the end."""
        self.earnings: list[Any] = []
        """Terms in EUR that the objective adds."""
        self.costs: list[Any] = []
        """Terms in EUR that the objective subtracts."""

    def release(self, r: str, t: int) -> Any:
        """The m3/s that leave a lake by every route together."""
        return sum(flow[r, t] for flow in self.flows.values())
