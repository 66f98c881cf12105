"""Turbines one by one: their limits and their order."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyomo.core as pyo

from resolvent.arrays import Floats
from resolvent_hydro.case import Case
from resolvent_hydro.model.feature import BY_UNIT, Feature, PlanVariable, Quantities
from resolvent_hydro.model.features.curves import is_shaped
from resolvent_hydro.model.formulation import Formulation
from resolvent_hydro.model.layout import Layout
from resolvent_hydro.model.parameters import bounds, given, limits_of
from resolvent_hydro.valley import Reservoir


def _build(f: Formulation) -> None:
    m = f.model
    plants = f.by_unit
    units = {(r, g): unit for r, plant in plants.items() for g, unit in enumerate(plant.units)}
    capacity = given(m, "unit_capacity")
    is_out = given(m, "is_out")

    def total(m: Any, r: str, t: int) -> Any:
        return m.power[r, t] == sum(m.unit_power[r, g, t] for g in range(len(plants[r].units)))

    def floor(m: Any, r: str, g: int, t: int) -> Any:
        return m.unit_power[r, g, t] >= units[r, g].min_mw * m.on[r, g, t]

    def ceiling(m: Any, r: str, g: int, t: int) -> Any:
        return m.unit_power[r, g, t] <= units[r, g].max_mw * m.on[r, g, t]

    def order(m: Any, r: str, g: int, before: int, t: int) -> Any:
        return m.on[r, g, t] <= m.on[r, before, t] + is_out.get((r, before, t), 0)

    def on_limits(m: Any, r: str, g: int, t: int) -> Any:
        return switch(m, r, g, t) if units[r, g].max_mw else (0, 0)

    switch = bounds(m, "on", lambda r: 1)
    m.units = pyo.Set(initialize=list(units), dimen=2)
    m.on = pyo.Var(m.units, m.steps, domain=pyo.Binary, bounds=on_limits)
    m.unit_power = pyo.Var(m.units, m.steps, bounds=lambda m, *index: (0, capacity.get(index)))
    plain = [key for key, unit in units.items() if not is_shaped(unit)]
    m.unit_total = pyo.Constraint(list(plants), m.steps, rule=total)
    m.unit_floor = pyo.Constraint(plain, m.steps, rule=floor)
    m.unit_ceiling = pyo.Constraint(plain, m.steps, rule=ceiling)
    m.unit_order = pyo.Constraint(_orders(plants, is_out), m.steps, rule=order)


def _orders(plants: Mapping[str, Reservoir], is_out: Mapping[Any, Any]) -> list[Any]:
    """A turbine waits for the one before it; and for the one before that, if it may be out."""
    pairs = []
    for r, plant in plants.items():
        turbines = [g for g, unit in enumerate(plant.units) if unit.max_mw and plant.ordered_units]
        for place, g in enumerate(turbines):
            for before in turbines[:place][::-1]:
                pairs.append((r, g, before))
                if (r, before, 0) not in is_out:
                    break
    return pairs


def _read(found: Quantities, case: Case, layout: Layout, point: Floats) -> None:
    """The units of a plant with operating ranges are left off, for that feature to fill in."""
    lakes = case.valley.reservoirs
    is_own = np.array([lake.name not in layout.ranges for lake in lakes for _ in lake.units], bool)
    on = found["on"] = np.zeros((len(case.times), len(is_own)), bool)
    power = found["power"] = np.zeros(on.shape)
    on[:, is_own] = point[layout.by_step("on")] > 0.5
    power[:, is_own] = point[layout.by_step("unit_power")] * on[:, is_own]


UNITS = Feature(
    parameters=limits_of("on"),
    build=_build,
    read=_read,
    variables={"power": PlanVariable(BY_UNIT, "MW"), "on": PlanVariable(BY_UNIT, "1")},
)
