"""A lake's inflow and volume, and what leaves it through the turbines and the spillway."""

import itertools

import numpy as np
import pyomo.core as pyo

from resolvent.arrays import Floats
from resolvent_hydro.case import Case
from resolvent_hydro.model.elastic import Blame, Elastic
from resolvent_hydro.model.feature import BY_LAKE, Feature, PlanVariable, Quantities
from resolvent_hydro.model.features.curves import rated_flows
from resolvent_hydro.model.formulation import Formulation
from resolvent_hydro.model.layout import Layout
from resolvent_hydro.model.parameters import Parameters, bounds, given, limits_of
from resolvent_hydro.times import HM3
from resolvent_hydro.valley import Reservoir


def _fill(p: Parameters, case: Case) -> None:
    indices = itertools.product(case.valley.names, range(len(case.times)))
    p["inflow"] = dict(zip(indices, case.inflow.T.ravel().tolist(), strict=True))
    p["initial_volume"] = {r: case.state.volume_hm3[r] * HM3 for r in case.valley.names}


def _declare(f: Formulation) -> None:
    m = f.model
    spills = bounds(m, "spill", lambda r: f.lakes[r].max_spill_m3s)
    volumes = bounds(m, "volume", lambda r: f.lakes[r].max_volume_hm3 * HM3)
    m.spill = pyo.Var(m.reservoirs, m.steps, bounds=spills)
    m.volume = pyo.Var(m.reservoirs, m.steps, bounds=volumes)  # at the end of the step


def _is_bent(plant: Reservoir) -> bool:
    """Whether its flow needs a variable, being no multiple of its power."""
    return bool(plant.head_curve) or any(unit.curve for unit in plant.units)


def _build(f: Formulation) -> None:
    m = f.model
    heads = given(m, "head_ratio")
    bent = [r for r, plant in f.lakes.items() if _is_bent(plant)]
    m.turbined = pyo.Var(bent, m.steps, domain=pyo.NonNegativeReals)
    m.turbine_flow = pyo.Constraint(bent, m.steps)
    turbined = {}
    for r, plant in f.lakes.items():
        for t, rated in enumerate(rated_flows(m, plant)):
            turbined[r, t] = m.turbined[r, t] if r in bent else rated
            if r in bent:
                m.turbine_flow[r, t] = heads.get((r, t), 1) * m.turbined[r, t] == rated
    f.flows |= {"turbined": turbined, "spill": m.spill}


def _read(found: Quantities, case: Case, layout: Layout, point: Floats) -> None:
    lakes = case.valley.reservoirs
    turbined = case.by_plant(found["power"]) * [lake.flow_per_mw_m3s for lake in lakes]
    turbined[:, [_is_bent(lake) for lake in lakes]] = point[layout.by_step("turbined")]
    found["turbined"] = turbined
    found["spill"] = point[layout.spill]
    found["volume"] = point[layout.volume] / HM3


def _derive(found: Quantities, case: Case) -> None:
    found["inflow"] = case.inflow


def _relax(elastic: Elastic, case: Case, layout: Layout) -> None:
    lakes = case.valley.reservoirs
    for lake, volume, spill in zip(lakes, layout.volume.T, layout.spill.T, strict=True):
        elastic.loosen(volume, -np.inf, lake.max_volume_hm3 * HM3, Blame.VOLUME)
        elastic.ask(volume, 0.0, np.inf, Blame.DRY)
        elastic.ask(spill, elastic.lower[spill], np.inf, Blame.FLOW * case.hours)
        elastic.lower[spill] = 0.0
        elastic.loosen(spill, 0.0, np.inf, Blame.SPILLWAY * case.hours)


WATER = Feature(
    parameters=("inflow", "initial_volume", *limits_of("spill", "volume")),
    fill=_fill,
    declare=_declare,
    build=_build,
    read=_read,
    derive=_derive,
    variables={
        "inflow": PlanVariable(BY_LAKE, "m3/s"),
        "turbined": PlanVariable(BY_LAKE, "m3/s"),
        "spill": PlanVariable(BY_LAKE, "m3/s"),
        "volume": PlanVariable(BY_LAKE, "hm3", "volume at the step's end"),
    },
    relax=_relax,
)
