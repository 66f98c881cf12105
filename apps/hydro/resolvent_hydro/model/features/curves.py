"""A unit's flow curve and forbidden zones, as straight pieces."""

import itertools
from typing import Any, NamedTuple

import numpy as np
import pyomo.core as pyo

from resolvent_hydro.model.feature import Feature
from resolvent_hydro.model.formulation import Formulation
from resolvent_hydro.valley import Reservoir, Unit


class _Piece(NamedTuple):
    """A straight stretch of a unit's curve. A forbidden zone is a leap between two pieces."""

    leap: float  # from the end of the piece before, or from zero
    width: float


def is_shaped(unit: Unit) -> bool:
    """Whether the unit's power is made of pieces."""
    return bool(unit.curve or unit.forbidden_mw)


def rated_flows(m: Any, plant: Reservoir) -> list[Any]:
    """The m3/s that a plant's turbines take in each step, at the rated head."""
    r = plant.name
    rate = plant.flow_per_mw_m3s
    curves = {g: _pieces(unit, rate) for g, unit in enumerate(plant.units) if unit.curve}
    if not curves:
        return [rate * m.power[r, t] for t in m.steps]

    def taken(g: int, t: int) -> Any:
        return _along(m, r, g, t, curves[g]) if g in curves else rate * m.unit_power[r, g, t]

    return [sum(taken(g, t) for g in range(len(plant.units))) for t in m.steps]


def _pieces(unit: Unit, flow_per_mw: float | None = None) -> list[_Piece]:
    """In MW, or with `flow_per_mw` in m3/s."""
    ends = []
    for low, high in unit.bands:
        bends = [point.mw for point in unit.curve if low < point.mw < high]
        ends += list(itertools.pairwise([low, *bends, high]))
    edges = np.ravel(ends) if flow_per_mw is None else unit.flow(np.ravel(ends), flow_per_mw)
    return [_Piece(*pair) for pair in np.diff(edges, prepend=0.0).reshape(-1, 2).tolist()]


def _entered(m: Any, r: str, g: int, k: int, t: int) -> Any:
    return m.entered[r, g, k, t] if k else m.on[r, g, t]


def _along(m: Any, r: str, g: int, t: int, pieces: list[_Piece]) -> Any:
    return sum(
        leap * _entered(m, r, g, k, t) + width * m.filled[r, g, k, t]
        for k, (leap, width) in enumerate(pieces)
    )


def _build(f: Formulation) -> None:
    """A piece is entered only once the one before it is filled.

    Concave curves get binaries too. Without them, a plan that must be rid of water would pass
    more through a turbine than its power can take.
    """
    m = f.model
    units = {(r, g): unit for r, plant in f.by_unit.items() for g, unit in enumerate(plant.units)}
    pieces = {key: _pieces(unit) for key, unit in units.items() if is_shaped(unit)}
    every = [(*key, k) for key, own in pieces.items() for k in range(len(own))]
    later = [(r, g, k) for r, g, k in every if k]
    m.entered = pyo.Var(later, m.steps, domain=pyo.Binary)
    m.filled = pyo.Var(every, m.steps, bounds=(0, 1))
    m.piece_open = pyo.Constraint(
        every, m.steps, rule=lambda m, *index: m.filled[index] <= _entered(m, *index)
    )
    m.piece_order = pyo.Constraint(
        later, m.steps, rule=lambda m, r, g, k, t: m.entered[r, g, k, t] <= m.filled[r, g, k - 1, t]
    )
    m.piece_power = pyo.Constraint(
        list(pieces),
        m.steps,
        rule=lambda m, r, g, t: m.unit_power[r, g, t] == _along(m, r, g, t, pieces[r, g]),
    )


CURVES = Feature(build=_build)
