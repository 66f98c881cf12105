"""A case as a Problem, from a model that is kept from one day to the next; and back."""

import threading

import resolvent as rv
from resolvent.arrays import Floats
from resolvent_hydro.case import Case
from resolvent_hydro.model.build import formulate, parameters
from resolvent_hydro.model.feature import Quantities
from resolvent_hydro.model.features import FEATURES
from resolvent_hydro.model.layout import Layout
from resolvent_hydro.model.line_ups import operating_ranges
from resolvent_hydro.model.parameters import Parameters

_KEPT = 8
_DAILY_KEYS = ("initial_volume_hm3", "target_volume_hm3", "water_value_eur_per_hm3")

_layouts: dict[object, Layout] = {}  # the most recently used last
_lock = threading.Lock()


def compile_case(case: Case) -> tuple[rv.Problem, Layout]:
    """Build the model once for each structure. After that, only its parameters change."""
    values = parameters(case)
    key = _structure(case, values)
    with _lock:
        layout = _layouts.pop(key) if key in _layouts else _new_layout(case)
        _layouts[key] = layout
        if len(_layouts) > _KEPT:
            del _layouts[next(iter(_layouts))]
        for name, own in values.items():
            if own:
                layout.model.component(name).store_values(own, check=False)
        return layout.compiled.problem(), layout


def read_quantities(case: Case, layout: Layout, point: Floats) -> Quantities:
    """The quantities of a plan, from a solver's point."""
    found: Quantities = {}
    for feature in FEATURES:
        feature.read(found, case, layout, point)
    return found


def _structure(case: Case, values: Parameters) -> tuple[object, ...]:
    """Cases with equal structure differ only in the values of their parameters."""
    daily = dict.fromkeys(_DAILY_KEYS)
    lakes = tuple(lake.model_copy(update=daily) for lake in case.valley.reservoirs)
    return lakes, len(case.times), case.step, tuple(map(tuple, values.values()))


def _new_layout(case: Case) -> Layout:
    out = {plant for plant, _ in case.capacity}
    found = {p.name: operating_ranges(p, p.name in out) for p in case.valley.reservoirs}
    ranges = {name: own for name, own in found.items() if own}
    return Layout(formulate(case, ranges, mutable=True), ranges)
