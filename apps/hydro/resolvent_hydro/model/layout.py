"""The compiled model, kept from one day to the next, and where its variables stand."""

import threading
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

import resolvent as rv
from resolvent.arrays import Floats, Ints
from resolvent_hydro.case import Case
from resolvent_hydro.model.build import formulate
from resolvent_hydro.model.parameters import parameters, structure
from resolvent_hydro.model.ranges import Ranges, operating_ranges
from resolvent_hydro.times import HM3

_KEPT = 8


class HeadTerms(NamedTuple):
    """Each place in the matrix where a head multiplies a flow, and whose head it is."""

    rows: Ints
    flows: Ints  # columns
    steps: Ints
    lakes: Ints


class Layout:
    """Column and row numbers, as (time, reservoir) or (time, unit)."""

    def __init__(self, model: Any, ranges: Mapping[str, Ranges]) -> None:
        self.compiled, self._model, self._ranges = rv.CompiledModel(model), model, ranges
        self._numbers = {
            id(member): number
            for members in (self.compiled.variables, self.compiled.constraints)
            for number, member in enumerate(members)
        }
        self.power, self.spill, self.volume = map(self._by_step, ("power", "spill", "volume"))
        self._unit_power, self._on = self._by_step("unit_power"), self._by_step("on")
        self.switches = np.hstack([self._on, self._by_step("level")])
        stocks = zip(model.reservoirs, self.volume[-1], strict=True)
        self.stock = np.array(
            [self._numbers[id(model.stock[r])] if r in model.stock else last for r, last in stocks]
        )
        self.balance = self._by_step("balance")

    def places(self, name: str) -> Ints:
        """Of a variable's or a constraint's members, in their order; -1 where one is inactive."""
        members = self._model.component(name).values()
        return np.array([self._numbers.get(id(member), -1) for member in members], int)

    def head_terms(self) -> HeadTerms:
        """Of the turbines and the pumps of every lake with a head curve."""
        m, terms = self._model, []
        lakes = {name: k for k, name in enumerate(m.reservoirs)}
        for rows, flows in ((m.turbine_flow, m.turbined), (m.pump_flow, m.pumped)):
            for (r, t), row in rows.items():
                if (r, t) in m.head_ratio and id(row) in self._numbers:
                    place = self._numbers[id(row)], self._numbers[id(flows[r, t])]
                    terms.append((*place, t, lakes[r]))
        return HeadTerms(*np.array(terms, int).reshape(-1, 4).T)

    def read(self, case: Case, point: Floats) -> dict[str, Any]:
        """The quantities of a plan."""
        lakes, (power, on) = case.valley.reservoirs, self._units(case, point)
        turbined = case.by_plant(power) * [lake.flow_per_mw_m3s for lake in lakes]
        is_bent = [(lake.name, 0) in self._model.turbined for lake in lakes]
        turbined[:, is_bent] = point[self._by_step("turbined")]
        found = {"power": power, "on": on, "turbined": turbined, "spill": point[self.spill]}
        found["volume"] = point[self.volume] / HM3
        if any(is_pump := [bool(unit.pump) for lake in lakes for unit in lake.units]):
            pumping, load, pumped = np.zeros_like(on), np.zeros_like(power), np.zeros_like(turbined)
            pumping[:, is_pump] = point[self._by_step("pumping")] > 0.5
            load[:, is_pump] = point[self._by_step("pump_power")]
            pumped[:, [lake.has_pumps for lake in lakes]] = point[self._by_step("pumped")]
            found |= {"pump_power": load * pumping, "pumping": pumping, "pumped": pumped}
        return found | ({"head_ratio": case.head_ratios()} if case.has_heads else {})

    def _by_step(self, name: str) -> Ints:
        return self.places(name).reshape(-1, len(self._model.steps)).T

    def _units(self, case: Case, point: Floats) -> tuple[Any, Any]:
        """The power of every unit, and whether it runs."""
        powers, states, taken = [], [], 0
        for plant, total in zip(case.valley.reservoirs, point[self.power].T, strict=True):
            if plant.name in self._ranges:
                power, on = self._ranges[plant.name].dispatch(total)
            else:
                own = slice(taken, taken := taken + len(plant.units))
                on = point[self._on[:, own]] > 0.5
                power = point[self._unit_power[:, own]] * on
            powers.append(power)
            states.append(on)
        return np.hstack(powers), np.hstack(states)


_layouts: dict[object, Layout] = {}  # the most recently used last
_lock = threading.Lock()


def compile_case(case: Case) -> tuple[rv.Problem, Layout]:
    """Build the model once for each structure. After that, only its parameters change."""
    values = parameters(case)
    key = structure(case, values)
    with _lock:
        layout = _layouts.pop(key, None)
        if layout is None:
            out = {plant for plant, _ in case.capacity}
            found = {p.name: operating_ranges(p, p.name in out) for p in case.valley.reservoirs}
            ranges = {name: plant for name, plant in found.items() if plant}
            layout = Layout(formulate(case, ranges, mutable=True), ranges)
        _layouts[key] = layout
        if len(_layouts) > _KEPT:
            del _layouts[next(iter(_layouts))]
        for name, own in values.items():
            if own:
                layout.compiled.model.component(name).store_values(own, check=False)
        return layout.compiled.problem(), layout
