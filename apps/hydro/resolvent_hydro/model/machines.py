"""Pumps, and what starting and stopping asks of turbines and pumps alike."""

import math
from collections.abc import Mapping
from typing import Any

import pyomo.core as pyo

from resolvent_hydro.model.parameters import bounds, given
from resolvent_hydro.times import steps_in
from resolvent_hydro.valley import Reservoir


def add_pumps(m: Any, plants: Mapping[str, Reservoir]) -> Any:
    """Return each plant's pumping power. A plant pumps or generates, never both."""
    pumps = {(r, g): u.pump for r, p in plants.items() for g, u in enumerate(p.units) if u.pump}
    own = {r: [g for g, u in enumerate(p.units) if u.pump] for r, p in plants.items()}
    stations, keys = [r for r in plants if own[r]], list(pumps)
    capacity, heads = given(m, "unit_capacity"), given(m, "head_ratio")

    def floor(m: Any, r: str, g: int, t: int) -> Any:
        return m.pump_power[r, g, t] >= pumps[r, g].min_mw * m.pumping[r, g, t]

    def ceiling(m: Any, r: str, g: int, t: int) -> Any:
        return m.pump_power[r, g, t] <= pumps[r, g].max_mw * m.pumping[r, g, t]

    def total(m: Any, r: str, t: int) -> Any:
        return m.pump_load[r, t] == sum(m.pump_power[r, g, t] for g in own[r])

    def flow(m: Any, r: str, t: int) -> Any:
        rated = sum(pumps[r, g].flow_per_mw_m3s * m.pump_power[r, g, t] for g in own[r])
        return heads.get((r, t), 1) * m.pumped[r, t] == rated

    def one_way(m: Any, r: str, pump: int, turbine: int, t: int) -> Any:
        return m.pumping[r, pump, t] + m.on[r, turbine, t] <= 1

    m.pumping = pyo.Var(keys, m.steps, domain=pyo.Binary, bounds=bounds(m, "pumping", lambda r: 1))
    m.pump_power = pyo.Var(keys, m.steps, bounds=lambda m, *index: (0, capacity.get(index)))
    m.pump_load = pyo.Var(stations, m.steps, bounds=bounds(m, "pump_load", lambda r: math.inf))
    m.pumped = pyo.Var(stations, m.steps, domain=pyo.NonNegativeReals)
    m.pump_floor = pyo.Constraint(keys, m.steps, rule=floor)
    m.pump_ceiling = pyo.Constraint(keys, m.steps, rule=ceiling)
    m.pump_total = pyo.Constraint(stations, m.steps, rule=total)
    m.pump_flow = pyo.Constraint(stations, m.steps, rule=flow)
    pairs = [(r, g, h) for r, g in keys for h, unit in enumerate(plants[r].units) if unit.max_mw]
    m.one_way = pyo.Constraint(pairs, m.steps, rule=one_way)
    return m.pump_load


def add_starts(m: Any, plants: Mapping[str, Reservoir], hours: float) -> list[Any]:
    """Return the start costs. Minimum times are sums of starts over a window, which is tight."""
    units = {(r, g): u for r, p in plants.items() for g, u in enumerate(p.units) if u.has_memory}
    modes = {
        key: [name for name, able in (("on", unit.max_mw), ("pumping", unit.pump)) if able]
        for key, unit in units.items()
    }
    runs = [(name, *key) for key in units for name in modes[key]]
    switch, count = {"on": m.on, "pumping": m.pumping}, len(m.steps)

    def starts(m: Any, name: str, r: str, g: int, t: int) -> Any:
        before = switch[name][r, g, t - 1] if t else m.ran[name, r, g]
        return m.start[name, r, g, t] >= switch[name][r, g, t] - before

    def stays_up(m: Any, name: str, r: str, g: int, t: int) -> Any:
        if (least := steps_in(units[r, g].min_up_h, hours)) <= 1:
            return pyo.Constraint.Skip
        window = range(max(0, t - least + 1), t + 1)
        return sum(m.start[name, r, g, s] for s in window) <= switch[name][r, g, t]

    def stays_down(m: Any, r: str, g: int, t: int) -> Any:
        """It also parts a reversible unit's pumping from its generating."""
        names, least = modes[r, g], steps_in(units[r, g].min_down_h, hours)
        if least + len(names) <= 2:
            return pyo.Constraint.Skip
        busy = sum(switch[name][r, g, t - 1] for name in names) if t else m.was_busy[r, g]
        window = range(t, min(count, t + least))
        return sum(m.start[name, r, g, s] for name in names for s in window) + busy <= 1

    m.start = pyo.Var(runs, m.steps, bounds=(0, 1))
    m.starts = pyo.Constraint(runs, m.steps, rule=starts)
    m.stays_up = pyo.Constraint(runs, m.steps, rule=stays_up)
    m.stays_down = pyo.Constraint(list(units), m.steps, rule=stays_down)
    return [units[r, g].start_cost_eur * start for (_, r, g, _), start in m.start.items()]
