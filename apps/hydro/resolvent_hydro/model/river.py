"""The water: where it goes and when, its limits, and what is left of it."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pyomo.core as pyo

from resolvent_hydro.model.parameters import bounds, given
from resolvent_hydro.model.plants import level
from resolvent_hydro.times import HM3
from resolvent_hydro.valley import Reservoir

Flows = Mapping[str, Any]  # "turbined" and "spill", each by (reservoir, step)


def add_balances(
    m: Any, lakes: Mapping[str, Reservoir], flows: Flows, hours: float
) -> dict[str, Any]:
    """Return the water that is on its way to each lake at the end."""
    arriving, count = defaultdict(list), len(m.steps)
    for r, lake in lakes.items():
        for name, (to, delay) in lake.routes.items():
            whole, part = divmod(round(delay / hours, 9), 1)  # a part of a step splits the release
            for lag, share in ((int(whole), 1 - part), (int(whole) + 1, part)):
                for t in m.steps if to and share else ():
                    arriving[to, min(t + lag, count)].append(share * flows[name][r, t])
    for (r, t), pumped in m.pumped.items():
        arriving[r, t].append(pumped)
        arriving[lakes[r].pump_source, t].append(-pumped)
    for r in lakes:
        for t in m.steps:
            before = m.volume[r, t - 1] if t else m.initial_volume[r]
            drawn = flows["turbined"][r, t] + m.spill[r, t] - sum(arriving[r, t])
            m.balance[r, t] = m.volume[r, t] - before + hours * drawn == hours * m.inflow[r, t]
    earlier = given(m, "earlier_transit")
    return {r: hours * sum(arriving[r, count]) + water for r, water in earlier.items()}


def add_river_limits(
    m: Any, lakes: Mapping[str, Reservoir], flows: Flows, hours: float
) -> list[Any]:
    """Return the penalties. Hard limits on volumes and spill are bounds, and need no row."""

    def release(r: str, t: int) -> Any:
        return flows["turbined"][r, t] + m.spill[r, t]

    def soft(m: Any, key: str, r: str, t: int) -> Any:
        side, quantity, _ = key.split("_")
        value = release(r, t) if quantity == "flow" else m.component(quantity)[r, t]
        if side == "min":
            return value + m.breach[key, r, t] >= m.soft_limit[key, r, t]
        return value - m.breach[key, r, t] <= m.soft_limit[key, r, t]

    def spill_ramp(m: Any, r: str, t: int) -> Any:
        limit = (lakes[r].max_spill_ramp_m3s_per_h or 0.0) * hours
        return (-limit, m.spill[r, t] - m.spill[r, t - 1], limit) if t else pyo.Constraint.Skip

    gentle = [r for r, lake in lakes.items() if lake.max_spill_ramp_m3s_per_h is not None]
    m.spill_ramp = pyo.Constraint(gentle, m.steps, rule=spill_ramp)
    m.flow_floor = pyo.Constraint(
        list(m.min_flow), rule=lambda m, r, t: release(r, t) >= m.min_flow[r, t]
    )
    m.breach = pyo.Var(list(m.soft_limit), domain=pyo.NonNegativeReals)
    m.soft = pyo.Constraint(list(m.soft_limit), rule=soft)
    _add_standstill_spill(m, lakes)
    return [
        (lakes[r].soft.price(key) or 0.0) * hours / HM3 * breach
        for (key, r, _), breach in m.breach.items()
    ]


def _add_standstill_spill(m: Any, lakes: Mapping[str, Reservoir]) -> None:
    """While a plant stands still, its minimum flow must spill. This tightens the relaxation."""
    floors = given(m, "min_flow")
    floors |= {(r, t): low for (key, r, t), low in m.soft_limit.items() if key == "min_flow_m3s"}
    m.standstill_spill = pyo.Constraint(list(floors))
    for (r, t), floor in floors.items():
        if (r, 0) in m.units:
            running = sum(m.on[r, g, t] for g in range(len(lakes[r].units)))
        elif r in m.intervals and m.intervals[r][0][1] == 0:
            running = level(m, lakes[r], 1, t)
        else:
            continue
        breach = 0.0 if (r, t) in m.min_flow else m.breach["min_flow_m3s", r, t]
        m.standstill_spill[r, t] = m.spill[r, t] + breach + floor * running >= floor


def add_ends(m: Any, lakes: Mapping[str, Reservoir], in_transit: Mapping[str, Any]) -> list[Any]:
    """Return what the end water is worth. A plain lake's target is the bound of its last volume."""
    last, stocked, soft = m.steps.last(), list(m.min_stock), list(m.soft_least)
    tiers = defaultdict(list)
    m.stock = pyo.Var(stocked, bounds=lambda m, r: (m.min_stock[r], m.max_stock[r]))
    m.tier = pyo.Var(list(m.tier_value), bounds=bounds(m, "tier", lambda r: math.inf))
    for (r, _), tier in m.tier.items():
        tiers[r].append(tier)
    m.shortfall = pyo.Var(soft, domain=pyo.NonNegativeReals)
    m.surplus = pyo.Var(soft, domain=pyo.NonNegativeReals)
    m.stock_total = pyo.Constraint(
        stocked, rule=lambda m, r: m.stock[r] == m.volume[r, last] + in_transit.get(r, 0.0)
    )
    m.tier_total = pyo.Constraint(list(tiers), rule=lambda m, r: sum(tiers[r]) == m.stock[r])
    m.soft_target = pyo.Constraint(
        soft,
        rule=lambda m, r: (
            m.soft_least[r],
            m.stock[r] + m.shortfall[r] - m.surplus[r],
            m.soft_most[r],
        ),
    )
    prices = {r: (lakes[r].soft.target_eur_per_hm3 or 0.0) / HM3 for r in soft}
    return [
        *(m.water_value[r] * m.volume[r, last] for r in m.water_value),
        *(m.tier_value[index] * tier for index, tier in m.tier.items()),
        *(-price * (m.shortfall[r] + m.surplus[r]) for r, price in prices.items()),
    ]
