"""The water balance of each lake in each step."""

import pyomo.core as pyo

from resolvent_hydro.model.feature import Feature
from resolvent_hydro.model.formulation import Formulation


def _declare(f: Formulation) -> None:
    f.model.balance = pyo.Constraint(f.model.reservoirs, f.model.steps)


def _build(f: Formulation) -> None:
    m = f.model
    for r in f.lakes:
        for t in m.steps:
            before = m.volume[r, t - 1] if t else m.initial_volume[r]
            drawn = f.release(r, t) - sum(f.arriving[r, t])
            m.balance[r, t] = m.volume[r, t] - before + f.hours * drawn == f.hours * m.inflow[r, t]


BALANCE = Feature(declare=_declare, build=_build)
