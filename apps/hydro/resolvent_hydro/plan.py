"""A schedule, as an xarray Dataset beside the proof of its revenue."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import xarray as xr

import resolvent as rv
from resolvent.arrays import Floats
from resolvent.storage import PathLike
from resolvent_hydro.case import Case
from resolvent_hydro.checks.replay import violations
from resolvent_hydro.checks.violation import Violation
from resolvent_hydro.export import save_plan
from resolvent_hydro.handover import state_after
from resolvent_hydro.operation.state import State, travel_hours
from resolvent_hydro.times import Time, instant, iso
from resolvent_hydro.transit import arrivals

_BY_UNIT, _BY_LAKE = ("time", "unit"), ("time", "reservoir")
_VARIABLES = {
    "price": (("time",), {"units": "EUR/MWh"}),
    "power": (_BY_UNIT, {"units": "MW"}),
    "on": (_BY_UNIT, {"units": "1"}),
    "inflow": (_BY_LAKE, {"units": "m3/s"}),
    "turbined": (_BY_LAKE, {"units": "m3/s"}),
    "spill": (_BY_LAKE, {"units": "m3/s"}),
    "volume": (_BY_LAKE, {"units": "hm3", "long_name": "volume at the step's end"}),
    "pump_power": (_BY_UNIT, {"units": "MW"}),
    "pumping": (_BY_UNIT, {"units": "1"}),
    "pumped": (_BY_LAKE, {"units": "m3/s", "long_name": "flow lifted into the reservoir"}),
    "in_transit": (_BY_LAKE, {"units": "hm3", "long_name": "on its way at the step's end"}),
    "head_ratio": (_BY_LAKE, {"units": "m/m", "long_name": "head over rated head"}),
}


@dataclass(frozen=True, eq=False)
class Plan:
    case: Case = field(repr=False)
    result: rv.Result
    _data: xr.Dataset | None = field(repr=False)
    solves: tuple[rv.Result, ...] = field(default=(), repr=False)
    """Each MILP's result, with heads or where it took several; of a rolling plan, each window's."""
    _marginals: Callable[[], Floats] | None = field(default=None, repr=False)

    @property
    def data(self) -> xr.Dataset:
        """Raises NoSolutionError if the solve found no plan, and says why."""
        if self.conflicts:
            raise rv.NoSolutionError(f"no solution: the case is infeasible. {self.conflicts[0]}")
        self.result.require_solution()
        assert self._data is not None
        return self._data

    @property
    def revenue(self) -> float:
        """Euros from sales, less what the pumps buy."""
        net = (self.plant_power - self.plant_pump_power).sum(axis=1)
        return float(self.case.price @ net) * self.case.hours

    @property
    def plant_power(self) -> Floats:
        """Generation in MW, as (time, reservoir)."""
        return self.case.by_plant(self.data["power"].values)

    @property
    def plant_pump_power(self) -> Floats:
        if "pump_power" not in self.data:
            return np.zeros_like(self.case.inflow)
        return self.case.by_plant(self.data["pump_power"].values)

    @property
    def start_costs(self) -> float:
        case, total = self.case, 0.0
        units = [(lake, g) for lake in case.valley.reservoirs for g in range(len(lake.units))]
        for name, mode in (("on", "generating"), ("pumping", "pumping")):
            runs = self.data[name].values.T if name in self.data else ()
            for (lake, g), running in zip(units, runs, strict=False):
                known = case.state.unit(lake, g)
                change = np.diff(running, prepend=int(known is None or known.mode == mode))
                total += lake.units[g].start_cost_eur * float((change > 0).sum())
        return total

    @cached_property
    def violations(self) -> tuple[Violation, ...]:
        """Each stretch in which a soft limit is broken, with its cost."""
        return violations(self.case, self.data, soft=True)

    @property
    def penalties(self) -> float:
        return sum(violation.cost_eur or 0.0 for violation in self.violations)

    @cached_property
    def conflicts(self) -> tuple[Violation, ...]:
        """For an infeasible case, the limits that the nearest plan would break."""
        if self.result.status != "infeasible":
            return ()
        from resolvent_hydro.solving.conflicts import find_conflicts  # which makes a plan's data

        return find_conflicts(self.case)

    @cached_property
    def water_values(self) -> xr.DataArray:
        """EUR that one more hm3 would earn in each step and lake, with the same units running."""
        volume = self.data["volume"]
        assert self._marginals is not None
        attrs = {"units": "EUR/hm3"}
        return xr.DataArray(self._marginals(), volume.coords, _BY_LAKE, "water_value", attrs)

    @property
    def power_error_mw(self) -> float | None:
        """The most that a plant's power is off at the heads of the plan's own volumes."""
        if not self.case.has_heads:
            return None
        ratio = self.case.head_ratios(self.data["volume"].values) / self.data["head_ratio"].values
        return float(((self.plant_power + self.plant_pump_power) * abs(ratio - 1)).max())

    def state_at(self, time: Time) -> State:
        """Where the valley stands at the start of a step, or at the plan's end."""
        case, data = self.case, self.data
        moment = instant(time, case.valley.timezone, "time")
        steps, rest = divmod(moment - case.times[0], case.step)
        if rest or not 0 <= steps <= len(case.times):
            span = f"{iso(case.times[0])} to {iso(case.end)}"
            raise rv.InputError(f"{iso(moment)} is not between two steps of the plan ({span})")
        return state_after(case, {str(name): data[name].values for name in data}, steps)

    def save(self, path: PathLike) -> None:
        """Write the format that the name ends in: .csv, .nc, or a plot as .png, .svg or .pdf."""
        save_plan(self, path)


def plan_data(case: Case, quantities: Mapping[str, Floats]) -> xr.Dataset:
    lakes = case.valley.reservoirs
    found = {**quantities, "price": case.price, "inflow": case.inflow}
    found |= {name: found[name].astype(np.int8) for name in ("on", "pumping") if name in found}
    if any(map(travel_hours, lakes)):
        found["in_transit"] = arrivals(case, found)[1]
    return xr.Dataset(
        {
            name: (dims, found[name], dict(attrs))
            for name, (dims, attrs) in _VARIABLES.items()
            if name in found
        },
        coords={
            "time": case.times,
            "unit": case.valley.unit_labels,
            "plant": ("unit", np.array([lake.name for lake in lakes for _ in lake.units], str)),
            "reservoir": case.valley.names,
        },
        attrs={"valley": case.valley.name, "timezone": case.valley.timezone},
    )
