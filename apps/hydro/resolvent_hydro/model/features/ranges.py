"""A plant as a whole: the ranges that its power lies in."""

import itertools
from typing import Any

import pyomo.core as pyo

from resolvent.arrays import Floats
from resolvent_hydro.case import Case
from resolvent_hydro.model.feature import Feature, Quantities
from resolvent_hydro.model.formulation import Formulation
from resolvent_hydro.model.layout import Layout
from resolvent_hydro.valley import Reservoir
from resolvent_hydro.valley.units import Interval


def _build(f: Formulation) -> None:
    """`level[r, k, t]` is 1 when the plant runs in its range k or a higher one.

    A plant that is modelled unit by unit needs levels only for the gaps that its ramp must jump.
    """
    m = f.model
    plants = f.lakes
    found = {
        r: f.ranges[r].intervals if r in f.ranges else _split(p, f.hours) for r, p in plants.items()
    }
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
    """The binary of range k. Where no ramp can cross the gap, the first step's serves for all."""
    intervals = m.intervals[plant.name]
    ramp = plant.max_ramp_mw_per_h
    is_crossable = ramp is None or intervals[k][0] - intervals[k - 1][1] - 1e-6 <= ramp
    return m.level[plant.name, k, t if is_crossable else 0]


def _split(plant: Reservoir, hours: float) -> list[Interval]:
    edges = [0.0, *itertools.chain(*plant.jumps(hours)), plant.max_mw]
    return list(zip(edges[::2], edges[1::2], strict=True))


def _read(found: Quantities, case: Case, layout: Layout, point: Floats) -> None:
    """Share each plant's power among its units."""
    first = 0
    for plant, total in zip(case.valley.reservoirs, point[layout.power].T, strict=True):
        own = slice(first, first + len(plant.units))
        if plant.name in layout.ranges:
            found["power"][:, own], found["on"][:, own] = layout.ranges[plant.name].dispatch(total)
        first = own.stop


RANGES = Feature(build=_build, read=_read)
