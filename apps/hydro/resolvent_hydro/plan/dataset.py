"""A plan's quantities as an xarray Dataset."""

from collections.abc import Mapping

import numpy as np
import xarray as xr

from resolvent.arrays import Floats
from resolvent_hydro.case import Case
from resolvent_hydro.case.state import travel_hours
from resolvent_hydro.case.transit import arrivals

_BY_UNIT, _BY_LAKE = ("time", "unit"), ("time", "reservoir")
_VARIABLES = {
    "price": (("time",), {"units": "EUR/MWh"}),
    "power": (_BY_UNIT, {"units": "MW"}),
    "on": (_BY_UNIT, {"units": "1"}),
    "inflow": (_BY_LAKE, {"units": "m3/s"}),
    "turbined": (_BY_LAKE, {"units": "m3/s"}),
    "spill": (_BY_LAKE, {"units": "m3/s"}),
    "volume": (_BY_LAKE, {"units": "hm3", "long_name": "volume at the step's end"}),
    "pump_power": (_BY_UNIT, {"units": "MW"}),
    "pumping": (_BY_UNIT, {"units": "1"}),
    "pumped": (_BY_LAKE, {"units": "m3/s", "long_name": "flow lifted into the reservoir"}),
    "in_transit": (_BY_LAKE, {"units": "hm3", "long_name": "on its way at the step's end"}),
    "head_ratio": (_BY_LAKE, {"units": "m/m", "long_name": "head over rated head"}),
}


def plan_data(case: Case, quantities: Mapping[str, Floats]) -> xr.Dataset:
    lakes = case.valley.reservoirs
    found = {**quantities, "price": case.price, "inflow": case.inflow}
    found |= {name: found[name].astype(np.int8) for name in ("on", "pumping") if name in found}
    if any(map(travel_hours, lakes)):
        found["in_transit"] = arrivals(case, found)[1]
    return xr.Dataset(
        {
            name: (dims, found[name], dict(attrs))
            for name, (dims, attrs) in _VARIABLES.items()
            if name in found
        },
        coords={
            "time": case.times,
            "unit": case.valley.unit_labels,
            "plant": ("unit", np.array([lake.name for lake in lakes for _ in lake.units], str)),
            "reservoir": case.valley.names,
        },
        attrs={"valley": case.valley.name, "timezone": case.valley.timezone},
    )
