"""Pumps: what they buy, and the water that they lift."""

import math
from typing import Any

import numpy as np
import pyomo.core as pyo

from resolvent.arrays import Floats
from resolvent_hydro.case import Case
from resolvent_hydro.model.elastic import Blame, Elastic, water_per_mw
from resolvent_hydro.model.feature import BY_LAKE, BY_UNIT, Feature, PlanVariable, Quantities
from resolvent_hydro.model.formulation import Formulation
from resolvent_hydro.model.layout import Layout
from resolvent_hydro.model.parameters import bounds, given, limits_of


def _build(f: Formulation) -> None:
    """A plant pumps or generates, never both."""
    m = f.model
    plants = f.by_unit
    pumps = {(r, g): u.pump for r, p in plants.items() for g, u in enumerate(p.units) if u.pump}
    own = {r: [g for g, u in enumerate(p.units) if u.pump] for r, p in plants.items()}
    stations = [r for r in plants if own[r]]
    keys = list(pumps)
    capacity = given(m, "unit_capacity")
    heads = given(m, "head_ratio")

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
    for (r, t), pumped in m.pumped.items():
        f.arriving[r, t].append(pumped)
        if source := plants[r].pump_source:
            f.arriving[source, t].append(-pumped)
    f.costs += [f.hours * m.price[t] * load for (_, t), load in m.pump_load.items()]


def _read(found: Quantities, case: Case, layout: Layout, point: Floats) -> None:
    lakes = case.valley.reservoirs
    is_pump = [bool(unit.pump) for lake in lakes for unit in lake.units]
    if not any(is_pump):
        return
    pumping = found["pumping"] = np.zeros_like(found["on"])
    load = found["pump_power"] = np.zeros_like(found["power"])
    pumped = found["pumped"] = np.zeros_like(found["turbined"])
    pumping[:, is_pump] = point[layout.by_step("pumping")] > 0.5
    load[:, is_pump] = point[layout.by_step("pump_power")] * pumping[:, is_pump]
    pumped[:, [lake.has_pumps for lake in lakes]] = point[layout.by_step("pumped")]


def _relax(elastic: Elastic, case: Case, layout: Layout) -> None:
    elastic.loosen(layout.places("pump_load"), 0.0, np.inf, Blame.POWER * water_per_mw(case))


PUMPS = Feature(
    parameters=limits_of("pumping", "pump_load"),
    build=_build,
    read=_read,
    variables={
        "pump_power": PlanVariable(BY_UNIT, "MW"),
        "pumping": PlanVariable(BY_UNIT, "1"),
        "pumped": PlanVariable(BY_LAKE, "m3/s", "flow lifted into the reservoir"),
    },
    relax=_relax,
)
