"""A valley and its series on one horizon: everything that a plan is made from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from resolvent.arrays import Floats
from resolvent_hydro.case.ends import End, end_of, refill, usual_floor
from resolvent_hydro.case.outages import Outage
from resolvent_hydro.case.state import State
from resolvent_hydro.case.values import WaterValues
from resolvent_hydro.times import HM3, HOUR
from resolvent_hydro.valley import Reservoir, Valley
from resolvent_hydro.valley.periods import Downtime

HEAD_TOLERANCE = 1e-3  # heads that differ by no more than this share count as the same
_ALWAYS = ("min_volume_hm3", "min_flow_m3s", "min_spill_m3s")


@dataclass(frozen=True)
class Case:
    """A valley, its state, its series and the day's conditions, on the steps of one horizon."""

    valley: Valley
    state: State  # with a volume for every reservoir
    times: pd.DatetimeIndex  # the start of each step, in the valley's zone
    step: pd.Timedelta
    price: Floats  # (time,)
    inflow: Floats  # (time, reservoir)
    outages: tuple[Outage, ...] = ()
    committed: Floats | None = None  # net MW as (time, reservoir), NaN where free
    water_values: WaterValues | None = None
    other_ends: Mapping[str, End] = field(default_factory=dict)  # in place of the valley's
    volume_guess: Floats | None = None  # (time, reservoir), which sets the heads

    @cached_property
    def hours(self) -> float:
        """The length of a step."""
        return self.step / HOUR

    @property
    def end(self) -> pd.Timestamp:
        """When the last step ends."""
        return self.times[-1] + self.step

    @property
    def has_heads(self) -> bool:
        """Whether any lake has a head curve."""
        return any(lake.head_curve for lake in self.valley.reservoirs)

    @property
    def has_soft_limits(self) -> bool:
        """Whether a plan may pay penalties."""
        return any(any(vars(lake.soft).values()) for lake in self.valley.reservoirs)

    def by_plant(self, by_unit: Floats) -> Floats:
        """(time, unit) summed to (time, reservoir)."""
        ends = np.cumsum([len(lake.units) for lake in self.valley.reservoirs])
        return np.stack([own.sum(axis=1) for own in np.split(by_unit, ends[:-1], axis=1)], axis=1)

    def window(self, first: int, stop: int, state: State) -> Self:
        """Some of the steps, from another state."""
        steps = slice(first, stop)
        return replace(
            self,
            state=state,
            times=self.times[steps],
            price=self.price[steps],
            inflow=self.inflow[steps],
            committed=None if self.committed is None else self.committed[steps],
            volume_guess=None if self.volume_guess is None else self.volume_guess[steps],
        )

    @cached_property
    def initial_stock(self) -> dict[str, float]:
        """hm3 in each lake, or on its way to it."""
        stock = dict(self.state.volume_hm3)
        for lake in self.valley.reservoirs:
            for flow, (to, delay) in lake.routes.items():
                if to and delay:
                    stock[to] += float(self.state.released(lake.name, flow, np.array(delay))) / HM3
        return stock

    @cached_property
    def initial_worth(self) -> float:
        """Euros that the water would be worth if the plan ended with as much as it began."""
        return sum(end.worth(self.initial_stock[name]) for name, end in self.ends.items())

    @cached_property
    def natural_flow(self) -> Floats:
        """(time, reservoir): what would pass each dam if there were no dams."""
        flow = dict(zip(self.valley.names, self.inflow.T, strict=True))
        for lake in self.valley.from_the_top():
            if below := lake.spill_route.to:
                flow[below] = flow[below] + flow[lake.name]
        return np.stack(list(flow.values()), axis=1)

    @cached_property
    def floors(self) -> dict[str, float]:
        """hm3 that each lake with neither a target nor a value comes back to, plan after plan."""
        valued = self.water_values.reservoir if self.water_values else None
        usual = {
            lake.name: usual_floor(lake, self.initial_stock[lake.name])
            for lake in self.valley.reservoirs
            if lake.has_default_end and lake.name != valued
        }
        return {name: self.state.floor_hm3.get(name, floor) for name, floor in usual.items()}

    @cached_property
    def lowest_floors(self) -> dict[str, float]:
        """How far each floor that may give way can go: to the start, or for committed power on.

        Where every lake starts as the valley file has it, the floors stand.
        """
        lakes = self.valley.reservoirs
        stock = self.initial_stock
        if all(stock[lake.name] == lake.initial_volume_hm3 for lake in lakes):
            return {}
        lowest = {
            name: stock[name] if self.committed is None else -math.inf
            for name in self.floors
            if name not in self.other_ends
        }
        return {name: low for name, low in lowest.items() if low < self.ends[name].least}

    @cached_property
    def ends(self) -> dict[str, End]:
        """What the plan must leave in each lake, and what that is worth."""
        return self.ends_at(self.end)

    def ends_at(self, end: pd.Timestamp) -> dict[str, End]:
        """The ends of a plan that stopped then. No floor is above what the river can refill."""
        given = dict(self.other_ends)
        if (values := self.water_values) and values.reservoir not in given:
            given[values.reservoir] = End(tiers=values.at(end))
        ends = {}
        for k, lake in enumerate(self.valley.reservoirs):
            stock = self.initial_stock[lake.name]
            if (floor := self.floors.get(lake.name, stock)) > stock:
                floor = min(floor, stock + refill(lake, self.natural_flow[:, k], self.hours))
            ends[lake.name] = given.get(lake.name) or end_of(lake, end, floor)
        return ends

    @cached_property
    def limits(self) -> dict[str, dict[str, Floats]]:
        """By reservoir and key, each minimum that is set and each limit that varies."""
        return {lake.name: self._limits(lake) for lake in self.valley.reservoirs}

    @cached_property
    def capacity(self) -> dict[tuple[str, int], Floats]:
        """The MW that each unit with outages is held to; infinite while it is sound."""
        known: list[tuple[tuple[str, int], Downtime]] = [
            ((lake.name, g), outage)
            for lake in self.valley.reservoirs
            for g, unit in enumerate(lake.units)
            for outage in unit.outages
        ]
        # The valley's own outages always count, so that its model has one structure all year.
        capacity = {unit: np.full(len(self.times), np.inf) for unit, _ in known}
        known += [(unit, outage) for outage in self.outages for unit in outage.units(self.valley)]
        for unit, outage in known:
            if (touched := outage.touches(self.times, self.step)).any():
                held = np.where(touched, outage.max_mw, np.inf)
                capacity[unit] = np.minimum(capacity.get(unit, np.inf), held)
        return capacity

    def available_mw(self, plant: Reservoir) -> Floats:
        """What outages leave of a plant's turbines in each step."""
        total = np.zeros(len(self.times))
        for g, unit in enumerate(plant.units):
            left = self.capacity.get((plant.name, g), np.inf)
            total += np.minimum(left, unit.max_mw) * (left >= unit.min_mw)
        return total

    @cached_property
    def guessed_volume(self) -> Floats:
        """(time, reservoir). Without a better guess, a straight line to each target."""
        if self.volume_guess is not None:
            return self.volume_guess
        initial = [self.state.volume_hm3[name] for name in self.valley.names]
        ends = [self.ends[name] for name in self.valley.names]
        last = np.clip(initial, [end.least for end in ends], [end.most for end in ends])
        return np.linspace(initial, last, len(self.times) + 1)[1:]

    def head_ratios(self, volume: Floats | None = None) -> Floats:
        """(time, reservoir), halfway through each step. By default those that the model takes."""
        lakes = self.valley.reservoirs
        middle = self.mean_volumes(self.guessed_volume if volume is None else volume)
        return np.stack([lake.head_ratio(middle[:, k]) for k, lake in enumerate(lakes)], axis=1)

    def mean_volumes(self, volume: Floats) -> Floats:
        """(time, reservoir), halfway through each step, from the volumes at the steps' ends."""
        initial = [self.state.volume_hm3[name] for name in self.valley.names]
        return (np.vstack([initial, volume[:-1]]) + volume) / 2

    def _limits(self, lake: Reservoir) -> dict[str, Floats]:
        steps = len(self.times)
        found = {key: np.full(steps, getattr(lake, key)) for key in _ALWAYS if getattr(lake, key)}
        for limit in lake.limits:
            touched = limit.touches(self.times, self.step)
            for key, value in limit.model_dump(exclude={"start", "end"}, exclude_none=True).items():
                series = found.setdefault(key, np.full(steps, float(getattr(lake, key, 0.0))))
                tighter = np.maximum if key.startswith("min") else np.minimum
                series[touched] = tighter(series[touched], value)
        return found
