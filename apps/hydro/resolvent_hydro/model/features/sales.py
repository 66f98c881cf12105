"""Each plant's power, and what it earns."""

import numpy as np
import pyomo.core as pyo

from resolvent_hydro.case import Case
from resolvent_hydro.model.elastic import Blame, Elastic, water_per_mw
from resolvent_hydro.model.feature import Feature, PlanVariable, Quantities
from resolvent_hydro.model.formulation import Formulation
from resolvent_hydro.model.layout import Layout
from resolvent_hydro.model.parameters import Parameters, bounds, limits_of


def _fill(p: Parameters, case: Case) -> None:
    p["price"] = dict(enumerate(case.price.tolist()))


def _declare(f: Formulation) -> None:
    m = f.model
    m.power = pyo.Var(m.reservoirs, m.steps, bounds=bounds(m, "power", lambda r: f.lakes[r].max_mw))


def _build(f: Formulation) -> None:
    m = f.model
    f.earnings += [f.hours * m.price[t] * m.power[r, t] for r in f.lakes for t in m.steps]


def _derive(found: Quantities, case: Case) -> None:
    found["price"] = case.price


def _relax(elastic: Elastic, case: Case, layout: Layout) -> None:
    most = np.array([lake.max_mw for lake in case.valley.reservoirs])
    elastic.loosen(layout.power, 0.0, most, Blame.POWER * water_per_mw(case))


SALES = Feature(
    parameters=("price", *limits_of("power")),
    fill=_fill,
    declare=_declare,
    build=_build,
    derive=_derive,
    variables={"price": PlanVariable(("time",), "EUR/MWh")},
    relax=_relax,
)
