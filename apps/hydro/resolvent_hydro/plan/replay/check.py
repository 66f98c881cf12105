"""What a rule of the replay is given, and what it answers."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from resolvent.arrays import Floats
from resolvent_hydro.case import Case
from resolvent_hydro.valley import Reservoir

MW = 1e-3  # the tolerances
M3S = 1e-2


class Check(NamedTuple):
    """One rule, and how far each step is from keeping it."""

    rule: str
    excess: Floats  # (time,): by how much each step breaks the rule
    unit: str
    tolerance: float
    price: float | None = None  # of a soft limit: EUR for one unit of excess in one step
    is_at_step_end: bool = False
    is_limit: bool = True  # false where it only tells how accurate the plan is


@dataclass(frozen=True)
class Site:
    """One lake with its plant, and their share of a plan."""

    case: Case
    place: int  # among the valley's reservoirs
    lake: Reservoir
    data: dict[str, Floats]  # the plan's variables, as (time,) or (time, unit)
    arriving: Floats  # m3/s of inflow and from other plants
    in_transit: float  # hm3 on their way to it at the end

    @property
    def unit_names(self) -> list[str]:
        """What messages call each unit."""
        return [f"unit {unit.name or g + 1}" for g, unit in enumerate(self.lake.units)]

    @cached_property
    def generation(self) -> Floats:
        """The MW of all turbines together."""
        return self.data["power"].sum(axis=1)

    @cached_property
    def pump_power(self) -> Floats:
        """MW as (time, unit); zero in a valley without pumps."""
        return self.data.get("pump_power", np.zeros_like(self.data["power"]))

    @cached_property
    def release(self) -> Floats:
        """The m3/s through the turbines and the spillway together."""
        return self.data["turbined"] + self.data["spill"]

    @property
    def hm3_per_m3s(self) -> float:
        """The water that one m3/s brings in a step."""
        return self.case.hours * 3600 / 1e6

    @cached_property
    def volume(self) -> Floats:
        """The hm3 at each step's end that follow from the flows, whatever the plan says."""
        gained = (self.arriving - self.release).cumsum() * self.hm3_per_m3s
        return self.case.state.volume_hm3[self.lake.name] + gained

    def volume_check(self, rule: str, excess: Floats, price: float | None = None) -> Check:
        """A rule in hm3, with a tolerance that suits the lake's size."""
        tolerance = 1e-4 + 2e-6 * self.lake.max_volume_hm3
        return Check(rule, excess, "hm3", tolerance, price, is_at_step_end=True)


def outside(value: Floats, low: Floats, high: Floats) -> Floats:
    """How far each value lies beyond its range; negative within it."""
    return np.maximum(low - value, value - high)
