"""The limit on changes of a plant's power."""

import itertools
import math
from typing import Any

import numpy as np
import pyomo.core as pyo

from resolvent_hydro.case import Case
from resolvent_hydro.model.elastic import Blame, Elastic, water_per_mw
from resolvent_hydro.model.feature import Feature
from resolvent_hydro.model.formulation import Formulation
from resolvent_hydro.model.layout import Layout
from resolvent_hydro.model.parameters import Parameters
from resolvent_hydro.valley import Reservoir
from resolvent_hydro.valley.units import Interval


def _fill(p: Parameters, case: Case) -> None:
    """The first step's ramp is in the bounds of its power."""
    for plant in case.valley.reservoirs:
        if (before := case.state.power_mw.get(plant.name)) is not None:
            before = min(before, case.available_mw(plant)[0])  # a unit that trips takes its power
        p.tighten("power", (plant.name, 0), *_within_ramp(plant, before, case.hours))


def _within_ramp(plant: Reservoir, before: float | None, hours: float) -> tuple[float, float]:
    if before is None or plant.max_ramp_mw_per_h is None:
        return 0.0, plant.max_mw
    ramp = plant.max_ramp_mw_per_h * hours
    if not (jumps := plant.jumps(hours)):
        return before - ramp, min(plant.max_mw, before + ramp)
    power = np.array([0.0, *itertools.chain(*jumps), plant.max_mw])
    widths = np.diff(power)
    widths[1::2] = ramp  # each jump takes one step
    climb = np.r_[0.0, widths.cumsum()]
    low, high = np.interp(np.interp(before, power, climb) + np.array([-ramp, ramp]), climb, power)
    return float(low), float(high)


def _declare(f: Formulation) -> None:
    f.model.ramp = pyo.Constraint(f.model.reservoirs, f.model.steps)


def _build(f: Formulation) -> None:
    m = f.model
    hours = f.hours
    m.jump_ramp = pyo.Constraint(["up", "down"], m.reservoirs, m.steps)
    for r, plant in f.lakes.items():
        limit = math.inf if plant.max_ramp_mw_per_h is None else plant.max_ramp_mw_per_h * hours
        if jumps := plant.jumps(hours):
            _add_jumps(m, r, jumps, limit)
        elif limit < plant.max_mw:
            for t in range(1, len(m.steps)):
                m.ramp[r, t] = -limit, m.power[r, t] - m.power[r, t - 1], limit


def _add_jumps(m: Any, r: str, jumps: list[Interval], limit: float) -> None:
    """The ramp holds for the power as it would be if each of these gaps were one step wide."""
    starts = [low for low, _ in m.intervals[r]]
    excess = {starts.index(high): high - low - limit for low, high in jumps}
    squeezed = [
        m.power[r, t] - sum(width * m.level[r, k, t] for k, width in excess.items())
        for t in m.steps
    ]
    # A plant that stands still needs no room to ramp, which tightens the relaxation.
    room = [limit * m.level[r, 1, t] if jumps[0][0] == 0 else limit for t in m.steps]
    for t in range(1, len(m.steps)):
        m.jump_ramp["up", r, t] = squeezed[t] - squeezed[t - 1] <= room[t]
        m.jump_ramp["down", r, t] = squeezed[t - 1] - squeezed[t] <= room[t - 1]


def _relax(elastic: Elastic, case: Case, layout: Layout) -> None:
    rows = np.r_[layout.places("ramp"), layout.places("jump_ramp")]
    elastic.soften(rows, Blame.RAMP * water_per_mw(case))


RAMPS = Feature(fill=_fill, declare=_declare, build=_build, relax=_relax)
