"""A schedule, as an xarray Dataset beside the proof of its revenue."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr

import resolvent as rv
from resolvent.arrays import Floats
from resolvent.storage import PathLike, replacing
from resolvent_hydro.case import Case
from resolvent_hydro.case.handover import state_after
from resolvent_hydro.case.state import State
from resolvent_hydro.plan.export import check_format, write_csv, write_netcdf
from resolvent_hydro.plan.replay.run import faults, violations
from resolvent_hydro.plan.replay.violation import Violation
from resolvent_hydro.times import Time, instant, iso


@dataclass(frozen=True, eq=False)
class Plan:
    """What each unit and lake does in each step of a case, and the result that proves it."""

    case: Case = field(repr=False)
    result: rv.Result
    _data: xr.Dataset | None = field(repr=False)
    solves: tuple[rv.Result, ...] = field(default=(), repr=False)
    """Each MILP's result, with heads or where it took several; of a rolling plan, each window's."""
    _marginals: Callable[[], Floats] | None = field(default=None, repr=False)
    _find_conflicts: Callable[[Case], tuple[Violation, ...]] | None = field(
        default=None, repr=False
    )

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
        """Pumping in MW, as (time, reservoir)."""
        if "pump_power" not in self.data:
            return np.zeros_like(self.case.inflow)
        return self.case.by_plant(self.data["pump_power"].values)

    def net_power_table(self) -> pd.DataFrame:
        """Generation less pumping in MW, with a row for each step and a column for each plant."""
        net = self.plant_power - self.plant_pump_power
        return pd.DataFrame(net, self.case.times, self.case.valley.names)

    @property
    def start_costs(self) -> float:
        """Euros for all starts of turbines and pumps."""
        case = self.case
        total = 0.0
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
        """Euros for all breaches of soft limits."""
        return sum(violation.cost_eur or 0.0 for violation in self.violations)

    @cached_property
    def conflicts(self) -> tuple[Violation, ...]:
        """For an infeasible case, the limits that the nearest plan would break."""
        if self.result.status != "infeasible":
            return ()
        assert self._find_conflicts is not None
        return self._find_conflicts(self.case)

    @cached_property
    def water_values(self) -> xr.DataArray:
        """EUR that one more hm3 would earn in each step and lake, with the same units running."""
        volume = self.data["volume"]
        assert self._marginals is not None
        attrs = {"units": "EUR/hm3"}
        return xr.DataArray(self._marginals(), volume.coords, volume.dims, "water_value", attrs)

    @property
    def power_error_mw(self) -> float | None:
        """The most that a plant's power is off at the heads of the plan's own volumes."""
        if not self.case.has_heads:
            return None
        ratio = self.case.head_ratios(self.data["volume"].values) / self.data["head_ratio"].values
        return float(((self.plant_power + self.plant_pump_power) * abs(ratio - 1)).max())

    def state_at(self, time: Time) -> State:
        """Where the valley stands at the start of a step, or at the plan's end."""
        case = self.case
        data = self.data
        moment = instant(time, case.valley.timezone, "time")
        steps, rest = divmod(moment - case.times[0], case.step)
        if rest or not 0 <= steps <= len(case.times):
            span = f"{iso(case.times[0])} to {iso(case.end)}"
            raise rv.InputError(f"{iso(moment)} is not between two steps of the plan ({span})")
        return state_after(case, {str(name): data[name].values for name in data}, steps)

    def save(self, path: PathLike) -> None:
        """Write the format that the name ends in: .csv, .nc, or a plot as .png, .svg or .pdf."""
        suffix = check_format(path)
        with replacing(path) as draft:
            if suffix == ".csv":
                write_csv(self._with_water_values(), draft)
            elif suffix == ".nc":
                write_netcdf(self._with_water_values(), self._proof(), draft)
            else:
                from resolvent_hydro.plots import plot_plan  # Matplotlib loads slowly

                plot_plan(self).savefig(draft, dpi=130)

    def _with_water_values(self) -> xr.Dataset:
        return self.data.assign(water_value=self.water_values)

    def _proof(self) -> dict[str, object]:
        return {
            "status": str(self.result.status),
            "objective_eur": self.result.objective,
            "bound_eur": self.result.bound,
            "power_error_mw": self.power_error_mw,
            "violations": "\n".join(map(str, self.violations)) or None,
        }


def replay(plan: Plan) -> list[str]:
    """Each hard rule that the plan breaks, with the first time that it does. Empty if sound."""
    return faults(plan.case, plan.data)
