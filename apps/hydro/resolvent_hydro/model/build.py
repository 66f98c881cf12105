"""Hydro-MILP in Pyomo, after appendix C of Strang (2026), and what real plants add to it.

Flows are in m3/s and volumes in (m3/s) x h, which keeps the water balance well scaled. Each part
adds variables and rows only for the lakes and units that use it.
"""

from collections.abc import Mapping
from typing import Unpack

import pyomo.core as pyo

from resolvent.storage import PathLike
from resolvent_hydro.case import Case, Conditions, make_case
from resolvent_hydro.case.state import State
from resolvent_hydro.model.machines import add_pumps, add_starts
from resolvent_hydro.model.parameters import bounds, parameters
from resolvent_hydro.model.plants import add_levels, add_ramps
from resolvent_hydro.model.ranges import Ranges
from resolvent_hydro.model.river import add_balances, add_ends, add_river_limits
from resolvent_hydro.model.turbines import add_turbined, add_units
from resolvent_hydro.series.inflows import Inflows
from resolvent_hydro.series.sources import Series
from resolvent_hydro.times import HM3, Time
from resolvent_hydro.valley import Valley


def build_model(
    valley: Valley,
    prices: Series,
    inflows: Inflows,
    start: Time | None = None,
    days: int | None = None,
    *,
    end: Time | None = None,
    state: State | PathLike | None = None,
    **conditions: Unpack[Conditions],
) -> pyo.ConcreteModel:
    """The model unit by unit, to extend and solve yourself. `plan_from` reads its solution."""
    case = make_case(valley, prices, inflows, start, days, end, state, **conditions)
    return formulate(case, {}, mutable=False)


def formulate(case: Case, ranges: Mapping[str, Ranges], mutable: bool) -> pyo.ConcreteModel:
    """The plants named in `ranges` get operating ranges, and the others their units."""
    m = pyo.ConcreteModel(case.valley.name)
    m.case, hours = case, case.hours
    lakes = {lake.name: lake for lake in case.valley.reservoirs}
    by_unit = {name: lake for name, lake in lakes.items() if name not in ranges}
    m.reservoirs = pyo.Set(initialize=list(lakes))
    m.steps = pyo.RangeSet(0, len(case.times) - 1)
    for name, values in parameters(case).items():
        m.add_component(name, pyo.Param(list(values), initialize=values, mutable=mutable))

    # Stored bases count on this order of columns and rows.
    everywhere = m.reservoirs, m.steps
    m.power = pyo.Var(*everywhere, bounds=bounds(m, "power", lambda r: lakes[r].max_mw))
    m.spill = pyo.Var(*everywhere, bounds=bounds(m, "spill", lambda r: lakes[r].max_spill_m3s))
    m.volume = pyo.Var(  # at the end of the step
        *everywhere, bounds=bounds(m, "volume", lambda r: lakes[r].max_volume_hm3 * HM3)
    )
    m.ramp, m.balance = pyo.Constraint(*everywhere), pyo.Constraint(*everywhere)

    add_units(m, by_unit)
    add_levels(m, lakes, ranges, hours)
    add_ramps(m, lakes, hours)
    flows = {"turbined": add_turbined(m, lakes), "spill": m.spill}
    pumping = add_pumps(m, by_unit)
    starts = add_starts(m, by_unit, hours)
    in_transit = add_balances(m, lakes, flows, hours)
    penalties = add_river_limits(m, lakes, flows, hours)
    stock = add_ends(m, lakes, in_transit)

    sales = [hours * m.price[t] * m.power[r, t] for r in lakes for t in m.steps]
    costs = [hours * m.price[t] * power for (_, t), power in pumping.items()] + starts + penalties
    m.revenue = pyo.Objective(expr=sum(sales + stock) - sum(costs), sense=pyo.maximize)
    return m
