"""Limits on volume, flow, spill and power: constant or dated, and hard or soft."""

from collections.abc import Mapping
from typing import Any

import pyomo.core as pyo

from resolvent_hydro.case import Case
from resolvent_hydro.model.elastic import Blame, Elastic
from resolvent_hydro.model.feature import Feature
from resolvent_hydro.model.features.ranges import level
from resolvent_hydro.model.formulation import Formulation
from resolvent_hydro.model.layout import Layout
from resolvent_hydro.model.parameters import Parameters, given
from resolvent_hydro.times import HM3
from resolvent_hydro.valley import Reservoir


def _fill(p: Parameters, case: Case) -> None:
    """Hard limits on volume, spill and power are bounds, and need no row."""
    for lake in case.valley.reservoirs:
        most = {
            "volume": lake.max_volume_hm3 * HM3,
            "spill": lake.max_spill_m3s,
            "power": lake.max_mw,
        }
        for key, series in case.limits[lake.name].items():
            side, quantity, *_ = key.replace("_mw", "_power").split("_")
            limit = series * HM3 if quantity == "volume" else series
            if quantity != "power" and lake.soft.price(key):
                p.put("soft_limit", (key, lake.name), limit)
            elif quantity == "flow":
                p.put("min_flow", (lake.name,), limit)
            elif side == "min":
                p.tighten_steps(quantity, (lake.name,), limit, most[quantity])
            else:
                p.tighten_steps(quantity, (lake.name,), 0.0, limit)


def _build(f: Formulation) -> None:
    def soft(m: Any, key: str, r: str, t: int) -> Any:
        side, quantity, _ = key.split("_")
        value = f.release(r, t) if quantity == "flow" else m.component(quantity)[r, t]
        if side == "min":
            return value + m.breach[key, r, t] >= m.soft_limit[key, r, t]
        return value - m.breach[key, r, t] <= m.soft_limit[key, r, t]

    m = f.model
    m.flow_floor = pyo.Constraint(
        list(m.min_flow), rule=lambda m, r, t: f.release(r, t) >= m.min_flow[r, t]
    )
    m.breach = pyo.Var(list(m.soft_limit), domain=pyo.NonNegativeReals)
    m.soft = pyo.Constraint(list(m.soft_limit), rule=soft)
    _add_standstill_spill(m, f.lakes)
    f.costs += [
        (f.lakes[r].soft.price(key) or 0.0) * f.hours / HM3 * breach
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


def _relax(elastic: Elastic, case: Case, layout: Layout) -> None:
    elastic.soften(layout.places("flow_floor"), Blame.FLOW * case.hours)
    elastic.soften(layout.places("standstill_spill"), 0.0)


LIMITS = Feature(parameters=("min_flow", "soft_limit"), fill=_fill, build=_build, relax=_relax)
