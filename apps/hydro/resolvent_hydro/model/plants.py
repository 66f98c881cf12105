"""A plant as a whole: the ranges that its power lies in, and its ramps."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

import pyomo.core as pyo

from resolvent_hydro.model.ranges import Ranges
from resolvent_hydro.valley import Reservoir
from resolvent_hydro.valley.units import Interval


def add_levels(
    m: Any, plants: Mapping[str, Reservoir], ranges: Mapping[str, Ranges], hours: float
) -> None:
    """`level[r, k, t]` is 1 when the plant runs in its range k or a higher one.

    A plant that is modelled unit by unit needs levels only for the gaps that its ramp must jump.
    """
    found = {r: ranges[r].intervals if r in ranges else _split(p, hours) for r, p in plants.items()}
    intervals = m.intervals = {r: own for r, own in found.items() if len(own) > 1}

    def limit(r: str, t: int, side: int) -> Any:
        ends = [interval[side] for interval in intervals[r]]
        return ends[0] + sum(
            (ends[k] - ends[k - 1]) * level(m, plants[r], k, t) for k in range(1, len(ends))
        )

    def order(m: Any, r: str, k: int, t: int) -> Any:
        return (
            level(m, plants[r], k, t) <= level(m, plants[r], k - 1, t)
            if k > 1
            else pyo.Constraint.Skip
        )

    names = list(intervals)
    levels = [(r, k) for r in names for k in range(1, len(intervals[r]))]
    m.levels = pyo.Set(initialize=levels, dimen=2)
    m.level = pyo.Var(m.levels, m.steps, domain=pyo.Binary)
    m.range_floor = pyo.Constraint(
        names, m.steps, rule=lambda m, r, t: m.power[r, t] >= limit(r, t, 0)
    )
    m.range_ceiling = pyo.Constraint(
        names, m.steps, rule=lambda m, r, t: m.power[r, t] <= limit(r, t, 1)
    )
    m.range_order = pyo.Constraint(m.levels, m.steps, rule=order)


def level(m: Any, plant: Reservoir, k: int, t: int) -> Any:
    """Where no ramp can cross a gap, the first step's binary serves for them all."""
    intervals, ramp = m.intervals[plant.name], plant.max_ramp_mw_per_h
    is_crossable = ramp is None or intervals[k][0] - intervals[k - 1][1] - 1e-6 <= ramp
    return m.level[plant.name, k, t if is_crossable else 0]


def _split(plant: Reservoir, hours: float) -> list[Interval]:
    edges = [0.0, *itertools.chain(*plant.jumps(hours)), plant.max_mw]
    return list(zip(edges[::2], edges[1::2], strict=True))


def add_ramps(m: Any, plants: Mapping[str, Reservoir], hours: float) -> None:
    """The first step's ramp is in the bounds of its power."""
    m.jump_ramp = pyo.Constraint(["up", "down"], m.reservoirs, m.steps)
    for r, plant in plants.items():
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
