"""Hydro-MILP in Pyomo, after appendix C of Strang (2026), and what real plants add to it.

Flows are in m3/s and volumes in (m3/s) x h, which keeps the water balance well scaled.
"""

from collections.abc import Mapping
from typing import Unpack

import pyomo.core as pyo

from resolvent.storage import PathLike
from resolvent_hydro.case import Case, Conditions, make_case
from resolvent_hydro.case.state import State
from resolvent_hydro.model.features import FEATURES
from resolvent_hydro.model.formulation import Formulation
from resolvent_hydro.model.line_ups import Ranges
from resolvent_hydro.model.parameters import Parameters
from resolvent_hydro.series.inflows import Inflows
from resolvent_hydro.series.sources import Series
from resolvent_hydro.times import Time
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


def parameters(case: Case) -> Parameters:
    """The values that the case gives to the parameters of every feature."""
    values = Parameters({name: {} for feature in FEATURES for name in feature.parameters})
    for feature in FEATURES:
        feature.fill(values, case)
    return values


def formulate(case: Case, ranges: Mapping[str, Ranges], mutable: bool) -> pyo.ConcreteModel:
    """The case's model. The plants named in `ranges` get operating ranges, the others units."""
    formulation = Formulation(case, ranges)
    m = formulation.model
    for name, values in parameters(case).items():
        m.add_component(name, pyo.Param(list(values), initialize=values, mutable=mutable))
    for feature in FEATURES:
        feature.declare(formulation)
    for feature in FEATURES:
        feature.build(formulation)
    earned = sum(formulation.earnings) - sum(formulation.costs)
    m.revenue = pyo.Objective(expr=earned, sense=pyo.maximize)
    return m
