"""Turbines one by one: their limits, their order, and the water that they take."""

import itertools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyomo.core as pyo

from resolvent_hydro.model.parameters import bounds, given
from resolvent_hydro.valley import Reservoir, Unit


class _Piece(NamedTuple):
    """A straight stretch of a unit's curve. A forbidden zone is a leap between two pieces."""

    leap: float  # from the end of the piece before, or from zero
    width: float


def add_units(m: Any, plants: Mapping[str, Reservoir]) -> None:
    units = {(r, g): unit for r, plant in plants.items() for g, unit in enumerate(plant.units)}
    capacity, is_out = given(m, "unit_capacity"), given(m, "is_out")

    def total(m: Any, r: str, t: int) -> Any:
        return m.power[r, t] == sum(m.unit_power[r, g, t] for g in range(len(plants[r].units)))

    def floor(m: Any, r: str, g: int, t: int) -> Any:
        return m.unit_power[r, g, t] >= units[r, g].min_mw * m.on[r, g, t]

    def ceiling(m: Any, r: str, g: int, t: int) -> Any:
        return m.unit_power[r, g, t] <= units[r, g].max_mw * m.on[r, g, t]

    def order(m: Any, r: str, g: int, before: int, t: int) -> Any:
        return m.on[r, g, t] <= m.on[r, before, t] + is_out.get((r, before, t), 0)

    def on_limits(m: Any, r: str, g: int, t: int) -> Any:
        return switch(m, r, g, t) if units[r, g].max_mw else (0, 0)

    switch = bounds(m, "on", lambda r: 1)
    m.units = pyo.Set(initialize=list(units), dimen=2)
    m.on = pyo.Var(m.units, m.steps, domain=pyo.Binary, bounds=on_limits)
    m.unit_power = pyo.Var(m.units, m.steps, bounds=lambda m, *index: (0, capacity.get(index)))
    plain = [key for key, unit in units.items() if not _is_shaped(unit)]
    m.unit_total = pyo.Constraint(list(plants), m.steps, rule=total)
    m.unit_floor = pyo.Constraint(plain, m.steps, rule=floor)
    m.unit_ceiling = pyo.Constraint(plain, m.steps, rule=ceiling)
    m.unit_order = pyo.Constraint(_orders(plants, is_out), m.steps, rule=order)
    _add_pieces(m, {key: unit for key, unit in units.items() if _is_shaped(unit)})


def add_turbined(m: Any, plants: Mapping[str, Reservoir]) -> dict[tuple[str, int], Any]:
    """Each plant's flow: a variable where curves or the head bend it, and else a multiple."""
    heads, flows = given(m, "head_ratio"), {}
    bent = [r for r, p in plants.items() if p.head_curve or any(unit.curve for unit in p.units)]
    m.turbined = pyo.Var(bent, m.steps, domain=pyo.NonNegativeReals)
    m.turbine_flow = pyo.Constraint(bent, m.steps)
    for r, plant in plants.items():
        rate = plant.flow_per_mw_m3s
        curves = {g: _pieces(unit, rate) for g, unit in enumerate(plant.units) if unit.curve}
        for t in m.steps:
            flows[r, t] = rate * m.power[r, t]
            if curves:
                flows[r, t] = sum(
                    _along(m, r, g, t, curves[g]) if g in curves else rate * m.unit_power[r, g, t]
                    for g in range(len(plant.units))
                )
            if (r, t) in m.turbined:
                m.turbine_flow[r, t] = heads.get((r, t), 1) * m.turbined[r, t] == flows[r, t]
                flows[r, t] = m.turbined[r, t]
    return flows


def _is_shaped(unit: Unit) -> bool:
    return bool(unit.curve or unit.forbidden_mw)


def _orders(plants: Mapping[str, Reservoir], is_out: Mapping[Any, Any]) -> list[Any]:
    """A turbine waits for the one before it; and for the one before that, if it may be out."""
    pairs = []
    for r, plant in plants.items():
        turbines = [g for g, unit in enumerate(plant.units) if unit.max_mw and plant.ordered_units]
        for place, g in enumerate(turbines):
            for before in turbines[:place][::-1]:
                pairs.append((r, g, before))
                if (r, before, 0) not in is_out:
                    break
    return pairs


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


def _add_pieces(m: Any, units: Mapping[tuple[str, int], Unit]) -> None:
    """A piece is entered only once the one before it is filled.

    Concave curves get binaries too. Without them, a plan that must be rid of water would pass
    more through a turbine than its power can take.
    """
    pieces = {key: _pieces(unit) for key, unit in units.items()}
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
        list(units),
        m.steps,
        rule=lambda m, r, g, t: m.unit_power[r, g, t] == _along(m, r, g, t, pieces[r, g]),
    )
