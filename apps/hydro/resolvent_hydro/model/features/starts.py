"""Start costs and minimum up and down times, of turbines and pumps alike."""

from typing import Any

import numpy as np
import pyomo.core as pyo

from resolvent_hydro.case import Case
from resolvent_hydro.model.feature import Feature
from resolvent_hydro.model.features.outages import availability
from resolvent_hydro.model.formulation import Formulation
from resolvent_hydro.model.parameters import Parameters
from resolvent_hydro.times import steps_in
from resolvent_hydro.valley import Reservoir

_MODES = {"on": "generating", "pumping": "pumping"}  # by switch


def _fill(p: Parameters, case: Case) -> None:
    for plant in case.valley.reservoirs:
        for number, unit in enumerate(plant.units):
            if unit.has_memory:
                _fill_unit(p, case, plant, number)


def _fill_unit(p: Parameters, case: Case, plant: Reservoir, number: int) -> None:
    """A unit stays as the state has it, until its minimum time is over."""
    unit = plant.units[number]
    key = plant.name, number
    known = case.state.unit(plant, number)
    mode = known.mode if known else None
    is_bound = np.zeros(len(case.times), bool)
    if known and known.hours is not None:
        least_hours = unit.min_down_h if mode == "off" else unit.min_up_h
        is_bound[: max(0, steps_in(least_hours - known.hours, case.hours))] = True
    p["was_busy"][key] = float(mode not in (None, "off"))
    for switch, can_run in availability(case, plant, number).items():
        is_unbroken = np.logical_and.accumulate(can_run)  # an outage ends a run, however short
        must_run = is_bound & (mode == _MODES[switch]) & is_unbroken
        p.tighten_steps(switch, key, must_run, ~(is_bound & (mode == "off")))
        p["ran"][switch, *key] = float(mode in (None, _MODES[switch]))


def _build(f: Formulation) -> None:
    """Minimum times are sums of starts over a window, which is tight."""
    m = f.model
    units = {(r, g): u for r, p in f.by_unit.items() for g, u in enumerate(p.units) if u.has_memory}
    modes = {
        key: [name for name, able in (("on", unit.max_mw), ("pumping", unit.pump)) if able]
        for key, unit in units.items()
    }
    runs = [(name, *key) for key in units for name in modes[key]]
    switch = {"on": m.on, "pumping": m.pumping}
    count = len(m.steps)

    def starts(m: Any, name: str, r: str, g: int, t: int) -> Any:
        before = switch[name][r, g, t - 1] if t else m.ran[name, r, g]
        return m.start[name, r, g, t] >= switch[name][r, g, t] - before

    def stays_up(m: Any, name: str, r: str, g: int, t: int) -> Any:
        if (least := steps_in(units[r, g].min_up_h, f.hours)) <= 1:
            return pyo.Constraint.Skip
        window = range(max(0, t - least + 1), t + 1)
        return sum(m.start[name, r, g, s] for s in window) <= switch[name][r, g, t]

    def stays_down(m: Any, r: str, g: int, t: int) -> Any:
        """It also parts a reversible unit's pumping from its generating."""
        names = modes[r, g]
        least = steps_in(units[r, g].min_down_h, f.hours)
        if least + len(names) <= 2:
            return pyo.Constraint.Skip
        busy = sum(switch[name][r, g, t - 1] for name in names) if t else m.was_busy[r, g]
        window = range(t, min(count, t + least))
        return sum(m.start[name, r, g, s] for name in names for s in window) + busy <= 1

    m.start = pyo.Var(runs, m.steps, bounds=(0, 1))
    m.starts = pyo.Constraint(runs, m.steps, rule=starts)
    m.stays_up = pyo.Constraint(runs, m.steps, rule=stays_up)
    m.stays_down = pyo.Constraint(list(units), m.steps, rule=stays_down)
    f.costs += [units[r, g].start_cost_eur * start for (_, r, g, _), start in m.start.items()]


STARTS = Feature(parameters=("ran", "was_busy"), fill=_fill, build=_build)
