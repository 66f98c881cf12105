"""The limit on changes of a lake's spill."""

import math
from typing import Any

import pyomo.core as pyo

from resolvent_hydro.case import Case
from resolvent_hydro.model.elastic import Blame, Elastic
from resolvent_hydro.model.feature import Feature
from resolvent_hydro.model.formulation import Formulation
from resolvent_hydro.model.layout import Layout
from resolvent_hydro.model.parameters import Parameters


def _fill(p: Parameters, case: Case) -> None:
    """The first step's ramp is in the bounds of its spill."""
    for lake in case.valley.reservoirs:
        if (ramp := lake.max_spill_ramp_m3s_per_h) is not None:
            past = case.state.releases.get(lake.name)
            before = past[-1].spill_m3s if past else 0.0
            reach = ramp * case.hours if past else math.inf
            highest = min(lake.max_spill_m3s, before + reach)
            p.tighten("spill", (lake.name, 0), before - reach, highest)


def _build(f: Formulation) -> None:
    def spill_ramp(m: Any, r: str, t: int) -> Any:
        limit = (f.lakes[r].max_spill_ramp_m3s_per_h or 0.0) * f.hours
        return (-limit, m.spill[r, t] - m.spill[r, t - 1], limit) if t else pyo.Constraint.Skip

    gentle = [r for r, lake in f.lakes.items() if lake.max_spill_ramp_m3s_per_h is not None]
    f.model.spill_ramp = pyo.Constraint(gentle, f.model.steps, rule=spill_ramp)


def _relax(elastic: Elastic, case: Case, layout: Layout) -> None:
    elastic.soften(layout.places("spill_ramp"), Blame.RAMP * case.hours)


SPILL_RAMPS = Feature(fill=_fill, build=_build, relax=_relax)
